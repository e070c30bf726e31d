//! The host's side of the kernels.

use kernels::Line;
use warpix_runtime::{Items, Program, Result, Stream};

/// The PTX that `build.rs` made of `gpu/`.
pub static KERNELS: Program = warpix_runtime::include_kernels!();

/// The line's height at each `x`.
pub fn heights(stream: &Stream, line: Line, x: &[f32]) -> Result<Vec<f32>> {
    let (x, mut y) = (stream.upload(x)?, stream.buffer(x.len())?);
    let call = kernels::evaluate(line, x.view(), y.view_mut());
    stream.launch(Items::new(x.len()), call)?;
    y.download()
}
