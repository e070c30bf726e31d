//! `--trim`: finds the content, and crops to it.

use std::sync::Arc;

use warpix_gpu::border::{TILE, find_content};
use warpix_runtime::Blocks;

use super::surface::{full_scale, source_in_place};
use super::{Context, Crop, Operation, Result, Spec};
use crate::frame::Frame;
use crate::raster::Size;

pub(super) const TRIM: Spec = Spec {
    flag: "trim",
    value_name: None,
    help: "Cut away a border of the top left pixel's colour; takes --fuzz",
    parse: |_| Ok(vec![Arc::new(Trim)]),
};

/// Cuts away the rows and columns at the edges that have only the top left pixel's colour, to within
/// the context's `fuzz`. All clear pixels count as one colour. An image of one colour stays whole,
/// and an animation keeps what any of its frames shows.
#[derive(Clone, Copy, Debug)]
pub struct Trim;

impl Operation for Trim {
    fn output_size(&self, _: Size) -> Option<Size> {
        None
    }

    fn for_animation(
        &self,
        context: &mut Context,
        frames: &[&Frame],
    ) -> Result<Option<Box<dyn Operation>>> {
        Ok(Some(Box::new(content(context, frames)?)))
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        content(context, &[frame])?.apply(context, frame)
    }
}

/// The smallest crop that keeps the content of all `frames`, which have one size.
fn content(context: &Context, frames: &[&Frame]) -> Result<Crop> {
    let (stream, size, [quads, rows]) =
        (&context.stream, frames[0].size(), context.stream.pick(TILE));
    let mut extent = stream.zeroed::<u32>(4)?;
    for frame in frames {
        let tolerance = (context.settings.fuzz * full_scale(frame)) as f32;
        let source = source_in_place(frame);
        let grid = Blocks::new_2d(
            source.format.quads().div_ceil(quads),
            size.height.div_ceil(rows),
        );
        stream.launch(grid, find_content(source, tolerance, extent.view_mut()))?;
    }
    Ok(match extent.download()?[..] {
        [right, bottom, from_right, from_bottom] if right > 0 => {
            let (left, top) = (size.width - from_right, size.height - from_bottom);
            Crop {
                size: Size::new(right - left, bottom - top),
                offset: Some([left, top]),
            }
        }
        _ => Crop { size, offset: None },
    })
}

/// Reads `--fuzz`.
pub(super) fn fuzz(text: &str) -> Result<f64, String> {
    let fuzz = super::fraction(text).filter(|fuzz| (0.0..=1.0).contains(fuzz));
    fuzz.ok_or("expected a share of full scale from 0 to 1, such as 0.05 or 5%".into())
}
