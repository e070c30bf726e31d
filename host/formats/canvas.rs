//! Animations: whole frames from the patches that a file stores, and patches from whole frames.

use std::borrow::Cow;

use super::{Frame, Result, memory};
use crate::{
    pixels::Sample,
    raster::{Depth, PixelType, Raster, Size},
};

/// Where a patch goes. Whatever lies beyond the canvas is cut off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub left: u32,
    pub top: u32,
    pub size: Size,
}

impl Area {
    pub fn all(size: Size) -> Self {
        Self {
            left: 0,
            top: 0,
            size,
        }
    }
}

/// How a patch meets what is already there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Blend {
    Replace,
    Over,
}

/// What becomes of a patch's area once its frame has been shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Disposal {
    Keep,
    Clear,
    Restore,
}

/// The picture so far. It starts clear.
pub(super) struct Canvas(Raster);

impl Canvas {
    pub fn new(size: Size, pixel: PixelType) -> Result<Self> {
        memory::allocate(size, pixel).map(Self)
    }

    /// Draws `patch`, which has the canvas's pixel type, and returns the frame that then shows.
    pub fn show(
        &mut self,
        patch: &[u8],
        area: Area,
        blend: Blend,
        disposal: Disposal,
    ) -> Result<Raster> {
        let pixel = self.0.pixel_type();
        let mut frame = memory::allocate(self.0.size(), pixel)?;
        frame.bytes_mut().copy_from_slice(self.0.bytes());
        let patch_rows = patch.chunks_exact((area.size.width as usize * pixel.bytes()).max(1));
        for (row, patch_row) in rows(&mut frame, area).zip(patch_rows) {
            let (patch_row, count) = (&patch_row[..row.len()], pixel.channels.count());
            match pixel.depth {
                _ if blend == Blend::Replace || !pixel.channels.has_alpha() => {
                    row.copy_from_slice(patch_row)
                }
                Depth::U8 => over::<u8>(row, patch_row, count),
                Depth::U16 => over::<u16>(row, patch_row, count),
                Depth::F32 => over::<f32>(row, patch_row, count),
            }
        }
        if disposal != Disposal::Restore {
            self.0.bytes_mut().copy_from_slice(frame.bytes());
        }
        if disposal == Disposal::Clear {
            rows(&mut self.0, area).for_each(|row| row.fill(0));
        }
        Ok(frame)
    }
}

/// The bytes of each row of `area`.
fn rows(raster: &mut Raster, area: Area) -> impl Iterator<Item = &mut [u8]> {
    let (width, bytes) = (raster.size().width, raster.pixel_type().bytes());
    let column = move |x: u32| x.min(width) as usize * bytes;
    let columns = column(area.left)..column(area.left.saturating_add(area.size.width));
    let rows = raster.bytes_mut().chunks_exact_mut(column(width));
    rows.skip(area.top as usize)
        .take(area.size.height as usize)
        .map(move |row| &mut row[columns.clone()])
}

/// Composites pixels of `count` samples, the last of them straight alpha.
fn over<T: Sample>(below: &mut [u8], above: &[u8], count: usize) {
    let below = bytemuck::cast_slice_mut::<_, T>(below).chunks_exact_mut(count);
    for (below, above) in below.zip(bytemuck::cast_slice::<_, T>(above).chunks_exact(count)) {
        let cover = above[count - 1].to_unit();
        if cover >= 1.0 {
            below.copy_from_slice(above);
        } else if cover > 0.0 {
            let through = below[count - 1].to_unit() * (1.0 - cover);
            for (below, above) in below.iter_mut().zip(above) {
                *below = T::from_unit(
                    (above.to_unit() * cover + below.to_unit() * through) / (cover + through),
                );
            }
            below[count - 1] = T::from_unit(cover + through);
        }
    }
}

/// Each frame as a patch that replaces a part of the frame before. The frames must be alike.
pub(super) fn patches(frames: &[Frame]) -> impl Iterator<Item = (Area, Cow<'_, Raster>)> {
    let first = frames
        .iter()
        .take(1)
        .map(|frame| (Area::all(frame.raster.size()), Cow::Borrowed(&frame.raster)));
    first.chain(frames.windows(2).map(|pair| {
        let area = changed_area(&pair[0].raster, &pair[1].raster);
        (area, Cow::Owned(cut(&pair[1].raster, area)))
    }))
}

/// A copy of `area`, which lies inside `raster`.
fn cut(raster: &Raster, area: Area) -> Raster {
    let mut patch = Raster::zeroed(area.size, raster.pixel_type());
    let bytes = raster.pixel_type().bytes();
    let rows = raster
        .bytes()
        .chunks_exact(raster.size().width as usize * bytes);
    let outs = patch
        .bytes_mut()
        .chunks_exact_mut(area.size.width as usize * bytes);
    for (out, row) in outs.zip(rows.skip(area.top as usize)) {
        out.copy_from_slice(&row[area.left as usize * bytes..][..out.len()]);
    }
    patch
}

/// An area around every pixel that differs. It is never empty, and starts at even coordinates, as
/// WebP demands.
fn changed_area(before: &Raster, after: &Raster) -> Area {
    let bytes = after.pixel_type().bytes();
    let length = after.size().width as usize * bytes;
    let rows = before
        .bytes()
        .chunks_exact(length)
        .zip(after.bytes().chunks_exact(length));
    let spans = rows
        .enumerate()
        .filter(|(_, (old, new))| old != new)
        .filter_map(|(y, (old, new))| {
            let (pairs, differs) = (old.iter().zip(new), |(old, new)| old != new);
            Some([
                pairs.clone().position(differs)? / bytes,
                y,
                pairs.clone().rposition(differs)? / bytes,
                y,
            ])
        });
    let bounds = spans.reduce(|all, row| [all[0].min(row[0]), all[1], all[2].max(row[2]), row[3]]);
    let [left, top, right, bottom] = bounds
        .unwrap_or_default()
        .map(|coordinate| coordinate as u32);
    let (left, top) = (left & !1, top & !1);
    Area {
        left,
        top,
        size: Size::new(right - left + 1, bottom - top + 1),
    }
}

/// The frames' delays in ticks of a clock, rounded so that the errors don't add up.
pub(super) fn ticks(frames: &[Frame], per_second: u32) -> impl Iterator<Item = u32> {
    frames
        .iter()
        .scan((0.0, 0.0), move |(elapsed, counted), frame| {
            *elapsed += frame.delay().as_secs_f64() * f64::from(per_second);
            let ticks = (*elapsed - *counted).round();
            *counted += ticks;
            Some(ticks as u32)
        })
}
