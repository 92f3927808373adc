//! Scenario files.

use std::path::Path;
use std::sync::Arc;

use ninegrid::{Config, Engine, EntityDef, EntityKind};

use super::columns::{Mapping, TimeUnit, Up, column_name};
use super::fields::Fields;
use super::keys;
use super::loader::{BULK, Loader};
use super::model::unknown_map;
use super::node::Node;
use super::problem::{Problem, Source};

impl Loader<'_> {
    pub(super) fn read_scenario(&mut self, path: &Path, source: &Arc<Source>) {
        if self.options.radius.or(self.options.view_radius).is_some() {
            self.problems.push(Problem::of_file(
                path,
                "--radius and --view-radius are for direct runs; a scenario sets its own",
            ));
        }
        let Some(root) = Node::from_toml(source, self.problems) else {
            return;
        };
        if let Some(version) =
            root.get("version").filter(|version| version.whole().is_some_and(|version| version != 1))
        {
            return self
                .problems
                .push(version.place.error("this ninegrid reads version 1 of the scenario format"));
        }
        let (top, folder) =
            (Fields::read(&root, keys::TOP, "the scenario", self.problems), path.parent().unwrap_or(path));
        self.read_settings(&top);
        self.read_kinds(&top);
        self.read_columns(&top);
        top.items("map").iter().for_each(|map| self.read_map(map, folder));
        self.fits_maps = root.get("map").is_none();

        let declared: Vec<&str> = top.items("map").iter().filter_map(|map| map.get("name")?.text()).collect();
        for kind in [EntityKind::Monster, EntityKind::Player, EntityKind::Object] {
            let (keys, what) = (keys::of_entity(kind), format!("[[{kind}]]"));
            for node in top.items(kind.name()) {
                let fields = Fields::read(node, &keys, &what, self.problems);
                let spawn = self.scenario.catalog.spawn(kind, &fields, self.problems);
                match fields.text("map").filter(|map| !self.fits_maps && !declared.contains(map)) {
                    Some(map) => self
                        .problems
                        .push(fields.place_of("map").error(unknown_map(map, declared.iter().copied()))),
                    None => self.scenario.spawns.extend(spawn),
                }
            }
        }
        // Equally near targets go by who was spawned first, so keep the order of the file.
        let own = self
            .scenario
            .spawns
            .iter()
            .take_while(|spawn| spawn.place.source.name != root.place.source.name)
            .count();
        self.scenario.spawns[own..].sort_by_key(|spawn| spawn.place.line());

        for (key, is_trace) in [("spawns", false), ("traces", true)] {
            for file in top.items(key) {
                if let Some(source) =
                    self.open(&folder.join(file.text().unwrap_or_default()), &BULK, Some(&file.place))
                {
                    self.read_sheet(source, Some(is_trace));
                }
            }
        }
        self.fit_maps();
        if root.entries().is_empty() {
            self.problems.push(
                Problem::of_file(path, "the scenario is empty; `ninegrid new` writes one to start from")
                    .warning(),
            );
        }
        let commands = top.items("command").iter().filter_map(|command| self.read_command(command)).collect();
        self.scenario.commands.hold(commands);
    }

    fn read_settings(&mut self, top: &Fields) {
        let scenario = &mut self.scenario;
        scenario.ticks = top.whole("ticks").unwrap_or(scenario.ticks);
        scenario.seed = top.whole("seed").unwrap_or(scenario.seed);
        if let Some(rate) = top.get("tick_rate").and_then(Node::number)
            && self
                .problems
                .ok(Engine::new(Config::new().threads(1).tick_rate(rate)).map_err(|error| top.blame(&error)))
                .is_some()
        {
            scenario.tick_rate = rate;
        }
    }

    fn read_columns(&mut self, top: &Fields) {
        self.columns.up = self.columns.up.or(top.text("up").map(Up::named));
        self.columns.time_unit = self.columns.time_unit.or(top.text("time_unit").map(TimeUnit::named));
        let (Some(node), keys) = (top.get("columns"), Vec::from_iter(keys::of_columns())) else { return };
        let fields = Fields::read(node, &keys, "`columns`", self.problems);
        self.columns.mappings.extend(keys.iter().filter_map(|key| {
            Some(Mapping {
                key: key.name,
                column: column_name(fields.text(key.name)?),
                place: Some(fields.place_of(key.name).clone()),
            })
        }));
    }

    fn read_kinds(&mut self, top: &Fields) {
        let (keys, catalog) = (keys::of_kind_table(), &mut self.scenario.catalog);
        for (name, _, node) in top.get("kind").map_or(&[][..], Node::entries) {
            let fields = Fields::read(node, &keys, "a kind", self.problems);
            let def = catalog.settings(EntityDef::new(), &fields);
            let checked =
                self.problems.ok(def.check(EntityKind::Monster).map_err(|error| fields.blame(&error)));
            catalog.kinds.insert(name.as_str().into(), checked.map_or_else(EntityDef::new, |()| def).into());
        }
    }
}
