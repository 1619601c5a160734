//! The handler of `VOXELS` rows, which loads or generates a world and makes it the game's.

use std::sync::Arc;

use glam::{IVec3, Quat, Vec3};
use hecs::Entity;
use tickstone_assets::{Assets, gate, path};
use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Attachment, Handler, Output, Row, Sim, Work};

use super::{
    objects::{self, ObjectSettings},
    palette::read_palette,
    row::{Fields, Fill, Landscape, VOXELS, resolve_path},
};
use crate::{
    Block, Grid, Layout, Palette, Placement, Voxels, WorldFile, WorldFormat, cell_at, check_cell_range, find_world,
    formats::MAX_REGION,
    landscape,
    metered::{MIXED_CHUNK_BYTES, charge_fill},
};

/// Hills of this size take a few hundred MiB.
const MAX_LANDSCAPE_EDGE: i32 = 4096;

/// What is wrong with a row, and the field to point at.
struct FieldError {
    field: String,
    problem: Diagnostic,
}

impl FieldError {
    fn new(field: &str, problem: Diagnostic) -> Self {
        Self { field: field.to_owned(), problem }
    }
}

/// The handler of `VOXELS` rows. A game has one world, so a new row replaces any earlier one.
pub struct VoxelRows;

impl Handler for VoxelRows {
    fn types(&self) -> Vec<&str> {
        vec![VOXELS]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for index in 0..rows.len() {
            let (earlier, [row, ..]) = rows.split_at_mut(index) else { break };
            if !row.is_new() {
                continue;
            }
            let Some(fields) = row.parse::<Fields>(sim) else { continue };
            if let Err(FieldError { field, problem }) = load(sim, entity, row, &fields) {
                row.fail(sim, &*field, problem);
            } else if !row.is_rejected() {
                // The new world has replaced theirs, so the earlier rows go.
                for replaced in earlier {
                    replaced.reject();
                }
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
        let world = row.data().get("file");
        let atlas = row.data().get("atlas").map(|atlas| atlas.get("file").unwrap_or(atlas));
        let mut files = Vec::new();
        for field in [world, atlas] {
            // Which file a stem or a number stands for is not known until the row is applied.
            if let Some(file) = field.and_then(Value::as_str)
                && !path::extension(file).is_empty()
            {
                files.push(file.to_owned());
            }
        }
        files.extend(objects::assembly_files(row));
        files
    }
}

/// Replaces the game's world, unless something in the row is wrong.
fn load(sim: &mut Sim, entity: Entity, row: &mut Row, fields: &Fields) -> Result<(), FieldError> {
    // This is for the palette, and for looking for the files.
    sim.charge(Work::Build, 100);
    let placement = placement(fields)?;
    let (world, world_path) =
        open_world(sim, row, &fields.file, placement).map_err(|problem| FieldError::new("file", problem))?;
    let offset = grid_offset(sim, entity, row)?;

    // The new world is built on the side, so that any error leaves the old one as it is.
    let mut voxels = Voxels { entity: Some(entity), solid: fields.solid.unwrap_or(true), ..Voxels::default() };
    if let Some(world) = &world {
        for warning in &world.warnings {
            row.report(sim, "file", warning.clone());
        }
        charge_translation(sim, &world.blocks, offset).map_err(|problem| FieldError::new("file", problem))?;
        voxels.grid = world.blocks.translated(offset);
        voxels.info = world.info.translated(offset);
    }
    if let Some(wanted) = &fields.landscape {
        let hills = generate(sim, wanted, world.is_some()).map_err(|problem| FieldError::new("landscape", problem))?;
        charge_translation(sim, &hills, offset).map_err(|problem| FieldError::new("landscape", problem))?;
        voxels.grid = hills.translated(offset);
    }

    let Some(palette) = read_palette(sim, row, world.as_deref()) else {
        row.reject();
        return Ok(());
    };
    apply_fills(sim, &mut voxels.grid, &fields.fills, &palette, offset)?;
    voxels.palette = Arc::new(palette);

    if let Some(region) = fields.region {
        voxels.info = voxels.info.with_region(in_range("region", region, 0, MAX_REGION)?);
    }
    let has_region = fields.region.is_some() || world.as_ref().is_some_and(|world| world.format != WorldFormat::Vox);
    voxels.sky = sky_image(sim, row, &fields.sky, has_region, &world_path, voxels.info.region())?;
    let object_settings =
        ObjectSettings::read(&fields.objects).map_err(|problem| FieldError::new("objects", problem))?;

    if let Some(owner) = sim.resource::<Voxels>().entity
        && owner != entity
        && sim.is_alive(owner)
    {
        let warning = Diagnostic::warning(format!("this world replaces that of entity {}", sim.label(owner)));
        row.report(sim, "", warning.help("a game has one voxel world at a time; remove the other VOXELS row first"));
    }
    *sim.resource_mut() = voxels;
    objects::destroy_all(sim);
    if let Some(world) = world {
        let depths = if world.layout == Some(Layout::Upright) { placement.depths() } else { 0..=0 };
        objects::spawn(sim, row, &world.objects, &object_settings, offset, depths);
    }
    Ok(())
}

/// A world that stays where it is shares its chunks with its file's. One that is moved is copied row by row.
fn charge_translation(sim: &Sim, grid: &Grid, offset: IVec3) -> Result<(), Diagnostic> {
    if offset != IVec3::ZERO {
        sim.charge(Work::Build, 6 * grid.chunk_count());
    }
    sim.check_budget()
}

fn apply_fills(sim: &Sim, grid: &mut Grid, fills: &[Fill], palette: &Palette, offset: IVec3) -> Result<(), FieldError> {
    for (index, fill) in fills.iter().enumerate() {
        let field = format!("fills[{index}]");
        let block =
            palette.resolve(&fill.block).map_err(|problem| FieldError::new(&format!("{field}.block"), problem))?;
        if let Err(problem) = fill_box(sim, grid, fill, block, offset) {
            return Err(FieldError::new(&field, problem.help("fill a smaller box, nearer the origin")));
        }
        grid.check_size().map_err(|problem| FieldError::new(&field, problem))?;
    }
    Ok(())
}

fn fill_box(sim: &Sim, grid: &mut Grid, fill: &Fill, block: Block, offset: IVec3) -> Result<(), Diagnostic> {
    let from = check_cell_range(fill.from.saturating_add(offset))?;
    let to = check_cell_range(fill.to.unwrap_or(fill.from).saturating_add(offset))?;
    charge_fill(sim, grid, from, to, block)?;
    grid.fill(from, to, block)?;
    Ok(())
}

fn generate(sim: &Sim, &Landscape { size, seed }: &Landscape, has_file: bool) -> Result<Grid, Diagnostic> {
    if has_file {
        return Err(Diagnostic::error("this row has both a file and a landscape").help("leave one of them out"));
    }
    let bad_size = |problem: String| Diagnostic::error(problem).help("give a size such as [1024, 128, 1024]");
    if size.min_element() < 1 {
        return Err(bad_size(format!("a landscape of {size} has no blocks")));
    }
    if size.max_element() > MAX_LANDSCAPE_EDGE {
        return Err(bad_size(format!("a landscape of {size} is more than {MAX_LANDSCAPE_EDGE} cells across")));
    }

    // Each column of chunks has one or two that the surface passes through, and more if the hills are steep.
    let columns = (size.x as usize).div_ceil(32) * (size.z as usize).div_ceil(32);
    let mixed_chunks = columns * (2 + size.y as usize / 256);
    sim.charge(Work::Build, 20 * mixed_chunks);
    sim.charge_memory(mixed_chunks * MIXED_CHUNK_BYTES);
    sim.check_budget()?;
    landscape(size, seed).map_err(|error| bad_size(error.to_string()))
}

fn placement(fields: &Fields) -> Result<Placement, FieldError> {
    let thickness = in_range("thickness", fields.thickness.unwrap_or(1), 1, Placement::MAX_THICKNESS)?;
    Ok(Placement { layout: fields.layout, thickness, floor: fields.floor.unwrap_or(true) })
}

fn in_range(field: &str, value: u8, least: u8, most: u8) -> Result<u8, FieldError> {
    if (least..=most).contains(&value) {
        return Ok(value);
    }
    let problem = Diagnostic::error(format!("the {field} is {value}")).help(format!("choose from {least} to {most}"));
    Err(FieldError::new(field, problem))
}

/// The world that `file` names, if it names one, and its path.
fn open_world(
    sim: &Sim,
    row: &Row,
    file: &Value,
    placement: Placement,
) -> Result<(Option<Arc<WorldFile>>, String), Diagnostic> {
    if file.is_null() {
        // The path still matters: the sky's image is looked for beside it.
        return Ok((None, resolve_path(row, "world")));
    }
    let name = match (file.as_str(), file.as_i64()) {
        (Some(name), _) if !name.trim().is_empty() => resolve_path(row, name),
        (_, Some(number @ 0..)) => resolve_path(row, &number.to_string()),
        _ => {
            let help = "give a file, a stem or a world's number, or leave the field out for an empty world";
            return Err(Diagnostic::error(format!("{file} does not name a world")).help(help));
        }
    };

    let assets = sim.service::<Assets>();
    if !path::extension(&name).is_empty() || path::is_url(&name) {
        check_search(sim, row, &name, &|_| {})?;
        return Ok((Some(WorldFile::load(&assets, &name, placement)?), name));
    }
    check_search(sim, row, &name, &|assets| drop(find_world(assets, &name)))?;
    let Some(found) = find_world(&assets, &name) else {
        let warning = Diagnostic::warning(format!("world {file} has no .vwr or .txt file, so this is the demo arena"));
        row.report(sim, "file", warning);
        return Ok((Some(Arc::new(WorldFile::arena())), name));
    };
    sim.output(Output::Log(format!("world {file} is {}", assets.display(&found))));
    Ok((Some(WorldFile::load(&assets, &found, placement)?), found))
}

/// If a script wrote the row, passes `name` through the gate, with the files that `search` takes it to stand for.
fn check_search(sim: &Sim, row: &Row, name: &str, search: &dyn Fn(&Assets)) -> Result<(), Diagnostic> {
    match row.reach() {
        Some(reach) => gate::check_search(sim, reach, name, search),
        None => Ok(()),
    }
}

/// The entity's position in whole cells, which is all of its transform that a grid can follow.
fn grid_offset(sim: &Sim, entity: Entity, row: &Row) -> Result<IVec3, FieldError> {
    let pose = sim.world_transform(entity);
    let offset = check_cell_range(cell_at(pose.position)).map_err(|problem| FieldError::new("", problem))?;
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

/// The path of the sky's image, or `None` for no sky. `world` is the path of the world's file.
fn sky_image(
    sim: &Sim,
    row: &Row,
    sky: &Value,
    on_by_default: bool,
    world: &str,
    region: u8,
) -> Result<Option<Arc<str>>, FieldError> {
    let region_image = format!("decor{region:03}.png");
    // `name` is what the row wrote, and `image` what that leads to.
    let admit = |name: &str, image: String| -> Result<Arc<str>, FieldError> {
        let search = |assets: &Assets| _ = assets.exists(&image);
        check_search(sim, row, name, &search).map_err(|refusal| FieldError::new("sky", refusal))?;
        Ok(image.into())
    };
    let is_on = if sky.is_null() { Some(on_by_default) } else { sky.as_bool() };
    if let Some(is_on) = is_on {
        return Ok(if is_on { Some(admit(world, path::join(world, &region_image))?) } else { None });
    }

    let Some(name) = sky.as_str() else {
        let help = "give true, false, an image, or a folder of images named decorNNN.png";
        return Err(FieldError::new("sky", Diagnostic::error(format!("{sky} is not a sky")).help(help)));
    };
    if path::extension(name).is_empty() {
        let file = format!("{}/{region_image}", name.strip_suffix('/').unwrap_or(name));
        return admit(&resolve_path(row, name), resolve_path(row, &file)).map(Some);
    }

    // A region's image is optional, but one that the row names should exist.
    let named = resolve_path(row, name);
    let image = admit(&named, named.clone())?;
    if let Err(problem) = sim.service::<Assets>().image(&image) {
        row.report(sim, "sky", problem.with_severity(Severity::Warning));
    }
    Ok(Some(image))
}
