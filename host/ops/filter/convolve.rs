//! `--convolve` and `--edges`.

use std::str::FromStr;
use std::sync::Arc;

use warpix_gpu::filter::convolve::{convolve, edges};

use super::{for_four_outputs, stencil_grid};
use crate::frame::Frame;
use crate::ops::surface::{source, target};
use crate::ops::{Context, Operation, Result, Spec};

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
        Ok(Self {
            columns: (0..width).rev().map(column).collect(),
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

impl Operation for Convolve {
    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let (width, height) = (self.columns.len(), self.columns[0].len());
        let weights = context.table(self.clone(), |stream, Self { columns, .. }| {
            let mut table = stream.buffer_2d(height + 3, width as u32, 1)?;
            let weights = columns
                .iter()
                .flat_map(|column| for_four_outputs(column, 0, height + 3, 0.0));
            table.write(&Vec::from_iter(weights))?;
            Ok(table)
        })?;
        let mut out = Frame::new(frame.stream(), frame.size(), frame.pixel_type())?;
        let keep_alpha = self.sums_to_zero && frame.pixel_type().channels.has_alpha();
        let kernel = convolve(source(frame), weights.view(), keep_alpha, target(&mut out));
        frame.stream().launch(
            stencil_grid(frame, [width as u32 / 2, height as u32 / 2]),
            kernel,
        )?;
        Ok(out)
    }
}

/// The length of each colour's Sobel gradient. A step from black to white gives white, and alpha is left alone.
#[derive(Clone, Copy, Debug)]
pub struct Edges;

impl Operation for Edges {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let mut out = Frame::new(frame.stream(), frame.size(), frame.pixel_type())?;
        frame.stream().launch(
            stencil_grid(frame, [1; 2]),
            edges(source(frame), target(&mut out)),
        )?;
        Ok(out)
    }
}
