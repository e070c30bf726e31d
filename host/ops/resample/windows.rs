//! Which source samples make each output along one axis, and what each weighs.

use std::ops::Range;

use super::{Filter, Gaussian};

/// One axis of a launch, as the kernels' tables need it.
pub(super) trait Windows: Copy + PartialEq + Send + 'static {
    /// Samples in the source.
    fn inputs(self) -> u32;
    /// Samples in the output.
    fn outputs(self) -> u32;
    /// At least as many source samples as `outputs` neighbouring outputs draw on.
    fn reach(self, outputs: u32) -> u32;
    /// The source samples of one output. Neither end goes down from one output to the next.
    fn window(self, output: u32) -> Range<u32>;
    /// The weights of an output's [`window`](Self::window), which add up to 1.
    fn weights(self, output: u32) -> Vec<f64>;
}

/// A run of samples within a longer one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Part {
    pub start: u32,
    pub len: u32,
    pub whole: u32,
}

impl Part {
    pub fn all(len: u32) -> Self {
        Self {
            start: 0,
            len,
            whole: len,
        }
    }
}

/// A resampling on Pillow's grid. Part of the source is scaled to `to.whole`, of which part is kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scaling {
    pub filter: Filter,
    pub from: Part,
    pub to: Part,
}

impl Scaling {
    fn ratio(self) -> f64 {
        f64::from(self.from.len) / f64::from(self.to.whole)
    }

    /// Shrinking widens the filter, which is what keeps it from aliasing.
    fn stretch(self) -> f64 {
        self.ratio().max(1.0)
    }

    /// How far the filter reaches. An axis that keeps its size is copied.
    fn support(self) -> f64 {
        if self.ratio() == 1.0 {
            0.5
        } else {
            self.filter.support() * self.stretch()
        }
    }

    fn center(self, output: u32) -> f64 {
        (f64::from(self.to.start + output) + 0.5) * self.ratio()
    }

    /// For each output, the source sample that holds its centre.
    pub fn nearest(self) -> Vec<u32> {
        let (from, to) = (u64::from(self.from.len), u64::from(self.to.whole));
        (self.to.start..self.to.start + self.to.len)
            .map(|output| self.from.start + ((2 * u64::from(output) + 1) * from / (2 * to)) as u32)
            .collect()
    }
}

impl Windows for Scaling {
    fn inputs(self) -> u32 {
        self.from.whole
    }

    fn outputs(self) -> u32 {
        self.to.len
    }

    fn reach(self, outputs: u32) -> u32 {
        (2.0 * self.support() + f64::from(outputs - 1) * self.ratio()).ceil() as u32 + 1
    }

    fn window(self, output: u32) -> Range<u32> {
        let edge = |offset: f64| {
            self.from.start + ((self.center(output) + offset + 0.5) as u32).min(self.from.len)
        };
        edge(-self.support())..edge(self.support())
    }

    fn weights(self, output: u32) -> Vec<f64> {
        let (center, shrink) = (self.center(output), self.stretch().recip());
        let weigh = |sample: u32| {
            self.filter
                .weight((f64::from(sample - self.from.start) - center + 0.5) * shrink)
        };
        let mut weights: Vec<f64> = self.window(output).map(weigh).collect();
        // Rounding can leave a box's one sample just outside it.
        if weights.iter().all(|&weight| weight == 0.0) {
            weights.fill(1.0);
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        weights
    }
}

/// A blur of `len` samples. The weights past an edge go to the edge sample.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Blurring {
    pub gaussian: Gaussian,
    pub len: u32,
}

impl Windows for Blurring {
    fn inputs(self) -> u32 {
        self.len
    }

    fn outputs(self) -> u32 {
        self.len
    }

    fn reach(self, outputs: u32) -> u32 {
        2 * self.gaussian.radius() + outputs + 1
    }

    fn window(self, output: u32) -> Range<u32> {
        let radius = self.gaussian.radius();
        output.saturating_sub(radius)..(output + radius + 1).min(self.len)
    }

    fn weights(self, output: u32) -> Vec<f64> {
        let (window, radius) = (self.window(output), self.gaussian.radius());
        let mut folded = vec![0.0; window.len()];
        for (shifted, weight) in (output..).zip(self.gaussian.weights()) {
            folded[(shifted.saturating_sub(radius).min(self.len - 1) - window.start) as usize] +=
                weight;
        }
        folded
    }
}

/// `weights` in fixed point. Rounding the running total, not each weight, makes them add up to exactly 1.
pub(super) fn rounded(weights: Vec<f64>, fraction_bits: u32) -> impl Iterator<Item = i32> {
    let (mut total, mut given) = (0.0, 0);
    weights.into_iter().map(move |weight| {
        total += weight * f64::from(1 << fraction_bits);
        let before = std::mem::replace(&mut given, total.round() as i32);
        given - before
    })
}
