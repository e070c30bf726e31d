//! Pixels of any channels, as RGBA in registers.
//!
//! A lane takes a group: one quad for each channel, which is whole pixels of any type. Loading
//! spreads it to RGBA and storing narrows it again, each with a byte shuffle or two for a word.
//! So a kernel is written for RGBA alone, and compiled once for each type of sample.

use core::marker::PhantomData;

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::channels::rearrange;
use crate::sample::{SHIFTER, Sample, pack, unpack};

/// Rec. 709's weights of red, green and blue.
pub const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

/// Rows of pixels, with what a kernel must know to read them.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Image<'a> {
    /// The padded rows.
    pub rows: In2d<'a, u8>,
    /// Pixels in a row, without the padding.
    pub width: u32,
    /// Samples in a pixel.
    pub channels: u32,
}

/// A group of pixels for each lane.
#[derive(Clone, Copy)]
pub struct Pixels<S> {
    /// Red, green, blue and alpha, pixel after pixel.
    pub words: [Ints; 16],
    sample: PhantomData<S>,
}

#[device]
impl<S: Sample> Pixels<S> {
    /// Pixels in a group.
    pub const COUNT: u32 = 4 * S::PER_WORD as u32;

    /// Loads groups from `first` on. Grey is repeated, and a missing alpha is opaque.
    pub fn load(run: In<Quad>, first: u32, channels: u32) -> Self {
        let (run, mut quads) = (from_group(run, first, channels), [[Ints::splat(0); 4]; 4]);
        gpu_unrolled::<4>(|quad| {
            if (quad as u32) < channels {
                quads[quad] = run.get_lanes(quad as u32, channels);
            }
        });
        let words = cast(quads);
        let words = match channels {
            1 => rearrange::<S, 1, 4>(words),
            2 => rearrange::<S, 2, 4>(words),
            3 => rearrange::<S, 3, 4>(words),
            _ => words,
        };
        Self {
            words,
            sample: PhantomData,
        }
    }

    /// Stores groups from `first` on. Grey is taken from green.
    pub fn store(self, run: View<Quad, impl Writable>, first: u32, channels: u32) {
        let run = from_group(run, first, channels);
        let quads: [[Ints; 4]; 4] = cast(match channels {
            1 => rearrange::<S, 4, 1>(self.words),
            2 => rearrange::<S, 4, 2>(self.words),
            3 => rearrange::<S, 4, 3>(self.words),
            _ => self.words,
        });
        gpu_unrolled::<4>(|quad| {
            if (quad as u32) < channels {
                run.set_lanes(quad as u32, channels, quads[quad]);
            }
        });
    }

    /// The column of each lane's first pixel, for a row's groups from `first` on.
    pub fn columns(first: u32) -> Ints {
        (Ints::numbers() + first as i32) * Self::COUNT as i32
    }

    fn get(&self, pixel: usize) -> [Ints; 4] {
        array(|channel| unpack::<S>(&self.words[pixel * 4 / S::PER_WORD..], channel))
    }

    /// Visits each pixel's place in its group, and the bits of its samples.
    pub fn for_each(&self, mut visit: impl FnMut(i32, [Ints; 4])) {
        each_pixel::<S>(|pixel| visit(pixel as i32, self.get(pixel)));
    }

    fn set(&mut self, pixel: usize, samples: [Ints; 4]) {
        unrolled::<4>(|word| {
            if word < 4 / S::PER_WORD {
                self.words[pixel * 4 / S::PER_WORD + word] =
                    pack::<S>(&samples[word * S::PER_WORD..]);
            }
        });
    }

    /// Replaces each pixel with what `change` makes of its place and its bits.
    pub fn map(&mut self, change: impl Fn(i32, [Ints; 4]) -> [Ints; 4]) {
        each_pixel::<S>(|pixel| self.set(pixel, change(pixel as i32, self.get(pixel))));
    }

    /// As [`map`](Self::map), on the values of red, green and blue. Alpha is left alone. For 8 bits,
    /// the new values must be numbers between -2^22 and 2^22.
    pub fn map_color(&mut self, change: impl Fn(i32, [Floats; 3]) -> [Floats; 3]) {
        each_pixel::<S>(|pixel| {
            let change = |color| change(pixel as i32, color);
            self.change_color(pixel, &change)
        });
    }

    fn change_color(&mut self, pixel: usize, change: &impl Fn([Floats; 3]) -> [Floats; 3]) {
        self.set_color(pixel, self.color(pixel).map(change));
    }

    fn color(&self, pixel: usize) -> Color<S> {
        let (bits, shifter) = (self.get(pixel), Floats::splat(SHIFTER).as_ints());
        let sample = |channel: usize| match S::BITS {
            16 => shifter.pick_bytes(
                self.words[2 * pixel + channel / 2],
                [0x3254, 0x3276][channel % 2],
            ),
            _ => bits[channel],
        };
        Color(array(sample), PhantomData)
    }

    fn set_color(&mut self, pixel: usize, Color([red, green, blue], _): Color<S>) {
        if S::BITS == 16 {
            self.words[2 * pixel] = red.pick_bytes(green, 0x5410);
            self.words[2 * pixel + 1] = blue.pick_bytes(self.words[2 * pixel + 1], 0x7610);
        } else {
            self.set(pixel, [red, green, blue, self.get(pixel)[3]]);
        }
    }

    /// Unpacks the colours of deep pixels for `work`, so that several changes pack them only once.
    pub fn with_colors(&mut self, work: impl FnOnce(&mut Colors<S>)) {
        let mut colors = Colors(array(|pixel| self.color(pixel % Self::COUNT as usize)));
        work(&mut colors);
        each_pixel::<S>(|pixel| self.set_color(pixel, colors.0[pixel]));
    }

    /// As [`map_color`](Self::map_color), for a long `change`, which would run out of registers if
    /// it were unrolled for every pixel. The words rotate, so that no index depends on the loop.
    pub fn map_color_in_quarters(&mut self, change: impl Fn([Floats; 3]) -> [Floats; 3]) {
        for _ in 0..4 {
            gpu_unrolled::<4>(|place| {
                if place < S::PER_WORD {
                    self.change_color(place, &change);
                }
            });
            self.words = array(|word| self.words[(word + 4) % 16]);
        }
    }
}

/// Red, green and blue, with a word each. A 16-bit sample is held as the bits of its sum with
/// [`SHIFTER`], of which it is the low half, so shuffles convert it both ways.
#[derive(Clone, Copy)]
struct Color<S>([Ints; 3], PhantomData<S>);

#[device]
impl<S: Sample> Color<S> {
    /// What `change` makes of the values, rounded to samples. A reference that stood for an `impl Fn`
    /// would be called through `core`, which isn't always inlined, and so lacks the CPU's vectors.
    fn map(self, change: &impl Fn([Floats; 3]) -> [Floats; 3]) -> Self {
        let changed = change(array(|channel| match S::BITS {
            16 => self.0[channel].as_floats() - SHIFTER,
            _ => S::value(self.0[channel]),
        }));
        let sample = |channel: usize| match S::BITS {
            // Packing clamps bytes for nothing.
            8 => changed[channel].round(),
            // A GPU clamps a product between 0 and 1 for nothing.
            16 => (changed[channel] * (1.0 / S::FULL))
                .clamp(0.0, 1.0)
                .fma(Floats::splat(S::FULL), Floats::splat(SHIFTER))
                .as_ints(),
            _ => S::bits(changed[channel]),
        };
        Self(array(sample), PhantomData)
    }
}

/// The colours of a group of deep pixels.
pub struct Colors<S>([Color<S>; 8]);

#[device]
impl<S: Sample> Colors<S> {
    /// As [`Pixels::map_color`].
    pub fn map(&mut self, change: impl Fn([Floats; 3]) -> [Floats; 3]) {
        each_pixel::<S>(|pixel| self.0[pixel] = self.0[pixel].map(&change));
    }
}

/// What the lanes may reach. With one lane, its length shows the compiler that no more checks are needed.
#[device]
fn from_group<W: Space>(run: View<'_, Quad, W>, first: u32, channels: u32) -> View<'_, Quad, W> {
    let start = first * channels;
    run.slice(
        start,
        if LANES == 1 {
            channels
        } else {
            run.len() - start
        },
    )
}

#[device]
fn each_pixel<S: Sample>(body: impl FnMut(usize)) {
    if const { S::PER_WORD == 4 } {
        gpu_unrolled::<16>(body);
    } else if const { S::PER_WORD == 2 } {
        gpu_unrolled::<8>(body);
    } else {
        gpu_unrolled::<4>(body);
    }
}

/// The values of a pixel's red, green and blue.
#[device]
pub fn color<S: Sample>(pixel: [Ints; 4]) -> [Floats; 3] {
    array(|channel| S::value(pixel[channel]))
}

/// A pixel's alpha, from 0 to 1.
#[device]
pub fn alpha<S: Sample>(pixel: [Ints; 4]) -> Floats {
    (S::value(pixel[3]) * (1.0 / S::FULL)).clamp(0.0, 1.0)
}

/// The nearest level to the luma of an 8-bit pixel, which is one word.
#[device]
pub fn byte_luma(word: Ints) -> Ints {
    let weights = array(|channel| {
        if channel < 3 {
            (LUMA[channel] * 32_768.0 + 0.5) as i16
        } else {
            0
        }
    });
    word.dot_bytes(weights, 1 << 14).field(15, 8)
}

/// The sum of a colour times `weights` that add up to 1. A grey gives exactly its own value.
#[device]
pub fn weigh([red, green, blue]: [Floats; 3], weights: [f32; 3]) -> Floats {
    let with_red = (red - green).fma(Floats::splat(weights[0]), green);
    (blue - green).fma(Floats::splat(weights[2]), with_red)
}
