//! A camp with one guard, served over TCP.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use ninegrid::{Config, Engine, EntityDef, EntityId, MapDef, MapId, Result, Tick};

fn make_world() -> Result<(Engine, MapId)> {
    let mut engine = Engine::new(Config::new().tick_rate(20.0).updates(true))?;
    let wall = [30.0, 45.0, 32.0, 55.0];
    let camp = engine.add_map(MapDef::new([100.0, 100.0]).view_radius(25.0).walls([wall]))?;
    engine.spawn_monster(camp, [50.0, 50.0], EntityDef::new().tag(1).radius(10.0).chase(true))?;
    Ok((engine, camp))
}

enum Message {
    Joined(TcpStream),
    Said(String),
    Left,
}

/// Passes on what each connection does, with a tag of its own.
fn listen(listener: TcpListener, server: Sender<(u64, Message)>) {
    for (tag, stream) in (100..).zip(listener.incoming().flatten()) {
        let (server, Ok(writer)) = (server.clone(), stream.try_clone()) else { continue };
        thread::spawn(move || {
            _ = writer.set_write_timeout(Some(Duration::from_millis(10)));
            _ = server.send((tag, Message::Joined(writer)));
            for line in BufReader::new(stream).lines().map_while(|line| line.ok()) {
                _ = server.send((tag, Message::Said(line)));
            }
            _ = server.send((tag, Message::Left));
        });
    }
}

struct Server {
    engine: Engine,
    camp: MapId,
    messages: Receiver<(u64, Message)>,
    clients: HashMap<u64, (EntityId, TcpStream)>,
}

impl Server {
    fn obey(&mut self, tag: u64, message: Message) -> Result<()> {
        match message {
            Message::Joined(stream) => {
                let hero = EntityDef::new().tag(tag).speed(10.0);
                let player = self.engine.spawn_player(self.camp, [20.0, 50.0], hero)?;
                self.clients.insert(tag, (player, stream));
                self.send(tag, format!("you are {tag}"));
            }
            Message::Said(line) => match line.trim().split_once(' ').map(|(x, y)| (x.parse(), y.parse())) {
                Some((Ok(x), Ok(y))) => self.engine.walk(self.clients[&tag].0, [x, y])?,
                _ => self.send(tag, "say where to walk, as in: 42 50".into()),
            },
            Message::Left => {
                if let Some((player, _)) = self.clients.remove(&tag) {
                    self.engine.despawn(player)?;
                }
            }
        }
        Ok(())
    }

    /// Hangs up on a client that does not keep up.
    fn send(&self, tag: u64, line: String) {
        if let Some(mut stream) = self.clients.get(&tag).map(|client| &client.1)
            && writeln!(stream, "{line}").is_err()
        {
            _ = stream.shutdown(Shutdown::Both);
        }
    }
}

fn tell_clients(server: &Server, tick: &Tick) -> Result<()> {
    for view in tick.views() {
        for delete in view.disappeared() {
            server.send(view.viewer().tag(), format!("delete {}", delete.subject().tag()));
        }
        for create in view.creates() {
            let [x, y] = create.position;
            server.send(view.viewer().tag(), format!("create {} {x:.1} {y:.1}", create.subject.tag()));
        }
    }
    for updates in tick.updates()? {
        for update in updates.moves() {
            let [x, y] = update.position;
            server.send(updates.viewer().tag(), format!("move {} {x:.1} {y:.1}", update.subject.tag()));
        }
    }
    for alert in tick.alerts() {
        let (observer, kind) = (alert.observer().tag(), alert.kind());
        match alert.subject() {
            Some(subject) => server.send(subject.tag(), format!("{observer} {kind} you")),
            None => server.send(observer, format!("you: {kind}")),
        }
    }
    Ok(())
}

fn start(listener: TcpListener) -> Result<Server> {
    let ((engine, camp), (sender, messages)) = (make_world()?, channel());
    thread::spawn(move || listen(listener, sender));
    Ok(Server { engine, camp, messages, clients: HashMap::new() })
}

fn step(server: &mut Server) -> Result<()> {
    while let Ok((tag, message)) = server.messages.try_recv() {
        if let Err(error) = server.obey(tag, message) {
            server.send(tag, format!("refused: {error}"));
        }
    }
    let tick = server.engine.tick()?;
    tell_clients(server, &tick)
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let listener = TcpListener::bind("127.0.0.1:7777")?;
    println!("listening on port 7777");
    let mut server = start(listener)?;
    loop {
        let began = Instant::now();
        step(&mut server)?;
        thread::sleep(Duration::from_millis(50).saturating_sub(began.elapsed()));
    }
}

#[cfg(test)]
#[test]
fn the_guard_chases_a_client_that_walks_up_to_it() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    writeln!(&client, "500 500\n42 50").unwrap();
    let mut server = start(listener)?;
    for _ in 0..3 {
        let (tag, message) = server.messages.recv().unwrap();
        let is_off_the_map = matches!(&message, Message::Said(line) if line == "500 500");
        assert_eq!(server.obey(tag, message).is_err(), is_off_the_map);
    }
    (0..200).try_for_each(|_| step(&mut server))?;
    server.clients[&100].1.shutdown(Shutdown::Both).unwrap();

    let mut lines = Vec::from_iter(BufReader::new(client).lines().map(|line| line.unwrap()));
    assert!(lines.iter().any(|line| line.starts_with("move 1 ")));
    lines.retain(|line| !line.starts_with("move") && line != "you: arrived");
    assert_eq!(
        lines,
        ["you are 100", "create 1 50.0 50.0", "1 spotted you", "1 engaged you", "1 reached you"]
    );
    Ok(())
}
