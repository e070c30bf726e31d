//! From stored samples to the floats that are summed: on the samples' own scale, or in linear light
//! from 0 to 1, and with each colour multiplied by its alpha as that is stored.

use warpix_kernel::lanes::{Floats, Ints, Run};
use warpix_kernel::prelude::*;

use super::Job;
use crate::curve::{CUBIC, cubic_from};
use crate::sample::{SHIFTER, Sample};
use crate::surface::{Format, Samples, finite};

/// A type of sample, read and written four at a time.
#[device]
pub trait Stored: Sample {
    /// Four samples.
    type Four: Plain;
    /// Four zeros.
    const NOTHING: Self::Four;
    /// How much too large [`biased`](Self::biased) makes them.
    const BIAS: f32;

    /// Each lane's samples plus [`BIAS`](Self::BIAS), which takes one instruction for each.
    fn biased(run: Run<Self::Four>) -> Samples;
    /// The nearest samples.
    fn rounded(samples: Samples) -> Run<Self::Four>;

    /// The samples of quads from `quad` on, with their colours in linear light.
    fn linear(run: Run<Self::Four>, tables: In<Quad>, channels: u32, quad: u32) -> Samples {
        let biased = Self::biased(run);
        let stored = array(|k| biased[k] - Self::BIAS);
        Curves::new(tables, channels, quad, 1).apply(stored, 1.0 / Self::FULL, 1.0)
    }
}

/// Rows of a table of linear light for bytes. Row `n` has 256 floats, for sample `n` of an image's row.
pub const LEVEL_ROWS: u32 = 6;

#[device]
fn in_shifter(word: Ints, choice: u32) -> Floats {
    let shifter = Ints::splat(SHIFTER.to_bits() as i32);
    word.pick_bytes(shifter, choice).as_floats()
}

#[device]
impl Stored for u8 {
    type Four = u32;
    const NOTHING: u32 = 0;
    const BIAS: f32 = SHIFTER;

    fn biased(run: Run<u32>) -> Samples {
        array(|k| in_shifter(cast(run), 0x7650 | k as u32))
    }

    fn rounded(samples: Samples) -> Run<u32> {
        let bits: [Ints; 4] = array(|k| shifted::<u8>(samples[k]));
        let pairs: [Ints; 2] = array(|k| bits[2 * k].pick_bytes(bits[2 * k + 1], 0x4040));
        cast(pairs[0].pick_bytes(pairs[1], 0x5410))
    }

    fn linear(run: Run<u32>, tables: In<Quad>, channels: u32, quad: u32) -> Samples {
        // Only quads of three channels start in the middle of a pixel, and every third starts alike.
        let rows: [In<f32>; 3] = array(|lane| {
            let first = if channels == 3 {
                (quad + lane as u32) % 3
            } else {
                0
            };
            tables.cast().slice(256 * first, 256 * 4)
        });
        array(|k| {
            Floats::from_fn(|lane| {
                rows[lane % 3].get(256 * k as u32 + (run[lane] >> (8 * k) & 255))
            })
        })
    }
}

#[device]
impl Stored for u16 {
    type Four = u64;
    const NOTHING: u64 = 0;
    const BIAS: f32 = SHIFTER;

    fn biased(run: Run<u64>) -> Samples {
        let words: [Ints; 2] = array(|k| Ints::from_fn(|lane| (run[lane] >> (32 * k)) as i32));
        array(|k| in_shifter(words[k / 2], if k % 2 == 0 { 0x7610 } else { 0x7632 }))
    }

    fn rounded(samples: Samples) -> Run<u64> {
        let bits: [Ints; 4] = array(|k| shifted::<u16>(samples[k]));
        let words: [Ints; 2] = array(|k| bits[2 * k].pick_bytes(bits[2 * k + 1], 0x5410));
        array(|lane| cast([words[0].lane(lane), words[1].lane(lane)]))
    }
}

/// A word whose low bits are the nearest sample.
#[device]
fn shifted<S: Sample>(value: Floats) -> Ints {
    (value.clamp(0.0, S::FULL) + SHIFTER).as_ints()
}

#[device]
impl Stored for f32 {
    type Four = Quad;
    const NOTHING: Quad = Quad([0; 4]);
    const BIAS: f32 = 0.0;

    fn biased(run: Run<Quad>) -> Samples {
        cast(Ints::from_quads(|lane| run[lane]))
    }

    fn rounded(samples: Samples) -> Run<Quad> {
        let bits: [Ints; 4] = array(|k| f32::bits(samples[k]));
        array(|lane| Quad(array(|k| bits[k].lane(lane) as u32)))
    }
}

/// One in how many samples is an alpha that the colours are yet to be multiplied by, or 0.
#[device]
pub(super) fn alpha_every(format: Format) -> u32 {
    if format.straight_alpha {
        format.channels
    } else {
        0
    }
}

/// `samples` with each colour replaced by `color(k, its alpha's place)`, and each alpha by `alpha(k)`.
#[device]
pub(super) fn with_alpha(
    every: u32,
    color: impl Fn(usize, usize) -> Floats,
    alpha: impl Fn(usize) -> Floats,
) -> Samples {
    if every == 4 {
        [color(0, 3), color(1, 3), color(2, 3), alpha(3)]
    } else {
        [color(0, 1), alpha(1), color(2, 3), alpha(3)]
    }
}

/// Samples that are `bias` too large, without it, and with colours multiplied by alpha.
#[device]
pub(super) fn premultiplied(biased: Samples, bias: f32, alpha_every: u32) -> Samples {
    let plain: Samples = array(|k| biased[k] - bias);
    if alpha_every == 0 {
        return plain;
    }
    let color = |k: usize, alpha: usize| match bias {
        0.0 => plain[k] * plain[alpha],
        _ => biased[k].fma(plain[alpha], plain[alpha] * -bias),
    };
    with_alpha(alpha_every, color, |k| plain[k])
}

/// Takes the colours among four samples through their curves, and leaves alpha alone.
#[derive(Clone, Copy)]
pub(super) struct Curves<'a> {
    tables: In<'a, Quad>,
    /// Where each sample's table starts.
    starts: [Ints; 4],
    channels: u32,
}

#[device]
impl<'a> Curves<'a> {
    /// For lanes that hold quad `quad` of a row, and each next lane the quad `step` further on.
    pub fn new(tables: In<'a, Quad>, channels: u32, quad: u32, step: u32) -> Self {
        let start = |sample: u32| match channels {
            3 => sample % 3,
            4 => sample % 4 % 3,
            _ => 0,
        } * CUBIC.entries();
        let starts = array(|k| {
            Ints::from_fn(|lane| start(4 * (quad + lane as u32 * step) + k as u32) as i32)
        });
        Self {
            tables,
            starts,
            channels,
        }
    }

    /// The curves' inputs are `samples` times `before`, and their outputs are multiplied by `after`.
    pub fn apply(&self, mut samples: Samples, before: f32, after: f32) -> Samples {
        gpu_unrolled::<4>(|k| {
            let is_alpha = self.channels.is_multiple_of(2)
                && k as u32 % 2 == 1
                && (k == 3 || self.channels == 2);
            if !is_alpha {
                // A table is indexed by bits, and devices make NaNs of different signs.
                let input = (samples[k] * before).canonical();
                samples[k] = cubic_from(self.tables, self.starts[k], input) * after;
            }
        });
        samples
    }
}

/// Converts one column of a job's source.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    alpha_every: u32,
    only_finite: bool,
    is_curved: bool,
    curves: In<'a, Quad>,
    channels: u32,
    quad: u32,
}

#[device]
impl<'a> Reader<'a> {
    pub fn new<const THOROUGH: bool>(job: &Job<'a>, quad: u32, alpha_every: u32) -> Self {
        Self {
            alpha_every,
            only_finite: job.only_finite,
            is_curved: THOROUGH && !job.curves.is_empty(),
            curves: job.curves,
            channels: job.source.format.channels,
            quad,
        }
    }

    pub fn samples<S: Stored>(&self, run: Run<S::Four>) -> Samples {
        if self.is_curved {
            let linear = S::linear(run, self.curves, self.channels, self.quad);
            return premultiplied(linear, 0.0, self.alpha_every);
        }
        let mut biased = S::biased(run);
        if S::BITS == 32 && self.only_finite {
            biased = array(|k| finite(biased[k]));
        }
        premultiplied(biased, S::BIAS, self.alpha_every)
    }
}
