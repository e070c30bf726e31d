//! What can be timed besides the catalog's flags.

use std::sync::Arc;

use image::metadata::Orientation;
use warpix::frame::Frame;
use warpix::ops::{self, Comparison, Context, Operation, Orient, Overlay, Statistics};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};

use crate::Result;

/// `orient` takes an EXIF orientation, and `overlay` the side of a half-clear grey square.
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
        "stats" => Arc::new(Measure::Statistics),
        "compare" => Arc::new(Measure::Comparison),
        _ => return Err("no such operation".into()),
    })
}

/// A measurement. Its result is one black pixel.
#[derive(Debug)]
enum Measure {
    Statistics,
    /// Of a frame with itself, which reads half the memory that two frames would.
    Comparison,
}

impl Operation for Measure {
    fn apply(&self, _: &mut Context, frame: &Frame) -> ops::Result<Frame> {
        match self {
            Self::Statistics => drop(Statistics::of(frame)?),
            Self::Comparison => _ = Comparison::of(&[[frame, frame]])?,
        }
        let black = Raster::zeroed(Size::new(1, 1), PixelType::new(Channels::Gray, Depth::U8));
        Ok(Frame::upload(frame.stream(), &black)?)
    }
}
