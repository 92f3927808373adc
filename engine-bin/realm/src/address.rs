//! Where the broker is, and how to be let in.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use async_nats::ConnectOptions;
use percent_encoding::percent_decode_str;

/// A broker that has frozen is left after three of these.
const PING_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Default, clap::Args)]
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

pub fn plain_name(name: &str) -> Result<String, &'static str> {
    let is_plain = (1..=32).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_plain.then(|| name.into()).ok_or("it takes 1 to 32 ASCII letters, digits and hyphens")
}

impl Address {
    pub async fn options(&self) -> Result<ConnectOptions> {
        let Self { nats, user, password, token, nkey, creds, tls_ca, tls_cert, tls_key, .. } = self.clone();
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let in_url =
            nats.iter().find_map(|url| Some((decoded(url.username()?), url.password().map(decoded))));
        let (login, token) = match (user.zip(password), token, in_url) {
            (None, None, Some((user, Some(password)))) => (Some((user, password)), None),
            (None, None, Some((token, None))) => (None, Some(token)),
            (login, token, _) => (login, token),
        };
        // Requests that were given up on wait here while the broker is away.
        let mut options = ConnectOptions::new().name("ninegrid-realm").client_capacity(128);
        // By this, `users.conf` keeps the broker's answers from gateways.
        options = options.custom_inbox_prefix("_INBOX.ninegrid");
        options = options.ping_interval(PING_EVERY).connection_timeout(2 * PING_EVERY);
        options =
            options.reconnect_delay_callback(|attempt| Duration::from_millis(50 * attempt.min(10) as u64));
        options = options.require_tls(tls_ca.is_some() || tls_cert.is_some());
        options =
            login.into_iter().fold(options, |it, (user, password)| it.user_and_password(user, password));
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
        Ok(options)
    }
}
