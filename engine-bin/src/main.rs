use std::process::ExitCode;

fn main() -> ExitCode {
    // The engine knows entities only by their tags, so `check` tells of settings without effect instead.
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn,ninegrid::state=error"))
        .init();
    ninegrid_cli::commands::main()
}
