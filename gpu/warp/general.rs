//! Any warp, with any filter. Where it shrinks, the filter widens along each axis of the source.
//!
//! A lane makes one pixel, and reads its window from the source in strips of [`STRIP`] columns,
//! whose weights stay in registers. Lanes go on until the widest and tallest window is done.

use warpix_kernel::glam::DMat3;
use warpix_kernel::lanes::{Floats, Ints, LANES, Mask, Run};
use warpix_kernel::prelude::*;

use super::local::Local;
use super::{coverage, over, stretch};
use crate::surface::{BYTE_BIAS, Depth, Pixel, Source, Target, biased_byte};

/// As many 8-bit RGB pixels as a quad holds.
const STRIP: usize = 5;
/// Few enough that a float holds a fraction plus 1 exactly, so a window of one pixel never has two.
const FRACTION_BITS: u32 = 22;

/// A resampling filter.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Filter<'a> {
    /// Its pieces from the centre outwards, as the floats of a cubic on 0 to 1, the constant first.
    pub pieces: In<'a, Quad>,
    /// The first two again, which a GPU reads from its arguments with no load.
    pub first_pieces: [[f32; 4]; 2],
    /// How many of them span a pixel. If that is 1, only the first two are used.
    pub pieces_per_pixel: u32,
    /// How far it reaches, in pixels.
    pub support: f32,
    /// The shrinking at which it starts to widen.
    pub widens_from: f32,
    /// How many times wider it may grow.
    pub widest: f32,
    /// Whether a pixel is either all source or all background.
    pub hard_outline: bool,
}

/// An output's centre, along one axis of the source.
#[derive(Clone, Copy)]
struct Place {
    whole: Ints,
    fraction: Floats,
    /// How far it can move in one pixel of the output: the length of a row of the Jacobian.
    scale: Floats,
}

/// The source pixels of one output, along one axis.
#[derive(Clone, Copy)]
struct Span {
    first: Ints,
    count: Ints,
    /// From the output's centre to the first pixel's.
    offset: Floats,
    pieces_per_pixel: Floats,
}

#[device]
impl Span {
    /// The lanes that have pixel number `tap`.
    fn has(&self, tap: i32) -> Mask {
        Ints::splat(tap).less(self.count)
    }
}

#[device]
impl Filter<'_> {
    /// How much of each output a source of `len` pixels covers.
    fn coverage(&self, place: Place, len: u32) -> Floats {
        let (zero, one) = (Floats::splat(0.0), Floats::splat(1.0));
        let after = place.whole.to_floats() + place.fraction;
        let before = (Ints::splat(len as i32) - place.whole).to_floats() - place.fraction;
        if self.hard_outline {
            return after
                .less(zero)
                .select(zero, zero.less(before).select(one, zero));
        }
        coverage(
            after,
            before,
            place.scale.at_most(Floats::splat(self.widest)),
        )
    }

    /// The span around `place`, which is empty unless it is `wanted`.
    fn span(&self, place: Place, wanted: Mask) -> Span {
        let stretch = stretch(place.scale, self.widens_from).at_most(Floats::splat(self.widest));
        let edge = |reach: f32| (place.fraction + (stretch * reach + 0.5)).floor();
        let (first, end) = (edge(-self.support), edge(self.support));
        Span {
            first: place.whole + first.round(),
            count: wanted.select((end - first).round(), Ints::splat(0)),
            offset: first + 0.5 - place.fraction,
            pieces_per_pixel: Floats::splat(self.pieces_per_pixel as f32) / stretch,
        }
    }

    fn weight(&self, span: Span, tap: i32) -> Floats {
        let place = (span.offset + tap as f32).abs() * span.pieces_per_pixel;
        let (piece, [a, b, c, d]): (_, [Floats; 4]) = if self.pieces_per_pixel == 1 {
            // A choice between two is much quicker than a look-up in each lane.
            let [inner, outer] = self.first_pieces;
            let is_inner = place.less(Floats::splat(1.0));
            let choose = |inner: f32, outer: f32| {
                is_inner.select(Floats::splat(inner), Floats::splat(outer))
            };
            (choose(0.0, 1.0), array(|k| choose(inner[k], outer[k])))
        } else {
            (
                place.floor(),
                cast(self.pieces.gather_clamped(place.floor().round())),
            )
        };
        let t = place - piece;
        (span.has(tap)).select(d.fma(t, c).fma(t, b).fma(t, a), Floats::splat(0.0))
    }
}

/// Where the outputs from `x`, `y` on come from, and whether that is in front of the horizon.
#[device]
fn locate(to_source: DMat3, x: u32, y: u32) -> ([Place; 2], Mask) {
    // Adding this leaves a place in the low bits, in fixed point.
    const SHIFTER: f64 = (3u64 << (51 - FRACTION_BITS)) as f64;
    let (mut fixed, mut in_front) = ([[[0; LANES as usize]; 2]; 2], [0; LANES as usize]);
    let mut slopes: [[Run<f32>; 2]; 2] = [[[0.0; LANES as usize]; 2]; 2];
    for lane in 0..LANES as usize {
        let (x, y) = (f64::from(x as i32 + lane as i32) + 0.5, f64::from(y) + 0.5);
        let local = Local::at(to_source, [x, y]);
        in_front[lane] = i32::from(local.in_front);
        unrolled::<2>(|axis| {
            let centre = local.place[axis];
            let centre = if centre.abs() < 5e8 { centre } else { -5e8 };
            let bits = (centre + SHIFTER).to_bits() - SHIFTER.to_bits();
            fixed[axis][0][lane] = (bits >> FRACTION_BITS) as i32;
            fixed[axis][1][lane] = bits as i32;
            unrolled::<2>(|k| slopes[axis][k][lane] = local.slopes[axis][k] as f32);
        });
    }
    let places = array(|axis| {
        let ([whole, bits], [across, down]): ([Ints; 2], [Floats; 2]) =
            (cast(fixed[axis]), cast(slopes[axis]));
        Place {
            whole,
            fraction: bits.field(0, FRACTION_BITS).to_floats() / (1 << FRACTION_BITS) as f32,
            scale: across.fma(across, down * down).sqrt(),
        }
    });
    (places, Ints::splat(0).less(cast(in_front)))
}

/// The quad that starts at any byte of `row`, which must have a byte more.
#[device]
fn unaligned(row: In<Quad>, start: u32) -> Quad {
    if LANES > 1 {
        return cast(row.cast::<u8>().slice(start, 16).cast::<[u8; 16]>().get(0));
    }
    // A GPU would load those bytes one by one.
    let words = row.cast::<u32>().slice(start / 4, 5);
    let words: [u64; 5] = array(|k| words.get(k as u32).into());
    Quad(array(|k| {
        ((words[k + 1] << 32 | words[k]) >> (start % 4 * 8)) as u32
    }))
}

/// Each lane's sum of `count` pixels from `x`, `y` on, at most [`STRIP`], times their `weights`.
#[device]
fn weigh_strip(
    source: &Source,
    [x, y]: [Ints; 2],
    count: Ints,
    weights: &[Floats; STRIP],
) -> [Floats; 4] {
    let (format, mut sum) = (source.format, [Floats::splat(0.0); 4]);
    let overhangs = x.min(Ints::splat(format.width as i32 - 1 - STRIP as i32) - x);
    let is_rgb8 = matches!(format.depth, Depth::U8) & (format.channels == 3);
    if is_rgb8 & !overhangs.less(Ints::splat(0)).any() & Ints::splat(1).less(count).any() {
        let (starts, rows) = ((x + format.left as i32) * 3, source.rows);
        let y = y
            .max(Ints::splat(0))
            .min(Ints::splat(rows.height() as i32 - 1));
        let words = Ints::from_quads(|lane| {
            unaligned(rows.row(y.lane(lane) as u32), starts.lane(lane) as u32)
        });
        unrolled::<{ 3 * STRIP }>(|k| {
            let sample = biased_byte(words[k / 4], k % 4) - BYTE_BIAS;
            sum[k % 3] = sample.fma(weights[k / 3], sum[k % 3]);
        });
        return sum;
    }
    let (mut weights, mut tap) = (*weights, 0);
    while (tap < STRIP as i32) & Ints::splat(tap).less(count).any() {
        let mut pixels = [[0.0; 4]; LANES as usize];
        for (lane, pixel) in pixels.iter_mut().enumerate() {
            if tap < count.lane(lane) {
                *pixel = source.pixel(x.lane(lane) + tap, y.lane(lane));
            }
        }
        let pixel = Ints::from_quads(|lane| cast(pixels[lane]));
        sum = array(|k| pixel[k].as_floats().fma(weights[0], sum[k]));
        (weights, tap) = (array(|k| weights[(k + 1) % STRIP]), tap + 1);
    }
    sum
}

/// `to_source` takes a point of the output, where a pixel's centre is at a half, to the source.
/// `background` is premultiplied.
#[kernel(min_blocks = 3)]
pub fn warp(
    at: Index,
    source: Source,
    to_source: DMat3,
    background: Pixel,
    filter: Filter,
    out: Target,
) {
    let (zero, size) = (
        Floats::splat(0.0),
        [source.format.width, source.rows.height()],
    );
    let (places, in_front) = locate(to_source, at.x * LANES, at.y);
    let [wide, tall] = array(|axis| filter.coverage(places[axis], size[axis]));
    // Beyond the horizon, the source would show again upside down.
    let shows = in_front & zero.less(wide) & zero.less(tall);
    let [xs, ys] = array(|axis| filter.span(places[axis], shows));

    let (mut sum, mut total, mut column) = ([zero; 4], zero, 0);
    while xs.has(column).any() {
        let (mut weights, mut line_total, mut row) = ([zero; STRIP], zero, 0);
        gpu_unrolled::<STRIP>(|tap| {
            if xs.has(column + tap as i32).any() {
                weights[tap] = filter.weight(xs, column + tap as i32);
                line_total = line_total + weights[tap];
            }
        });
        while ys.has(row).any() {
            let (start, weight) = ([xs.first + column, ys.first + row], filter.weight(ys, row));
            let count = ys.has(row).select(xs.count - column, Ints::splat(0));
            let line = weigh_strip(&source, start, count, &weights);
            sum = array(|k| line[k].fma(weight, sum[k]));
            total = line_total.fma(weight, total);
            row += 1;
        }
        column += STRIP as i32;
    }
    let covered = shows.select(wide * tall, zero);
    let share = shows.select(Floats::splat(1.0) / total, zero);
    let color = array(|k| sum[k] * share);
    out.set_pixels(at.x * LANES, 1, at.y, over(color, background, covered));
}
