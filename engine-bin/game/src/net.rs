//! The game's plumbing: it serves the page, and keeps one WebSocket for each client. Nothing here knows the engine.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, fs, io};

use axum::extract::Path;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::sync::mpsc::{Receiver, Sender, channel};

/// Each with its path, its file in the current folder, and its type.
const PAGES: [[&str; 3]; 3] = [
    ["/", "index.html", "text/html"],
    ["/page.js", "page.js", "text/javascript"],
    ["/client.js", "client.js", "text/javascript"],
];

/// A client that is further behind is hung up on. It can reconnect, and is then sent the world as it stands.
const MOST_UNSENT: usize = 200;

pub enum Event {
    Joined,
    Said(String),
    Left,
}

/// From a connection's task to the game's thread.
struct Report {
    secret: String,
    connection: u64,
    event: Event,
    /// With `Joined`.
    outbox: Option<Sender<Message>>,
}

pub struct Net {
    reports: Receiver<Report>,
    /// By the secret that each client has made up for itself: its latest connection, and the way to it.
    clients: HashMap<String, (u64, Option<Sender<Message>>)>,
    _runtime: tokio::runtime::Runtime,
}

impl Net {
    /// On the port that `PORT` names, or else on 8080.
    pub fn listen() -> io::Result<Self> {
        let (reporter, reports) = channel(10_000);
        let mut routes = axum::Router::new().route(
            "/{secret}",
            get(async move |Path(secret), upgrade: WebSocketUpgrade| {
                upgrade.max_message_size(500).on_upgrade(move |socket| relay(socket, secret, reporter))
            }),
        );
        for [path, file, sort] in PAGES {
            let page = fs::read(file).map_err(|error| io::Error::other(format!("{file}: {error}")))?;
            routes = routes.route(path, get(async move || ([("content-type", sort)], page)));
        }

        let runtime = tokio::runtime::Runtime::new()?;
        let address = format!("127.0.0.1:{}", env::var("PORT").unwrap_or("8080".into()));
        let listener = runtime.block_on(tokio::net::TcpListener::bind(address))?;
        println!("Play at http://{}", listener.local_addr()?);
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Ok(Self { reports, clients: HashMap::new(), _runtime: runtime })
    }

    /// What the clients have done since the last call, each with its secret.
    pub fn events(&mut self) -> Vec<(String, Event)> {
        let mut events = Vec::new();
        for _ in 0..self.reports.len() {
            let Ok(Report { secret, connection, event, outbox }) = self.reports.try_recv() else { break };
            if outbox.is_some() {
                let farewell = CloseFrame { code: 4000, reason: "you have joined elsewhere".into() };
                self.send(&secret, Message::Close(Some(farewell)));
                self.clients.insert(secret.clone(), (connection, outbox));
            }
            if self.clients.get(&secret).is_none_or(|client| client.0 != connection) {
                continue;
            }
            if matches!(event, Event::Left) {
                self.clients.remove(&secret);
            }
            events.push((secret, event));
        }
        events
    }

    /// Takes text or bytes.
    pub fn send(&mut self, secret: &str, message: impl Into<Message>) {
        if let Some((_, outbox)) = self.clients.get_mut(secret)
            && outbox.as_ref().is_some_and(|it| it.try_send(message.into()).is_err())
        {
            *outbox = None;
        }
    }
}

async fn relay(mut socket: WebSocket, secret: String, reporter: Sender<Report>) {
    static CONNECTIONS: AtomicU64 = AtomicU64::new(0);
    let connection = CONNECTIONS.fetch_add(1, Ordering::Relaxed);
    let report = |event, outbox| reporter.send(Report { secret: secret.clone(), connection, event, outbox });

    let (outbox, mut unsent) = channel(MOST_UNSENT);
    _ = report(Event::Joined, Some(outbox)).await;
    loop {
        tokio::select! {
            received = socket.recv() => match received {
                Some(Ok(Message::Text(line))) => _ = report(Event::Said(line.to_string()), None).await,
                Some(Ok(_)) => {}
                _ => break,
            },
            message = unsent.recv() => {
                let Some(message) = message else { break };
                if socket.send(message).await.is_err() {
                    break;
                }
            }
        }
    }
    _ = report(Event::Left, None).await;
}
