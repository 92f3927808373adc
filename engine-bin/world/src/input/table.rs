//! Spawn tables: one row for each monster, or for several alike.

use std::sync::Arc;

use ninegrid::{EntityDef, EntityKind, Value};

use super::columns::Role;
use super::entity::check_count;
use super::header::Axes;
use super::keys::{Shape, of_imported_monster};
use super::loader::Loader;
use super::model::{OwnOfSpawn, Spawn, Spot};
use super::problem::{Place, Problem, Problems};
use super::sheet::{MapNames, Row, Sheet};
use crate::own::Properties;

/// `columns` are those that mean nothing to the engine, each with its name.
fn own_of(row: &Row, kind: &str, columns: &[(usize, String)]) -> Box<OwnOfSpawn> {
    let mut properties = Vec::new();
    for (column, name) in columns {
        if let Some(text) = row.text(Some(*column)) {
            properties.push((name.clone(), Value::Word(text.into())));
        }
    }
    Box::new(OwnOfSpawn { kind: Some(kind.into()), properties: Properties::new(properties) })
}

/// None, if its four cells are all blank or 0.
fn area_of(row: &Row, corners: [Axes; 2]) -> Result<Option<[f32; 4]>, Problem> {
    if corners.iter().flat_map(|corner| corner.ground).all(|column| row.text(Some(column)).is_none()) {
        return Ok(None);
    }
    let (([x0, y0], _), ([x1, y1], _)) = (row.position(corners[0])?, row.position(corners[1])?);
    Ok(Some([x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)]).filter(|area| *area != [0.0; 4]))
}

/// Rows that read well, but may not mean what they say.
#[derive(Default)]
struct Doubts {
    rows: u64,
    sums: [f64; 2],
    /// The latest row, if its place is the sum of those above.
    total: Option<Place>,
    /// The first row that stands at 0, 0, and how many monsters do.
    at_zero: Option<(Place, u64)>,
}

impl Doubts {
    fn take(&mut self, row: &Row, at: [f32; 2], count: u32) {
        let (at, is_at_zero) = (at.map(f64::from), at == [0.0; 2]);
        let is_sum = (0..2).all(|axis| (at[axis] - self.sums[axis]).abs() <= 1e-5 * at[axis].abs());
        self.total = (is_sum && self.rows > 1 && !at.contains(&0.0)).then(|| row.place.clone());
        (self.rows, self.sums) = (self.rows + 1, [0, 1].map(|axis| self.sums[axis] + at[axis]));
        if is_at_zero && count > 0 {
            self.at_zero.get_or_insert((row.place.clone(), 0)).1 += u64::from(count);
        }
    }

    fn report(self, problems: &mut Problems) {
        if let Some(row) = self.total {
            problems.push(
                row.error("this row's place is the sum of those above; if it is a row of totals, delete it")
                    .warning(),
            );
        }
        if let Some((first, count @ 2..)) = self.at_zero {
            let advice =
                "if they have an area in other columns, give --columns x0=NAME,y0=NAME,x1=NAME,y1=NAME";
            problems.push(
                first
                    .error(format!("{count} monsters stand at 0, 0, the first of them here; {advice}"))
                    .warning(),
            );
        }
    }
}

impl Loader<'_> {
    pub(super) fn read_table(&mut self, sheet: &mut Sheet, maps: &mut MapNames) -> Result<(), Problem> {
        let header = &mut sheet.header;
        let axes = header.take_axes(self.problems)?;
        let (map, kind, name, count) = (
            header.take(Role::MAP)?,
            header.take(Role::KIND)?,
            header.take(Role::NAME)?,
            header.take(Role::COUNT)?,
        );
        let [x0, y0, x1, y1] = Role::AREA.map(|role| header.take(role));
        let corners = match [x0?, y0?, x1?, y1?] {
            [Some(x0), Some(y0), Some(x1), Some(y1)] => {
                Some([[x0, y0], [x1, y1]].map(|ground| Axes { ground, height: None }))
            }
            [None, None, None, None] => None,
            _ => return Err(header.lacks("an area needs all of `x0`, `y0`, `x1` and `y1`")),
        };
        let (known, mut settings) = (of_imported_monster().filter(|setting| setting.name != "z"), Vec::new());
        for setting in known.clone() {
            settings.extend(header.take(Role::of_setting(&setting))?.map(|column| (column, setting)));
        }
        let is_for_host = self.options.is_for_host;
        header.account(known.map(|setting| setting.name).chain(["count"]), is_for_host, self.problems);
        let own_columns =
            Vec::from_iter(header.unused().map(|column| (column, header.spellings[column].clone())));
        let numeric =
            settings.iter().filter(|(_, setting)| matches!(setting.shape, Shape::Number | Shape::Seconds));
        sheet.learn_notation(
            axes,
            numeric.map(|&(column, _)| column).chain(corners.iter().flatten().flat_map(|it| it.ground)),
        );

        let (catalog, spawns) = (&mut self.scenario.catalog, &mut self.scenario.spawns);
        let mut doubts = Doubts::default();
        sheet.each_row(self.problems, |row| {
            let ((at, z), kind) = (row.position(axes)?, row.text(kind).unwrap_or("monster"));
            let mut def = catalog.imported_kind(kind, &row.place);
            if let Some(z) = z {
                def = Arc::new(EntityDef::clone(&def).z(z));
            }
            for &(column, setting) in &settings {
                if let Some(value) = row.value(Some(column), &setting)? {
                    def = Arc::new(catalog.set(EntityDef::clone(&def), &setting, &value));
                }
            }
            match spawns.last() {
                Some(above) if above.def == def => def = Arc::clone(&above.def),
                _ => def.check(EntityKind::Monster).map_err(|error| row.place.error(error.to_string()))?,
            }
            let count = check_count(row.number(count, "count", Shape::Whole)?.unwrap_or(1.0) as u64)
                .map_err(|message| row.place.error(message))?;
            let (name, numbers) = match row.text(name) {
                Some(name) => (name.into(), (count != 1).then_some(1..count + 1)),
                None => {
                    catalog.number(kind, count, &row.place).map(|(name, numbers)| (name, Some(numbers)))?
                }
            };
            let map = Some(maps.of(row, map)?);
            let area = corners.map_or(Ok(None), |corners| area_of(row, corners))?;
            doubts.take(row, at, if area.is_some() { 0 } else { count });
            spawns.push(Spawn {
                kind: EntityKind::Monster,
                name,
                numbers,
                map,
                spot: area
                    .map_or(Spot::At(at), |area| Spot::Among { areas: [area].into(), or_nearest: true }),
                def,
                place: row.place.clone(),
                own: is_for_host.then(|| own_of(row, kind, &own_columns)),
            });
            Ok(())
        });
        doubts.report(self.problems);
        Ok(())
    }
}
