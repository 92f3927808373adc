//! Brokers and nodes as processes on loopback, which end when this is dropped.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use ninegrid_cli::input::Problems;
use ninegrid_realm::address::Address;
use ninegrid_realm::broker::Broker;
use ninegrid_realm::setup::{Output, RealmSetup};
use ninegrid_realm::syncing::state_of;

pub const POLL: Duration = Duration::from_millis(10);
pub const DEADLINE: Duration = Duration::from_secs(60);
pub const NODE: [&str; 2] = ["node", "p@ss"];
pub const GATEWAY: [&str; 2] = ["gateway", "w@y"];
/// What the drill publishes where only nodes should.
pub const STRAY: &[u8] = b"{}";

/// Those of `nats.conf`, with ports of its own and the users of the cluster.
const SINGLE: &str = "listen: $CLIENTS\nhttp: $MONITOR\ninclude users.conf\njetstream { store_dir: $STORE, sync_interval: always }\n";

/// An authority, and one certificate for all the brokers.
const MAKE_CERTIFICATES: &str = "key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
    openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem &&
    openssl req -x509 $key -subj /CN=broker -keyout broker.key -out broker.pem -CA ca.pem -CAkey ca.key \
        -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";

pub fn load(scenario: &Path) -> Result<RealmSetup> {
    let mut problems = Problems::default();
    let setup = RealmSetup::load(scenario, Output { moves: true, frames: false }, &mut problems);
    ensure!(problems.errors == 0, String::from_iter(problems.drain().map(|problem| problem.render(false))));
    Ok(setup)
}

pub struct Rig {
    folder: tempfile::TempDir,
    /// Of each broker: for clients, for the cluster, and for monitoring.
    pub ports: Vec<[u16; 3]>,
    processes: BTreeMap<String, Child>,
}

impl Rig {
    fn new(brokers: usize, config: &str) -> Result<Self> {
        let taken = (0..3 * brokers)
            .map(|_| std::net::TcpListener::bind("127.0.0.1:0"))
            .collect::<Result<Vec<_>, _>>()?;
        let ports =
            taken.into_iter().map(|port| Ok(port.local_addr()?.port())).collect::<Result<Vec<_>>>()?;
        let rig = Self {
            folder: tempfile::tempdir()?,
            ports: ports.as_chunks().0.into(),
            processes: BTreeMap::new(),
        };
        std::fs::write(rig.path("broker.conf"), config)?;
        std::fs::write(rig.path("users.conf"), include_str!("../../users.conf"))?;
        Ok(rig)
    }

    pub fn single() -> Result<Self> {
        let mut rig = Self::new(1, SINGLE)?;
        rig.start_broker("broker0")?;
        Ok(rig)
    }

    /// Three brokers with the configuration that is shipped, once each knows their leader.
    pub async fn cluster() -> Result<Self> {
        let mut rig = Self::new(3, include_str!("../../cluster.conf"))?;
        let made =
            Command::new("sh").args(["-c", MAKE_CERTIFICATES]).current_dir(rig.folder.path()).output()?;
        ensure!(made.status.success(), "openssl fails: {}", String::from_utf8_lossy(&made.stderr));
        for index in 0..3 {
            rig.start_broker(&format!("broker{index}"))?;
        }
        let began = Instant::now();
        for monitor in rig.monitors() {
            while !state_of(&monitor)
                .await
                .is_ok_and(|state| state["jetstream"]["meta"]["leader"].is_string())
            {
                ensure!(began.elapsed() < DEADLINE, "the brokers do not form a cluster\n{}", rig.logs());
                tokio::time::sleep(10 * POLL).await;
            }
        }
        Ok(rig)
    }

    pub fn monitors(&self) -> Vec<String> {
        self.ports.iter().map(|ports| format!("127.0.0.1:{}", ports[2])).collect()
    }

    fn address(&self, [user, password]: [&str; 2]) -> (Vec<String>, Option<PathBuf>) {
        let url =
            |ports: &[u16; 3]| format!("nats://{user}:{}@127.0.0.1:{}", Broker::token(password), ports[0]);
        (self.ports.iter().map(url).collect(), (self.ports.len() > 1).then(|| self.path("ca.pem")))
    }

    pub fn log_of(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(&format!("{name}.log"))).unwrap_or_default()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn start(&mut self, name: &str, command: &mut Command) -> Result<()> {
        let log = File::options().create(true).append(true).open(self.path(&format!("{name}.log")))?;
        let child = command.current_dir(self.folder.path()).stderr(log).spawn();
        self.processes
            .insert(name.into(), child.with_context(|| format!("cannot start {:?}", command.get_program()))?);
        Ok(())
    }

    pub fn start_broker(&mut self, name: &str) -> Result<()> {
        // Debian puts it where only root looks.
        let path = format!("{}:/usr/sbin", std::env::var("PATH")?);
        let index: usize = name.trim_start_matches("broker").parse()?;
        let [clients, peers, monitor] = self.ports[index].map(|port| format!("127.0.0.1:{port}"));
        let routes = Vec::from_iter(self.ports.iter().map(|ports| format!("nats://127.0.0.1:{}", ports[1])));
        let environment = [
            ("PATH", &*path),
            ("NAME", name),
            ("CLIENTS", &clients),
            ("PEERS", &peers),
            ("MONITOR", &monitor),
            ("STORE", &format!("store{index}")),
            ("ROUTES", &format!("{routes:?}")),
            ("CERT", "broker.pem"),
            ("KEY", "broker.key"),
            ("CA", "ca.pem"),
            ("NODE_PASSWORD", NODE[1]),
            ("GATEWAY_PASSWORD", GATEWAY[1]),
        ];
        self.start(name, Command::new("nats-server").envs(environment).args(["--config", "broker.conf"]))
    }

    pub fn realm(&self, action: &str) -> Command {
        let (urls, authority) = self.address(NODE);
        let mut command = Command::new(env!("CARGO_BIN_EXE_ninegrid-realm"));
        command.args([action, "--nats", &urls.join(",")]).envs(authority.map(|file| ("NATS_CA", file)));
        command
    }

    /// `switches` are the variables of its environment by which the drill changes a node.
    pub fn start_node(&mut self, name: &str, scenario: &Path, flags: &str, switches: &[&str]) -> Result<()> {
        let mut command = self.realm("node");
        command
            .arg(scenario)
            .args(["--name", name, "--monitor", &self.monitors().join(",")])
            .args(flags.split(' '));
        self.start(name, command.envs(switches.iter().map(|switch| (switch, "1"))))
    }

    async fn connect(&self, user: [&str; 2], inbox: &str) -> Result<Broker> {
        let (urls, tls_ca) = self.address(user);
        let nats = urls.iter().map(|url| url.parse()).collect::<Result<_, _>>()?;
        let address = Address { nats, tls_ca, ..Address::default() };
        let began = Instant::now();
        loop {
            match address.options().await?.custom_inbox_prefix(inbox).connect(&address.nats).await {
                Err(_) if began.elapsed().as_secs() < 10 => tokio::time::sleep(POLL).await,
                connected => return Broker::around(connected?, "ninegrid".into()),
            }
        }
    }

    /// It may do anything.
    pub async fn operator(&self) -> Result<Broker> {
        self.connect(NODE, "_INBOX.ninegrid").await
    }

    pub async fn gateway(&self) -> Result<Broker> {
        self.connect(GATEWAY, "_INBOX").await
    }

    pub fn signal(&self, name: &str, signal: &str) -> Result<()> {
        let kill = format!("kill -{signal} {}", self.processes[name].id());
        ensure!(Command::new("sh").args(["-c", &kill]).status()?.success(), "cannot signal {name}");
        Ok(())
    }

    pub fn kill(&mut self, name: &str) -> Result<()> {
        let mut child = self.processes.remove(name).context("no such process")?;
        Ok(child.kill().and_then(|()| child.wait()).map(drop)?)
    }

    /// Whether it has ended, which it must have done well.
    pub fn has_ended(&mut self, name: &str) -> Result<bool> {
        match self.processes.get_mut(name).context("no such process")?.try_wait()? {
            Some(status) if !status.success() => bail!("{name} ended with {status}"),
            status => Ok(status.is_some()),
        }
    }

    pub async fn stop(&mut self, nodes: &[String]) -> Result<()> {
        nodes.iter().try_for_each(|node| self.signal(node, "TERM"))?;
        let began = Instant::now();
        for node in nodes {
            while !self.has_ended(node)? {
                ensure!(began.elapsed() < DEADLINE, "node {node} does not stop");
                tokio::time::sleep(POLL).await;
            }
            self.processes.remove(node);
        }
        Ok(())
    }

    /// The end of what each process has said.
    pub fn logs(&self) -> String {
        let tail = |name: &String| {
            let log = self.log_of(name);
            let lines = Vec::from_iter(log.lines());
            format!("--- {name}\n{}\n", lines[lines.len().saturating_sub(30)..].join("\n"))
        };
        self.processes.keys().map(tail).collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.processes.values_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    }
}
