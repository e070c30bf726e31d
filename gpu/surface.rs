//! Images of any pixel type, read and written as floats with premultiplied alpha.
//!
//! The type is an argument, not a generic parameter. Every thread takes the same branch on it, which
//! costs little beside a filter's arithmetic, and one compiled kernel then serves all twelve types.
//! Values keep their sample's scale, such as 0 to 255.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::sample::{Sample, pack};

/// The type of a sample.
#[derive(Clone, Copy, Argument)]
#[repr(u32)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Depth {
    U8,
    U16,
    F32,
}

/// How to read an image's rows.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Format {
    /// Pixels of each row that come before the image, which only a crop has.
    pub left: u32,
    /// Pixels in a row, without those and the padding.
    pub width: u32,
    /// Samples in a pixel.
    pub channels: u32,
    /// The type of each.
    pub depth: Depth,
    /// The value of white, and of opaque.
    pub full: f32,
    /// `1 / full`.
    pub level: f32,
    /// Whether the last channel is alpha that the colours have not been multiplied by.
    pub straight_alpha: bool,
}

/// An image that a kernel reads.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Source<'a> {
    /// The padded rows. As quads, they are known to be aligned for any sample.
    pub rows: In2d<'a, Quad>,
    /// What they hold.
    pub format: Format,
}

/// An image that a kernel writes.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Target<'a> {
    /// The padded rows. As quads, they are known to be aligned for any sample.
    pub rows: Out2d<'a, Quad>,
    /// What they hold.
    pub format: Format,
}

/// Four neighbouring samples for each lane: a quad, once they are floats. With alpha, they are whole pixels.
pub type Samples = [Floats; 4];

/// Red or grey, green, blue and alpha. Channels that the image lacks are zero.
pub type Pixel = [f32; 4];

#[device]
impl Format {
    /// The groups of four samples in a row. The last may reach into the padding.
    pub fn quads(&self) -> u32 {
        ((self.left + self.width) * self.channels).div_ceil(4)
    }

    /// Multiplies each colour by `factor(alpha)`.
    fn scale_colors(&self, [a, b, c, d]: Samples, factor: impl Fn(Floats) -> Floats) -> Samples {
        let last = factor(d);
        if self.channels == 4 {
            [a * last, b * last, c * last, d]
        } else {
            [a * factor(b), b, c * last, d]
        }
    }
}

/// The nearest of `0..len`, which is how filters repeat the edge.
#[device]
pub fn nearest_index(index: i32, len: u32) -> u32 {
    (index.max(0) as u32).min(len - 1)
}

/// What undoes a premultiplication by `alpha`, which is `full` where it is opaque.
#[device]
pub fn reciprocal_alpha(alpha: Floats, full: f32) -> Floats {
    let zero = Floats::splat(0.0);
    zero.less(alpha).select(Floats::splat(full) / alpha, zero)
}

/// Zero for a NaN, and the largest float for an infinity, so that neither spreads or upsets an order.
#[device]
pub fn finite(value: Floats) -> Floats {
    value.clamp(0.0, f32::MAX)
        + value
            .at_most(Floats::splat(0.0))
            .at_least(Floats::splat(f32::MIN))
}

/// A lane's byte as a float that is [`BYTE_BIAS`] too large, which takes one instruction.
#[device]
pub fn biased_byte(word: Ints, byte: usize) -> Floats {
    let bias = Ints::splat(BYTE_BIAS.to_bits() as i32);
    word.pick_bytes(bias, 0x7604 | (byte as u32) << 4)
        .as_floats()
}

/// See [`biased_byte`]. The second byte of this float's bits counts whole numbers, so a sample can
/// take its place.
pub const BYTE_BIAS: f32 = 32_768.5;

#[device]
impl Source<'_> {
    /// Quads from `first` on, one for each lane, of `ROWS` rows from `top` down. Rows past an edge
    /// repeat it. Quads are counted from the start of the row, before [`Format::left`].
    pub fn quads<const ROWS: usize>(&self, first: u32, top: i32) -> [Samples; ROWS] {
        let y = |row: usize| nearest_index(top + row as i32, self.rows.height());
        let mut rows = [[Floats::splat(0.0); 4]; ROWS];
        match self.format.depth {
            Depth::U8 => {
                let words: [Ints; ROWS] =
                    array(|row| cast(self.rows.cast::<u32>().row(y(row)).get_run(first)));
                rows = array(|row| array(|k| biased_byte(words[row], k) - BYTE_BIAS));
            }
            Depth::U16 => gpu_unrolled::<ROWS>(|row| {
                let run = self.rows.cast::<u64>().row(y(row)).get_run(first);
                let words: [Ints; 2] =
                    array(|word| Ints::from_fn(|lane| (run[lane] >> (32 * word)) as i32));
                rows[row] = array(|k| u16::value(words[k / 2].field(k as u32 % 2 * 16, 16)));
            }),
            Depth::F32 => gpu_unrolled::<ROWS>(|row| {
                let samples: Samples = cast(self.rows.row(y(row)).get_lanes(first, 1));
                rows[row] = array(|k| finite(samples[k]));
            }),
        }
        if self.format.straight_alpha {
            gpu_unrolled::<ROWS>(|row| {
                rows[row] =
                    (self.format).scale_colors(rows[row], |alpha| alpha * self.format.level);
            });
        }
        rows
    }

    /// Hints that this quad is read soon. A processor can't foresee the rows of the next tile.
    pub fn prefetch(&self, quad: u32, y: i32) {
        let words = quad << self.format.depth as u32;
        (self.rows.cast::<u32>()).prefetch(words, nearest_index(y, self.rows.height()));
    }

    /// The pixel nearest to `x`, `y`.
    pub fn pixel(&self, x: i32, y: i32) -> Pixel {
        self.pixels::<1>(x, y)[0]
    }

    /// [`pixel`](Self::pixel) for `ROWS` rows from `top` down, whose loads then overlap.
    pub fn pixels<const ROWS: usize>(&self, x: i32, top: i32) -> [Pixel; ROWS] {
        let x = self.format.left + nearest_index(x, self.format.width);
        let ys: [u32; ROWS] = array(|row| nearest_index(top + row as i32, self.rows.height()));
        let mut pixels: [Pixel; ROWS] = match self.format.depth {
            Depth::U8 if self.format.channels == 4 => {
                let words: [u32; ROWS] = array(|row| self.rows.cast().get(x, ys[row]));
                let byte = |row: usize, k: usize| biased_byte(Ints::splat(words[row] as i32), k);
                array(|row| array(|k| byte(row, k).lane(0) - BYTE_BIAS))
            }
            Depth::U8 => self.read::<u8, ROWS>(x, ys, f32::from),
            Depth::U16 => self.read::<u16, ROWS>(x, ys, f32::from),
            Depth::F32 => self.read(x, ys, |sample| finite(Floats::splat(sample)).lane(0)),
        };
        if self.format.straight_alpha {
            unrolled::<ROWS>(|row| {
                unrolled::<3>(|k| pixels[row][k] *= pixels[row][3] * self.format.level)
            });
        }
        pixels
    }

    fn read<S: Sample + Default, const ROWS: usize>(
        &self,
        x: u32,
        ys: [u32; ROWS],
        value: impl Fn(S) -> f32,
    ) -> [Pixel; ROWS] {
        let (rows, none) = (self.rows.cast::<S>(), S::default());
        let mut pixels = [[none; 4]; ROWS];
        let first = x * self.format.channels;
        let sample = |row: usize, channel: u32| rows.get(first + channel, ys[row]);
        gpu_unrolled::<ROWS>(|row| pixels[row][0] = sample(row, 0));
        if self.format.channels > 2 {
            gpu_unrolled::<ROWS>(|row| {
                (pixels[row][1], pixels[row][2]) = (sample(row, 1), sample(row, 2))
            });
        }
        if self.format.straight_alpha {
            gpu_unrolled::<ROWS>(|row| pixels[row][3] = sample(row, self.format.channels - 1));
        }
        let mut values = [[0.0; 4]; ROWS];
        gpu_unrolled::<ROWS>(|row| values[row] = array(|k| value(pixels[row][k])));
        values
    }
}

/// Each lane's four samples as the bytes of a word.
#[device]
pub fn nearest_bytes(samples: [Floats; 4]) -> Ints {
    // Packing clamps what is too large.
    Ints::pack_bytes(array(|k| samples[k].at_least(Floats::splat(0.0)).round()))
}

#[device]
impl Target<'_> {
    /// The reverse of [`Source::quads`], for one row.
    pub fn set_quads(&self, first: u32, y: u32, mut samples: Samples) {
        if self.format.straight_alpha {
            samples = (self.format)
                .scale_colors(samples, |alpha| reciprocal_alpha(alpha, self.format.full));
        }
        match self.format.depth {
            Depth::U8 => {
                let word = nearest_bytes(samples);
                self.rows.cast::<u32>().row(y).set_run(first, cast(word));
            }
            Depth::U16 => {
                let bits: [Ints; 4] = array(|k| u16::bits(samples[k]));
                let words = [pack::<u16>(&bits), pack::<u16>(&bits[2..])];
                let run = array(|lane| cast([words[0].lane(lane), words[1].lane(lane)]));
                self.rows.cast::<u64>().row(y).set_run(first, run);
            }
            Depth::F32 => {
                let bits = array(|k| f32::bits(samples[k]));
                self.rows.row(y).set_lanes(first, 1, bits);
            }
        }
    }

    /// The reverse of [`Source::pixel`], for a pixel in each lane, from `x` on and `step` apart.
    /// Places past the right or bottom edge are skipped.
    pub fn set_pixels(&self, x: u32, step: u32, y: u32, mut pixels: [Floats; 4]) {
        if (x >= self.format.width) | (y >= self.rows.height()) {
            return;
        }
        if self.format.straight_alpha {
            let factor = reciprocal_alpha(pixels[3], self.format.full);
            unrolled::<3>(|k| pixels[k] = pixels[k] * factor);
        }
        let (row, place) = (self.rows.row(y), [x, step]);
        match self.format.depth {
            Depth::U8 => {
                let words = nearest_bytes(pixels);
                self.each_lane(place, |x, lane| match self.format.channels {
                    4 => row.cast().set(x, words.lane(lane)),
                    _ => self.write(row.cast(), x, words.lane(lane).to_le_bytes()),
                });
            }
            Depth::U16 => {
                let bits: [Ints; 4] = array(|k| u16::bits(pixels[k]));
                self.each_lane(place, |x, lane| {
                    self.write(row.cast(), x, array(|k| bits[k].lane(lane) as u16));
                });
            }
            Depth::F32 => {
                let bits: [Ints; 4] = array(|k| f32::bits(pixels[k]));
                self.each_lane(place, |x, lane| {
                    self.write(row.cast(), x, array(|k| bits[k].lane(lane)));
                });
            }
        }
    }

    /// Calls `pixel` with the column and the number of each lane that is inside the image.
    fn each_lane(&self, [x, step]: [u32; 2], pixel: impl Fn(u32, usize)) {
        for lane in 0..LANES {
            if x + lane * step < self.format.width {
                pixel(x + lane * step, lane as usize);
            }
        }
    }

    fn write<S: Portable>(&self, row: Out<S>, x: u32, [red, green, blue, alpha]: [S; 4]) {
        match self.format.channels {
            1 => row.set(x, red),
            2 => row.cast().set(x, [red, alpha]),
            3 => row.cast().set(x, [red, green, blue]),
            _ => row.cast().set(x, [red, green, blue, alpha]),
        }
    }
}
