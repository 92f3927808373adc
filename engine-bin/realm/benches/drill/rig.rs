//! A broker and nodes as processes on loopback, which end when this is dropped.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use ninegrid_realm::broker::{Address, Broker};

pub const POLL: Duration = Duration::from_millis(10);
const TOKEN: &str = "drill";

pub struct Rig {
    folder: tempfile::TempDir,
    url: String,
    processes: BTreeMap<String, Child>,
}

impl Rig {
    pub fn new(max_payload: usize) -> Result<Self> {
        let (folder, port) =
            (tempfile::tempdir()?, std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port());
        let config = format!(
            "listen: 127.0.0.1:{port}\nmax_payload: {max_payload}\nauthorization {{ token: {TOKEN} }}\njetstream {{ store_dir: store }}"
        );
        std::fs::write(folder.path().join("broker.conf"), config)?;
        Ok(Self { folder, url: format!("nats://127.0.0.1:{port}"), processes: BTreeMap::new() })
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

    pub fn start_broker(&mut self) -> Result<()> {
        // Debian puts it where only root looks.
        let path = format!("{}:/usr/sbin", std::env::var("PATH")?);
        self.start("broker", Command::new("nats-server").env("PATH", path).args(["--config", "broker.conf"]))
    }

    pub fn realm(&self, action: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ninegrid-realm"));
        command.args([action, "--nats", &self.url]).env("NATS_TOKEN", TOKEN);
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
            let (nats, realm, token) = (vec![self.url.parse()?], "ninegrid".into(), Some(TOKEN.into()));
            match Broker::connect(Address { nats, realm, token, ..Address::default() }).await {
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

    /// The end of what each process has said.
    pub fn logs(&self) -> String {
        let tail = |name: &String| {
            let log = std::fs::read_to_string(self.path(&format!("{name}.log"))).unwrap_or_default();
            let lines = Vec::from_iter(log.lines());
            format!("--- {name}\n{}\n", lines[lines.len().saturating_sub(12)..].join("\n"))
        };
        self.processes.keys().map(tail).collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.processes.values_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    }
}
