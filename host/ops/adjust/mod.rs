//! The operations that look at one pixel at a time. Neighbours among them share a pass over memory.

mod cube;
mod flags;
mod program;
mod stage;

use std::slice;
use std::sync::Arc;

pub use cube::{Cube, CubeError};
pub(super) use flags::*;
pub(super) use program::Compiled;
use stage::Curve;
pub(super) use stage::Stage;

use super::depth::ResizeAtDepth;
use super::{Context, Error, Operation, Result};
use crate::frame::Frame;

/// The most adjustments in one pass, which keeps their tables within a block's shared memory.
const MOST_IN_A_PASS: usize = 64;

/// A change to each pixel's stored values, in which full scale is 1. Only
/// [`Flatten`](Self::Flatten) touches alpha. Integer samples are rounded and clipped, and floats are not.
#[derive(Clone, Debug, PartialEq)]
pub enum Adjustment {
    /// Multiplies by a factor.
    Brightness(f64),
    /// Multiplies the distance from a half by a factor.
    Contrast(f64),
    /// Multiplies the distance from the pixel's luma by a factor.
    Saturation(f64),
    /// Turns colours about the grey axis by these degrees, from red towards yellow, and keeps luma.
    Hue(f64),
    /// Raises to the power of 1 over this.
    Gamma(f64),
    /// Stretches a range to full scale.
    Levels {
        /// What becomes black.
        low: f64,
        /// What becomes white.
        high: f64,
    },
    /// Makes the image grey: white where its luma is at least this, and black elsewhere.
    Threshold(f64),
    /// Makes the image grey, with Rec. 709's luma.
    Gray,
    /// Subtracts from full scale.
    Invert,
    /// Looks colours up in a table. A grey image gains colour.
    Lut(Cube),
    /// Composites onto the background, and drops alpha.
    Flatten,
}

impl Operation for Adjustment {
    fn adjustments(&self) -> &[Adjustment] {
        slice::from_ref(self)
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        apply_together(self.adjustments(), context, frame)
    }
}

#[derive(Debug)]
struct Fused(Vec<Adjustment>);

impl Operation for Fused {
    fn adjustments(&self) -> &[Adjustment] {
        &self.0
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        apply_together(&self.0, context, frame)
    }
}

/// `operations`, with each run of [`Adjustment`]s joined into one, and a change of depth joined to a
/// resize after it. That never changes the result.
pub fn fuse(operations: impl IntoIterator<Item = Arc<dyn Operation>>) -> Vec<Arc<dyn Operation>> {
    let mut fused: Vec<Arc<dyn Operation>> = Vec::new();
    for operation in operations {
        let run = fused.last().map_or(&[][..], |last| last.adjustments());
        let more = operation.adjustments();
        let depth = fused.last().and_then(|last| last.as_depth());
        if let Some((depth, resize)) = depth.zip(operation.as_resize()) {
            fused.pop();
            fused.push(Arc::new(ResizeAtDepth(depth, resize)));
        } else if run.is_empty() || more.is_empty() || run.len() + more.len() > MOST_IN_A_PASS {
            fused.push(operation);
        } else {
            let longer = Fused([run, more].concat());
            fused.pop();
            fused.push(Arc::new(longer));
        }
    }
    fused
}

fn apply_together(
    adjustments: &[Adjustment],
    context: &mut Context,
    frame: &Frame,
) -> Result<Frame> {
    let mut stages = Vec::new();
    for adjustment in adjustments {
        adjustment
            .check()
            .map_err(|(flag, reason)| Error::Unsuitable { flag, reason })?;
        stages.extend(adjustment.stages(context)?);
    }
    let compiled = context.table((stages, frame.pixel_type()), |stream, (stages, pixel)| {
        Compiled::new(stream, stages, *pixel)
    })?;
    compiled.run(frame)
}
