//! JPEG's kernels against libraries that we didn't write, on every device.

mod decode;
mod decode_damage;
mod decode_files;
mod decode_pillow;

fn main() -> std::process::ExitCode {
    warpix_testing::run_with(warpix::device::KERNELS, decode_pillow::trials())
}
