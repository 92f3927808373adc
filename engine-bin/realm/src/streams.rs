//! Checking the broker, and making or updating a realm's streams, when a node starts.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::stream::{Config, DiscardPolicy, Info};
use ninegrid_cli::commands::interrupt;

use crate::broker::{Broker, described, in_time};
use crate::setup::RealmSetup;

const MOST_WAITING_BATCHES: i64 = 100_000;
const USUAL_REPLICAS: usize = 3;
/// For a cluster to elect its leaders.
const LONGEST_START: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(next_help_heading = "Streams")]
pub struct StreamOptions {
    /// After how long a silent node counts as dead; it counts only for a new realm
    #[arg(long, value_name = "MS", default_value_t = 3000, value_parser = clap::value_parser!(u64).range(500..=600_000))]
    lease: u64,
    /// The most that the broker keeps of events, and again of commands; it counts only for a new realm
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(16..))]
    stream_size: u32,
    /// On how many servers each stream is kept [default: at least 3 on a cluster, and else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
    replicas: Option<u8>,
    /// For how long a subscriber can still read a tick's events
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    keep_events: u32,
    /// Every broker's monitoring port, with commas between, at which the node checks that each syncs to its disk
    #[arg(long, value_name = "HOST:PORT", value_delimiter = ',')]
    monitor: Vec<String>,
}

/// What holds for the realm, whatever this node was given.
#[derive(Clone, Copy)]
pub struct Limits {
    pub lease: Duration,
    pub event_bytes: u64,
    pub keep_events: Duration,
}

/// Older clusters have been seen to lose acknowledged messages, and to accept two appends in one place.
pub fn check_version(broker: &Broker) -> Result<()> {
    let server = broker.client.server_info();
    ensure!(
        server.cluster.is_none() || broker.client.is_server_compatible(2, 10, 27),
        "a cluster needs NATS 2.10.27 or later, since older ones lose messages; {} has {}",
        server.server_name,
        server.version
    );
    Ok(())
}

/// Asks again while the cluster has no leader for it. An answer of `None` means that there is no such stream.
async fn call(broker: &Broker, verb: &str, name: &str, config: Option<&Config>) -> Result<Option<Config>> {
    let (began, mut has_told) = (Instant::now(), false);
    loop {
        let cause = match in_time(broker.context.request(format!("STREAM.{verb}.{name}"), &config)).await {
            Ok(Response::<Info>::Ok(info)) => return Ok(Some(info.config)),
            Ok(Response::Err { error }) => match error.error_code() {
                ErrorCode::STREAM_NOT_FOUND => return Ok(None),
                ErrorCode::CLUSTER_NOT_AVAILABLE
                | ErrorCode::STREAM_OFFLINE
                | ErrorCode::CLUSTER_NO_PEERS => error.into(),
                _ => return Err(error.into()),
            },
            Err(error) => error,
        };
        if began.elapsed() > LONGEST_START || interrupt::requested() {
            return Err(cause);
        }
        if !std::mem::replace(&mut has_told, true) {
            log::info!("waiting for the broker: {}", described(&cause));
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

fn description(fingerprint: u32) -> String {
    format!("scenario {fingerprint:08x}")
}

impl StreamOptions {
    /// Makes the stream, or brings it up to date.
    async fn set_up_one(&self, broker: &Broker, setup: &RealmSetup, wanted: Config) -> Result<Config> {
        let least = if broker.client.server_info().cluster.is_some() { USUAL_REPLICAS } else { 1 };
        let replicas = |had: usize| self.replicas.map_or(had.max(least), usize::from);
        let (verb, config) = match call(broker, "INFO", &wanted.name, None).await? {
            None => ("CREATE", Config { num_replicas: replicas(0), ..wanted }),
            Some(had) => {
                ensure!(
                    setup.fingerprints.into_iter().any(|it| had.description == Some(description(it))),
                    "the realm {} runs another scenario, or with other --moves or --frames; give the same, or another --realm",
                    broker.realm
                );
                let max_age = if wanted.max_age.is_zero() { wanted.max_age } else { had.max_age };
                let config = Config {
                    num_replicas: replicas(had.num_replicas),
                    max_age,
                    discard: wanted.discard,
                    ..had.clone()
                };
                if config == had {
                    return Ok(had);
                }
                ("UPDATE", config)
            }
        };
        let made = call(broker, verb, &config.name, Some(&config)).await;
        made.with_context(|| format!("with --replicas {}", config.num_replicas))?.context("it has gone")
    }

    pub async fn set_up(&self, broker: &Broker, setup: &RealmSetup) -> Result<Limits> {
        let server = broker.client.server_info();
        ensure!(
            server.jetstream || server.cluster.is_some(),
            "the broker runs without JetStream; start it with -js"
        );
        check_version(broker)?;
        for doubt in crate::syncing::doubts(&self.monitor, server.connect_urls.len() as u64).await {
            log::warn!("{doubt}; without `sync_interval: always`, a power cut loses up to two minutes");
        }
        let plain = |topic: &str| Config {
            name: format!("{}_{topic}", broker.realm),
            subjects: vec![format!("{}.{topic}.*", broker.realm)],
            description: Some(description(setup.fingerprints[0])),
            ..Config::default()
        };
        let set_up = async |config: Config| {
            let name = config.name.clone();
            self.set_up_one(broker, setup, config)
                .await
                .with_context(|| format!("cannot set up the stream {name}"))
        };
        set_up(plain("log")).await?;
        set_up(plain("arrivals")).await?;
        // The broker evicts nothing from these two. Each map trims its own.
        let (max_bytes, discard) = (i64::from(self.stream_size) << 20, DiscardPolicy::New);
        let events = set_up(Config { max_bytes, discard, ..plain("events") }).await?;
        set_up(Config {
            // So that a batch for a map that does not exist is not taken.
            subjects: setup.maps.keys().map(|map| broker.subject("commands", map)).collect(),
            max_bytes,
            max_messages_per_subject: MOST_WAITING_BATCHES,
            discard,
            discard_new_per_subject: true,
            ..plain("commands")
        })
        .await?;
        let max_age = Duration::from_millis(self.lease);
        let nodes = set_up(Config { max_age, max_messages_per_subject: 1, ..plain("nodes") }).await?;
        Ok(Limits {
            lease: nodes.max_age,
            event_bytes: events.max_bytes as u64,
            keep_events: Duration::from_secs(self.keep_events.into()),
        })
    }
}
