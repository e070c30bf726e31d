//! `--convolve` and `--edges`.

mod three_by_three;
mod whole_weights;

use std::str::FromStr;
use std::sync::Arc;

use warpix_gpu::filter::convolve::{convolve, edges};
use warpix_gpu::sample::has_alpha;
use warpix_gpu::surface::{Source, Target};

use self::whole_weights::WholeWeights;
use super::stencil_grid;
use crate::frame::Frame;
use crate::ops::surface::{is_opaque_bytes, raw_source, raw_target, source_in_place, target};
use crate::ops::{Context, Operation, Result, Spec};
use crate::raster::{Depth, PixelType};

/// From this many weights on, two passes are faster than one, or from four times as many if they are whole.
const LARGE: usize = 81;
/// The longest side of a matrix whose tile fits in shared memory.
const LONGEST_SIDE: usize = 31;

pub(in crate::ops) const CONVOLVE: Spec = Spec {
    flag: "convolve",
    value_name: Some("MATRIX"),
    help: "Convolve with rows of weights, such as '1,2,1;2,4,2;1,2,1', divided by their sum unless that is 0",
    parse: |text| Ok(vec![Arc::new(text.parse::<Convolve>()?)]),
};

pub(in crate::ops) const EDGES: Spec = Spec {
    flag: "edges",
    value_name: None,
    help: "Show edges: the size of each colour's Sobel gradient",
    parse: |_| Ok(vec![Arc::new(Edges)]),
};

/// A true convolution: a bright dot becomes the matrix as it is written.
///
/// The weights are divided by their sum. If that is zero they stay as they are, and so does alpha.
#[derive(Clone, Debug, PartialEq)]
pub struct Convolve {
    /// The columns of the window, which is the matrix turned half round.
    columns: Vec<Vec<f32>>,
    sums_to_zero: bool,
    whole: Option<WholeWeights>,
}

impl Convolve {
    /// `rows` must have one length. That and their number must be odd, and at most 31.
    pub fn new(rows: &[Vec<f64>]) -> Result<Self, String> {
        let (width, weights) = (rows.first().map_or(0, Vec::len), rows.concat());
        let is_side = |side: usize| side % 2 == 1 && side <= LONGEST_SIDE;
        let is_matrix =
            is_side(width) && is_side(rows.len()) && rows.iter().all(|row| row.len() == width);
        if !is_matrix || !weights.iter().all(|weight| weight.abs() <= 1e9) {
            return Err(format!(
                "expected rows of numbers from -1e9 to 1e9, such as '1,2,1;2,4,2;1,2,1'; the width and the height must be odd, and at most {LONGEST_SIDE}"
            ));
        }
        // Weights that are typed with a few decimals, such as -0.333 three times and 1, only nearly cancel.
        let (sum, size): (f64, f64) = (
            weights.iter().sum(),
            weights.iter().map(|weight| weight.abs()).sum(),
        );
        let sums_to_zero = sum.abs() <= 1e-3 * size;
        let divisor = if sums_to_zero { 1.0 } else { sum };
        let column = |x: usize| {
            rows.iter()
                .rev()
                .map(|row| (row[x] / divisor) as f32)
                .collect()
        };
        let columns: Vec<_> = (0..width).rev().map(column).collect();
        Ok(Self {
            whole: WholeWeights::new(&columns),
            columns,
            sums_to_zero,
        })
    }
}

/// Semicolons or line ends part the rows, and commas or spaces the numbers. One row of 9, 25 or 49
/// numbers, and so on, is a square, unless a semicolon ends it.
impl FromStr for Convolve {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let row = |row: &str| -> Vec<f64> {
            row.replace(',', " ")
                .split_whitespace()
                .map(|number| number.parse().unwrap_or(f64::NAN))
                .collect()
        };
        let rows: Vec<_> = text
            .split([';', '\n'])
            .map(row)
            .filter(|row| !row.is_empty())
            .collect();
        match &rows[..] {
            [all] if !text.contains(';') && all.len().isqrt().pow(2) == all.len() => Self::new(
                &Vec::from_iter(all.chunks(all.len().isqrt()).map(Vec::from)),
            ),
            _ => Self::new(&rows),
        }
    }
}

impl Convolve {
    /// A column and a row whose product is the matrix, if it is large and has them.
    fn factors(&self) -> Option<[Self; 2]> {
        let size = |column: &[f32]| column.iter().map(|weight| weight.abs()).sum::<f32>();
        let down = (self.columns.iter()).max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let y = (0..down.len()).max_by(|&a, &b| down[a].abs().total_cmp(&down[b].abs()))?;
        let across = Vec::from_iter(self.columns.iter().map(|column| vec![column[y] / down[y]]));
        let is_multiple = |(column, factor): (&Vec<f32>, &Vec<f32>)| {
            let is_near = |(a, b): (&f32, &f32)| (a - b * factor[0]).abs() <= 5e-7 * a.abs();
            column.iter().zip(down).all(is_near)
        };
        let separates =
            down.len() * across.len() >= LARGE && self.columns.iter().zip(&across).all(is_multiple);
        separates.then(|| {
            [vec![down.clone()], across].map(|columns| Self {
                columns,
                whole: None,
                ..*self
            })
        })
    }

    fn launch(&self, context: &mut Context, source: Source, out: Target) -> Result<()> {
        let (width, height) = (self.columns.len(), self.columns[0].len());
        let weights = context.table(self.clone(), |stream, Self { columns, .. }| {
            let mut table = stream.buffer_2d(height, width as u32, 1)?;
            table.write(&columns.concat())?;
            Ok(table)
        })?;
        let keep_alpha = self.sums_to_zero && has_alpha(source.format.channels as usize);
        let grid = stencil_grid(source, [width as u32 / 2, height as u32 / 2]);
        let kernel = convolve(source, weights.view(), keep_alpha, out);
        Ok(context.stream.launch(grid, kernel)?)
    }
}

impl Operation for Convolve {
    fn nanoseconds_per_pixel(&self) -> f64 {
        0.2 * self.columns.iter().flatten().count() as f64
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let (stream, size, pixel) = (frame.stream(), frame.size(), frame.pixel_type());
        let small = three_by_three::weights(&self.columns, self.sums_to_zero);
        if let Some(weights) = small.filter(|_| pixel.depth != Depth::F32) {
            return three_by_three::convolve(frame, weights);
        }
        let factors = self.factors();
        let weights = self.columns.len() * self.columns[0].len();
        let is_faster = is_opaque_bytes(frame) && (factors.is_none() || weights < 4 * LARGE);
        if let Some(whole) = self.whole.as_ref().filter(|_| is_faster) {
            return whole.apply(context, frame);
        }
        let mut out = Frame::new(stream, size, pixel)?;
        match factors {
            None => self.launch(context, source_in_place(frame), target(&mut out))?,
            Some([down, across]) => {
                let mut floats =
                    Frame::new(stream, size, PixelType::new(pixel.channels, Depth::F32))?;
                down.launch(context, source_in_place(frame), raw_target(&mut floats))?;
                across.launch(context, raw_source(&floats), target(&mut out))?;
            }
        }
        Ok(out)
    }
}

/// The length of each colour's Sobel gradient. A step from black to white gives white, and alpha is left alone.
#[derive(Clone, Copy, Debug)]
pub struct Edges;

impl Operation for Edges {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        if frame.pixel_type().depth != Depth::F32 {
            return three_by_three::edges(frame);
        }
        let (source, stream) = (source_in_place(frame), frame.stream());
        let mut out = Frame::new(stream, frame.size(), frame.pixel_type())?;
        stream.launch(
            stencil_grid(source, [1; 2]),
            edges(source, target(&mut out)),
        )?;
        Ok(out)
    }
}
