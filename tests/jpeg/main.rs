//! JPEG's kernels against libraries that we didn't write, on every device.

mod decode;
mod decode_damage;
mod decode_files;
mod decode_part;
mod decode_pillow;
mod decode_skip;
mod encode;
mod encode_libjpeg;
mod orientation;
mod pictures;

fn main() -> std::process::ExitCode {
    let trials = decode_pillow::trials()
        .into_iter()
        .chain(encode_libjpeg::trials());
    warpix_testing::run_with(warpix::device::KERNELS, trials)
}
