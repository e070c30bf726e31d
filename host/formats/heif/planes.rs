//! Makes the planes that AV1 codes. Given RGB, libheif would keep it all through the encoding.

use std::ffi::c_int;

use rayon::prelude::*;

use super::library::{self, Heif, Owned};
use crate::{
    formats::Subsampling,
    pixels::{self, Sample, with_samples},
    raster::{Depth, Raster, Size},
};

/// The deepest samples that AV1 has.
const DEEP_BITS: u32 = 12;

/// BT.601's weights of red, green and blue in Y, Cb and Cr.
const BT601: [[f32; 3]; 3] = [
    [0.299, 0.587, 0.114],
    [-0.168_736, -0.331_264, 0.5],
    [0.5, -0.418_688, -0.081_312],
];
/// A lossless file holds green, blue and red in their place.
const IDENTITY: [[f32; 3]; 3] = [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];

/// A weighted sum of each pixel's samples, averaged over blocks.
struct Plane {
    channel: c_int,
    weights: [f32; 4],
    /// Whether it holds signed values, around the middle level.
    is_signed: bool,
    block: [usize; 2],
}

/// An image of libheif's, from RGB or RGBA of 8 or 16 bits.
pub fn image(
    heif: &Heif,
    mut raster: Raster,
    chroma: Subsampling,
    lossless: bool,
) -> Result<Owned, String> {
    let (Size { width, height }, pixel) = (raster.size(), raster.pixel_type());
    let bits = if pixel.depth == Depth::U16 {
        pixels::rescale(&mut raster, 16, DEEP_BITS);
        DEEP_BITS
    } else {
        8
    };
    let (layout, block) = match chroma {
        Subsampling::S420 => (library::CHROMA_420, [2, 2]),
        Subsampling::S422 => (library::CHROMA_422, [2, 1]),
        Subsampling::S444 => (library::CHROMA_444, [1, 1]),
    };
    let colors = (0..).zip(if lossless { IDENTITY } else { BT601 });
    let colors = colors.map(|(channel, [red, green, blue])| Plane {
        channel,
        weights: [red, green, blue, 0.0],
        is_signed: channel > 0 && !lossless,
        block: if channel > 0 { block } else { [1, 1] },
    });
    let alpha = pixel.channels.has_alpha().then_some(Plane {
        channel: library::CHANNEL_ALPHA,
        weights: [0.0, 0.0, 0.0, 1.0],
        is_signed: false,
        block: [1, 1],
    });
    // SAFETY: it takes only numbers.
    let mut image = Owned::create(heif.image_release, |out| unsafe {
        (heif.image_create)(
            width as c_int,
            height as c_int,
            library::COLORSPACE_YCBCR,
            layout,
            out,
        )
    })?;
    for plane in colors.chain(alpha) {
        let (across, down) = (
            width.div_ceil(plane.block[0] as u32),
            height.div_ceil(plane.block[1] as u32),
        );
        // SAFETY: the image is live, and the plane is made with the size of the rows.
        let rows = unsafe {
            (heif.image_add_plane)(
                image.pointer,
                plane.channel,
                across as c_int,
                down as c_int,
                bits as c_int,
            )
            .check()?;
            heif.rows(
                &mut image,
                plane.channel,
                across as usize * pixel.depth.bytes(),
                down,
            )
        };
        with_samples!(
            raster.samples(),
            |samples| match pixel.channels.has_alpha() {
                true =>
                    plane.fill::<_, 4>(rows.collect(), samples.as_chunks().0, width as usize, bits),
                false =>
                    plane.fill::<_, 3>(rows.collect(), samples.as_chunks().0, width as usize, bits),
            }
        );
    }
    Ok(image)
}

impl Plane {
    fn fill<T: Sample + Sync, const N: usize>(
        &self,
        rows: Vec<&mut [u8]>,
        pixels: &[[T; N]],
        width: usize,
        bits: u32,
    ) {
        let level = 1.0 / (2f32.powi(8 * size_of::<T>() as i32) - 1.0);
        let (middle, most) = (
            (1 << (bits - 1)) as f32 * level,
            ((1 << bits) - 1) as f32 * level,
        );
        let offset = if self.is_signed { middle } else { 0.0 };
        let weigh = |pixel: &[T; N]| {
            (0..N)
                .map(|at| pixel[at].to_unit() * self.weights[at])
                .sum::<f32>()
        };
        let fill_row = |(row, band): (&mut [u8], &[[T; N]])| {
            let mut sums = Vec::from_iter(band[..width].iter().map(weigh));
            for (sum, below) in sums.iter_mut().zip(&band[width..]) {
                *sum = (*sum + weigh(below)) / 2.0;
            }
            for (out, block) in bytemuck::cast_slice_mut(row)
                .iter_mut()
                .zip(sums.chunks(self.block[0]))
            {
                let mean = (block[0] + block[block.len() - 1]) / 2.0;
                *out = T::from_unit((mean + offset).min(most));
            }
        };
        rows.into_par_iter()
            .zip(pixels.par_chunks(width * self.block[1]))
            .for_each(fill_row);
    }
}
