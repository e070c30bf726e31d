//! `--blur` and `--sharpen`.

use warpix_gpu::resample::float::Sharpening;

use crate::frame::Frame;
use crate::ops::numeric::numeric_operation;
use crate::ops::resample::blur;
use crate::ops::surface::full_scale;
use crate::ops::{Context, Operation, Result};

numeric_operation! {
    /// A Gaussian blur, whose radius is three sigmas, rounded up.
    Blur, BLUR = "blur" "SIGMA", "Gaussian blur, in pixels",
    sigma "SIGMA": 0 to 1000,
}

numeric_operation! {
    /// An unsharp mask: adds `amount` times a sample's difference from the blurred image, unless that
    /// is below `threshold`, which is a share of full scale.
    Sharpen, SHARPEN = "sharpen" "SIGMA[,AMOUNT[,THRESHOLD]]",
    "Unsharp mask, which leaves differences below THRESHOLD alone",
    sigma "SIGMA": 0 to 1000,
    amount "AMOUNT": 0 to 100 = 1,
    threshold "THRESHOLD": 0 to 1 = 0,
}

impl Operation for Blur {
    fn nanoseconds_per_pixel(&self) -> f64 {
        0.5 + 0.5 * self.sigma.min(30.0)
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        blur(context, frame, self.sigma, Sharpening::default())
    }
}

impl Operation for Sharpen {
    fn nanoseconds_per_pixel(&self) -> f64 {
        1.0 + 0.5 * self.sigma.min(30.0)
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let sharpening = Sharpening {
            amount: self.amount as f32,
            threshold: (self.threshold * full_scale(frame)) as f32,
        };
        if sharpening.amount == 0.0 {
            return Ok(frame.share()?);
        }
        blur(context, frame, self.sigma, sharpening)
    }
}
