//! Reading both dialects. In the original one a line of cells is a column of the map and has commas; in the simple
//! one it is a row and has spaces.

use std::str::FromStr;

use glam::{IVec2, ivec2};
use tickstone_data::Diagnostic;

use super::{MAP_EDGE, Map, tiles::is_decoration};
use crate::{
    Block, Object, PatrolRoute,
    formats::{
        TICKS_PER_SECOND,
        vwr::{MAX_MUSIC, MAX_REGION},
    },
};

/// The most rows, and the most columns.
const MAX_EDGE: i32 = 2048;
const MAX_OBJECTS: usize = 20_000;
/// Past this many, warnings would only bury the first.
const MAX_WARNINGS: usize = 10;
const TILE_PIXELS: f32 = 64.0;
/// The original game overrides both pauses of the big creature, in ticks.
const BIG_CREATURE: (u8, f32) = (54, 152.0);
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

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    /// The whole line, for working out columns.
    text: &'a str,
}

impl<'a> Line<'a> {
    fn after(self, keyword: &str) -> Option<&'a str> {
        let (start, rest) = self.text.trim_start().split_at_checked(keyword.len())?;
        start.eq_ignore_ascii_case(keyword).then_some(rest)
    }

    fn is_cells(self) -> bool {
        !self.text.contains([':', '='])
    }

    /// The value of a `key=value` field.
    fn field(self, key: &str) -> Option<&'a str> {
        let mut fields = self.text.split([' ', '\t', ':']).filter_map(|field| field.split_once('='));
        fields.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    /// Places a diagnostic at `part`, which is a slice of this line.
    fn mark(self, part: &str, diagnostic: Diagnostic) -> Diagnostic {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        diagnostic.at(self.number, self.text[..offset].chars().count() + 1)
    }

    fn error(self, part: &str, message: String, help: &str) -> Diagnostic {
        self.mark(part, Diagnostic::error(message).help(help))
    }
}

pub(super) fn parse(text: &str) -> Result<Map, Diagnostic> {
    let lines = || {
        let all = text.lines().zip(1..).map(|(text, number)| Line { number, text: text.trim_end() });
        all.filter(|line| !line.text.is_empty() && line.after("#").or(line.after("//")).is_none())
    };
    let described = lines().any(|line| line.after("DescFile:").is_some());
    let original = lines().find(|line| line.is_cells()).map_or(described, |line| line.text.contains(','));
    let mut map = Map { original, ..Map::default() };

    let (mut section, mut count, mut recognised) = (Section::Tiles, 0, false);
    let mut objects = Vec::new();
    for line in lines() {
        if line.after("MoveObject").is_some() {
            objects.push(line);
            section = if section == Section::Ended { section } else { map.read_object(line)? };
        } else if line.after("BigDecor:").is_some() {
            (section, count) = (Section::Backdrops, 0);
        } else if line.after("Decor:").is_some() {
            (section, count, recognised) = (Section::Tiles, 0, true);
        } else if !line.is_cells() {
            recognised |= map.read_header(line)?;
        } else if let Section::Tiles | Section::Backdrops = section {
            map.read_cells(line, count, section)?;
            count += 1;
        } else {
            let help = "the tiles come first, and then a \"MoveObject:\" line for each object";
            return Err(line.error(line.text, "expected an object here".into(), help));
        }
    }

    if !recognised && map.tiles.is_empty() {
        return Err(Diagnostic::error("this is not an Eggbert world: it has neither a header nor tiles").help(
            "a world starts with a line such as \"blupiPos=66;774 region=0\", and goes on with rows of tile numbers",
        ));
    }
    let mid_map = matches!(section, Section::Tiles | Section::Backdrops) && count < MAP_EDGE;
    let mid_object =
        matches!(objects[..], [first, .., last] if first.field("icon").is_some() && last.field("icon").is_none());
    let declared = lines().any(|line| line.field("dimDecor") == Some("100;100"));
    let cut_short = declared && original && mid_map && (count > 0 || section == Section::Tiles)
        || mid_object && !text.ends_with('\n');
    match lines().last() {
        Some(last) if cut_short => {
            let help =
                "a level has 100 lines under \"Decor:\", 100 under \"BigDecor:\", then its objects; copy it again";
            Err(last.error(&last.text[last.text.len()..], "the world is cut short".into(), help))
        }
        _ => Ok(map),
    }
}

impl Map {
    /// Returns whether the line had any field of a header.
    fn read_header(&mut self, line: Line) -> Result<bool, Diagnostic> {
        self.spawn = self.place(line, "blupiPos")?.or(self.spawn);
        self.faces_left |= line.field("blupiDir") == Some("1");
        self.region = self.number(line, "region", |&region| region <= MAX_REGION).unwrap_or(self.region);
        self.music = self.number(line, "music", |&music| music <= MAX_MUSIC).unwrap_or(self.music);
        let known = ["blupiPos", "blupiDir", "region", "music", "dimDecor", "posDecor", "world"];
        let recognised = known.iter().any(|key| line.field(key).is_some()) || line.after("DescFile:").is_some();
        if !recognised {
            self.warn(line, line.text, "this line is not part of an Eggbert world, and is ignored".into());
        }
        Ok(recognised)
    }

    fn read_cells(&mut self, line: Line, count: i32, section: Section) -> Result<(), Diagnostic> {
        let original = self.original;
        let cells = line.text.split(|c: char| if original { c == ',' } else { c.is_whitespace() }).map(str::trim);
        let (mut readable, mut length) = (original && line.text.contains(','), 0);
        for (cell, index) in cells.filter(|cell| original || !cell.is_empty()).zip(0..) {
            if index.max(count) >= MAX_EDGE {
                let message = format!("the map is more than {MAX_EDGE} tiles across");
                return Err(line.error(cell, message, "split it into several worlds"));
            }
            let place = if original { ivec2(count, index) } else { ivec2(index, count) };
            if section == Section::Tiles {
                self.size = self.size.max(place + 1);
            }
            length += 1;
            let Ok(tile) = cell.parse::<i64>() else {
                if !cell.is_empty() {
                    self.warn(line, cell, format!("\"{cell:.20}\" is not a tile number, so this cell is empty"));
                }
                continue;
            };
            readable = true;
            let Some(block) = Block::checked(tile.max(0)) else {
                return Err(line.error(cell, format!("there is no tile {tile}"), "tile numbers go up to 4095"));
            };
            match section {
                _ if block.is_air() => {}
                Section::Backdrops => self.backdrops.push((place, block.kind())),
                _ if is_decoration(block.kind()) => {}
                _ => self.tiles.push((place, block)),
            }
        }
        if original && length < MAP_EDGE && self.size.y >= MAP_EDGE {
            self.warn(line, line.text, format!("this line has {length} cells where others have {MAP_EDGE}"));
        }
        let help = "a line of the map holds tile numbers, between commas or spaces";
        if readable { Ok(()) } else { Err(line.error(line.text, "expected a line of tiles here".into(), help)) }
    }

    fn read_object(&mut self, line: Line) -> Result<Section, Diagnostic> {
        let kind = self.number::<u8>(line, "type", |_| true);
        if kind == Some(0) {
            return Ok(Section::Ended);
        }
        let (Some(kind), Some(start)) = (kind, self.place(line, "posStart")?) else {
            let help = "write it as \"MoveObject: type=5 posStart=256;640 posEnd=256;640\"";
            return Err(line.error(line.text, "this object has no type or no posStart".into(), help));
        };
        if self.objects.len() == MAX_OBJECTS {
            return Err(line.error(line.text, format!("more than {MAX_OBJECTS} objects"), "split the world in two"));
        }
        let end = self.place(line, "posEnd")?.unwrap_or(start);

        let mut amount = |key| self.number(line, key, |amount: &f32| (0.0..1e6).contains(amount));
        let speed = amount("speed").filter(|&speed| speed > 0.0).unwrap_or(DEFAULT_SPEED);
        let travel = (end - start).as_vec2().length() / speed * TICKS_PER_SECOND;
        let [outbound, inbound] = ["stepAdvance", "stepRecede"].map(|key| amount(key).unwrap_or(travel).min(1e6));
        let [start_pause, end_pause] = ["timeStopStart", "timeStopEnd"]
            .map(|key| amount(key).map_or(0.0, |ticks| if kind == BIG_CREATURE.0 { BIG_CREATURE.1 } else { ticks }));
        let legs = [start_pause, outbound, end_pause, inbound];
        let step = (amount("step").unwrap_or(1.0) as usize).clamp(1, 4) - 1;
        let head_start = legs[..step].iter().sum::<f32>() + amount("time").unwrap_or(0.0).min(legs[step]);

        let [start_pause, outbound, end_pause, inbound] = legs.map(|ticks| ticks / TICKS_PER_SECOND);
        let head_start = head_start / TICKS_PER_SECOND;
        let route = PatrolRoute { start_pause, outbound, end_pause, inbound, head_start, ..PatrolRoute::default() };
        // Only a picture from the tile sheet says more than the type does: it is a lift's look.
        let picture = self.number(line, "icon", |_| true).filter(|_| line.field("channel") == Some("1"));
        self.objects.push(([start, end], Object { kind, picture: picture.unwrap_or(0), route }));
        Ok(Section::Objects)
    }

    /// A numeric field. One that is unreadable or not `valid` warns, and counts as absent.
    fn number<T: FromStr>(&mut self, line: Line, key: &str, valid: impl Fn(&T) -> bool) -> Option<T> {
        let text = line.field(key)?;
        let number = text.parse().ok().filter(valid);
        if number.is_none() {
            self.warn(line, text, format!("{key} cannot be \"{text:.20}\", so it is ignored"));
        }
        number
    }

    /// The cell of a field that holds a position in pixels.
    fn place(&self, line: Line, key: &str) -> Result<Option<IVec2>, Diagnostic> {
        let Some(text) = line.field(key) else { return Ok(None) };
        let cell = |pixels: &str| {
            let cell = (pixels.parse::<f32>().ok()? / TILE_PIXELS).floor();
            (cell.abs() < MAX_EDGE as f32).then_some(cell as i32)
        };
        let place = text.split_once([';', ',']).and_then(|(x, y)| Some(ivec2(cell(x)?, cell(y)?)));
        let help = "write two numbers of pixels, 64 to a tile, as in 66;774";
        place.map(Some).ok_or_else(|| line.error(text, format!("{key} is not a place on the map"), help))
    }

    fn warn(&mut self, line: Line, part: &str, message: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(line.mark(part, Diagnostic::warning(message)));
        }
    }
}
