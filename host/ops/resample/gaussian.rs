//! The weights of a blur.

use super::windows::rounded;

/// A Gaussian with this sigma, in pixels.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::ops) struct Gaussian(pub f64);

impl Gaussian {
    /// Three sigmas, rounded up.
    pub fn radius(self) -> u32 {
        (3.0 * self.0).ceil() as u32
    }

    /// [`weights`](Self::weights) whose running total a float holds exactly, so that opaque stays opaque.
    pub fn float_weights(self) -> Vec<f32> {
        let bits = f32::MANTISSA_DIGITS;
        rounded(self.weights(), bits)
            .map(|weight| weight as f32 / (1 << bits) as f32)
            .collect()
    }

    /// The weights from one end of the window to the other, which add up to 1.
    pub fn weights(self) -> Vec<f64> {
        let radius = self.radius() as i32;
        let weight = |offset: i32| {
            if offset == 0 {
                1.0
            } else {
                (-0.5 * (f64::from(offset) / self.0).powi(2)).exp()
            }
        };
        let total: f64 = (-radius..=radius).map(weight).sum();
        (-radius..=radius)
            .map(|offset| weight(offset) / total)
            .collect()
    }
}
