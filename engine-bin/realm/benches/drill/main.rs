//! Harms a realm in every way that it promises to survive, and checks what it published. Run by `../../drill`.

mod accidents;
mod capacity;
mod cluster;
mod gateway;
mod rig;
mod tape;
mod verdict;

use anyhow::{Result, bail};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => {
            accidents::drill().await?;
            cluster::drill(cluster::FAULTS, 0, true).await
        }
        ["--long"] => cluster::drill(30, 100_000, true).await,
        ["--unfenced"] => cluster::drill(cluster::FAULTS, 0, false).await,
        ["--capacity", scenario] => {
            capacity::measure(scenario.as_ref(), &rig::load(scenario.as_ref())?).await
        }
        _ => bail!("usage: drill [--long | --unfenced | --capacity SCENARIO]"),
    }
}
