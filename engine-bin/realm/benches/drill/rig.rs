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

pub const POLL: Duration = Duration::from_millis(10);
pub const DEADLINE: Duration = Duration::from_secs(60);
pub const USER: &str = "drill";
pub const PASSWORD: &str = "p@ss";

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
    /// Starts so many brokers. `storage` goes into the JetStream block of each.
    pub fn new(brokers: usize, max_payload: usize, storage: &str) -> Result<Self> {
        let taken = (0..3 * brokers)
            .map(|_| std::net::TcpListener::bind("127.0.0.1:0"))
            .collect::<Result<Vec<_>, _>>()?;
        let ports =
            taken.into_iter().map(|port| Ok(port.local_addr()?.port())).collect::<Result<Vec<_>>>()?;
        let mut rig = Self {
            folder: tempfile::tempdir()?,
            ports: ports.as_chunks().0.into(),
            processes: BTreeMap::new(),
        };
        let routes = Vec::from_iter(rig.ports.iter().map(|ports| format!("nats://127.0.0.1:{}", ports[1])));
        for (index, [port, route, monitor]) in rig.ports.clone().into_iter().enumerate() {
            // With pools of routes, servers that started together have been seen to lose their quorum to one freeze.
            let cluster = format!(
                "cluster {{ name: drill, pool_size: -1, listen: '127.0.0.1:{route}', routes: {routes:?} }}"
            );
            let config = format!(
                "server_name: broker{index}\nlisten: 127.0.0.1:{port}\nhttp: 127.0.0.1:{monitor}\nmax_payload: {max_payload}\n\
                 authorization {{ user: {USER}, password: '{PASSWORD}' }}\njetstream {{ store_dir: store{index}\n{storage}\n}}\n{}\n",
                if brokers > 1 { &cluster } else { "" }
            );
            std::fs::write(rig.path(&format!("broker{index}.conf")), config)?;
            rig.start_broker(&format!("broker{index}"))?;
        }
        Ok(rig)
    }

    /// Waits until every broker knows the leader. Now and then one that starts with the others never hears of it, and
    /// is started again.
    pub async fn form_cluster(&mut self) -> Result<()> {
        let began = Instant::now();
        for name in (0..self.ports.len()).map(|index| format!("broker{index}")) {
            let mut started = Instant::now();
            while !std::fs::read_to_string(self.path(&format!("{name}.log")))?.contains("metadata leader") {
                ensure!(began.elapsed() < DEADLINE, "{name} does not join the cluster\n{}", self.logs());
                if started.elapsed() > DEADLINE / 6 {
                    println!("{name} has not joined the cluster, and is started again");
                    self.kill(&name)?;
                    self.start_broker(&name)?;
                    started = Instant::now();
                }
                tokio::time::sleep(POLL).await;
            }
        }
        Ok(())
    }

    fn urls(&self) -> impl Iterator<Item = String> {
        self.ports
            .iter()
            .map(|ports| format!("nats://{USER}:{}@127.0.0.1:{}", Broker::token(PASSWORD), ports[0]))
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
        self.start(
            name,
            Command::new("nats-server").env("PATH", path).args(["--config", &format!("{name}.conf")]),
        )
    }

    pub fn realm(&self, action: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ninegrid-realm"));
        command.args([action, "--nats", &Vec::from_iter(self.urls()).join(",")]);
        command
    }

    pub fn start_node(&mut self, name: &str, scenario: &Path, flags: &str, is_fenced: bool) -> Result<()> {
        let mut command = self.realm("node");
        command.arg(scenario).args(["--name", name]).args(flags.split(' '));
        self.start(name, command.envs((!is_fenced).then_some(("NINEGRID_UNFENCED", "1"))))
    }

    pub async fn connect(&self) -> Result<Broker> {
        let began = Instant::now();
        loop {
            let nats = self.urls().map(|url| url.parse()).collect::<Result<_, _>>()?;
            match Broker::connect(Address { nats, realm: "ninegrid".into(), ..Address::default() }).await {
                Err(_) if began.elapsed().as_secs() < 10 => tokio::time::sleep(POLL).await,
                connected => return connected,
            }
        }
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
            let log = std::fs::read_to_string(self.path(&format!("{name}.log"))).unwrap_or_default();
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
