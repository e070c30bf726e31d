//! Turns the four inks of a print file into sRGB.

use moxcms::{ColorProfile, Layout, TransformExecutor};

use super::{Profile, Result, convert::options};
use crate::{
    pixels::{self, Sample},
    raster::{Channels, Raster, Samples, Size},
};

/// Converts `inks`, four samples a pixel in which zero is bare paper, through `profile`. Without
/// a usable CMYK profile, each ink just takes away its share of light.
pub(crate) fn cmyk_to_srgb(
    size: Size,
    inks: &Samples,
    profile: Option<&Profile>,
) -> Result<Raster> {
    let press = profile
        .filter(|profile| profile.is_cmyk())
        .and_then(|profile| profile.parsed().ok());
    let (srgb, four, three) = (ColorProfile::new_srgb(), Layout::Rgba, Layout::Rgb);
    let rgb = match (inks, press) {
        (inks, None) => pixels::with_samples!(inks, |inks| subtract(inks)),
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

fn print<T: Sample + Default>(transform: &dyn TransformExecutor<T>, inks: &[T]) -> Result<Samples> {
    let mut rgb = vec![T::default(); inks.len() / 4 * 3];
    transform.transform(inks, &mut rgb)?;
    Ok(T::wrap(rgb))
}

fn subtract<T: Sample>(inks: &[T]) -> Samples {
    let light = |&[color @ .., black]: &[T; 4]| {
        color.map(|ink| T::from_unit((1.0 - ink.to_unit()) * (1.0 - black.to_unit())))
    };
    T::wrap(
        inks.as_chunks()
            .0
            .iter()
            .map(light)
            .collect::<Vec<_>>()
            .into_flattened(),
    )
}
