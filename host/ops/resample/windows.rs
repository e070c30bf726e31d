//! Which source samples make each output along one axis, on Pillow's sampling grid.

use std::ops::Range;

use super::Filter;

/// One axis of a resampling.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scaling {
    pub filter: Filter,
    pub from: u32,
    pub to: u32,
}

impl Scaling {
    fn ratio(self) -> f64 {
        f64::from(self.from) / f64::from(self.to)
    }

    /// Shrinking widens the filter, which is what keeps it from aliasing.
    fn stretch(self) -> f64 {
        self.ratio().max(1.0)
    }

    fn center(self, output: u32) -> f64 {
        (f64::from(output) + 0.5) * self.ratio()
    }

    /// At least as many source samples as `outputs` neighbouring outputs draw on.
    pub fn reach(self, outputs: u32) -> u32 {
        let filter = if self.from == self.to {
            1.0
        } else {
            2.0 * self.filter.support() * self.stretch()
        };
        (filter + f64::from(outputs - 1) * self.ratio()).ceil() as u32 + 1
    }

    /// The source samples of one output. Neither end goes down from one output to the next.
    pub fn window(self, output: u32) -> Range<u32> {
        if self.from == self.to {
            return output..output + 1;
        }
        let (center, support) = (self.center(output), self.filter.support() * self.stretch());
        (center - support + 0.5) as u32..((center + support + 0.5) as u32).min(self.from)
    }

    /// The weights of an output's [`window`](Self::window), which add up to 1.
    pub fn weights(self, output: u32) -> Vec<f64> {
        let (center, shrink) = (self.center(output), self.stretch().recip());
        let weigh = |sample: u32| {
            self.filter
                .weight((f64::from(sample) - center + 0.5) * shrink)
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

    /// For each output, the source sample that holds its centre.
    pub fn nearest(self) -> Vec<u32> {
        let (from, to) = (u64::from(self.from), u64::from(self.to));
        (0..to)
            .map(|output| ((2 * output + 1) * from / (2 * to)) as u32)
            .collect()
    }
}
