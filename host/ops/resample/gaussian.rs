//! The weights of a blur.

/// A Gaussian with this sigma, in pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Gaussian(pub f64);

impl Gaussian {
    /// Three sigmas, rounded up.
    pub fn radius(self) -> u32 {
        (3.0 * self.0).ceil() as u32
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
