//! Launches of the kernels whose window is 3x3. They take frames of 8 or 16 bits.

use warpix_gpu::filter::three_by_three::{self as kernels, ITEMS, LARGEST_WEIGHT, Rows, Weights};
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::Blocks;

use crate::device;
use crate::frame::Frame;
use crate::ops::Result;
use crate::ops::dispatch::with_const;
use crate::raster::Depth;

/// Rows in a block. More would waste less on the two around them, but leave a GPU too few blocks.
const ROWS: u32 = 22;
const UNCHANGED: Weights = [[0.0; 3], [0.0, 1.0, 0.0], [0.0; 3]];

/// The weights of colours and of alpha for a window with these `columns`, if the kernel takes it.
pub(super) fn weights(columns: &[Vec<f32>], keep_alpha: bool) -> Option<[Weights; 2]> {
    let (width, height) = (columns.len(), columns[0].len());
    let is_mild = |weight: &f32| weight.abs() <= LARGEST_WEIGHT;
    if width > 3 || height > 3 || !columns.iter().flatten().all(is_mild) {
        return None;
    }
    let mut weights = [[0.0; 3]; 3];
    for (to, column) in weights[1 - width / 2..].iter_mut().zip(columns) {
        to[1 - height / 2..][..height].copy_from_slice(column);
    }
    Some([weights, if keep_alpha { UNCHANGED } else { weights }])
}

pub(super) fn convolve(frame: &Frame, weights: [Weights; 2]) -> Result<Frame> {
    let (stream, pixel) = (frame.stream(), frame.pixel_type());
    filter(frame, |grid, rows| {
        with_const!(pixel.channels.count(), C in [1, 2, 3, 4] => match pixel.depth {
            Depth::U8 => stream.launch(grid, kernels::convolve::<u8, C>(rows, weights)),
            _ => stream.launch(grid, kernels::convolve::<u16, C>(rows, weights)),
        })
    })
}

pub(super) fn edges(frame: &Frame) -> Result<Frame> {
    let (stream, pixel) = (frame.stream(), frame.pixel_type());
    filter(frame, |grid, rows| {
        with_const!(pixel.channels.count(), C in [1, 2, 3, 4] => match pixel.depth {
            Depth::U8 => stream.launch(grid, kernels::edges::<u8, C>(rows)),
            _ => stream.launch(grid, kernels::edges::<u16, C>(rows)),
        })
    })
}

fn filter(frame: &Frame, launch: impl FnOnce(Blocks, Rows) -> device::Result<()>) -> Result<Frame> {
    let (stream, size, pixel) = (frame.stream(), frame.size(), frame.pixel_type());
    let mut out = Frame::new(stream, size, pixel)?;
    let bytes = 16 * stream.pick(LANES_ON) * stream.pick(ITEMS);
    let grid = Blocks::new_2d(
        (size.width * pixel.bytes() as u32).div_ceil(bytes),
        size.height.div_ceil(ROWS),
    );
    let rows = Rows {
        source: frame.view().cast(),
        out: out.view_mut().cast(),
        width: size.width,
        each: ROWS,
    };
    launch(grid, rows)?;
    Ok(out)
}
