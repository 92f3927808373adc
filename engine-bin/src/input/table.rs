//! Spawn tables: one row for each monster, or for several alike.

use std::sync::Arc;

use ninegrid::{EntityDef, EntityKind};

use super::columns::Role;
use super::entity::check_count;
use super::keys::{Shape, of_imported_monster};
use super::loader::Loader;
use super::model::{Spawn, Spot};
use super::problem::Problem;
use super::sheet::{MapNames, Sheet};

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
        let (known, mut settings) = (of_imported_monster().filter(|setting| setting.name != "z"), Vec::new());
        for setting in known.clone() {
            settings.extend(header.take(Role::of_setting(&setting))?.map(|column| (column, setting)));
        }
        header.account(known.map(|setting| setting.name).chain(["count"]), self.problems);
        let numeric =
            settings.iter().filter(|(_, setting)| matches!(setting.shape, Shape::Number | Shape::Seconds));
        sheet.learn_notation(axes, numeric.map(|&(column, _)| column));

        let (catalog, spawns) = (&mut self.scenario.catalog, &mut self.scenario.spawns);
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
            spawns.push(Spawn {
                kind: EntityKind::Monster,
                name,
                numbers,
                map,
                spot: Spot::At(at),
                def,
                place: row.place.clone(),
            });
            Ok(())
        });
        Ok(())
    }
}
