//! `--median`.

use warpix_gpu::filter::median::{of_9, of_25};
use warpix_gpu::filter::wide_median::{LARGEST_SQUARE, STRIP, of_bytes, of_floats, shared_bytes};
use warpix_runtime::Blocks;

use super::separable::{narrow, widen};
use super::stencil_grid;
use crate::frame::Frame;
use crate::ops::numeric::numeric_operation;
use crate::ops::surface::{is_opaque_bytes, raw_source, source, target};
use crate::ops::{Context, Error, Operation, Result};

/// The widest window that leaves a useful tile in the largest square.
const WIDEST_OF_FLOATS: u32 = LARGEST_SQUARE * 3 / 4;

numeric_operation! {
    /// The middle sample of a square window, in each channel. A side past 75 needs an opaque 8-bit image.
    Median, MEDIAN = "median" "N", "Remove specks: the median of N x N pixels",
    side "N": 1 to 255 and odd,
}

impl Operation for Median {
    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let (stream, size, side) = (frame.stream(), frame.size(), self.side as u32);
        let channels = frame.pixel_type().channels.count() as u32;
        let mut out = Frame::new(stream, size, frame.pixel_type())?;
        match side {
            1 => return Ok(frame.share()?),
            3 => stream.launch(
                stencil_grid(frame, [1; 2]),
                of_9(source(frame), target(&mut out)),
            )?,
            5 => stream.launch(
                stencil_grid(frame, [2; 2]),
                of_25(source(frame), target(&mut out)),
            )?,
            _ if is_opaque_bytes(frame) => {
                let grid = Blocks::new_2d(
                    (size.width * channels).div_ceil(STRIP[0]),
                    size.height.div_ceil(STRIP[1]),
                );
                stream.launch(grid, of_bytes(source(frame), side, out.view_mut()))?;
            }
            ..=WIDEST_OF_FLOATS => {
                let floats = widen(context, frame)?;
                let mut medians = Frame::new(stream, size, floats.pixel_type())?;
                // A sort costs as much as that of the next power of two.
                let square = (2 * side).next_power_of_two().clamp(32, LARGEST_SQUARE);
                let tile = square - side + 1;
                let grid = Blocks::new_2d(
                    size.width.div_ceil(tile) * channels,
                    size.height.div_ceil(tile),
                );
                let kernel = of_floats(raw_source(&floats), side, square, medians.view_mut());
                stream.launch(grid.with_shared(shared_bytes(square)), kernel)?;
                narrow(context, &medians, &mut out)?;
            }
            _ => {
                return Err(Error::Unsuitable {
                    flag: MEDIAN.flag,
                    reason: format!(
                        "N is at most {WIDEST_OF_FLOATS} for an image with alpha or more than 8 bits; use --flatten --depth 8 first"
                    ),
                });
            }
        }
        Ok(out)
    }
}
