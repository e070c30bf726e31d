//! Reduces an image as if it had deeper samples, which only a band of its rows has at a time.

use warpix_gpu::resample::float::GROUP;

use super::float::Filtering;
use super::line::{Band, Line};
use super::table::Table;
use super::windows::{Part, Scaling, Windows};
use super::{Filter, kept_parts, resample};
use crate::frame::Frame;
use crate::ops::depth::with_depth;
use crate::ops::linear::Curves;
use crate::ops::{Context, Result};
use crate::raster::{Depth, PixelType, Size};

/// A band's deep samples may take this many bytes, or a quarter of the image's own if that is more.
const BAND_BYTES: u64 = 1 << 20;

/// The same bytes as [`resample`] makes of `frame` converted to `depth`.
pub(in crate::ops) fn resample_at_depth(
    context: &mut Context,
    frame: &Frame,
    depth: Depth,
    [scaled, kept]: [Size; 2],
) -> Result<Frame> {
    let (size, pixel, filter) = (frame.size(), frame.pixel_type(), context.settings.filter);
    if depth <= pixel.depth || kept.area() >= size.area() {
        return resample(context, &with_depth(frame, depth)?, scaled, kept);
    }
    // These only pick pixels.
    if filter == Filter::Nearest || scaled == size {
        return with_depth(&resample(context, frame, scaled, kept)?, depth);
    }
    let [columns, rows] = kept_parts(context, scaled, kept);
    let [across, down] = [(size.width, columns), (size.height, rows)].map(|(len, to)| Scaling {
        filter,
        from: Part::all(len),
        to,
    });
    let deep = PixelType::new(pixel.channels, depth);
    let bytes = (size.area() * pixel.bytes() as u64 / 4).max(BAND_BYTES);
    let most_rows = bytes / (u64::from(size.width) * deep.bytes() as u64);
    let heights = (GROUP as u32..=kept.height.next_multiple_of(GROUP as u32)).step_by(GROUP);
    let fitting = heights.take_while(|&height| u64::from(down.reach(height)) <= most_rows);
    let height = fitting.last().unwrap_or(GROUP as u32);
    // All bands are alike, so that each takes the memory of the last.
    let inputs = down.reach(height).min(size.height);
    let batches = context
        .table((Line::Scale(down), 4), Table::new)?
        .view()
        .batches;

    let (curves, mut out) = (
        Curves::chosen(context)?,
        Frame::new(frame.stream(), kept, deep)?,
    );
    for top in (0..kept.height).step_by(height as usize) {
        let to = Part {
            start: rows.start + top,
            len: height.min(kept.height - top),
            ..rows
        };
        let scaling = Scaling { to, ..down };
        let first = scaling.window(0).start.min(scaling.nearest()[0]);
        let band = Band {
            scaling,
            first: first.min(size.height - inputs),
            inputs,
            batches,
        };
        let source = frame.crop([0, band.first], Size::new(size.width, inputs))?;
        let filtering = Filtering {
            frame: &with_depth(&source, depth)?,
            curves: curves.as_deref(),
            is_blur: false,
            sharpening: Default::default(),
        };
        let lines = [Line::Scale(across), Line::Band(band)];
        out.paste(&filtering.apply(context, lines)?, [0, top])?;
    }
    Ok(out)
}
