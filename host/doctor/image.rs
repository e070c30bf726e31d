//! Checks the Lab shift of a small image against CIE's formulas in `f64`.

use glam::{DMat3, DVec3, Vec3};
use warpix_gpu::checks::image::shift_pixels;
use warpix_gpu::lab::Shift;
use warpix_runtime::Items;

use super::check::{Fault, Measured};
use crate::device::{Result, Stream};

const WIDTH: u32 = 61;
const HEIGHT: u32 = 37;
const LAB: DVec3 = DVec3::new(-5.0, 8.0, -6.0);
/// Some tens of a float's last digit.
const TOLERANCE: f64 = 1e-5;

/// Linear sRGB to XYZ, scaled so that white is 1, 1, 1.
const TO_XYZ: DMat3 = DMat3::from_cols_array(&[
    0.4339, 0.2126, 0.0177, 0.3762, 0.7152, 0.1095, 0.1899, 0.0722, 0.8728,
]);

pub fn measure(stream: &Stream, fault: Fault) -> Result<Measured> {
    let ramp = |i: u32| [(i % WIDTH, WIDTH), (i / WIDTH, HEIGHT), (i * 7 % 50, 50)];
    let image =
        Vec::from_iter((0..WIDTH * HEIGHT).map(|i| ramp(i).map(|(at, of)| at as f32 / of as f32)));
    let shift = Shift::new(TO_XYZ, LAB);
    let (input, shift) = (stream.upload(&image)?, stream.upload(&[shift])?);
    let mut out = stream.zeroed(image.len())?;

    let (width, height) = fault.pick((WIDTH, HEIGHT), (HEIGHT, WIDTH));
    let call = shift_pixels(out.view_mut(), input.view(), shift.view(), width, height);
    stream.launch(Items::new_2d(WIDTH, HEIGHT), call)?;

    let widen = |pixel| Vec3::from_array(pixel).as_dvec3();
    let pixels = image.into_iter().zip(out.download()?);
    let wrong = pixels
        .filter(|&(before, after)| !reference(widen(before)).abs_diff_eq(widen(after), TOLERANCE))
        .count();
    Ok(Measured {
        passed: wrong == 0,
        result: format!(
            "{wrong} of {} pixels differ from the reference image",
            WIDTH * HEIGHT
        ),
    })
}

fn reference(linear: DVec3) -> DVec3 {
    let (epsilon, kappa) = (216.0 / 24389.0, 24389.0 / 27.0);
    let f = (TO_XYZ * linear).map(|t| {
        if t > epsilon {
            t.cbrt()
        } else {
            (kappa * t + 16.0) / 116.0
        }
    });
    let lab = DVec3::new(116.0 * f.y - 16.0, 500.0 * (f.x - f.y), 200.0 * (f.y - f.z)) + LAB;
    let f = (lab.x + 16.0) / 116.0 + DVec3::new(lab.y / 500.0, 0.0, -lab.z / 200.0);
    TO_XYZ.inverse()
        * f.map(|f| {
            if f.powi(3) > epsilon {
                f.powi(3)
            } else {
                (116.0 * f - 16.0) / kappa
            }
        })
}
