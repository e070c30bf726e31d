//! What can be timed besides the catalog's flags.

use std::fmt;
use std::sync::{Arc, OnceLock};

use image::metadata::Orientation;
use warpix::formats::Profile;
use warpix::frame::Frame;
use warpix::ops::{self, Comparison, Context, Operation, Orient, Overlay, Statistics, ToProfile};
use warpix::raster::{Channels, Raster, Samples, Size};

use crate::Result;

/// `orient` takes an EXIF orientation, and `overlay` the side of a half-clear grey square.
/// `to-profile` always means Display P3.
pub fn operation(name: &str, value: &str) -> Result<Arc<dyn Operation>> {
    Ok(match name {
        "orient" => Arc::new(Orient(
            Orientation::from_exif(value.parse()?).ok_or("no such orientation")?,
        )),
        "overlay" => {
            let size = Size::new(value.parse()?, value.parse()?);
            let samples = Samples::U8(vec![128; 4 * size.area() as usize]);
            Arc::new(Overlay::new(
                Raster::new(size, Channels::Rgba, samples),
                None,
            ))
        }
        "to-profile" => Arc::new(ToProfile(Profile::display_p3())),
        "stats" => Arc::new(Measure),
        "compare" => Arc::new(CompareWithMirror::default()),
        _ => return Err("no such operation".into()),
    })
}

/// Figures as a row of floats, in which 1/255 is one unit.
fn figures(beside: &Frame, figures: impl IntoIterator<Item = f64>) -> ops::Result<Frame> {
    let samples = Vec::from_iter(figures.into_iter().map(|figure| figure as f32 / 255.0));
    let size = Size::new(samples.len() as u32, 1);
    let row = Raster::new(size, Channels::Gray, Samples::F32(samples));
    Ok(Frame::upload(beside.stream(), &row)?)
}

/// Gives each channel's least sample, greatest sample, mean and deviation.
#[derive(Debug)]
struct Measure;

impl Operation for Measure {
    fn apply(&self, _: &mut Context, frame: &Frame) -> ops::Result<Frame> {
        let of = |found: Statistics| [found.min, found.max, found.mean, found.deviation()];
        figures(frame, Statistics::of(frame)?.into_iter().flat_map(of))
    }
}

/// Gives the PSNR, and the SSIM as a percentage, beside the mirror image of the first frame it met.
#[derive(Default)]
struct CompareWithMirror(OnceLock<Frame>);

impl Operation for CompareWithMirror {
    fn apply(&self, context: &mut Context, frame: &Frame) -> ops::Result<Frame> {
        if self.0.get().is_none() {
            _ = self
                .0
                .set(Orient(Orientation::FlipHorizontal).apply(context, frame)?);
        }
        let found = Comparison::of(&[[frame, self.0.wait()]])?;
        figures(frame, [found.psnr, 100.0 * found.ssim])
    }
}

impl fmt::Debug for CompareWithMirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CompareWithMirror")
    }
}
