//! Moving AI grids: a short header, then one character a tile.

use std::sync::Arc;

use ninegrid::MapDef;

use super::problem::{Problem, Source};
use super::runs::{Runs, check_tiles};

pub fn read(source: &Arc<Source>) -> Result<MapDef, Problem> {
    let mut lines = (1..).zip(source.text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let (mut width, mut height) = (0, 0);
    for (number, line) in lines.by_ref() {
        let size = |text: &str| {
            text.parse::<u32>()
                .map_err(|_| source.at_line(number, 1).error("the size must be a whole number"))
        };
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["type", _] => {}
            ["width", text] => width = size(text)?,
            ["height", text] => height = size(text)?,
            ["map"] => break,
            _ => {
                return Err(source
                    .at_line(number, 1)
                    .error("a Moving AI grid starts with the lines `type`, `height`, `width` and `map`"));
            }
        }
    }
    let start = source.at(0..0);
    if width == 0 || height == 0 {
        return Err(start.error("a Moving AI grid needs a `width` and a `height` above 0"));
    }
    check_tiles(u64::from(width) * u64::from(height), &start)?;

    let (mut walls, mut rows) = (Runs::default(), 0);
    for (number, line) in lines {
        let (line, place) = (line.trim_end(), source.at_line(number, 1));
        if line.chars().count() != width as usize {
            return Err(
                place.error(format!("this row has {} tiles, but the width is {width}", line.chars().count()))
            );
        }
        (0..)
            .zip(line.chars())
            .filter(|(_, tile)| !matches!(tile, '.' | 'G' | 'S'))
            .try_for_each(|(x, _)| walls.add([x, rows], &place))?;
        rows += 1;
    }
    if rows != i64::from(height) {
        return Err(start.error(format!("the grid has {rows} rows, but the height is {height}")));
    }
    Ok(MapDef::new([width as f32, height as f32]).tile_size(1.0).walls(walls.0))
}
