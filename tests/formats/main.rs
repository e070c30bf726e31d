//! Reading and writing every format. A test shows as ignored where what it needs is missing:
//! Pillow and libvips, ExifTool, libheif, or the public images in `WARPIX_CORPUS`.

mod color;
mod corpus;
mod credits;
mod damage;
mod fixtures;
mod jpeg;
mod jxl;
mod large;
mod metadata;
mod needs;
mod pairs;
mod peers;
mod photos;
mod round_trip;
mod unwritten;
mod variants;

fn main() -> std::process::ExitCode {
    let areas = [
        color::trials(),
        corpus::trials(),
        credits::trials(),
        damage::trials(),
        jpeg::trials(),
        jxl::trials(),
        large::trials(),
        metadata::trials(),
        pairs::trials(),
        photos::trials(),
        round_trip::trials(),
        unwritten::trials(),
        variants::trials(),
    ];
    libtest_mimic::run(
        &libtest_mimic::Arguments::from_args(),
        areas.into_iter().flatten().collect(),
    )
    .exit_code()
}
