//! `--dilate` and `--erode`.

use warpix_gpu::filter::small_extreme;

use super::separable::{self, Window};
use super::stencil_grid;
use crate::frame::Frame;
use crate::ops::dispatch::with_const;
use crate::ops::numeric::numeric_operation;
use crate::ops::surface::{source_in_place, target};
use crate::ops::{Context, Operation, Result};

numeric_operation! {
    /// The largest sample of a square window, in each channel.
    Dilate, DILATE = "dilate" "N", "Spread light areas: the maximum of N x N pixels",
    side "N": 1 to 2001 and odd,
}

numeric_operation! {
    /// The smallest sample of a square window, in each channel.
    Erode, ERODE = "erode" "N", "Spread dark areas: the minimum of N x N pixels",
    side "N": 1 to 2001 and odd,
}

fn extreme(context: &mut Context, frame: &Frame, side: f64, sign: f32) -> Result<Frame> {
    let radius = side as u32 / 2;
    if !matches!(radius, 1 | 2) {
        return separable::apply(context, frame, Window { radius, sign });
    }
    let mut out = Frame::new(frame.stream(), frame.size(), frame.pixel_type())?;
    with_const!(side as u32, SIDE in [3, 5] => {
        let kernel = small_extreme::extreme::<SIDE>(source_in_place(frame), sign > 0.0, target(&mut out));
        frame.stream().launch(stencil_grid(source_in_place(frame), [radius; 2]), kernel)
    })?;
    Ok(out)
}

impl Operation for Dilate {
    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        extreme(context, frame, self.side, 1.0)
    }
}

impl Operation for Erode {
    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        extreme(context, frame, self.side, -1.0)
    }
}
