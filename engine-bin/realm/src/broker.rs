//! A realm's subjects and streams, and the few ways in which they are used.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::stream::{self, DiscardPolicy, LastRawMessageErrorKind, Stream};
use async_nats::{Client, ConnectOptions, HeaderMap, header, jetstream};
use futures_util::TryStreamExt;
use ninegrid_cli::text::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::time::timeout;

use crate::atlas::Atlas;
use crate::parts::{HEADER_BYTES, Part, split};
use crate::province::PIECE_BYTES;

/// A broker that takes longer to answer counts as away.
pub const PATIENCE: Duration = Duration::from_secs(3);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

const MOST_WAITING_BATCHES: i64 = 100_000;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Broker")]
pub struct Address {
    /// The broker, or several of one cluster with commas between; tls:// requires TLS
    #[arg(
        long,
        value_name = "URL",
        env = "NATS_URL",
        hide_env_values = true,
        required = true,
        value_delimiter = ','
    )]
    pub nats: Vec<async_nats::ServerAddr>,
    /// Begins every subject and stream, so that realms can share a broker
    #[arg(long, value_name = "NAME", default_value = "ninegrid", value_parser = plain_name)]
    pub realm: String,
    /// A user name
    #[arg(long, value_name = "NAME", env = "NATS_USER", requires = "password")]
    pub user: Option<String>,
    /// Its password
    #[arg(long, value_name = "SECRET", env = "NATS_PASSWORD", hide_env_values = true, requires = "user")]
    pub password: Option<String>,
    /// A token
    #[arg(long, value_name = "SECRET", env = "NATS_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// The seed of an NKey
    #[arg(long, value_name = "SECRET", env = "NATS_NKEY", hide_env_values = true)]
    pub nkey: Option<String>,
    /// A credentials file
    #[arg(long, value_name = "FILE", env = "NATS_CREDS")]
    pub creds: Option<PathBuf>,
    /// The certificates to trust; requires TLS
    #[arg(long, value_name = "FILE", env = "NATS_CA")]
    pub tls_ca: Option<PathBuf>,
    /// This client's certificate; requires TLS
    #[arg(long, value_name = "FILE", env = "NATS_CERT", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", env = "NATS_KEY", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
}

/// These count only for the first node, which makes the streams.
#[derive(clap::Args)]
#[command(next_help_heading = "A new realm")]
pub struct Founding {
    /// After how long a silent node counts as dead
    #[arg(long, value_name = "MS", default_value_t = 3000, value_parser = clap::value_parser!(u64).range(500..=600_000))]
    lease: u64,
    /// On how many servers of a cluster each stream is kept
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=5))]
    replicas: u8,
    /// For how long a subscriber can still read a tick's events
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    keep_events: u32,
    /// The most that the broker keeps of events, and again of commands
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(16..))]
    stream_size: u32,
}

pub fn plain_name(name: &str) -> Result<String, &'static str> {
    let is_plain = (1..=32).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_plain.then(|| name.into()).ok_or("it takes 1 to 32 ASCII letters, digits and hyphens")
}

/// The error with its causes, each once: the client's errors repeat theirs.
pub fn described(error: &anyhow::Error) -> String {
    let new =
        |told: String, cause: String| if told.contains(&cause) { told } else { format!("{told}: {cause}") };
    printable(&error.chain().map(ToString::to_string).reduce(new).unwrap_or_default()).into()
}

/// Another has appended to the subject.
#[derive(Debug)]
pub struct Fenced;

impl std::fmt::Display for Fenced {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("another node has taken it")
    }
}

impl std::error::Error for Fenced {}

#[derive(Clone)]
pub struct Broker {
    pub client: Client,
    pub context: jetstream::Context,
    realm: String,
}

impl Broker {
    pub async fn connect(address: Address) -> Result<Self> {
        let Address { nats, realm, user, password, token, nkey, creds, tls_ca, tls_cert, tls_key } = address;
        // Requests that were given up on wait here while the broker is away.
        let mut options = ConnectOptions::new().name("ninegrid-realm").client_capacity(128);
        options = options.require_tls(tls_ca.is_some() || tls_cert.is_some());
        options = user
            .zip(password)
            .into_iter()
            .fold(options, |it, (user, password)| it.user_and_password(user, password));
        options = token.into_iter().fold(options, ConnectOptions::token);
        options = nkey.into_iter().fold(options, ConnectOptions::nkey);
        options = tls_ca.into_iter().fold(options, ConnectOptions::add_root_certificates);
        options = tls_cert
            .zip(tls_key)
            .into_iter()
            .fold(options, |it, (cert, key)| it.add_client_certificate(cert, key));
        if let Some(file) = creds {
            options = options
                .credentials_file(&file)
                .await
                .with_context(|| format!("cannot read {}", file.display()))?;
        }
        let client = options.connect(nats).await.context("cannot connect to the broker")?;
        let least = PIECE_BYTES + HEADER_BYTES;
        ensure!(client.max_payload() >= least, "the broker's max_payload must be at least {least}");
        let mut context = jetstream::new(client.clone());
        context.set_timeout(PATIENCE);
        Ok(Self { client, context, realm })
    }

    /// A name is one token, whatever it holds.
    pub fn token(name: &str) -> String {
        utf8_percent_encode(name, ESCAPED).to_string()
    }

    pub fn subject(&self, topic: &str, name: &str) -> String {
        format!("{}.{topic}.{}", self.realm, Self::token(name))
    }

    fn name_in(subject: &str) -> String {
        percent_decode_str(subject.rsplit('.').next().unwrap_or_default()).decode_utf8_lossy().into()
    }

    pub async fn stream(&self, topic: &str) -> Result<Stream<()>> {
        Ok(self.context.get_stream_no_info(format!("{}_{topic}", self.realm)).await?)
    }

    /// Makes the streams that are missing, and returns the realm's lease.
    pub async fn found(&self, atlas: &Atlas, founding: &Founding) -> Result<Duration> {
        let description = Some(format!("scenario {:08x}", atlas.fingerprint));
        let plain = |topic: &str| stream::Config {
            name: format!("{}_{topic}", self.realm),
            subjects: vec![format!("{}.{topic}.*", self.realm)],
            description: description.clone(),
            num_replicas: founding.replicas.into(),
            ..stream::Config::default()
        };
        let (max_bytes, mut lease) =
            (i64::from(founding.stream_size) << 20, Duration::from_millis(founding.lease));
        for config in [
            plain("log"),
            plain("arrivals"),
            stream::Config {
                max_bytes,
                max_age: Duration::from_secs(founding.keep_events.into()),
                ..plain("events")
            },
            stream::Config {
                // So that a batch for a map that does not exist is not taken.
                subjects: atlas.sheets.keys().map(|map| self.subject("commands", map)).collect(),
                max_bytes,
                max_messages_per_subject: MOST_WAITING_BATCHES,
                discard: DiscardPolicy::New,
                discard_new_per_subject: true,
                ..plain("commands")
            },
            stream::Config { max_age: lease, max_messages_per_subject: 1, ..plain("nodes") },
        ] {
            let name = config.name.clone();
            let stream = self.context.get_or_create_stream(config).await;
            let stream = stream
                .with_context(|| format!("cannot make the stream {name}; does the broker run with -js?"))?;
            ensure!(
                stream.cached_info().config.description == description,
                "the realm {} runs another scenario, or with other --moves or --no-queries; give the same, or another --realm",
                self.realm
            );
            lease = stream.cached_info().config.max_age;
        }
        Ok(lease)
    }

    pub async fn maps(&self) -> Result<Vec<String>> {
        let info = self.stream("commands").await?.get_info().await;
        let info = info.with_context(|| format!("the broker has no realm {}", self.realm))?;
        Ok(info.config.subjects.iter().map(|subject| Self::name_in(subject)).collect())
    }

    /// Those whose lease has not run out, in order.
    pub async fn nodes(&self) -> Result<Vec<String>> {
        let leases = self.stream("nodes").await?.info_with_subjects(">").await?;
        let mut nodes: Vec<_> = leases.map_ok(|(subject, _)| Self::name_in(&subject)).try_collect().await?;
        nodes.sort();
        Ok(nodes)
    }

    /// Returns once the broker has stored it, with its sequence.
    pub async fn store(&self, topic: &str, name: &str, headers: HeaderMap, payload: Vec<u8>) -> Result<u64> {
        let stored = async {
            self.context.publish_with_headers(self.subject(topic, name), headers, payload.into()).await?.await
        };
        match timeout(PATIENCE, stored).await.context("the broker is away")? {
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Err(Fenced.into()),
            stored => Ok(stored.with_context(|| format!("cannot add to the {topic}"))?.sequence),
        }
    }

    /// The subject's latest message, and how old it is by this machine's clock.
    pub async fn last(&self, topic: &str, name: &str) -> Result<Option<(Part, Duration)>> {
        match self.stream(topic).await?.get_last_raw_message_by_subject(&self.subject(topic, name)).await {
            Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
            last => {
                let last = last?;
                let age = std::time::SystemTime::from(last.time).elapsed().unwrap_or_default();
                Ok(Some((last.into(), age)))
            }
        }
    }

    /// Removes the subject's messages below a sequence.
    pub async fn trim(&self, topic: &str, name: &str, below: u64) -> Result<()> {
        // To the broker, a low one means all.
        if below > 1 {
            self.stream(topic).await?.purge().filter(self.subject(topic, name)).sequence(below).await?;
        }
        Ok(())
    }
}

/// The right to append to a subject, which lasts until anyone else does.
pub struct Pen {
    pub topic: &'static str,
    /// The sequence of the subject's latest message.
    pub last: u64,
}

impl Pen {
    /// Appends the payload from `offset` on, and returns the sequence of the first part.
    pub async fn append(
        &mut self,
        broker: &Broker,
        name: &str,
        headers: &HeaderMap,
        payload: &[u8],
        offset: usize,
    ) -> Result<u64> {
        let mut first = None;
        for (mut headers, part) in split(headers, payload, offset, broker.client.max_payload()) {
            if !(cfg!(feature = "_unfenced") && std::env::var_os("NINEGRID_UNFENCED").is_some()) {
                headers.insert(header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, self.last.to_string());
            }
            self.last = broker.store(self.topic, name, headers, part).await?;
            first.get_or_insert(self.last);
        }
        Ok(first.unwrap_or(self.last))
    }
}
