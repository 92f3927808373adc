//! A small game server on loopback. `cargo run --example tcp_server`, then `nc` to the port it prints.
//!
//! A client sends `X Y` to move. It is sent `you TAG` once, and then in each tick `delete TAG`,
//! `create TAG KIND X Y`, `move TAG X Y` and last `tick N`. From those alone it knows its world.

use std::collections::HashMap;
use std::error::Error;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread;

use ninegrid::{
    Batch, Config, Engine, EntityDef, EntityId, ErrorKind, Handle, Heartbeat, MapDef, MapId, Tick, ViewMode,
};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const FIRST_PLAYER_TAG: u64 = 1000;
/// However many crowd into one place, a client is told of no more than this.
const VIEW_LIMIT: u32 = 6;
/// A client that is this many ticks behind is dropped, rather than holding the world up.
const BACKLOG: usize = 4096;

/// A connection's player, and where its messages go.
type Client = (EntityId, SyncSender<String>);

struct Server {
    heartbeat: Heartbeat,
    joining: Receiver<Client>,
    clients: HashMap<EntityId, SyncSender<String>>,
}

/// What a connection needs to enter the world.
#[derive(Clone)]
struct Gate {
    handle: Handle,
    map: MapId,
    joining: Sender<Client>,
}

fn start(tick_rate: f64) -> Result<(Server, Gate)> {
    let mut engine = Engine::new(Config::new().tick_rate(tick_rate).updates(true).pair_queries(cfg!(test)))?;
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
    let (heartbeat, (sender, joining)) = (engine.start()?, channel());
    let gate = Gate { handle: heartbeat.handle(), map, joining: sender };
    Ok((Server { heartbeat, joining, clients: HashMap::new() }, gate))
}

impl Server {
    /// Waits for a tick, and tells every client its part of it.
    fn serve_tick(&mut self) -> Result<Tick> {
        let tick = self.heartbeat.recv()?;
        self.clients.extend(self.joining.try_iter());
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

    fn converse(&self, tag: u64, stream: TcpStream) -> Result<()> {
        let (mut batch, mut writer, (outbox, messages)) =
            (self.handle.batch(), stream.try_clone()?, sync_channel::<String>(BACKLOG));
        writeln!(writer, "you {tag}")?;
        thread::spawn(move || {
            _ = messages.iter().try_for_each(|message| writer.write_all(message.as_bytes()));
            writer.shutdown(Shutdown::Both)
        });
        // The id is usable at once, so the client is known before its first tick can be.
        let player = batch.spawn_player(self.map, [50.0, 50.0], EntityDef::new().tag(tag))?;
        self.joining.send((player, outbox)).map_err(|_| "the server has stopped")?;
        self.send(&mut batch)?;
        for line in BufReader::new(stream).lines().map_while(|line| line.ok()) {
            // A place off the map comes back among the tick's refusals, and changes nothing.
            if let Some((Ok(x), Ok(y))) = line.trim().split_once(' ').map(|(x, y)| (x.parse(), y.parse())) {
                batch.move_to(player, [x, y]);
                self.send(&mut batch)?;
            }
        }
        batch.despawn(player);
        self.send(&mut batch)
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
    use super::*;
    use std::collections::BTreeMap;

    const CLIENTS: usize = 4;
    type World = BTreeMap<u64, [f32; 2]>;

    /// Walks about until the server hangs up. Returns its tag, its world, and how often it deleted.
    fn play(stream: TcpStream) -> (u64, World, u32) {
        let (mut me, mut world, mut deletes) = (0, World::new(), 0);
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
                    _ = writeln!(&stream, "{} {}", (number(tick) * 7 + me * 13) % 100, 20 + me % 4 * 15)
                }
                ["tick", _] if deletes < 1000 => {
                    deletes += writeln!(&stream, "50 {}", 1 + me % 4).map(|()| 1000).unwrap()
                }
                ["tick", _] => {}
                _ => panic!("unknown message {line}"),
            }
        }
        (me, world, deletes)
    }

    #[test]
    fn clients_build_the_same_world_as_the_server() {
        let (listener, (mut server, gate)) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), start(500.0).unwrap());
        let address = listener.local_addr().unwrap();
        thread::spawn(move || gate.accept(listener.incoming().take(CLIENTS)));
        let clients: Vec<_> =
            (0..CLIENTS).map(|_| thread::spawn(move || play(TcpStream::connect(address).unwrap()))).collect();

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

        for client in clients {
            let (tag, world, deletes) = client.join().unwrap();
            let player = last.snapshot().entities().find(|entity| entity.tag == tag).unwrap();
            let expected: World = last
                .snapshot()
                .view_of(player.id)
                .unwrap()
                .map(|entity| (entity.tag, entity.position))
                .collect();
            assert!((CLIENTS - 1..=VIEW_LIMIT as usize).contains(&expected.len()) && deletes > 20);
            assert_eq!(world, expected);
        }
    }
}
