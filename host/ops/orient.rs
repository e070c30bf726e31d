//! The eight EXIF orientations.

use image::metadata::Orientation;
use warpix_gpu::flip::{self, Flip, flip};
use warpix_gpu::orient::{Mapping, TILE, orient};
use warpix_kernel::{Portable, Quad};
use warpix_runtime::Blocks;

use super::{Context, Operation, Result};
use crate::frame::Frame;
use crate::raster::Size;

/// Turns and mirrors an image as its orientation tag asks.
#[derive(Clone, Copy, Debug)]
pub struct Orient(pub Orientation);

impl Orient {
    /// The source's steps for one output pixel to the right, and for one row down.
    fn steps(self) -> [[i32; 2]; 2] {
        match self.0 {
            Orientation::NoTransforms => [[1, 0], [0, 1]],
            Orientation::FlipHorizontal => [[-1, 0], [0, 1]],
            Orientation::Rotate180 => [[-1, 0], [0, -1]],
            Orientation::FlipVertical => [[1, 0], [0, -1]],
            Orientation::Rotate90FlipH => [[0, 1], [1, 0]],
            Orientation::Rotate90 => [[0, -1], [1, 0]],
            Orientation::Rotate270FlipH => [[0, -1], [-1, 0]],
            Orientation::Rotate270 => [[0, 1], [-1, 0]],
        }
    }

    /// The corner and the size of what becomes a rectangle of the result, in an image of `input`.
    pub(crate) fn source_of(self, corner: [u32; 2], size: Size, input: Size) -> ([u32; 2], Size) {
        let ([across, down], source) = (self.steps(), self.turned(size));
        let room = [input.width - source.width, input.height - source.height];
        let start = |axis: usize| {
            let offset = corner[usize::from(across[axis] == 0)];
            match across[axis] + down[axis] {
                ..0 => room[axis] - offset,
                _ => offset,
            }
        };
        ([0, 1].map(start), source)
    }

    fn turned(self, input: Size) -> Size {
        if self.steps()[0][0] == 0 {
            Size::new(input.height, input.width)
        } else {
            input
        }
    }
}

impl Operation for Orient {
    fn output_size(&self, input: Size) -> Option<Size> {
        Some(self.turned(input))
    }

    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let (input, size, [across, down]) = (frame.size(), self.turned(frame.size()), self.steps());
        if self.0 == Orientation::NoTransforms {
            return Ok(frame.share()?);
        }
        let (whole, corner) = frame.uncropped();
        let last = [input.width - 1, input.height - 1];
        let origin = [0, 1].map(|axis| {
            if across[axis] + down[axis] < 0 {
                corner[axis] + last[axis]
            } else {
                corner[axis]
            }
        });
        let mapping = Mapping {
            origin,
            across,
            down,
            width: size.width,
        };

        let launch = match frame.pixel_type().bytes() {
            // Rows that keep their direction are only bytes.
            _ if across[0] == 1 => launch::<Quad, 1, 1>,
            1 => launch::<u8, 1, 16>,
            2 => launch::<u16, 1, 8>,
            3 => launch::<u8, 3, 16>,
            4 => launch::<u32, 1, 4>,
            6 => launch::<u16, 3, 8>,
            8 => launch::<u64, 1, 2>,
            12 => launch::<u32, 3, 4>,
            _ => launch::<Quad, 1, 1>,
        };
        let mut out = Frame::new(frame.stream(), size, frame.pixel_type())?;
        launch(whole, mapping, &mut out)?;
        Ok(out)
    }
}

fn launch<Unit: Portable, const C: usize, const N: usize>(
    frame: &Frame,
    mapping: Mapping,
    out: &mut Frame,
) -> Result<()> {
    if mapping.across[0] != 0 {
        let (bytes, mirrored) = (frame.pixel_type().bytes() as u32, mapping.across[0] < 0);
        let rows = Flip {
            edge: (mapping.origin[0] + u32::from(mirrored)) * bytes,
            mirrored,
            top: mapping.origin[1],
            down: mapping.down[1],
        };
        let [across, down] = frame.stream().pick(flip::TILE);
        let grid = Blocks::new_2d(
            (mapping.width * bytes).div_ceil(16 * C as u32 * across),
            out.size().height.div_ceil(down),
        );
        let kernel = flip::<Unit, C>(frame.view().cast(), rows, out.view_mut().cast());
        return Ok(frame.stream().launch(grid, kernel)?);
    }
    let grid = Blocks::new_2d(
        out.size().width.div_ceil(TILE[0] * N as u32),
        out.size().height.div_ceil(TILE[1]),
    );
    Ok(frame.stream().launch(
        grid,
        orient::<Unit, C, N>(frame.view(), mapping, out.view_mut()),
    )?)
}
