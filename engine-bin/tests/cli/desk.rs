//! A scratch folder to run the binary in.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ninegrid");
pub const FIELD: &str = "[[map]]\nname = \"field\"\nsize = [100, 100]\n";

pub fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Desk(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    /// With the sample scenarios.
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for sample in ["camp.toml", "stealth.toml", "pack.toml"] {
            std::fs::copy(in_package("scenarios").join(sample), desk.path(sample)).unwrap();
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("RUST_LOG")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn ninegrid(&self, arguments: &str) -> Command {
        let mut command = self.command(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        finish(&mut self.ninegrid(arguments), b"")
    }

    /// What was spawned, as the rows of `--positions` without their tick.
    pub fn spawned(&self, world: &str) -> Vec<String> {
        let ran = self.run(&format!("run {world} --ticks 1 --positions -")).ok();
        ran.out.lines().skip(1).map(|row| row.strip_prefix("1,").unwrap().to_owned()).collect()
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap_or(-1), out, err }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        self.fails(0, &[])
    }

    /// Exited with `status`, having said each of `words` on standard error.
    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) -> Self {
        assert!(
            self.status == status && words.iter().all(|word| self.err.contains(word)),
            "expected {status} and {words:?}, got {}:\n{}",
            self.status,
            self.err
        );
        self
    }

    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
