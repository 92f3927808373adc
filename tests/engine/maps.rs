//! Nothing on one map changes an event on another, or its tick; and a cost stays with its cause.

use ninegrid::{Config, Engine, EntityId, MapDef, MapId, Result, Tick, ViewMode};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::output::events;
use proptest::prelude::*;

use crate::field::{Field, chaser, def};

const AREA: [f32; 4] = [0.0, 0.0, 80.0, 80.0];

/// One map, and a host of its own that keeps it busy. Its tags start at `1000 * number`.
struct Tenant {
    map: MapId,
    dice: Dice,
    next_tag: u64,
    living: Vec<(EntityId, bool)>,
}

impl Tenant {
    fn new(engine: &mut Engine, seed: u64, number: u64) -> Result<Self> {
        let mut dice = Dice::new(seed.wrapping_add(number));
        let river = [[40.0, 0.0, 41.0, dice.pick(&[70.0, 300.0])], [299.0, 299.0, 300.0, 300.0]];
        let def = MapDef::new([300.0; 2]).view(dice.pick(&[ViewMode::Zones, ViewMode::Radius])).walls(river);
        let def = def
            .view_limit(dice.pick(&[0, 5]))
            .update_rings([(9.0, 1), (20.0, 4)])
            .sight_limit(dice.pick(&[2, 256]));
        Ok(Self { map: engine.add_map(def)?, dice, next_tag: 1000 * number, living: Vec::new() })
    }

    fn command(&mut self, engine: &mut Engine) -> Result<()> {
        let (dice, who) = (&mut self.dice, self.living.len());
        let (at, who) = (dice.point_in(AREA), dice.below(who));
        match dice.below(8) {
            choice if choice < 4 || self.living.is_empty() => {
                self.next_tag += 1;
                let id = match choice % 2 == 0 {
                    true => {
                        engine.spawn_player(self.map, at, def().tag(self.next_tag).wander(30.0).speed(12.0))
                    }
                    false => engine.spawn_monster(
                        self.map,
                        at,
                        chaser().tag(self.next_tag).wander(9.0).help_radius(15.0).leash(90.0),
                    ),
                };
                self.living.push((id?, choice % 2 == 0));
                Ok(())
            }
            4 => engine.despawn(self.living.swap_remove(who).0),
            5 | 6 => engine.walk(self.living[who].0, at),
            _ => match [self.living[who], dice.pick(&self.living)] {
                [(monster, false), (player, true)] => engine.provoke(monster, player),
                _ => engine.set_wall(self.map, [40.0, 30.0, 41.0, 33.0], dice.chance(0.5)),
            },
        }
    }
}

fn told(tick: &Tick) -> impl Iterator<Item = String> {
    let own = events(tick).filter(|event| event.observer < 1000);
    own.map(|it| format!("{} {} {} {:?} {:?}", tick.number(), it.observer, it.name, it.subject, it.reason))
}

/// The events of map 0, when these maps are added in this order.
fn run(seed: u64, numbers: &[u64]) -> Result<Vec<String>> {
    let (mut engine, mut log) = (Engine::new(Config::new().seed(seed).updates(true))?, Vec::new());
    let mut tenants =
        numbers.iter().map(|&number| Tenant::new(&mut engine, seed, number)).collect::<Result<Vec<_>>>()?;
    for _ in 0..200 {
        tenants.iter_mut().try_for_each(|tenant| tenant.command(&mut engine))?;
        log.extend(told(&engine.tick()?));
    }
    Ok(log)
}

proptest! {
    #![proptest_config(crate::properties::cases(8))]
    #[test]
    fn a_map_gives_the_same_events_alone_and_among_others(seed: u64) {
        let alone = run(seed, &[0])?;
        prop_assert!(alone.iter().any(|event| event.contains("engaged")));
        prop_assert_eq!(run(seed, &[1, 2, 0, 3])?, alone);
    }
}

#[test]
fn hopeless_walks_elsewhere_do_not_delay_a_chase() -> Result<()> {
    let reached_in = |pets| -> Result<u64> {
        let mut field = Field::new(&[[-1.0, -30.0, 1.0, 30.0]]);
        let river = [[1024.0, 0.0, 1026.0, 2048.0], [5.0, 5.0, 6.0, 6.0], [2040.0, 2040.0, 2041.0, 2041.0]];
        let continent = field.engine.add_map(MapDef::new([2048.0; 2]).walls(river))?;
        let [boss, hero] =
            [field.monster("boss", [-5.0, 0.0], chaser()), field.player("hero", [5.0, 0.0], def())];
        for _ in 0..pets {
            let pet = field.engine.spawn_object(continent, [1020.0, 1000.0], def().tag(1))?;
            field.engine.walk(pet, [1030.0, 1000.0])?;
        }
        field.run(4);
        field.engine.provoke(boss, hero)?;
        field.until("boss reached hero");
        Ok(field.tick_of("boss reached hero"))
    };
    assert_eq!(reached_in(10)?, reached_in(0)?);
    Ok(())
}

#[test]
fn the_order_in_which_ids_are_reserved_changes_no_event() -> Result<()> {
    let run = |backwards: bool| -> Result<Vec<String>> {
        let mut engine = Engine::new(Config::new().tick_rate(1000.0).tick_queue(1))?;
        let map = engine.add_map(MapDef::new([300.0; 2]).walls([[40.0, 9.0, 41.0, 290.0]]))?;
        let (heartbeat, mut dice) = (engine.start()?, Dice::new(1));
        let (handle, mut lapsed) = (heartbeat.handle(), heartbeat.handle().batch());
        // These come back last first, and turn the order of the slots around.
        (0..if backwards { 60 } else { 0 })
            .try_for_each(|_| lapsed.spawn_object(map, [0.0; 2], def()).map(drop))?;
        drop(lapsed);
        let mut batch = handle.batch();
        for tag in 0..30 {
            let player = batch.spawn_player(map, dice.point_in(AREA), def().tag(tag))?;
            let monster = batch.spawn_monster(
                map,
                dice.point_in(AREA),
                chaser().tag(100 + tag).speed(900.0).leash(200.0),
            )?;
            batch.provoke(monster, player);
        }
        // With its queue full it waits, so the batch is for tick 3.
        while handle.snapshot().tick() < 2 {
            std::thread::yield_now();
        }
        handle.send(&mut batch)?;
        Ok((0..150).flat_map(|_| Vec::from_iter(told(&heartbeat.recv().unwrap()))).collect())
    };
    let expected = run(false)?;
    assert!(expected.iter().any(|event| event.contains("reached")));
    assert_eq!(run(true)?, expected);
    Ok(())
}

#[test]
fn a_hunter_costs_what_is_near_it_and_layers_cost_nothing_of_one_another() -> Result<()> {
    let (mut engine, mut dice) = (Engine::new(Config::new())?, Dice::new(1));
    let map = engine.add_map(MapDef::new([4096.0; 2]))?;
    for _ in 0..20_000 {
        engine.spawn_monster(map, dice.point_in([0.0, 0.0, 4096.0, 4096.0]), def().wander(8.0))?;
    }
    engine.spawn_player(map, [0.0; 2], def())?;
    engine.tick()?;
    engine.spawn_monster(map, [2000.0; 2], def().faction(1).hunts([0]))?;
    assert!((1..2000).contains(&engine.tick()?.counters().pairs_tested));

    let (phased, mut tested) = (engine.add_map(MapDef::new([99.0; 2]).view(ViewMode::Radius))?, 0);
    for number in 0..1280 {
        engine.spawn_player(phased, [50.0; 2], def().layers([(number % 64) as u8]).wander(9.0))?;
    }
    (0..2).try_for_each(|_| engine.tick().map(|tick| tested = tick.counters().pairs_tested))?;
    assert!(tested < 2 * 1280 * 20, "{tested}");
    Ok(())
}

#[test]
fn a_motionless_pair_is_traced_only_when_a_wall_near_it_changes() -> Result<()> {
    let mut field = Field::new(&[[2.0, -3.0, 3.0, 3.0]]);
    field.monster("guard", [0.0; 2], def());
    field.player("ada", [5.0, 0.0], def());
    field.run(3);
    field.engine.set_wall(field.map, [190.0, 190.0, 195.0, 195.0], true)?;
    assert_eq!(field.engine.tick()?.counters().pairs_tested, 0);
    field.engine.set_wall(field.map, [2.0, -3.0, 3.0, 3.0], false)?;
    assert_eq!(field.tick(), ["guard spotted ada (sight)"]);
    Ok(())
}

#[test]
fn nearest_asks_only_about_its_own_map() -> Result<()> {
    let (mut engine, mut asked) = (Engine::new(Config::new())?, Vec::new());
    let maps = [engine.add_map(MapDef::new([99.0; 2]))?, engine.add_map(MapDef::new([99.0; 2]))?];
    maps.iter().try_for_each(|&map| engine.spawn_object(map, [9.0; 2], def()).map(drop))?;
    assert_eq!(
        engine.tick()?.snapshot().nearest(maps[1], [0.0; 2], |entity| (asked.push(entity.map), false).1)?,
        None
    );
    assert!(!asked.is_empty() && asked.iter().all(|&map| map == maps[1]));
    Ok(())
}
