//! Turns a page's samples into grey or RGB, with straight alpha.

use super::{
    damaged,
    page::{Page, Photometric},
    unsupported,
};
use crate::{
    color,
    formats::{Result, ifd::tag},
    pixels::{self, Sample, with_samples},
    raster::{Channels, Raster, Samples, Size},
};

pub fn interpret(page: &Page, samples: Samples) -> Result<Raster> {
    let (channels, colors) = (page.header().pixel.channels, page.photometric.samples());
    let is_direct = matches!(
        page.photometric,
        Photometric::BlackIsZero | Photometric::Rgb | Photometric::YCbCr
    );
    let mut raster = if is_direct && page.samples == channels.count() {
        Raster::new(page.size, channels, samples)
    } else {
        let alpha = page
            .alpha
            .map(|alpha| with_samples!(&samples, |samples| select(page, samples, alpha.index, 1)));
        let colors = match page.samples == colors {
            true => samples,
            false => with_samples!(samples, |samples| select(page, &samples, 0, colors)),
        };
        let opaque = opaque(page, colors)?;
        alpha.into_iter().fold(opaque, |opaque, alpha| {
            add_alpha(opaque, Raster::new(page.size, Channels::Gray, alpha))
        })
    };
    if page.alpha.is_some_and(|alpha| alpha.premultiplied) {
        pixels::unpremultiply(&mut raster);
    }
    Ok(raster)
}

/// Whether a band that [`interpret`] leaves out holds anything. One of a single value is padding.
pub fn would_lose_band(page: &Page, samples: &Samples) -> bool {
    let is_alpha = |band| page.alpha.is_some_and(|alpha| alpha.index == band);
    let varies = |band: usize| {
        with_samples!(samples, |samples| {
            let mut values = samples[band..].iter().step_by(page.samples);
            values.any(|value| value.to_ne_bytes() != samples[band].to_ne_bytes())
        })
    };
    (page.photometric.samples()..page.samples).any(|band| !is_alpha(band) && varies(band))
}

/// `count` samples of each pixel, from the one at `first`.
fn select<T: Sample>(page: &Page, samples: &[T], first: usize, count: usize) -> Samples {
    T::wrap(
        samples
            .chunks_exact(page.samples)
            .flat_map(|pixel| &pixel[first..first + count])
            .copied()
            .collect(),
    )
}

fn opaque(page: &Page, colors: Samples) -> Result<Raster> {
    fn invert<T: Sample>(samples: Vec<T>) -> Samples {
        T::wrap(
            samples
                .into_iter()
                .map(|sample| T::from_unit(1.0 - sample.to_unit()))
                .collect(),
        )
    }
    let (channels, samples) = match page.photometric {
        Photometric::Cmyk => {
            return Ok(color::cmyk_to_srgb(
                page.size,
                colors,
                page.profile().as_ref(),
            )?);
        }
        Photometric::WhiteIsZero => (
            Channels::Gray,
            with_samples!(colors, |samples| invert(samples)),
        ),
        Photometric::BlackIsZero => (Channels::Gray, colors),
        Photometric::Rgb | Photometric::YCbCr => (Channels::Rgb, colors),
        Photometric::Palette => (Channels::Rgb, look_up(page, &colors)?),
    };
    Ok(Raster::new(page.size, channels, samples))
}

fn look_up(page: &Page, indices: &Samples) -> Result<Samples> {
    let map: Vec<_> = page.fields.numbers(tag::COLOR_MAP).collect();
    let entries = 1 << page.bits;
    if map.len() < 3 * entries {
        return Err(damaged("the palette is too short"));
    }
    // The entries should have 16 bits, but some writers store 8.
    let shift = if map.iter().all(|&level| level < 256) {
        0
    } else {
        8
    };
    let color = |index: usize| {
        [0, 1, 2].map(|channel| (map[channel * (map.len() / 3) + index] >> shift) as u8)
    };
    let rgb: Vec<_> = with_samples!(indices, |indices| indices
        .iter()
        .map(|&index| color(index as usize))
        .collect());
    Ok(Samples::U8(rgb.into_flattened()))
}

fn add_alpha(opaque: Raster, alpha: Raster) -> Raster {
    let pixel = opaque.pixel_type();
    let (alpha, size) = (pixels::with_depth(alpha, pixel.depth), pixel.depth.bytes());
    let mut raster = pixels::with_channels(opaque, Channels::new(pixel.channels.has_color(), true));
    for (out, alpha) in raster
        .bytes_mut()
        .chunks_exact_mut(pixel.bytes() + size)
        .zip(alpha.bytes().chunks_exact(size))
    {
        out[pixel.bytes()..].copy_from_slice(alpha);
    }
    raster
}

/// Fills `rgb` from a chunk of YCbCr that isn't JPEG, which `decompress` gives as blocks: the luma
/// of a few pixels, then the chroma that they share.
pub fn decode_ycbcr(
    page: &Page,
    size: Size,
    rgb: &mut [u8],
    decompress: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<()> {
    let mut factors = page
        .fields
        .numbers(tag::YCBCR_SUBSAMPLING)
        .map(|factor| factor.clamp(1, 4) as usize);
    let (across, down) = (factors.next().unwrap_or(2), factors.next().unwrap_or(2));
    if page.planes > 1 || page.predictor != super::predictor::Predictor::None {
        return Err(unsupported("YCbCr in planes or with a predictor"));
    }
    let (width, lumas) = (size.width as usize, across * down);
    let mut blocks =
        vec![0; width.div_ceil(across) * (size.height as usize).div_ceil(down) * (lumas + 2)];
    decompress(&mut blocks)?;
    for (index, pixel) in rgb.as_chunks_mut().0.iter_mut().enumerate() {
        let (x, y) = (index % width, index / width);
        let block = &blocks[(y / down * width.div_ceil(across) + x / across) * (lumas + 2)..];
        let luma = f32::from(block[y % down * across + x % across]);
        let [cb, cr] = [block[lumas], block[lumas + 1]].map(|chroma| f32::from(chroma) - 128.0);
        *pixel = [1.402 * cr, -0.344_136 * cb - 0.714_136 * cr, 1.772 * cb]
            .map(|offset| (luma + offset + 0.5) as u8);
    }
    Ok(())
}
