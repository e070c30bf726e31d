//! Any warp, with any filter. Where it shrinks, the filter widens along each axis of the source.

use warpix_kernel::glam::DMat3;
use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use super::{coverage, over};
use crate::surface::{Pixel, Source, Target};

/// Entries in a filter's table for each pixel of its support.
pub const ENTRIES_PER_PIXEL: u32 = 1024;

/// A filter's weight at one distance from its centre, and the change up to the next entry.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Entry(pub [f32; 2]);

/// A resampling filter.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Filter<'a> {
    /// Its weights, from the centre outwards.
    pub table: In<'a, Entry>,
    /// How far it reaches, in pixels.
    pub support: f32,
    /// How many times wider it may grow.
    pub widest: f32,
    /// Whether a pixel is either all source or all background.
    pub hard_outline: bool,
}

/// The source pixels of one output, along one axis.
#[derive(Clone, Copy)]
struct Span {
    first: i32,
    count: u32,
    /// From the output's centre to the first pixel's.
    offset: f32,
    entries_per_pixel: f32,
}

#[device]
impl Filter<'_> {
    /// The span around `centre`, where an output pixel is `scale` of the source's wide.
    fn span(&self, centre: f64, scale: f32) -> Span {
        let stretch = if scale > 1.0 {
            scale.min(self.widest)
        } else {
            1.0
        };
        let reach = f64::from(self.support * stretch);
        let (first, end) = (
            Float::floor(centre - reach + 0.5),
            Float::floor(centre + reach + 0.5),
        );
        Span {
            first: first as i32,
            count: (end - first) as u32,
            offset: (first + 0.5 - centre) as f32,
            entries_per_pixel: ENTRIES_PER_PIXEL as f32 / stretch,
        }
    }

    fn weight(&self, span: Span, tap: u32) -> f32 {
        let place = (span.offset + tap as f32).abs() * span.entries_per_pixel;
        let Entry([weight, change]) = self.table.get((place as u32).min(self.table.len() - 1));
        (place - Float::floor(place)).fma(change, weight)
    }
}

/// Makes one pixel. `to_source` takes a point of the output, where a pixel's centre is at a half, to
/// the source. `background` is premultiplied.
#[kernel(min_blocks = 4)]
pub fn warp(
    at: Index,
    source: Source,
    to_source: DMat3,
    background: Pixel,
    filter: Filter,
    out: Target,
) {
    let [across, down, origin] = to_source.to_cols_array_2d();
    let place: [f64; 3] = array(|k| {
        across[k].fma(
            f64::from(at.x) + 0.5,
            down[k].fma(f64::from(at.y) + 0.5, origin[k]),
        )
    });
    let (nearness, size) = (1.0 / place[2], [source.format.width, source.rows.height()]);
    let centre: [f64; 2] = array(|axis| place[axis] * nearness);
    // The length of a row of the Jacobian: how far the source's coordinate can move in one pixel.
    let scale: [f32; 2] = array(|axis| {
        let slope = |step: [f64; 3]| ((step[axis] - centre[axis] * step[2]) * nearness) as f32;
        Float::sqrt(slope(across).fma(slope(across), slope(down) * slope(down)))
    });

    let [wide, tall] = array(|axis| {
        let (after, before) = (
            centre[axis] as f32,
            (f64::from(size[axis]) - centre[axis]) as f32,
        );
        if filter.hard_outline {
            return if (after >= 0.0) & (before > 0.0) {
                1.0
            } else {
                0.0
            };
        }
        coverage(
            Floats::splat(after),
            Floats::splat(before),
            1.0 / scale[axis].min(filter.widest),
        )
        .lane(0)
    });
    // Beyond the horizon, the source would show again upside down.
    if !((place[2] > 0.0) & (wide > 0.0) & (tall > 0.0)) {
        return out.set_pixel(at.x, at.y, background);
    }

    let [xs, ys] = array(|axis| filter.span(centre[axis], scale[axis]));
    let (mut sum, mut total) = ([0.0f32; 4], 0.0f32);
    for row in 0..ys.count {
        let (mut line, mut line_total) = ([0.0f32; 4], 0.0);
        for column in 0..xs.count {
            let (pixel, weight) = (
                source.pixel(xs.first + column as i32, ys.first + row as i32),
                filter.weight(xs, column),
            );
            line = array(|k| pixel[k].fma(weight, line[k]));
            line_total += weight;
        }
        let weight = filter.weight(ys, row);
        sum = array(|k| line[k].fma(weight, sum[k]));
        total = line_total.fma(weight, total);
    }
    let mixed = over(
        array(|k| Floats::splat(sum[k] / total)),
        background,
        Floats::splat(wide * tall),
    );
    out.set_pixel(at.x, at.y, array(|k| mixed[k].lane(0)));
}
