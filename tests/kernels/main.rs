//! The kernels against plain float64 references, on every device, and the devices against each other.

mod adjust;
mod checks;
mod cube;
mod depth;
mod images;
mod lab_shift;
mod orient;
mod resize;

fn main() -> std::process::ExitCode {
    warpix_testing::run(warpix::device::KERNELS)
}
