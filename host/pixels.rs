//! The small pixel chores of codecs and profiles: rescaling samples, adding and removing channels.

use bytemuck::Pod;

use crate::raster::{Channels, Depth, PixelType, Raster, Samples};

/// A type of sample, for code that is the same at every depth.
pub(crate) trait Sample: Pod + PartialOrd {
    /// Full scale.
    const FULL: Self;
    /// As a fraction of full scale.
    fn to_unit(self) -> f32;
    /// From a fraction of full scale. Integers round to nearest and saturate.
    fn from_unit(value: f32) -> Self;
    /// Wraps samples of this type.
    fn wrap(samples: Vec<Self>) -> Samples;
}

macro_rules! integer_sample {
    ($type:ty, $variant:ident) => {
        impl Sample for $type {
            const FULL: Self = Self::MAX;
            fn to_unit(self) -> f32 {
                f32::from(self) / f32::from(Self::MAX)
            }
            fn from_unit(value: f32) -> Self {
                (value * f32::from(Self::MAX) + 0.5) as Self
            }
            fn wrap(samples: Vec<Self>) -> Samples {
                Samples::$variant(samples)
            }
        }
    };
}
integer_sample!(u8, U8);
integer_sample!(u16, U16);

impl Sample for f32 {
    const FULL: Self = 1.0;
    fn to_unit(self) -> f32 {
        self
    }
    fn from_unit(value: f32) -> Self {
        value
    }
    fn wrap(samples: Vec<Self>) -> Samples {
        Samples::F32(samples)
    }
}

/// Evaluates `$body` with `$name` bound to the samples, whatever their type.
macro_rules! with_samples {
    ($samples:expr, |$name:ident| $body:expr) => {
        match $samples {
            $crate::raster::Samples::U8($name) => $body,
            $crate::raster::Samples::U16($name) => $body,
            $crate::raster::Samples::F32($name) => $body,
        }
    };
}
pub(crate) use with_samples;

/// The samples of `raster`, which must be of type `T`, to write.
pub(crate) fn samples_mut<T: Sample>(raster: &mut Raster) -> &mut [T] {
    bytemuck::cast_slice_mut(raster.bytes_mut())
}

/// Turns 16-bit samples from the machine's byte order to big-endian, or back.
pub(crate) fn swap_big_endian(raster: &mut Raster) {
    if raster.pixel_type().depth == Depth::U16 {
        samples_mut::<u16>(raster)
            .iter_mut()
            .for_each(|sample| *sample = sample.to_be());
    }
}

/// `raster` with its samples scaled to `depth`.
pub(crate) fn with_depth(raster: Raster, depth: Depth) -> Raster {
    fn scale<S: Sample, T: Sample>(samples: &[S]) -> Samples {
        T::wrap(
            samples
                .iter()
                .map(|sample| T::from_unit(sample.to_unit()))
                .collect(),
        )
    }
    let samples = match (raster.samples(), depth) {
        _ if raster.pixel_type().depth == depth => return raster,
        // In integers, as `f32` is too short to round this exactly.
        (Samples::U16(wide), Depth::U8) => Samples::U8(
            wide.iter()
                .map(|&sample| ((u32::from(sample) + 128) / 257) as u8)
                .collect(),
        ),
        (samples, Depth::U8) => with_samples!(samples, |samples| scale::<_, u8>(samples)),
        (samples, Depth::U16) => with_samples!(samples, |samples| scale::<_, u16>(samples)),
        (samples, Depth::F32) => with_samples!(samples, |samples| scale::<_, f32>(samples)),
    };
    Raster::new(raster.size(), raster.pixel_type().channels, samples)
}

/// `raster` with other channels. Grey is repeated, or taken from green, so the pixels must be
/// neutral to lose their colour. New alpha is opaque, and old alpha is just dropped.
pub(crate) fn with_channels(raster: Raster, to: Channels) -> Raster {
    if raster.pixel_type().channels == to {
        return raster;
    }
    copy_with_channels(&raster, to)
}

/// As [`with_channels`], for a raster that is still needed.
pub(crate) fn copy_with_channels(raster: &Raster, to: Channels) -> Raster {
    let from = raster.pixel_type().channels;
    let samples = with_samples!(raster.samples(), |samples| {
        Sample::wrap(pick_channels(samples, from, to))
    });
    Raster::new(raster.size(), to, samples)
}

/// As [`with_channels`], for any run of pixels.
pub(crate) fn pick_channels<T: Sample>(samples: &[T], from: Channels, to: Channels) -> Vec<T> {
    fn pick<T: Sample, const N: usize>(
        samples: &[T],
        from: Channels,
        sources: [usize; N],
    ) -> Vec<T> {
        let pixels = samples.chunks_exact(from.count());
        let picked =
            pixels.map(|pixel| sources.map(|at| pixel.get(at).copied().unwrap_or(T::FULL)));
        picked.collect::<Vec<_>>().into_flattened()
    }
    let [red, green, blue, alpha] = if from.has_color() {
        [0, 1, 2, 3]
    } else {
        [0, 0, 0, 1]
    };
    match to {
        Channels::Gray => pick(samples, from, [green]),
        Channels::GrayAlpha => pick(samples, from, [green, alpha]),
        Channels::Rgb => pick(samples, from, [red, green, blue]),
        Channels::Rgba => pick(samples, from, [red, green, blue, alpha]),
    }
}

/// `raster`, which has alpha, composited onto `background`: one fraction for each colour sample.
pub(crate) fn flatten(raster: &Raster, background: &[f32]) -> Raster {
    fn blend<T: Sample>(samples: &[T], background: &[f32]) -> Samples {
        let colors = background.len();
        let mut flat = vec![T::zeroed(); samples.len() / (colors + 1) * colors];
        for (pixel, out) in samples
            .chunks_exact(colors + 1)
            .zip(flat.chunks_exact_mut(colors))
        {
            let alpha = pixel[colors].to_unit().clamp(0.0, 1.0);
            for ((out, sample), behind) in out.iter_mut().zip(pixel).zip(background) {
                *out = T::from_unit(sample.to_unit() * alpha + behind * (1.0 - alpha));
            }
        }
        T::wrap(flat)
    }
    let samples = with_samples!(raster.samples(), |samples| blend(samples, background));
    Raster::new(
        raster.size(),
        Channels::new(background.len() == 3, false),
        samples,
    )
}

/// Scales 16-bit samples that use `from` bits so that they use `to`.
pub(crate) fn rescale(raster: &mut Raster, from: u32, to: u32) {
    let (from, to) = ((1u32 << from) - 1, (1u32 << to) - 1);
    for sample in samples_mut::<u16>(raster) {
        *sample = ((u32::from(*sample).min(from) * to + from / 2) / from) as u16;
    }
}

/// Makes premultiplied alpha straight.
pub(crate) fn unpremultiply(raster: &mut Raster) {
    fn divide<T: Sample>(raster: &mut Raster) {
        let count = raster.pixel_type().channels.count();
        for pixel in samples_mut::<T>(raster).chunks_exact_mut(count) {
            if let [colors @ .., alpha] = pixel
                && alpha.to_unit() > 0.0
            {
                colors
                    .iter_mut()
                    .for_each(|color| *color = T::from_unit(color.to_unit() / alpha.to_unit()));
            }
        }
    }
    match raster.pixel_type() {
        pixel if !pixel.channels.has_alpha() => {}
        PixelType {
            depth: Depth::U8, ..
        } => divide::<u8>(raster),
        PixelType {
            depth: Depth::U16, ..
        } => divide::<u16>(raster),
        PixelType {
            depth: Depth::F32, ..
        } => divide::<f32>(raster),
    }
}

/// A 16-bit float's value.
pub(crate) fn widen_half(half: u16) -> f32 {
    const REBIAS: f32 = (1u128 << (127 - 15)) as f32;
    let (sign, rest) = (
        u32::from(half & 0x8000) << 16,
        u32::from(half & 0x7FFF) << 13,
    );
    match half & 0x7C00 {
        0x7C00 => f32::from_bits(sign | 0x7F80_0000 | rest),
        _ => f32::from_bits(sign | rest) * REBIAS,
    }
}
