//! Converts pixels from one profile to another.

use moxcms::{CmsError, Layout, TransformExecutor, TransformOptions};
use rayon::prelude::*;

use super::{MatrixSpace, Profile, ProfileError, Result, ToneCurve};
use crate::{
    pixels::{self, Sample},
    raster::{Channels, Depth, Raster},
};

/// The samples that a core converts at a time: whole pixels, with or without alpha.
const PIECE: usize = 12 << 11;

/// `raster`, whose samples are in `from`, with the same colours in `to`. `None` is sRGB.
///
/// The pixel type stays as it is, so grey stays grey, and colour can't go to a grey profile.
/// Integer samples are clipped to the gamut. Floats are not, between matrix profiles.
pub fn convert(raster: &Raster, from: Option<&Profile>, to: Option<&Profile>) -> Result<Raster> {
    let mut raster = raster.clone();
    convert_in_place(&mut raster, from, to).map(|()| raster)
}

/// As [`convert`], with no second copy of the pixels.
pub(crate) fn convert_in_place(
    raster: &mut Raster,
    from: Option<&Profile>,
    to: Option<&Profile>,
) -> Result<()> {
    let channels = raster.pixel_type().channels;
    if channels.has_color() && to.is_some_and(Profile::is_gray) && !is_neutral(raster) {
        return Err(ProfileError(
            "a colour image needs an RGB profile; put --gray first".into(),
        ));
    }
    let (from, to) = (for_rgb(from), for_rgb(to));
    if from == to {
        return Ok(());
    }
    let layout = if channels.has_alpha() {
        Layout::Rgba
    } else {
        Layout::Rgb
    };
    let (source, target) = (from.parsed()?, to.parsed()?);
    match (
        raster.pixel_type().depth,
        from.matrix_space().zip(to.matrix_space()),
    ) {
        (Depth::U8, _) => run(
            &*source.create_transform_8bit(layout, target, layout, options())?,
            raster,
        ),
        (Depth::U16, _) => run(
            &*source.create_transform_16bit(layout, target, layout, options())?,
            raster,
        ),
        (Depth::F32, None) => run(
            &*source.create_transform_f32(layout, target, layout, options())?,
            raster,
        ),
        (Depth::F32, Some((from, to))) => run(
            &Unclamped {
                from,
                to,
                samples: 3 + usize::from(channels.has_alpha()),
            },
            raster,
        ),
    }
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

/// Whether [`convert`] leaves every sample as it is.
pub(crate) fn is_same_space(from: Option<&Profile>, to: Option<&Profile>) -> bool {
    for_rgb(from) == for_rgb(to)
}

/// The two sides of a conversion of colour pixels, if it needs only their curves and matrices.
pub(crate) fn matrix_spaces(from: Option<&Profile>, to: &Profile) -> Option<[MatrixSpace; 2]> {
    let [from, to] = [from, Some(to)].map(for_rgb);
    // Where a profile has tables too, they decide.
    let (source, target) = (from.parsed().ok()?, to.parsed().ok()?);
    let tables = [
        &source.lut_a_to_b_perceptual,
        &source.lut_a_to_b_colorimetric,
        &source.lut_a_to_b_saturation,
        &target.lut_b_to_a_perceptual,
        &target.lut_b_to_a_colorimetric,
        &target.lut_b_to_a_saturation,
    ];
    let spaces = [from.matrix_space()?, to.matrix_space()?];
    let rises = spaces[1].curves.iter().all(ToneCurve::rises);
    (rises && tables.iter().all(|table| table.is_none())).then_some(spaces)
}

/// The profile's own curves decide, as they do in other colour engines.
pub(super) fn options() -> TransformOptions {
    TransformOptions {
        allow_use_cicp_transfer: false,
        prefer_fixed_point: false,
        ..TransformOptions::default()
    }
}

/// `transform` takes RGB, so each piece of a grey image gains colour on the way there.
fn run<T: Sample + Default + Send + Sync>(
    transform: &(dyn TransformExecutor<T> + Sync),
    raster: &mut Raster,
) -> Result<()> {
    let own = raster.pixel_type().channels;
    let rgb = Channels::new(true, own.has_alpha());
    let convert = |piece: &mut [T]| {
        if own == rgb {
            let source = piece.to_vec();
            return transform.transform(&source, piece);
        }
        let source = pixels::pick_channels(piece, own, rgb);
        let mut converted = vec![T::default(); source.len()];
        transform.transform(&source, &mut converted)?;
        piece.copy_from_slice(&pixels::pick_channels(&converted, rgb, own));
        Ok(())
    };
    Ok(pixels::samples_mut(raster)
        .par_chunks_mut(PIECE)
        .try_for_each(convert)?)
}

/// The library's tables end at 0 and 1, which float samples don't.
struct Unclamped {
    from: MatrixSpace,
    to: MatrixSpace,
    /// In a pixel.
    samples: usize,
}

impl TransformExecutor<f32> for Unclamped {
    fn transform(&self, source: &[f32], out: &mut [f32]) -> std::result::Result<(), CmsError> {
        let matrix = self.from.matrix_to(&self.to);
        out.copy_from_slice(source);
        for pixel in out.chunks_exact_mut(self.samples) {
            let [red, green, blue] =
                [0, 1, 2].map(|at| self.from.curves[at].to_linear(pixel[at].into()));
            for ((sample, row), curve) in pixel.iter_mut().zip(matrix).zip(&self.to.curves) {
                *sample = curve.to_stored(row[0] * red + row[1] * green + row[2] * blue) as f32;
            }
        }
        Ok(())
    }
}
