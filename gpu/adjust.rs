//! Any run of per-pixel operations, in one pass over memory.
//!
//! The host compiles the run to a list of [`Step`]s. A lane loads a group of pixels, takes it
//! through every step in its registers, and stores it. Each step rounds to the image's samples,
//! so a run gives the same bytes as its operations one at a time.
//!
//! Memory bounds its speed: an 8-bit step costs about ten instructions for each pixel.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use crate::cube::Lattice;
use crate::curve::{power, power_of_level};
use crate::pass::{Pass, THREADS};
use crate::pixels::{Colors, Pixels, alpha, color, weigh};
use crate::sample::Sample;

/// Quads in a table of 8-bit levels.
pub const TABLE_QUADS: u32 = 16;

/// What a step does. It is a number, as a buffer can't hold an enum.
#[derive(Clone, Copy, PartialEq, Eq, Portable)]
#[repr(C)]
pub struct Kind(u32);

impl Kind {
    /// 8-bit only: looks each colour sample up in a table.
    pub const TABLE: Self = Self(0);
    /// 8-bit only: multiplies by a matrix of `i16`.
    pub const BYTE_MATRIX: Self = Self(1);
    /// Deep only: multiplies by a matrix whose rows add up to 1.
    pub const MATRIX: Self = Self(2);
    /// Deep only: the line that takes the first number to the second, with the third as its slope.
    pub const LINE: Self = Self(3);
    /// Deep only: raises each colour sample to a power.
    pub const POWER: Self = Self(4);
    /// Deep only: samples above the number become white, and the others black.
    pub const THRESHOLD: Self = Self(5);
    /// Looks the colour up in a [`Lattice`], whose scale and offset are the first two rows.
    pub const CUBE: Self = Self(6);
    /// Composites onto the colour in the first row.
    pub const FLATTEN: Self = Self(7);
}

/// One step. Its numbers are in the samples' own scale.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(16))]
pub struct Step {
    /// What it does.
    pub kind: Kind,
    /// The quad at which its table or lattice starts.
    pub start: u32,
    /// A lattice's side, or the fraction bits of a matrix of `i16`.
    pub size: u32,
    /// Its numbers, or for [`Kind::BYTE_MATRIX`] the bits of three rows of four weights.
    pub rows: [[f32; 3]; 3],
}

/// Steps, and what they look up.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Program<'a> {
    /// In order.
    pub steps: In<'a, Step>,
    /// Tables of 8-bit levels. The launch must give each block room for them.
    pub tables: In<'a, Quad>,
    /// The points of lattices.
    pub points: In<'a, Quad>,
}

/// Runs `program` on each pixel.
#[kernel(S in [u8, u16, f32], min_blocks = 8)]
pub fn adjust<S: Sample>(block: &mut Block<THREADS>, pass: Pass, program: Program) {
    program.run::<S>(block, pass, |pixels, tables| {
        let (steps, mut next) = (program.steps, 0);
        let is_arithmetic =
            |index: u32| S::BITS > 8 && index < steps.len() && steps.get(index).is_arithmetic();
        while next < steps.len() {
            if is_arithmetic(next) {
                pixels.with_colors(|colors| {
                    while is_arithmetic(next) {
                        steps.get(next).apply_to_deep(colors);
                        next += 1;
                    }
                });
            } else {
                steps.get(next).apply(pixels, tables, program.points);
                next += 1;
            }
        }
    });
}

/// [`adjust`] for the commonest job: tables and matrices on 8-bit RGB, with `TO` channels after them.
/// It takes fewer instructions, as it has no alpha to keep and less to choose between.
#[kernel(TO in [1, 3], min_blocks = 12)]
pub fn adjust_rgb<const TO: usize>(block: &mut Block<THREADS>, pass: Pass, program: Program) {
    let pass = Pass {
        channels: [3, TO as u32],
        ..pass
    };
    program.run::<u8>(block, pass, |pixels, tables| {
        for index in 0..program.steps.len() {
            let step = program.steps.get(index);
            step.apply_to_bytes::<false>(&mut pixels.words, tables);
        }
    });
}

#[device]
impl Program<'_> {
    fn run<S: Sample>(
        self,
        block: &mut Block<THREADS>,
        pass: Pass,
        apply: impl Fn(&mut Pixels<S>, Shared<Quad>) + Sync,
    ) {
        let tables = block.shared::<Quad>(self.tables.len());
        if S::BITS == 8 {
            block.fill(tables, |quad| self.tables.get(quad));
        }
        pass.run::<S>(block, |pixels, _| apply(pixels, tables));
    }
}

#[device]
impl Step {
    /// Whether it needs only the colour, and looks nothing up if samples are deep.
    fn is_arithmetic(self) -> bool {
        self.kind != Kind::CUBE && self.kind != Kind::FLATTEN
    }

    fn apply<S: Sample>(self, pixels: &mut Pixels<S>, tables: Shared<Quad>, points: In<Quad>) {
        match self.kind {
            Kind::CUBE => {
                let lattice = Lattice::new(points, self.start, self.size);
                pixels.map_color_in_quarters(|color| {
                    let place = |axis: usize| {
                        color[axis].fma(
                            Floats::splat(self.rows[0][axis]),
                            Floats::splat(self.rows[1][axis]),
                        )
                    };
                    lattice.interpolate(array(place))
                });
            }
            Kind::FLATTEN => pixels.map(|_, pixel| {
                let (color, alpha) = (color::<S>(pixel), alpha::<S>(pixel));
                let behind = |channel: usize| (Floats::splat(1.0) - alpha) * self.rows[0][channel];
                array(|channel| match channel {
                    3 => S::bits(Floats::splat(S::FULL)),
                    _ => S::bits(color[channel].fma(alpha, behind(channel))),
                })
            }),
            _ if S::BITS == 8 => self.apply_to_bytes::<true>(&mut pixels.words, tables),
            _ => {}
        }
    }

    fn apply_to_bytes<const KEEPS_ALPHA: bool>(self, words: &mut [Ints; 16], tables: Shared<Quad>) {
        if self.kind == Kind::TABLE {
            let table = tables.slice(self.start, TABLE_QUADS);
            gpu_unrolled::<16>(|pixel| {
                let word = words[pixel];
                let color = table.look_up_bytes(word, 3);
                words[pixel] = if KEEPS_ALPHA {
                    color.pick_bytes(word, 0x7210)
                } else {
                    color
                };
            });
        } else {
            let weights: [[i16; 4]; 3] = cast([self.rows[0], self.rows[1]]);
            let half = 1 << self.size >> 1;
            gpu_unrolled::<16>(|pixel| {
                let word = words[pixel];
                words[pixel] = Ints::pack_bytes(array(|channel| match channel {
                    3 if KEEPS_ALPHA => word.field(24, 8),
                    3 => Ints::splat(0),
                    _ => word.dot_bytes(weights[channel], half) >> self.size,
                }));
            });
        }
    }

    fn apply_to_deep<S: Sample>(self, colors: &mut Colors<S>) {
        let [first, second, third] = self.rows[0];
        match self.kind {
            Kind::MATRIX => colors.map(|color| array(|channel| weigh(color, self.rows[channel]))),
            Kind::LINE => map_samples(colors, |value| {
                (value - first).fma(Floats::splat(third), Floats::splat(second))
            }),
            Kind::POWER => map_samples(colors, |value| match S::BITS {
                32 => power(value, first),
                _ => power_of_level(value * (1.0 / S::FULL), first) * S::FULL,
            }),
            _ => map_samples(colors, |value| {
                Floats::splat(first)
                    .less(value)
                    .select(Floats::splat(S::FULL), Floats::splat(0.0))
            }),
        }
    }
}

#[device]
fn map_samples<S: Sample>(colors: &mut Colors<S>, curve: impl Fn(Floats) -> Floats) {
    colors.map(|color| array(|channel| curve(color[channel])));
}
