//! Applies a manifest's inputs, textures and gradients to a material file.

use tickstone_appearance::{ColorStep, MaterialOverride};
use tickstone_data::{Diagnostic, Value, suggestion};

use super::declaration::{Declaration, DeclarationKind, GradientStop, TYPES};
use super::file::MaterialFile;
use super::limits::MAX_STOPS;

/// Applies a manifest's values. Returns a warning for each that does not fit; the others still apply.
pub(crate) fn apply_patch(file: &mut MaterialFile, patch: &MaterialOverride) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for input in &patch.inputs {
        if let Err(warning) = set_input(file, &input.block_id, input.block_name.as_deref(), &input.value) {
            warnings.push(warning);
        }
    }
    for texture in &patch.textures {
        if let Err(warning) =
            set_texture(file, &texture.block_id, texture.block_name.as_deref(), texture.file.as_deref())
        {
            warnings.push(warning);
        }
    }
    for gradient in &patch.gradients {
        let name = gradient.block_name.as_deref();
        if let Err(warning) = set_gradient(file, &gradient.block_id, name, &gradient.color_steps) {
            warnings.push(warning);
        }
    }
    warnings
}

fn set_input(file: &mut MaterialFile, id: &Value, name: Option<&str>, new_value: &Value) -> Result<(), Diagnostic> {
    let Declaration { name, kind, .. } = find(file, "input", id, name)?;
    if let DeclarationKind::Input { glsl_type, value } = kind {
        let Some(arguments) = constructor_arguments(glsl_type, new_value) else {
            return Err(Diagnostic::warning(format!("the value for \"{name}\" is not a {glsl_type}")));
        };
        *value = arguments;
    }
    Ok(())
}

/// With no `new_path`, the texture keeps the image that the file names.
fn set_texture(
    file: &mut MaterialFile,
    id: &Value,
    name: Option<&str>,
    new_path: Option<&str>,
) -> Result<(), Diagnostic> {
    if let DeclarationKind::Texture { path, .. } = &mut find(file, "texture", id, name)?.kind
        && let Some(new_path) = new_path
    {
        *path = Some(new_path.to_owned());
    }
    Ok(())
}

fn set_gradient(
    file: &mut MaterialFile,
    id: &Value,
    name: Option<&str>,
    steps: &[ColorStep],
) -> Result<(), Diagnostic> {
    if steps.is_empty() {
        return Ok(());
    }
    if steps.len() > MAX_STOPS {
        return Err(Diagnostic::warning(format!("the manifest gives a gradient more than {MAX_STOPS} stops")));
    }

    let mut stops = Vec::new();
    for ColorStep { step, color } in steps {
        stops.push(GradientStop { position: *step, color: format!("{:?}, {:?}, {:?}", color.r, color.g, color.b) });
    }
    find(file, "gradient", id, name)?.kind = DeclarationKind::gradient(stops);
    Ok(())
}

/// The declaration of this `keyword` that has the block's name, or else its id. An id is a name, or a number that
/// counts declarations of every kind from 1.
fn find<'a>(
    file: &'a mut MaterialFile,
    keyword: &str,
    id: &Value,
    name: Option<&str>,
) -> Result<&'a mut Declaration, Diagnostic> {
    let declarations = &file.declarations;
    let candidates: Vec<usize> =
        (0..declarations.len()).filter(|&index| declarations[index].kind.keyword() == keyword).collect();
    let find_named = |name: &str| candidates.iter().find(|&&index| declarations[index].name.eq_ignore_ascii_case(name));

    let by_name = name.and_then(find_named);
    let by_id = id.as_str().and_then(find_named);
    let by_number = candidates.iter().find(|&&index| id.as_i64() == Some(index as i64 + 1));
    if let Some(&index) = by_name.or(by_id).or(by_number) {
        return Ok(&mut file.declarations[index]);
    }

    let wanted = match name.or(id.as_str()) {
        Some(name) => name.to_owned(),
        None => id.as_i64().map(|number| number.to_string()).unwrap_or_default(),
    };
    let help = suggestion(&wanted, &format!("{keyword}s"), candidates.iter().map(|&index| &declarations[index].name));
    Err(Diagnostic::warning(format!("the manifest sets {keyword} \"{wanted}\", which is not declared")).help(help))
}

/// A manifest's value as the arguments of a GLSL constructor, or `None` if it does not suit the type.
fn constructor_arguments(glsl_type: &str, value: &Value) -> Option<String> {
    let &(_, wanted) = TYPES.iter().find(|(name, _)| *name == glsl_type)?;
    let mut numbers = components(value)?;
    // A colour may gain or lose its alpha.
    if wanted >= 3 && (3..=4).contains(&numbers.len()) {
        numbers.resize(wanted, 1.0);
    }
    if numbers.len() != wanted || !numbers.iter().all(|number| number.is_finite()) {
        return None;
    }
    let arguments: Vec<_> = numbers.iter().map(|number| format!("{number:?}")).collect();
    Some(arguments.join(", "))
}

fn components(value: &Value) -> Option<Vec<f32>> {
    match value {
        Value::List(items) => items.iter().map(number).collect(),
        Value::Map(_) => {
            let keys = if value.get("r").is_some() { ["r", "g", "b", "a"] } else { ["x", "y", "z", "w"] };
            let mut numbers = Vec::new();
            for key in keys {
                let Some(component) = value.get(key) else { break };
                numbers.push(number(component)?);
            }
            Some(numbers)
        }
        Value::Vec2(vector) => Some(vector.to_array().to_vec()),
        Value::Vec3(vector) => Some(vector.to_array().to_vec()),
        single => Some(vec![number(single)?]),
    }
}

fn number(value: &Value) -> Option<f32> {
    match value.as_f64() {
        Some(number) => Some(number as f32),
        None => value.as_bool().map(f32::from),
    }
}
