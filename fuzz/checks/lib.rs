//! What must hold for any input of each parser. A check panics where it doesn't.

pub mod cube;
pub mod files;
pub mod flags;
pub mod jpeg;
pub mod metadata;
pub mod names;

use warpix::device::{Device, Stream};
use warpix::formats::DecodeOptions;
use warpix::frame::Frame;
use warpix::ops::{self, Context, Operation};
use warpix::raster::{Channels, Raster, Samples, Size};

/// Makes a program of a module's `check`. Outside `cargo fuzz`, it checks the files that it is given.
#[macro_export]
macro_rules! target {
    ($module:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|data: &[u8]| $crate::$module::check(data));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            for path in std::env::args_os().skip(1) {
                $crate::$module::check(&std::fs::read(path)?);
            }
            Ok(())
        }
    };
}

/// Larger pictures take longer, and reach no other code.
const SMALL: DecodeOptions = DecodeOptions {
    max_pixels: 1 << 16,
    frame: None,
    extra_bands: Some(warpix::formats::ExtraBands::Drop),
};

fn stream() -> Stream {
    thread_local!(static STREAM: Stream = Device::cpu().stream().unwrap());
    STREAM.with(Stream::clone)
}

fn tiny_picture() -> Raster {
    let samples = (0..5 * 3 * 3).map(|index| (index * 51 % 256) as u8);
    Raster::new(
        Size::new(5, 3),
        Channels::Rgb,
        Samples::U8(samples.collect()),
    )
}

/// What a parser accepts must then run, or be refused with a reason, and give the size foretold.
fn check_operation(operation: &dyn Operation) {
    let picture = tiny_picture();
    for input in [Size::new(1, 1 << 30), Size::new(1 << 30, 1)] {
        assert_ne!(operation.output_size(input).map(Size::area), Some(0));
    }
    let foretold = operation.output_size(picture.size());
    if foretold.is_some_and(|size| size.area() > 1 << 12) {
        return;
    }
    let frame = Frame::upload(&stream(), &picture).unwrap();
    let mut context = Context::new(stream(), ops::Settings::default());
    match operation.apply(&mut context, &frame) {
        Err(ops::Error::Unsuitable { .. }) => {}
        result => {
            let size = result.unwrap().download().unwrap().size();
            assert_eq!(size, foretold.unwrap_or(size));
        }
    }
}
