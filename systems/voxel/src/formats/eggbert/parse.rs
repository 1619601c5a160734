//! Parsing both dialects of text level.
//!
//! In the original dialect, a line of cells is a column of the map and has commas. In the simple one, it is a row and
//! has spaces.

use std::str::FromStr;

use glam::{IVec2, ivec2};
use tickstone_data::Diagnostic;

use super::{
    line::{Line, content_lines},
    map::{MAP_EDGE, MapObject, TileMap},
    tiles::is_decoration,
};
use crate::{
    Block, Object, PatrolRoute,
    formats::vwr::{MAX_MUSIC, MAX_REGION},
    object::EGGBERT_TICK_RATE,
};

/// The most rows, and the most columns.
const MAX_EDGE: i32 = 2048;
const MAX_OBJECTS: usize = 20_000;
/// Past this many, warnings would only bury the first.
const MAX_WARNINGS: usize = 10;
const TILE_PIXELS: f32 = 64.0;
/// The original game overrides both pauses of this type of object, with this many ticks.
const BIG_CREATURE: u8 = 54;
const BIG_CREATURE_PAUSE: f32 = 152.0;
/// In cells a second.
const DEFAULT_SPEED: f32 = 1.5;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Tiles,
    Backdrops,
    Objects,
    /// An object of type 0 ends the list.
    Ended,
}

pub(super) fn parse(text: &str) -> Result<TileMap, Diagnostic> {
    let mut map = TileMap { is_original_dialect: is_original_dialect(text), ..TileMap::default() };
    let mut section = Section::Tiles;
    let mut lines_in_section = 0;
    let mut has_header = false;
    let mut object_lines = Vec::new();
    for line in content_lines(text) {
        if line.starts_with("MoveObject") {
            object_lines.push(line);
            if section != Section::Ended {
                section = map.read_object(line)?;
            }
        } else if line.starts_with("BigDecor:") {
            section = Section::Backdrops;
            lines_in_section = 0;
        } else if line.starts_with("Decor:") {
            section = Section::Tiles;
            lines_in_section = 0;
            has_header = true;
        } else if !line.is_cells() {
            has_header |= map.read_header(line)?;
        } else if let Section::Tiles | Section::Backdrops = section {
            map.read_cells(line, lines_in_section, section)?;
            lines_in_section += 1;
        } else {
            let help = "the tiles come first, and then a \"MoveObject:\" line for each object";
            return Err(line.error(line.text, "expected an object here".into(), help));
        }
    }

    if !has_header && map.tiles.is_empty() {
        return Err(Diagnostic::error("this is not an Eggbert world: it has neither a header nor tiles").help(
            "a world starts with a line such as \"blupiPos=66;774 region=0\", and goes on with rows of tile numbers",
        ));
    }

    // The format has no end marker, so a truncated file is recognised only by what a whole one would have had.
    let ends_in_map = map.is_original_dialect && ends_inside_map(text, section, lines_in_section);
    if (ends_in_map || ends_inside_object(text, &object_lines))
        && let Some(last) = content_lines(text).last()
    {
        let end_of_line = &last.text[last.text.len()..];
        let help = "a level has 100 lines under \"Decor:\", 100 under \"BigDecor:\", then its objects; copy it again";
        return Err(last.error(end_of_line, "the world is cut short".into(), help));
    }
    Ok(map)
}

/// The first line of cells decides. A file with none goes by its header.
fn is_original_dialect(text: &str) -> bool {
    match content_lines(text).find(|line| line.is_cells()) {
        Some(line) => line.text.contains(','),
        None => content_lines(text).any(|line| line.starts_with("DescFile:")),
    }
}

/// Whether the file declares a full map, and its last section has fewer lines. The backdrops may be left out entirely.
fn ends_inside_map(text: &str, last_section: Section, lines_in_section: i32) -> bool {
    let is_short = match last_section {
        Section::Tiles => lines_in_section < MAP_EDGE,
        Section::Backdrops => (1..MAP_EDGE).contains(&lines_in_section),
        Section::Objects | Section::Ended => false,
    };
    is_short && content_lines(text).any(|line| line.field("dimDecor") == Some("100;100"))
}

/// Whether the last object lacks `icon`, which the original game writes last, although the first object has it.
fn ends_inside_object(text: &str, object_lines: &[Line]) -> bool {
    let [first, .., last] = object_lines else { return false };
    first.field("icon").is_some() && last.field("icon").is_none() && !text.ends_with('\n')
}

impl TileMap {
    /// Returns whether the line had any field of a header.
    fn read_header(&mut self, line: Line) -> Result<bool, Diagnostic> {
        self.spawn = self.position(line, "blupiPos")?.or(self.spawn);
        self.faces_left |= line.field("blupiDir") == Some("1");
        self.region = self.number(line, "region", |&region| region <= MAX_REGION).unwrap_or(self.region);
        self.music = self.number(line, "music", |&music| music <= MAX_MUSIC).unwrap_or(self.music);
        let known = ["blupiPos", "blupiDir", "region", "music", "dimDecor", "posDecor", "world"];
        let recognised = known.iter().any(|key| line.field(key).is_some()) || line.starts_with("DescFile:");
        if !recognised {
            self.warn(line, line.text, "this line is not part of an Eggbert world, and is ignored".into());
        }
        Ok(recognised)
    }

    fn read_cells(&mut self, line: Line, line_index: i32, section: Section) -> Result<(), Diagnostic> {
        let is_original = self.is_original_dialect;
        let is_separator = |letter: char| if is_original { letter == ',' } else { letter.is_whitespace() };
        // A line of nothing but commas is a column of air.
        let mut is_readable = is_original && line.text.contains(',');
        let mut cell_count = 0;

        for cell in line.text.split(is_separator).map(str::trim) {
            // Between commas, nothing is an empty cell. Between spaces, it is only more space.
            if cell.is_empty() && !is_original {
                continue;
            }
            if cell_count.max(line_index) >= MAX_EDGE {
                let message = format!("the map is more than {MAX_EDGE} tiles across");
                return Err(line.error(cell, message, "split it into several worlds"));
            }
            let position = if is_original { ivec2(line_index, cell_count) } else { ivec2(cell_count, line_index) };
            cell_count += 1;
            if section == Section::Tiles {
                self.size = self.size.max(position + 1);
            }

            let Ok(tile) = cell.parse::<i64>() else {
                if !cell.is_empty() {
                    self.warn(line, cell, format!("\"{cell:.20}\" is not a tile number, so this cell is empty"));
                }
                continue;
            };
            is_readable = true;
            let Some(block) = Block::checked(tile.max(0)) else {
                return Err(line.error(cell, format!("there is no tile {tile}"), "tile numbers go up to 4095"));
            };
            if block.is_air() {
                continue;
            }
            if section == Section::Backdrops {
                self.backdrops.push((position, block.kind()));
            } else if !is_decoration(block.kind()) {
                self.tiles.push((position, block));
            }
        }

        if is_original && cell_count < MAP_EDGE && self.size.y >= MAP_EDGE {
            self.warn(line, line.text, format!("this line has {cell_count} cells where others have {MAP_EDGE}"));
        }
        if !is_readable {
            let help = "a line of the map holds tile numbers, between commas or spaces";
            return Err(line.error(line.text, "expected a line of tiles here".into(), help));
        }
        Ok(())
    }

    /// Returns the section that the file is in after this line.
    fn read_object(&mut self, line: Line) -> Result<Section, Diagnostic> {
        let kind = self.number::<u8>(line, "type", |_| true);
        if kind == Some(0) {
            return Ok(Section::Ended);
        }
        let (Some(kind), Some(start)) = (kind, self.position(line, "posStart")?) else {
            let help = "write it as \"MoveObject: type=5 posStart=256;640 posEnd=256;640\"";
            return Err(line.error(line.text, "this object has no type or no posStart".into(), help));
        };
        if self.objects.len() == MAX_OBJECTS {
            return Err(line.error(line.text, format!("more than {MAX_OBJECTS} objects"), "split the world in two"));
        }
        let end = self.position(line, "posEnd")?.unwrap_or(start);

        let route = self.read_timing(line, kind, (end - start).as_vec2().length());

        // Only a picture from the tile sheet, which is channel 1, says more than the type does: it is a lift's look.
        let icon = self.number(line, "icon", |_| true);
        let picture = if line.field("channel") == Some("1") { icon.unwrap_or(0) } else { 0 };
        self.objects.push(MapObject { start, end, object: Object { kind, picture, route } });
        Ok(Section::Objects)
    }

    /// The timing of an object's route, whose ends are `distance` cells apart. The file gives times in ticks.
    fn read_timing(&mut self, line: Line, kind: u8, distance: f32) -> PatrolRoute {
        // The original dialect gives the time for each way. The simple one gives a speed.
        let speed = self.amount(line, "speed").filter(|&speed| speed > 0.0).unwrap_or(DEFAULT_SPEED);
        let travel_time = distance / speed * EGGBERT_TICK_RATE;
        let outbound = self.amount(line, "stepAdvance").unwrap_or(travel_time).min(1e6);
        let inbound = self.amount(line, "stepRecede").unwrap_or(travel_time).min(1e6);
        let start_pause = self.pause(line, "timeStopStart", kind);
        let end_pause = self.pause(line, "timeStopEnd", kind);

        // A level is saved in motion: `step` is the leg that the object is on, from 1, and `time` how far into it.
        let legs = [start_pause, outbound, end_pause, inbound];
        let leg = (self.amount(line, "step").unwrap_or(1.0) as usize).clamp(1, 4) - 1;
        let time_in_leg = self.amount(line, "time").unwrap_or(0.0).min(legs[leg]);
        let head_start = legs[..leg].iter().sum::<f32>() + time_in_leg;

        PatrolRoute {
            start_pause: start_pause / EGGBERT_TICK_RATE,
            outbound: outbound / EGGBERT_TICK_RATE,
            end_pause: end_pause / EGGBERT_TICK_RATE,
            inbound: inbound / EGGBERT_TICK_RATE,
            head_start: head_start / EGGBERT_TICK_RATE,
            ..PatrolRoute::default()
        }
    }

    fn pause(&mut self, line: Line, key: &str, kind: u8) -> f32 {
        match self.amount(line, key) {
            Some(_) if kind == BIG_CREATURE => BIG_CREATURE_PAUSE,
            Some(ticks) => ticks,
            None => 0.0,
        }
    }

    /// A time or a speed.
    fn amount(&mut self, line: Line, key: &str) -> Option<f32> {
        self.number(line, key, |amount| (0.0..1e6).contains(amount))
    }

    /// A numeric field. One that is unreadable or not `valid` warns, and counts as absent.
    fn number<T: FromStr>(&mut self, line: Line, key: &str, valid: fn(&T) -> bool) -> Option<T> {
        let text = line.field(key)?;
        let number = text.parse().ok().filter(valid);
        if number.is_none() {
            self.warn(line, text, format!("{key} cannot be \"{text:.20}\", so it is ignored"));
        }
        number
    }

    /// The cell of a field that holds a position in pixels.
    fn position(&self, line: Line, key: &str) -> Result<Option<IVec2>, Diagnostic> {
        let Some(text) = line.field(key) else { return Ok(None) };
        if let Some((x, y)) = text.split_once([';', ','])
            && let Some(column) = tile_from_pixels(x)
            && let Some(row) = tile_from_pixels(y)
        {
            return Ok(Some(ivec2(column, row)));
        }
        let help = "write two numbers of pixels, 64 to a tile, as in 66;774";
        Err(line.error(text, format!("{key} is not a place on the map"), help))
    }

    fn warn(&mut self, line: Line, part: &str, message: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(line.locate(part, Diagnostic::warning(message)));
        }
    }
}

fn tile_from_pixels(pixels: &str) -> Option<i32> {
    let tile = (pixels.parse::<f32>().ok()? / TILE_PIXELS).floor();
    if tile.abs() < MAX_EDGE as f32 { Some(tile as i32) } else { None }
}
