//! Converts pixels from one profile to another.

use moxcms::{Layout, TransformExecutor, TransformOptions};
use rayon::prelude::*;

use super::{MatrixSpace, Profile, ProfileError, Result};
use crate::{
    pixels::{self, Sample},
    raster::{Channels, Raster, Samples},
};

/// The samples that a core converts at a time: whole pixels, with or without alpha.
const PIECE: usize = 12 << 13;

/// `raster`, whose samples are in `from`, with the same colours in `to`. `None` is sRGB.
///
/// The pixel type stays as it is, so grey stays grey, and colour can't go to a grey profile.
/// Integer samples are clipped to the gamut. Floats are not, between matrix profiles.
pub fn convert(raster: &Raster, from: Option<&Profile>, to: Option<&Profile>) -> Result<Raster> {
    let channels = raster.pixel_type().channels;
    if channels.has_color() && to.is_some_and(Profile::is_gray) && !is_neutral(raster) {
        return Err(ProfileError(
            "a colour image needs an RGB profile; put --gray first".into(),
        ));
    }
    let (from, to) = (for_rgb(from), for_rgb(to));
    if from == to {
        return Ok(raster.clone());
    }
    if channels.has_color() {
        return convert_rgb(raster, &from, &to);
    }
    let rgb = pixels::with_channels(raster.clone(), Channels::new(true, channels.has_alpha()));
    Ok(pixels::with_channels(
        convert_rgb(&rgb, &from, &to)?,
        channels,
    ))
}

fn is_neutral(raster: &Raster) -> bool {
    let count = raster.pixel_type().channels.count();
    pixels::with_samples!(raster.samples(), |samples| {
        samples
            .chunks_exact(count)
            .all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2])
    })
}

/// The RGB form of `profile`. Like a viewer, this takes a damaged profile for sRGB.
fn for_rgb(profile: Option<&Profile>) -> Profile {
    let usable = profile.filter(|profile| !profile.acts_as_srgb());
    usable
        .and_then(|profile| profile.for_color(true))
        .unwrap_or_else(Profile::srgb)
}

fn convert_rgb(raster: &Raster, from: &Profile, to: &Profile) -> Result<Raster> {
    let channels = raster.pixel_type().channels;
    let layout = if channels.has_alpha() {
        Layout::Rgba
    } else {
        Layout::Rgb
    };
    let (source, target) = (from.parsed()?, to.parsed()?);
    let samples = match (raster.samples(), from.matrix_space().zip(to.matrix_space())) {
        (Samples::U8(samples), _) => run(
            &*source.create_transform_8bit(layout, target, layout, options())?,
            samples,
        )?,
        (Samples::U16(samples), _) => run(
            &*source.create_transform_16bit(layout, target, layout, options())?,
            samples,
        )?,
        (Samples::F32(samples), Some((from, to))) => {
            Samples::F32(unclamped(samples, channels, &from, &to))
        }
        (Samples::F32(samples), None) => run(
            &*source.create_transform_f32(layout, target, layout, options())?,
            samples,
        )?,
    };
    Ok(Raster::new(raster.size(), channels, samples))
}

/// The profile's own curves decide, as they do in other colour engines.
pub(super) fn options() -> TransformOptions {
    TransformOptions {
        allow_use_cicp_transfer: false,
        prefer_fixed_point: false,
        ..TransformOptions::default()
    }
}

fn run<T: Sample + Default + Send + Sync>(
    transform: &(dyn TransformExecutor<T> + Sync),
    samples: &[T],
) -> Result<Samples> {
    let mut converted = vec![T::default(); samples.len()];
    (samples
        .par_chunks(PIECE)
        .zip(converted.par_chunks_mut(PIECE)))
    .try_for_each(|(from, to)| transform.transform(from, to))?;
    Ok(T::wrap(converted))
}

/// The library's tables end at 0 and 1, which float samples don't.
fn unclamped(
    samples: &[f32],
    channels: Channels,
    from: &MatrixSpace,
    to: &MatrixSpace,
) -> Vec<f32> {
    let matrix = from.matrix_to(to);
    let mut converted = samples.to_vec();
    converted
        .par_chunks_exact_mut(channels.count())
        .for_each(|pixel| {
            let [red, green, blue] =
                [0, 1, 2].map(|at| from.curves[at].to_linear(pixel[at].into()));
            for ((sample, row), curve) in pixel.iter_mut().zip(matrix).zip(&to.curves) {
                *sample = curve.to_stored(row[0] * red + row[1] * green + row[2] * blue) as f32;
            }
        });
    converted
}
