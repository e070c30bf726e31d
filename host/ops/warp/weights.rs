//! A smooth filter as the polynomials of the tiled warp.

use std::array::from_fn;
use std::f64::consts::PI;

use warpix_gpu::warp::weights::{SHAPE_TERMS, Weights, terms};

use crate::ops::Filter;

/// Its coefficients, the constant first.
type Polynomial = [f64; SHAPE_TERMS];

pub(super) fn taps(filter: Filter) -> usize {
    2 * filter.support() as usize
}

/// They are exact for a triangle or a cubic, and within a few millionths for Lanczos.
pub(super) fn weights(filter: Filter, across: [f32; 2]) -> Weights {
    let weight = |tap: usize, t: f64| filter.weight(tap as f64 + 0.5 - filter.support() - t);
    let total = |t: f64| (0..taps(filter)).map(|tap| weight(tap, t)).sum::<f64>();
    let tap = |tap: usize, line: [f32; 2]| {
        let [offset, gain] = line.map(f64::from);
        let mut both = fit(2 * terms(taps(filter)), |t| {
            gain * weight(tap, t) / total(t)
        });
        both[0] += offset;
        from_fn(|parity| from_fn(|term| both[2 * term + parity] as f32))
    };
    Weights {
        taps: [across, [0.0, 1.0]].map(|line| from_fn(|index| tap(index, line))),
        shape: shape(filter).map(|term| term as f32),
    }
}

fn shape(filter: Filter) -> Polynomial {
    let weight = |x: f64| filter.weight(x * filter.support());
    if taps(filter) == 6 {
        return fit(SHAPE_TERMS, |t| weight((0.5 - t).sqrt()) / (0.5 + t));
    }
    // The `a` and `b` of `u²(a + bu)`, from its values at `u = end / 2` and `u = end`.
    let piece = |end: f64, value: &dyn Fn(f64) -> f64| {
        let [half, whole] = [end / 2.0, end].map(|u| value(u) / (u * u));
        [2.0 * half - whole, 2.0 * (whole - half) / end]
    };
    let [a, b] = piece(0.5, &|u| weight(1.0 - u));
    let rest = |u: f64| weight(1.0 - u) - u * u * (a + b * u);
    let [c, d] = piece(1.0, &|v| rest((v + 1.0) / 2.0));
    let e = weight(0.0);
    let [f, g] = piece(0.5, &|x| weight(x) - e);
    from_fn(|term| [a, b, c, d, e, f, g].get(term).copied().unwrap_or(0.0))
}

/// The polynomial of `count` terms that meets `curve` at Chebyshev's nodes between -0.5 and 0.5.
fn fit(count: usize, curve: impl Fn(f64) -> f64) -> Polynomial {
    let node = |index: usize| (PI * (index as f64 + 0.5) / count as f64).cos() / 2.0;
    let mut sum = Polynomial::default();
    for index in 0..count {
        let (t, mut basis) = (node(index), Polynomial::default());
        basis[0] = curve(t);
        for root in (0..count).filter(|&other| other != index).map(node) {
            let lower = |power: usize| power.checked_sub(1).map_or(0.0, |power| basis[power]);
            basis = from_fn(|power| (lower(power) - root * basis[power]) / (t - root));
        }
        sum = from_fn(|power| sum[power] + basis[power]);
    }
    sum
}
