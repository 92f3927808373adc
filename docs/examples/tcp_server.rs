//! A small game server on loopback. `cargo run --example tcp_server`, then `nc` to the port it prints.
//!
//! A client sends `join`, and is sent `you TAG`. If its connection drops, its player stays, and `join TAG` takes that
//! up again; a real server would ask for a secret. Then it sends `X Y` to step toward there, and `quit` to leave. In each tick it
//! is sent `delete TAG`, `create TAG KIND X Y`, `move TAG X Y` and last `tick N`. From those alone it knows its world.

use std::collections::HashMap;
use std::error::Error;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;

use ninegrid::{
    Batch, Config, Engine, Entity, EntityDef, EntityId, EntityKind, ErrorKind, Handle, Heartbeat, MapDef,
    MapId, Tick, ViewMode,
};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const FIRST_PLAYER_TAG: u64 = 1000;
/// However many crowd into one place, a client is told of no more than this.
const VIEW_LIMIT: u32 = 6;
/// A client that is this many ticks behind is dropped, rather than holding the world up.
const BACKLOG: usize = 4096;

/// A connection that has joined, and waits for the tick that applies its batch.
struct Client {
    player: EntityId,
    outbox: SyncSender<String>,
    batch: u64,
}

type Joining = Arc<Mutex<Vec<Client>>>;

struct Server {
    heartbeat: Heartbeat,
    joining: Joining,
    clients: HashMap<EntityId, SyncSender<String>>,
}

/// What a connection needs to enter the world.
#[derive(Clone)]
struct Gate {
    handle: Handle,
    map: MapId,
    speed: f32,
    joining: Joining,
}

fn start(tick_rate: f64) -> Result<(Server, Gate)> {
    let mut engine = Engine::new(Config::new().tick_rate(tick_rate).updates(true))?;
    let map = engine.add_map(
        MapDef::new([100.0, 100.0]).view(ViewMode::Radius).view_radius(25.0).view_limit(VIEW_LIMIT),
    )?;
    for tag in 0..25 {
        let post = [10.0 + 20.0 * (tag % 5) as f32, 10.0 + 20.0 * (tag / 5) as f32];
        engine.spawn_monster(
            map,
            post,
            EntityDef::new().tag(tag).wander(10.0).speed(tick_rate as f32 / 2.0),
        )?;
    }
    let (heartbeat, joining) = (engine.start()?, Joining::default());
    let gate =
        Gate { handle: heartbeat.handle(), map, speed: 2.0 * tick_rate as f32, joining: joining.clone() };
    Ok((Server { heartbeat, joining, clients: HashMap::new() }, gate))
}

impl Server {
    /// Waits for a tick, and tells every client its part of it.
    fn serve_tick(&mut self) -> Result<Tick> {
        let tick = self.heartbeat.recv()?;
        // Earlier ticks were for the connection that dropped.
        let mut joining = self.joining.lock().map_err(|_| "a connection panicked")?;
        let joined = joining.extract_if(.., |client| client.batch < tick.batches().end);
        self.clients.extend(joined.map(|client| (client.player, client.outbox)));
        drop(joining);
        let (snapshot, mut messages) = (tick.snapshot(), HashMap::<EntityId, String>::new());
        for view in tick.views() {
            let message = messages.entry(view.viewer().id()).or_default();
            for change in view.disappeared() {
                writeln!(message, "delete {}", change.subject().tag())?;
            }
            for entity in view.appeared().iter().filter_map(|change| snapshot.get(change.subject().id())) {
                writeln!(
                    message,
                    "create {} {} {} {}",
                    entity.tag, entity.kind, entity.position[0], entity.position[1]
                )?;
            }
        }
        for updates in tick.updates()? {
            let message = messages.entry(updates.viewer().id()).or_default();
            for update in updates.moves() {
                writeln!(
                    message,
                    "move {} {} {}",
                    update.subject.tag(),
                    update.position[0],
                    update.position[1]
                )?;
            }
        }
        self.clients.retain(|player, outbox| {
            let message = messages.remove(player).unwrap_or_default();
            outbox.try_send(format!("{message}tick {}\n", tick.number())).is_ok()
        });
        Ok(tick)
    }
}

impl Gate {
    fn accept(self, connections: impl Iterator<Item = std::io::Result<TcpStream>>) {
        for (tag, stream) in (FIRST_PLAYER_TAG..).zip(connections.flatten()) {
            let gate = self.clone();
            thread::spawn(move || gate.converse(tag, stream));
        }
    }

    /// A full queue holds up only this connection.
    fn send(&self, batch: &mut Batch) -> Result<()> {
        loop {
            match self.handle.send(batch) {
                Err(error) if error.kind() == ErrorKind::Full => thread::yield_now(),
                sent => return Ok(sent.map(drop)?),
            }
        }
    }

    fn converse(&self, mut tag: u64, stream: TcpStream) -> Result<()> {
        let (mut batch, mut writer, (outbox, messages)) =
            (self.handle.batch(), stream.try_clone()?, sync_channel::<String>(BACKLOG));
        let mut lines = BufReader::new(stream).lines().map_while(|line| line.ok());
        let old_tag = lines.next().and_then(|line| line.trim().strip_prefix("join ")?.parse().ok());
        let is_theirs = |it: &Entity| it.kind == EntityKind::Player && Some(it.tag) == old_tag;
        let player = match self.handle.snapshot().entities().find(is_theirs) {
            Some(old) => {
                batch.resend(old.id);
                tag = old.tag;
                old.id
            }
            None => {
                batch.spawn_player(self.map, [50.0, 50.0], EntityDef::new().tag(tag).speed(self.speed))?
            }
        };
        writeln!(writer, "you {tag}")?;
        thread::spawn(move || {
            _ = messages.iter().try_for_each(|message| writer.write_all(message.as_bytes()));
            writer.shutdown(Shutdown::Both)
        });
        // Sent under the lock, so that the client is listed before its first tick is served.
        loop {
            let mut joining = self.joining.lock().map_err(|_| "a connection panicked")?;
            match self.handle.send(&mut batch) {
                Err(error) if error.kind() == ErrorKind::Full => drop(joining),
                sent => break joining.push(Client { player, outbox, batch: sent? }),
            }
            thread::yield_now();
        }
        for line in lines {
            // The engine holds the client to its speed.
            if let Some((Ok(x), Ok(y))) = line.trim().split_once(' ').map(|(x, y)| (x.parse(), y.parse())) {
                batch.advance(player, [x, y]);
            } else if line.trim() == "quit" {
                batch.despawn(player);
                return self.send(&mut batch);
            }
            self.send(&mut batch)?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let (listener, (mut server, gate)) = (TcpListener::bind("127.0.0.1:0")?, start(20.0)?);
    println!("listening on {}", listener.local_addr()?);
    thread::spawn(move || gate.accept(listener.incoming()));
    loop {
        server.serve_tick()?;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    const CLIENTS: usize = 4;
    type World = BTreeMap<u64, [f32; 2]>;

    /// Joins, drops its connection after a few ticks, and joins again as the same player.
    fn reconnect(address: std::net::SocketAddr) -> TcpStream {
        let first = TcpStream::connect(address).unwrap();
        writeln!(&first, "join").unwrap();
        let lines = Vec::from_iter(BufReader::new(first).lines().map(|line| line.unwrap()).take(30));
        let second = TcpStream::connect(address).unwrap();
        writeln!(&second, "{}", lines[0].replace("you", "join")).unwrap();
        second
    }

    /// Walks about until the server hangs up. Returns its tag, its world, and how often it deleted.
    fn play(stream: TcpStream) -> (u64, World, u32) {
        let (mut me, mut world, mut deletes) = (0, World::new(), 0);
        let mut steps_home = 0;
        for line in BufReader::new(&stream).lines().map_while(|line| line.ok()) {
            let number = |word: &str| word.parse::<u64>().unwrap();
            let place = |x: &str, y: &str| [x.parse().unwrap(), y.parse().unwrap()];
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["you", tag] => me = number(tag),
                ["create", tag, _, x, y] => assert!(world.insert(number(tag), place(x, y)).is_none()),
                ["move", tag, x, y] => *world.get_mut(&number(tag)).unwrap() = place(x, y),
                ["delete", tag] => deletes += world.remove(&number(tag)).map(|_| 1).unwrap(),
                // Stops in good time: writing to a closed socket would lose what is still unread.
                ["tick", tick] if deletes < 20 => {
                    _ = writeln!(&stream, "{} {}", (number(tick) / 40 + me) % 2 * 100, 20 + me % 4 * 15)
                }
                ["tick", _] if steps_home < 60 => {
                    steps_home += 1;
                    _ = writeln!(&stream, "50 {}", 1 + me % 4);
                }
                ["tick", _] => {}
                _ => panic!("unknown message {line}"),
            }
        }
        (me, world, deletes)
    }

    #[test]
    fn clients_that_reconnect_build_the_same_world_as_the_server() {
        let (listener, (mut server, gate)) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), start(500.0).unwrap());
        let address = listener.local_addr().unwrap();
        thread::spawn(move || gate.accept(listener.incoming().take(2 * CLIENTS)));
        let clients: Vec<_> = (0..CLIENTS).map(|_| thread::spawn(move || play(reconnect(address)))).collect();

        // Each client ends its walk at the top of the map.
        let parked = |tick: &Tick| {
            tick.snapshot()
                .entities()
                .filter(|entity| entity.tag >= FIRST_PLAYER_TAG && entity.position[1] < 5.0)
                .count()
        };
        let last =
            (0..30_000).map(|_| server.serve_tick().unwrap()).find(|tick| parked(tick) == CLIENTS).unwrap();
        server.clients.clear();
        assert_eq!(last.counters().players, CLIENTS as u64);

        for client in clients {
            let (tag, world, deletes) = client.join().unwrap();
            let player = last.snapshot().entities().find(|entity| entity.tag == tag).unwrap();
            let expected: World = last
                .snapshot()
                .view_of(player.id)
                .unwrap()
                .map(|entity| (entity.tag, entity.position))
                .collect();
            assert!((CLIENTS - 1..=VIEW_LIMIT as usize).contains(&expected.len()) && deletes >= 20);
            assert_eq!(world, expected);
        }
    }
}
