//! The real `warpix` binary on real files: outputs, messages and exit codes.

mod arguments;
mod device_faults;
mod doctor;
mod failures;
mod info;
mod inputs;
mod interruptions;
mod library;
mod names;
mod operations;
mod profiles;
mod reports;
mod sandbox;
mod settings;

fn main() -> std::process::ExitCode {
    warpix_testing::run(warpix::device::KERNELS)
}
