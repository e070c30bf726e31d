//! The `warpix` command.

#[global_allocator]
static ALLOCATOR: warpix_runtime::HugePages = warpix_runtime::HugePages;

fn main() -> std::process::ExitCode {
    warpix::cli::main()
}
