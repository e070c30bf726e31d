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

fn main() -> std::process::ExitCode {
    warpix_testing::run(KERNELS)
}
