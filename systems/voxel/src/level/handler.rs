//! The `VOXELS` row.

use std::sync::Arc;

use glam::{IVec3, Quat, Vec3};
use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Attachment, Handler, Output, Row, Sim};

use super::{look, objects, path_in};
use crate::{
    Grid, Layout, Placement, Voxels, WorldFile, WorldFormat, cell_at, find_world, formats::MAX_REGION, landscape,
    within_reach,
};

/// Hills of this size take a few hundred MiB.
const MAX_LANDSCAPE_EDGE: i32 = 4096;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    /// A path, a stem or a number.
    file: Value,
    landscape: Option<Landscape>,
    layout: Option<Layout>,
    thickness: Option<u8>,
    floor: Option<bool>,
    solid: Option<bool>,
    region: Option<u8>,
    /// A flag, or the path of an image or of a folder of them.
    sky: Value,
    fills: Vec<Fill>,
    objects: Value,
    #[serde(rename = "atlas")]
    _atlas: Value,
    #[serde(rename = "palette")]
    _palette: Value,
}

#[derive(Deserialize)]
struct Landscape {
    size: IVec3,
    #[serde(default)]
    seed: u64,
}

#[derive(Deserialize)]
struct Fill {
    from: IVec3,
    to: Option<IVec3>,
    /// A type's number or name.
    block: Value,
}

/// A field and what is wrong with it.
type Refusal = (String, Diagnostic);

pub(crate) struct VoxelRows;

impl Handler for VoxelRows {
    fn types(&self) -> Vec<&str> {
        vec!["VOXELS"]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for index in 0..rows.len() {
            let (earlier, [row, ..]) = rows.split_at_mut(index) else { break };
            if !row.is_new() {
                continue;
            }
            let Some(fields) = row.parse::<Fields>(sim) else { continue };
            match load(sim, entity, row, &fields) {
                Ok(()) if !row.is_rejected() => earlier.iter_mut().for_each(Row::reject),
                Ok(()) => {}
                Err((field, problem)) => row.fail(sim, &*field, problem),
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.resource::<Voxels>().entity == Some(entity) {
            *sim.resource_mut() = Voxels::default();
            objects::destroy_all(sim);
        }
    }

    /// Blocks that were set with no row have no entity to go with, so the next scene clears them.
    fn configure(&self, sim: &mut Sim, _: &Row) {
        if sim.resource::<Voxels>().entity.is_none() {
            *sim.resource_mut() = Voxels::default();
        }
    }

    fn files(&self, row: &Row) -> Vec<String> {
        let atlas = row.data().get("atlas").map(|atlas| atlas.get("file").unwrap_or(atlas));
        let named = row.data().get("file").into_iter().chain(atlas).filter_map(Value::as_str);
        let files = named.filter(|file| !path::extension(file).is_empty());
        files.chain(objects::assemblies(row)).map(str::to_owned).collect()
    }
}

/// Replaces the game's world, unless something in the row is wrong.
fn load(sim: &mut Sim, entity: Entity, row: &mut Row, fields: &Fields) -> Result<(), Refusal> {
    let placement = placement(fields)?;
    let (world, file) = open(sim, row, &fields.file, placement).map_err(|problem| ("file".to_owned(), problem))?;
    let offset = offset(sim, entity, row)?;
    let mut voxels = Voxels { entity: Some(entity), solid: fields.solid.unwrap_or(true), ..Voxels::default() };
    if let Some(world) = &world {
        world.warnings.iter().for_each(|warning| row.report(sim, "file", warning.clone()));
        (voxels.grid, voxels.info) = (world.blocks.translated(offset), world.info.translated(offset));
    }
    if let Some(wanted) = &fields.landscape {
        let hills = generate(wanted, world.is_some()).map_err(|problem| ("landscape".to_owned(), problem))?;
        voxels.grid = hills.translated(offset);
    }
    let Some(palette) = look::palette(sim, row, world.as_deref()) else {
        row.reject();
        return Ok(());
    };
    for (index, fill) in fields.fills.iter().enumerate() {
        let block = palette.resolve(&fill.block).map_err(|problem| (format!("fills[{index}].block"), problem))?;
        let [from, to] =
            [fill.from, fill.to.unwrap_or(fill.from)].map(|cell| within_reach(cell.saturating_add(offset)));
        let filled = from.and_then(|from| Ok(voxels.fill(from, to?, block)?));
        filled.map_err(|problem| (format!("fills[{index}]"), problem.help("fill a smaller box, nearer the origin")))?;
        voxels.grid.check_size().map_err(|problem| (format!("fills[{index}]"), problem))?;
    }
    voxels.palette = Arc::new(palette);
    if let Some(region) = fields.region {
        voxels.info = voxels.info.with_region(in_range("region", region, 0, MAX_REGION)?);
    }
    let has_region = fields.region.is_some() || world.as_ref().is_some_and(|world| world.format != WorldFormat::Vox);
    voxels.sky = sky(sim, row, &fields.sky, has_region, &file, voxels.info.region())?;
    let choice = objects::Choice::read(&fields.objects).map_err(|problem| ("objects".to_owned(), problem))?;

    if let Some(owner) = sim.resource::<Voxels>().entity.filter(|&owner| owner != entity && sim.is_alive(owner)) {
        let warning = Diagnostic::warning(format!("this world replaces that of entity {}", sim.label(owner)));
        row.report(sim, "", warning.help("a game has one voxel world at a time; remove the other VOXELS row first"));
    }
    *sim.resource_mut() = voxels;
    objects::destroy_all(sim);
    if let Some(world) = world {
        let depth = if world.layout == Some(Layout::Upright) { placement.depths() } else { 0..=0 };
        objects::spawn(sim, row, &world.objects, &choice, offset, depth);
    }
    Ok(())
}

fn generate(&Landscape { size, seed }: &Landscape, has_file: bool) -> Result<Grid, Diagnostic> {
    if has_file {
        return Err(Diagnostic::error("this row has both a file and a landscape").help("leave one of them out"));
    }
    let refuse = |problem: String| Diagnostic::error(problem).help("give a size such as [1024, 128, 1024]");
    if size.min_element() < 1 {
        return Err(refuse(format!("a landscape of {size} has no blocks")));
    }
    if size.max_element() > MAX_LANDSCAPE_EDGE {
        return Err(refuse(format!("a landscape of {size} is more than {MAX_LANDSCAPE_EDGE} cells across")));
    }
    landscape(size, seed).map_err(|error| refuse(error.to_string()))
}

fn placement(fields: &Fields) -> Result<Placement, Refusal> {
    let thickness = in_range("thickness", fields.thickness.unwrap_or(1), 1, Placement::MAX_THICKNESS)?;
    Ok(Placement { layout: fields.layout, thickness, floor: fields.floor.unwrap_or(true) })
}

fn in_range(field: &str, value: u8, least: u8, most: u8) -> Result<u8, Refusal> {
    if (least..=most).contains(&value) {
        return Ok(value);
    }
    let problem = Diagnostic::error(format!("the {field} is {value}")).help(format!("choose from {least} to {most}"));
    Err((field.to_owned(), problem))
}

/// The world that `file` names, if it names one, and its path.
fn open(
    sim: &Sim,
    row: &Row,
    file: &Value,
    placement: Placement,
) -> Result<(Option<Arc<WorldFile>>, String), Diagnostic> {
    let name = match (file.as_str(), file.as_i64()) {
        _ if file.is_null() => return Ok((None, path_in(row, "world"))),
        (Some(name), _) if !name.trim().is_empty() => path_in(row, name),
        (_, Some(number @ 0..)) => path_in(row, &number.to_string()),
        _ => {
            let help = "give a file, a stem or a world's number, or leave the field out for an empty world";
            return Err(Diagnostic::error(format!("{file} does not name a world")).help(help));
        }
    };
    let assets = sim.service::<Assets>();
    if !path::extension(&name).is_empty() || path::is_url(&name) {
        return Ok((Some(WorldFile::load(&assets, &name, placement)?), name));
    }
    let Some(found) = find_world(&assets, &name) else {
        let warning = Diagnostic::warning(format!("world {file} has no .vwr or .txt file, so this is the demo arena"));
        row.report(sim, "file", warning);
        return Ok((Some(Arc::new(WorldFile::arena())), name));
    };
    sim.output(Output::Log(format!("world {file} is {}", assets.display(&found))));
    Ok((Some(WorldFile::load(&assets, &found, placement)?), found))
}

/// The entity's position in whole cells, which is all of its transform that a grid can follow.
fn offset(sim: &Sim, entity: Entity, row: &Row) -> Result<IVec3, Refusal> {
    let pose = sim.world_transform(entity);
    let offset = within_reach(cell_at(pose.position)).map_err(|problem| (String::new(), problem))?;
    let on_grid = pose.position.abs_diff_eq(offset.as_vec3(), 1e-3)
        && pose.rotation.dot(Quat::IDENTITY).abs() > 1.0 - 1e-6
        && pose.scale.abs_diff_eq(Vec3::ONE, 1e-3);
    if !on_grid {
        let warning =
            Diagnostic::warning(format!("blocks stay on the unit grid, so this world is only moved by {offset}"));
        row.report(sim, "", warning.help("give the entity a position in whole numbers, and no rotation or scale"));
    }
    Ok(offset)
}

fn sky(
    sim: &Sim,
    row: &Row,
    sky: &Value,
    by_default: bool,
    world: &str,
    region: u8,
) -> Result<Option<Arc<str>>, Refusal> {
    let backdrop = format!("decor{region:03}.png");
    let image = match (sky.as_str(), if sky.is_null() { Some(by_default) } else { sky.as_bool() }) {
        (_, Some(false)) => return Ok(None),
        (_, Some(true)) => path::join(world, &backdrop),
        (Some(folder), _) if path::extension(folder).is_empty() => path_in(row, &format!("{folder}/{backdrop}")),
        (Some(image), _) => {
            let image = path_in(row, image);
            if let Err(problem) = sim.service::<Assets>().image(&image) {
                row.report(sim, "sky", problem.with_severity(Severity::Warning));
            }
            image
        }
        _ => {
            let help = "give true, false, an image, or a folder of images named decorNNN.png";
            return Err(("sky".to_owned(), Diagnostic::error(format!("{sky} is not a sky")).help(help)));
        }
    };
    Ok(Some(image.into()))
}
