//! A small online game. Run it in a folder with the map, the page and the reader of frames.
mod net;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use net::{Event, Net};
use ninegrid::{Alert, AlertKind, Engine, EntityDef, EntityId, EntityKind, Force, MapId, Pose};
use ninegrid_world::WorldFile;
use serde_json::json;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Game {
    file: WorldFile,
    engine: Engine,
    fort: MapId,
    start: [f32; 2],
    net: Net,
    fighters: HashMap<EntityId, Fighter>,
    /// By their secrets.
    clients: HashMap<String, Client>,
    loot: HashMap<EntityId, Bag>,
    /// By tag, the tick in which a monster comes back.
    graves: HashMap<u64, u64>,
    now: u64,
}

#[derive(Clone, Default)]
struct Fighter {
    name: String,
    health: u32,
    most: u32,
    gold: u32,
    ready_at: u64,
    foe: Option<EntityId>,
    secret: Option<String>,
}

struct Client {
    player: EntityId,
    step: [f32; 2],
    leaves_at: u64,
}

struct Bag {
    owner: EntityId,
    gold: u32,
    rots_at: u64,
}

impl Game {
    fn new() -> Result<Self> {
        let file = WorldFile::open("fort.tmx")?;
        let mut engine = Engine::new(file.config().tick_rate(20.0).frames(true))?;
        let spawned =
            file.spawn_all_with(&mut engine, |map| map.def.clone().view_radius(16.0).view_walls(true))?;
        let start = file.maps()[0].markers.iter().find(|it| it.kind == "start").ok_or("no start")?.at;
        let (fort, net) = (spawned.maps[0], Net::listen()?);
        let (fighters, clients, loot, graves) = Default::default();
        let mut game = Self { file, engine, fort, start, net, fighters, clients, loot, graves, now: 0 };
        for monster in spawned.entities {
            game.enlist(monster)?;
        }
        Ok(game)
    }

    fn show(&mut self, id: EntityId, fighter: Fighter) -> Result {
        let Fighter { name, health, most, gold, .. } = &fighter;
        let data = json!({ "name": name, "health": health, "most": most, "gold": gold });
        self.fighters.insert(id, fighter);
        Ok(self.engine.set_data(id, 0, data.to_string())?)
    }

    fn enlist(&mut self, id: EntityId) -> Result {
        let spawn = self.file.spawn_of(self.engine.entity_info(id)?.tag).ok_or("not of the file")?;
        let [health, gold] = ["health", "gold"].map(|key| spawn.properties.number(key).unwrap_or(1.0) as u32);
        let name = spawn.kind.to_string();
        self.show(id, Fighter { name, health, most: health, gold, ..Fighter::default() })
    }
}

impl Game {
    fn join(&mut self, secret: String) -> Result {
        let player;
        if let Some(client) = self.clients.get(&secret) {
            player = client.player;
            self.engine.resend(player)?;
        } else {
            player =
                self.engine.spawn_player(self.fort, self.start, EntityDef::new().speed(6.0).size(0.4))?;
            let (name, secret) = (format!("hero {}", player.to_bits() % 1000), Some(secret.clone()));
            self.show(player, Fighter { name, health: 10, most: 10, secret, ..Fighter::default() })?;
        }
        let map = json!({ "bounds": self.file.maps()[0].bounds, "walls": self.engine.walls(self.fort)? });
        self.net.send(&secret, map.to_string());
        self.clients.insert(secret, Client { player, step: [0.0; 2], leaves_at: u64::MAX });
        Ok(())
    }

    fn obey(&mut self, secret: &str, line: &str) -> Result {
        let Some(client) = self.clients.get_mut(secret) else { return Ok(()) };
        let player = client.player;
        match Vec::from_iter(line.split(' '))[..] {
            ["step", dx, dy] => client.step = [dx, dy].map(|it| it.parse().unwrap_or(0.0)),
            [verb @ ("swing" | "stun")] => self.swing(player, verb == "stun")?,
            ["say", ref words @ ..] => {
                self.engine.say(player, json!({ "text": words.join(" ") }).to_string())?
            }
            _ => {}
        }
        Ok(())
    }

    fn leave(&mut self, secret: &str) {
        if let Some(client) = self.clients.get_mut(secret) {
            client.step = [0.0; 2];
            client.leaves_at = self.now + 600;
        }
    }

    fn move_players(&mut self) -> Result {
        for &Client { player, step: [dx, dy], .. } in self.clients.values() {
            let [x, y] = self.engine.entity_info(player)?.position;
            if [dx, dy] != [0.0; 2] {
                self.engine.advance(player, Pose::new([x + dx, y + dy]).facing(dy.atan2(dx).to_degrees()))?;
            }
        }
        for (_, client) in self.clients.extract_if(|_, client| self.now >= client.leaves_at) {
            self.fighters.remove(&client.player);
            self.engine.despawn(client.player)?;
        }
        Ok(())
    }
}

impl Game {
    fn swing(&mut self, player: EntityId, is_stun: bool) -> Result {
        let Some(hero) = self.fighters.get_mut(&player).filter(|it| self.now >= it.ready_at) else {
            return Ok(());
        };
        hero.ready_at = self.now + if is_stun { 30 } else { 8 };
        self.engine.say(player, r#"{"swings":true}"#)?;
        let hero = self.engine.entity_info(player)?;
        let hit =
            Vec::from_iter(self.engine.within_cone(self.fort, hero.position, hero.facing, 120.0, 2.0)?);
        for it in hit {
            if it.kind != EntityKind::Monster
                || !self.engine.line_of_sight(self.fort, hero.position, it.position)?
            {
                continue;
            }
            self.engine.provoke_with(it.id, player, 1.0)?;
            if is_stun {
                self.engine.hold(it.id, 3.0, true)?;
                self.engine.say(it.id, r#"{"stunnedFor":3}"#)?;
            } else {
                self.wound(it.id, player)?;
            }
        }
        Ok(())
    }

    fn strike_back(&mut self) -> Result {
        let mut blows = Vec::new();
        for (&id, monster) in &mut self.fighters {
            let Some(foe) = monster.foe else { continue };
            if self.now >= monster.ready_at && !self.engine.entity_info(id)?.is_stunned {
                monster.ready_at = self.now + 20;
                blows.push((id, foe));
            }
        }
        for (id, foe) in blows {
            self.engine.say(id, r#"{"swings":true}"#)?;
            self.wound(foe, id)?;
        }
        Ok(())
    }

    fn wound(&mut self, id: EntityId, by: EntityId) -> Result {
        let Some(mut victim) = self.fighters.remove(&id) else { return Ok(()) };
        victim.health -= 1;
        if victim.health == 0 && victim.secret.is_some() {
            victim.health = victim.most;
            self.engine.move_to(id, self.start)?;
        }
        if victim.health > 0 {
            return self.show(id, victim);
        }
        let body = self.engine.entity_info(id)?;
        let def = EntityDef::new().hidden(true).trigger_radius(0.8);
        let bag = self.engine.spawn_object(self.fort, body.position, def)?;
        self.engine.force(by, bag, Force::Near)?;
        self.loot.insert(bag, Bag { owner: by, gold: victim.gold, rots_at: self.now + 600 });
        self.graves.insert(body.tag, self.now + 200);
        Ok(self.engine.despawn(id)?)
    }

    fn react(&mut self, alert: &Alert) -> Result {
        let (observer, subject) = (alert.observer().id(), alert.subject().map(|it| it.id()));
        if let Some(mut monster) = self.fighters.get(&observer).cloned() {
            match alert.kind() {
                AlertKind::Reached => monster.foe = subject,
                AlertKind::OutOfReach | AlertKind::Disengaged => monster.foe = None,
                AlertKind::Returning => monster.health = monster.most,
                _ => return Ok(()),
            }
            self.show(observer, monster)?;
        } else if let Some(bag) = self.loot.get_mut(&observer)
            && alert.kind() == AlertKind::Entered
            && subject == Some(bag.owner)
        {
            bag.rots_at = self.now;
            let (owner, mut hero) = (bag.owner, self.fighters[&bag.owner].clone());
            hero.gold += bag.gold;
            self.show(owner, hero)?;
        }
        Ok(())
    }
}

impl Game {
    fn tick(&mut self) -> Result {
        for (secret, event) in self.net.events() {
            match event {
                Event::Joined => self.join(secret)?,
                Event::Said(line) => self.obey(&secret, &line)?,
                Event::Left => self.leave(&secret),
            }
        }
        self.move_players()?;
        self.strike_back()?;
        for (bag, _) in self.loot.extract_if(|_, bag| self.now >= bag.rots_at) {
            self.engine.despawn(bag)?;
        }
        for (tag, _) in Vec::from_iter(self.graves.extract_if(|_, due| self.now >= *due)) {
            let monster = self.file.respawn(&mut self.engine, tag, self.fort)?;
            self.enlist(monster)?;
        }

        let tick = self.engine.tick()?;
        self.now = tick.number();
        for frame in tick.frames()? {
            if let Some(Fighter { secret: Some(secret), .. }) = self.fighters.get(&frame.viewer.id()) {
                self.net.send(secret, frame.bytes);
            }
        }
        for alert in tick.alerts() {
            self.react(alert)?;
        }
        Ok(())
    }
}

fn main() -> Result {
    let mut game = Game::new()?;
    loop {
        let began = Instant::now();
        game.tick()?;
        std::thread::sleep(Duration::from_millis(50).saturating_sub(began.elapsed()));
    }
}
