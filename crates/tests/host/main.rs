//! The toolkit against plain references, on every device.

mod append;
mod arguments;
mod failure;
mod floats;
mod harness;
mod lanes;
mod launch;
mod memory;
mod panics;
mod phases;
mod printing;
mod races;

static KERNELS: warpix_runtime::Program = warpix_runtime::include_kernels!();

/// The PTX of the kernel whose path ends with `name`.
fn ptx(name: &str) -> &'static str {
    let mut modules = KERNELS.modules().iter();
    modules
        .find(|module| module.kernel.ends_with(name))
        .unwrap()
        .ptx
}

/// Steps that another test runs in a child process, with [`WITH_PARTS`] set.
const PARTS: [&str; 2] = ["harness::step_", "printing::show_values"];
const WITH_PARTS: &str = "WARPIX_TEST_PARTS";

fn main() -> std::process::ExitCode {
    let with_parts = std::env::var_os(WITH_PARTS).is_some();
    warpix_testing::run_only(KERNELS, |name| {
        with_parts || !PARTS.iter().any(|part| name.starts_with(part))
    })
}
