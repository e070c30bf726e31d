//! What the float kernels do along one axis.

use super::Gaussian;
use super::windows::{Scaling, Windows, rounded};

/// Coarse samples before the first fine one: enough that the first has only the edge pixel in it.
const MARGIN: u32 = 2;

/// A filter along one axis. Its windows may reach past the edges, where the edge sample repeats.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Line {
    Scale(Scaling),
    Band(Band),
    Blur {
        gaussian: Gaussian,
        len: u32,
    },
    /// The three steps of a blur on a grid `step` times coarser than the `len` samples.
    Coarse {
        stage: Stage,
        gaussian: Gaussian,
        len: u32,
    },
}

/// A scaling whose source has only the `inputs` samples from `first` on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Band {
    pub scaling: Scaling,
    pub first: u32,
    pub inputs: u32,
    /// Those of the whole line's table. They decide how sums are rounded.
    pub batches: u32,
}

/// A step of a wide blur. Going to the coarse grid and back, with cubic B-splines, does a little of
/// the blurring, and the rest is done there.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Shrink,
    Blur,
    Grow,
}

/// What makes one output.
pub(super) struct Taps {
    /// The source sample of the first weight.
    pub start: i32,
    pub weights: Vec<f64>,
}

impl Line {
    /// Leaves `len` samples as they are.
    pub fn copy(len: u32) -> Self {
        Self::Blur {
            gaussian: Gaussian(0.0),
            len,
        }
    }

    pub fn inputs(self) -> u32 {
        match self {
            Self::Scale(scaling) => scaling.inputs(),
            Self::Band(band) => band.inputs,
            Self::Blur { len, .. }
            | Self::Coarse {
                stage: Stage::Shrink,
                len,
                ..
            } => len,
            Self::Coarse { gaussian, len, .. } => coarse_len(gaussian, len),
        }
    }

    pub fn outputs(self) -> u32 {
        match self {
            Self::Scale(scaling) | Self::Band(Band { scaling, .. }) => scaling.outputs(),
            Self::Blur { len, .. }
            | Self::Coarse {
                stage: Stage::Grow,
                len,
                ..
            } => len,
            Self::Coarse { gaussian, len, .. } => coarse_len(gaussian, len),
        }
    }

    /// Whether each output has the weights of the last, one sample further on.
    pub fn slides(self) -> bool {
        matches!(
            self,
            Self::Blur { .. }
                | Self::Coarse {
                    stage: Stage::Blur,
                    ..
                }
        )
    }

    /// For each output, the source sample nearest to it.
    pub fn centers(self) -> Vec<u32> {
        let (outputs, last) = (0..self.outputs(), self.inputs() - 1);
        match self {
            Self::Scale(scaling) => scaling.nearest(),
            Self::Band(Band { scaling, first, .. }) => {
                (scaling.nearest().iter().map(|center| center - first)).collect()
            }
            Self::Coarse {
                stage: Stage::Shrink,
                gaussian,
                ..
            } => outputs
                .map(|output| (output.saturating_sub(MARGIN) * step(gaussian)).min(last))
                .collect(),
            Self::Coarse {
                stage: Stage::Grow,
                gaussian,
                ..
            } => outputs
                .map(|output| output / step(gaussian) + MARGIN)
                .collect(),
            _ => outputs.collect(),
        }
    }

    pub fn taps(self, output: u32) -> Taps {
        let centered = |center: i32, weights: Vec<f64>| Taps {
            start: center - weights.len() as i32 / 2,
            weights,
        };
        let (stage, gaussian, step) = match self {
            Self::Scale(scaling) => {
                return Taps {
                    start: scaling.window(output).start as i32,
                    weights: scaling.weights(output),
                };
            }
            Self::Band(Band { scaling, first, .. }) => {
                let mut taps = Self::Scale(scaling).taps(output);
                taps.start -= first as i32;
                return taps;
            }
            Self::Blur { gaussian, .. } => {
                // A float holds each running total of these exactly, so opaque white stays that.
                let bits = f32::MANTISSA_DIGITS;
                let weights = rounded(gaussian.weights(), bits)
                    .map(|weight| f64::from(weight) / f64::from(1 << bits));
                return centered(output as i32, weights.collect());
            }
            Self::Coarse {
                stage, gaussian, ..
            } => (stage, gaussian, step(gaussian)),
        };
        let (reach, size) = (2 * step as i32, f64::from(step));
        match stage {
            Stage::Shrink => {
                let weights = (1 - reach..reach).map(|x| spline(f64::from(x) / size) / size);
                // From this centre on, the whole window is the edge sample.
                let last = self.inputs() as i32 + reach - 2;
                let center = (output as i32 - MARGIN as i32) * step as i32;
                centered(center.min(last), weights.collect())
            }
            Stage::Blur => centered(output as i32, coarse_weights(gaussian)),
            Stage::Grow => {
                let phase = f64::from(output % step) / size;
                Taps {
                    start: (output / step + MARGIN - 1) as i32,
                    weights: (-1..=2).map(|x| spline(f64::from(x) - phase)).collect(),
                }
            }
        }
    }
}

/// Fine samples from one coarse sample to the next.
fn step(gaussian: Gaussian) -> u32 {
    (gaussian.0 / 4.0).max(1.0) as u32
}

fn coarse_len(gaussian: Gaussian, len: u32) -> u32 {
    len.div_ceil(step(gaussian)) + 2 * MARGIN + 1
}

/// The part of `gaussian` that the two splines leave, cut off where it is.
fn coarse_weights(gaussian: Gaussian) -> Vec<f64> {
    let size = f64::from(step(gaussian));
    let variance = (gaussian.0 / size).powi(2) - 2.0 / 3.0;
    let edge = (f64::from(gaussian.radius()) + 0.5) / size;
    let weight = |x: f64| (-0.5 * x * x / variance).exp() * (edge + 0.5 - x.abs()).clamp(0.0, 1.0);
    let radius = edge.round() as i32;
    let weights = Vec::from_iter((-radius..=radius).map(|x| weight(x.into())));
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// The cubic B-spline, whose variance is a third.
fn spline(x: f64) -> f64 {
    super::filter::cubic(x.abs(), 1.0, 0.0)
}
