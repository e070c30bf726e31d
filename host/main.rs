//! The `warpix` command.

fn main() -> std::process::ExitCode {
    warpix::cli::main()
}
