//! The pipeline between images in memory, in the `image` crate's types.

use std::borrow::Cow;

use image::metadata::Cicp;
use image::{DynamicImage, ImageBuffer};

use super::picture::{Page, Picture};
use super::shortcut::FirstCrops;
use super::{Error, Pipeline, Result};
use crate::color::{self, Profile};
use crate::formats::{Loops, Metadata, Orientation};
use crate::frame::Frame;
use crate::pixels::with_channels;
use crate::raster::Channels::{self, Gray, GrayAlpha, Rgb, Rgba};
use crate::raster::{Depth, PixelType, Raster, Samples, Size};

impl Pipeline<'_> {
    /// Follows the recipe's steps on `image`. If they fork, use [`apply_all`](Self::apply_all).
    ///
    /// An image is taken as sRGB unless its colour space is Display P3. Grey floats come back as
    /// RGB, as `image` has no type for them.
    ///
    /// ```
    /// use warpix::image::{DynamicImage, Rgb, RgbImage};
    /// use warpix::{Pipeline, Recipe, device, ops::Adjustment};
    ///
    /// let recipe = Recipe::default().then(Adjustment::Gray).then(Adjustment::Invert);
    /// let mut pipeline = Pipeline::new(&recipe, &device::Device::cpu())?;
    /// let green = DynamicImage::from(RgbImage::from_pixel(1, 1, Rgb([0, 255, 0])));
    /// assert_eq!(pipeline.apply(&green)?.as_bytes(), [255 - 182]);
    /// # Ok::<(), warpix::Error>(())
    /// ```
    pub fn apply(&mut self, image: &DynamicImage) -> Result<DynamicImage> {
        match self.recipe.results() {
            1 => Ok(self.apply_all(image)?.remove(0)),
            results => Err(Error::SeveralResults(results)),
        }
    }

    /// As [`apply`](Self::apply), with one image for each branch, such as each of a list of sizes.
    pub fn apply_all(&mut self, image: &DynamicImage) -> Result<Vec<DynamicImage>> {
        let (size, pixel, bytes) = parts(image)?;
        let mut steps = Cow::from(&self.recipe.steps);
        let (mut corner, mut kept) = ([0, 0], size);
        if let Some(crops) = FirstCrops::find(self.recipe, size) {
            (corner, kept, steps.to_mut()[0]) = (crops.corner, crops.size, crops.step);
        }
        // Only the rows that are kept go to the device.
        let (rows, row) = (
            Size::new(size.width, kept.height),
            size.width as usize * pixel.bytes(),
        );
        let bytes = &bytes[corner[1] as usize * row..][..rows.height as usize * row];
        let page = Page {
            pixels: Frame::upload_bytes(&self.stream, rows, pixel, bytes)?
                .crop([corner[0], 0], kept)?,
            orientation: Orientation::NoTransforms,
            profile: (image.color_space() == Cicp::DISPLAY_P3).then(Profile::display_p3),
            duration: None,
        };
        let picture = Picture {
            pages: vec![page],
            loops: Loops::default(),
            metadata: Metadata::default(),
        };
        let mut images = Vec::new();
        self.follow(&steps, picture, &mut |_, picture| {
            images.push(download(&picture.pages[0])?);
            Ok(())
        })?;
        Ok(images)
    }
}

/// An image can name Display P3 but can't hold a profile, so other colours go to sRGB.
fn download(page: &Page) -> Result<DynamicImage> {
    let raster = page.pixels.download()?;
    Ok(match &page.profile {
        None => raster.into(),
        Some(profile) if *profile == Profile::display_p3() => {
            let mut image = DynamicImage::from(raster);
            image.set_rgb_primaries(Cicp::DISPLAY_P3.primaries);
            image
        }
        Some(profile) => color::convert(&raster, Some(profile), None)?.into(),
    })
}

impl TryFrom<&DynamicImage> for Raster {
    type Error = Error;

    /// Copies the samples. It fails if there are none.
    fn try_from(image: &DynamicImage) -> Result<Self> {
        let (size, pixel, bytes) = parts(image)?;
        let mut raster = Self::zeroed(size, pixel);
        raster.bytes_mut().copy_from_slice(bytes);
        Ok(raster)
    }
}

fn parts(image: &DynamicImage) -> Result<(Size, PixelType, &[u8])> {
    let (size, color) = (Size::new(image.width(), image.height()), image.color());
    if size.area() == 0 {
        return Err(Error::Empty(size));
    }
    let depth = match color.bytes_per_pixel() / color.channel_count() {
        1 => Depth::U8,
        2 => Depth::U16,
        _ => Depth::F32,
    };
    let pixel = PixelType::new(Channels::new(color.has_color(), color.has_alpha()), depth);
    // A buffer may be longer than its image.
    let bytes = &image.as_bytes()[..size.area() as usize * pixel.bytes()];
    Ok((size, pixel, bytes))
}

impl From<Raster> for DynamicImage {
    /// Moves the samples. Grey floats become RGB.
    fn from(raster: Raster) -> Self {
        let (Size { width, height }, channels) = (raster.size(), raster.pixel_type().channels);
        if matches!(raster.samples(), Samples::F32(_)) && !channels.has_color() {
            return with_channels(raster, Channels::new(true, channels.has_alpha())).into();
        }
        macro_rules! wrap {
            ($variant:ident, $samples:expr) => {
                Self::$variant(
                    ImageBuffer::from_raw(width, height, $samples)
                        .expect("a raster's samples fill it"),
                )
            };
        }
        match (raster.into_samples(), channels) {
            (Samples::U8(samples), Gray) => wrap!(ImageLuma8, samples),
            (Samples::U8(samples), GrayAlpha) => wrap!(ImageLumaA8, samples),
            (Samples::U8(samples), Rgb) => wrap!(ImageRgb8, samples),
            (Samples::U8(samples), Rgba) => wrap!(ImageRgba8, samples),
            (Samples::U16(samples), Gray) => wrap!(ImageLuma16, samples),
            (Samples::U16(samples), GrayAlpha) => wrap!(ImageLumaA16, samples),
            (Samples::U16(samples), Rgb) => wrap!(ImageRgb16, samples),
            (Samples::U16(samples), Rgba) => wrap!(ImageRgba16, samples),
            (Samples::F32(samples), Gray | Rgb) => wrap!(ImageRgb32F, samples),
            (Samples::F32(samples), GrayAlpha | Rgba) => wrap!(ImageRgba32F, samples),
        }
    }
}
