//! The kernels against plain float64 references, on every device, and the devices against each other.

mod adjust;
mod blur;
mod chains;
mod checks;
mod cube;
mod depth;
mod filters;
mod frames;
mod geometry;
mod histogram;
mod images;
mod lab_shift;
mod measures;
mod orient;
mod overlay;
mod resize;
mod spatial;
mod to_profile;
mod warp;

fn main() -> std::process::ExitCode {
    warpix_testing::run(warpix::device::KERNELS)
}
