//! Turns the four inks of a print file into sRGB.

use moxcms::{ColorProfile, Layout, TransformExecutor};

use super::{Profile, Result, convert::options};
use crate::{
    pixels::{self, Sample},
    raster::{Channels, Raster, Samples, Size},
};

/// Converts `inks`, four samples a pixel in which zero is bare paper, through `profile`. Without
/// a usable CMYK profile, each ink just takes away its share of light.
pub(crate) fn cmyk_to_srgb(size: Size, inks: Samples, profile: Option<&Profile>) -> Result<Raster> {
    let press = profile
        .filter(|profile| profile.is_cmyk())
        .and_then(|profile| profile.parsed().ok());
    let (srgb, four, three) = (ColorProfile::new_srgb(), Layout::Rgba, Layout::Rgb);
    let rgb = match (inks, press) {
        (inks, None) => pixels::with_samples!(inks, |inks| subtract(inks))?,
        (Samples::U8(inks), Some(press)) => print(
            &*press.create_transform_8bit(four, &srgb, three, options())?,
            inks,
        )?,
        (Samples::U16(inks), Some(press)) => print(
            &*press.create_transform_16bit(four, &srgb, three, options())?,
            inks,
        )?,
        (Samples::F32(inks), Some(press)) => print(
            &*press.create_transform_f32(four, &srgb, three, options())?,
            inks,
        )?,
    };
    Ok(Raster::new(size, Channels::Rgb, rgb))
}

fn print<T: Sample + Default>(
    transform: &dyn TransformExecutor<T>,
    inks: Vec<T>,
) -> Result<Samples> {
    in_place(inks, |inks, rgb| Ok(transform.transform(inks, rgb)?))
}

fn subtract<T: Sample>(inks: Vec<T>) -> Result<Samples> {
    let light = |&[color @ .., black]: &[T; 4]| {
        color.map(|ink| T::from_unit((1.0 - ink.to_unit()) * (1.0 - black.to_unit())))
    };
    in_place(inks, |inks, rgb| {
        let pixels = rgb.as_chunks_mut().0.iter_mut().zip(inks.as_chunks().0);
        pixels.for_each(|(rgb, inks)| *rgb = light(inks));
        Ok(())
    })
}

/// Turns four `samples` a pixel into three, a stretch at a time, so the picture never exists twice.
fn in_place<T: Sample>(
    mut samples: Vec<T>,
    convert: impl Fn(&[T], &mut [T]) -> Result<()>,
) -> Result<Samples> {
    const STRETCH: usize = 4096;
    let (count, mut rgb) = (samples.len() / 4, vec![T::zeroed(); 3 * STRETCH]);
    for start in (0..count).step_by(STRETCH) {
        let end = count.min(start + STRETCH);
        let rgb = &mut rgb[..3 * (end - start)];
        convert(&samples[4 * start..4 * end], rgb)?;
        samples[3 * start..3 * end].copy_from_slice(rgb);
    }
    samples.truncate(3 * count);
    samples.shrink_to_fit();
    Ok(T::wrap(samples))
}
