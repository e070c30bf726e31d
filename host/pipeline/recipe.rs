//! What to do to every image, and what that will come to for a given header.

use std::sync::Arc;
use std::time::Duration;

use super::shortcut::Shortcut;
use super::{Error, Result};
use crate::formats::{self, DecodeOptions, EncodeOptions, Format, Header, Profile, jpeg};
use crate::ops::{self, Filter, Operation};
use crate::raster::{Channels, Depth, PixelType, Size};

/// An image exists about this many times over: as decoded, as a step's source, and as its result.
const COPIES_IN_FLIGHT: u64 = 3;

/// Roughly what one core takes to decode a pixel of a photo, or to encode one.
const JPEG_NANOSECONDS: f64 = 2.5;

/// One flag of the command line.
#[derive(Clone)]
pub enum Step {
    /// One operation; or several, each of which leads to results of its own.
    Apply(Vec<Arc<dyn Operation>>),
    /// Conversion to the colours of a profile.
    ToProfile(Profile),
}

/// What to do to every image.
#[derive(Clone, Default)]
pub struct Recipe {
    /// How to decode it. The pixel limit also holds for what the steps make.
    pub decode: DecodeOptions,
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// The settings that the operations share.
    pub settings: ops::Settings,
    /// How to encode the results.
    pub encode: EncodeOptions,
}

/// What a header tells about the work ahead.
#[derive(Clone, Debug)]
pub struct Forecast {
    /// The size of each result, unless it depends on the pixels.
    pub sizes: Vec<Option<Size>>,
    /// The frames in each result.
    pub frames: usize,
    /// About the most memory that the pixels will take at once.
    pub bytes: u64,
    /// The same if the results are JPEG files, whose encoder needs room of its own.
    pub bytes_as_jpeg: u64,
    /// About how long one core takes for the work that a GPU could do.
    pub kernel_time: Duration,
}

fn time_for(pixels: u64, nanoseconds_per_pixel: f64) -> Duration {
    Duration::from_nanos((pixels as f64 * nanoseconds_per_pixel) as u64)
}

impl Forecast {
    /// The forecast with the memory and the time that some encoders take.
    pub fn with_encoder(mut self, format: Format, options: &EncodeOptions) -> Self {
        // Measured on photos, and rounded up.
        let bytes_per_pixel = |area| match format {
            Format::WebP if options.lossless => formats::lossless_webp_bytes_per_pixel(area),
            Format::Avif => 32,
            Format::Jpeg if options.progressive => 10,
            Format::Gif => 8,
            _ => 0,
        };
        let areas = self.sizes.iter().flatten().map(|size| size.area());
        let bytes = areas
            .map(|area| area.saturating_mul(bytes_per_pixel(area)))
            .max();
        self.bytes = self.bytes.saturating_add(bytes.unwrap_or(0));
        if format == Format::Jpeg {
            let areas = self.sizes.iter().flatten().map(|size| size.area());
            self.kernel_time += time_for(areas.fold(0, u64::saturating_add), JPEG_NANOSECONDS);
        }
        self
    }
}

impl Recipe {
    /// The recipe with `operation` at its end.
    pub fn then(self, operation: impl Operation + 'static) -> Self {
        self.then_step(Step::Apply(vec![Arc::new(operation)]))
    }

    /// The recipe with an operation at its end, given as on the command line, without the dashes.
    /// `value` is empty for a flag that takes none. Flags that name an image or a profile are left
    /// to [`Decoded::to_overlay`](super::Decoded::to_overlay) and [`Step::ToProfile`].
    pub fn then_flag(self, flag: &str, value: &str) -> Result<Self> {
        let spec = ops::CATALOG.iter().find(|spec| spec.flag == flag);
        let spec = spec.ok_or_else(|| Error::NoSuchOperation(flag.into()))?;
        let branches = (spec.parse)(value).map_err(|reason| ops::Error::Unsuitable {
            flag: spec.flag,
            reason,
        })?;
        Ok(self.then_step(Step::Apply(branches)))
    }

    /// The recipe with `step` at its end. It joins the one before it where [`ops::fuse`] can.
    pub fn then_step(mut self, step: Step) -> Self {
        if let (Some(Step::Apply(last)), Step::Apply(next)) = (self.steps.last_mut(), &step)
            && last.len() + next.len() == 2
            && let fused = ops::fuse(last.iter().chain(next).cloned())
            && fused.len() == 1
        {
            *last = fused;
        } else {
            self.steps.push(step);
        }
        self
    }

    /// How many results each image gives.
    pub fn results(&self) -> usize {
        self.operations()
            .map(<[_]>::len)
            .fold(1, usize::saturating_mul)
    }

    /// Follows the sizes through the steps, and checks the limits on the way.
    pub fn forecast(&self, header: &Header) -> Result<Forecast> {
        self.decode.admit(header)?;
        let frames = self.decode.frame.map_or(header.frames, |_| 1);
        // A header describes the first page, and the others may differ.
        let has_pages = header.format == Format::Tiff && header.frames > 1;
        let is_later_page = has_pages && self.decode.frame.is_some_and(|page| page.get() > 1);
        let mut sizes = vec![(!is_later_page).then(|| header.upright_size())];
        let (mut most_pixels, mut widest) = (header.pixels, header.pixel);
        if let Some(color) = self.settings.background {
            let channels = Channels::new(!color.is_neutral(), color.rgba[3] < 1.0);
            widest = widest.widest(PixelType::new(channels, Depth::U8));
        }
        let share = Shortcut::find(self, header).map_or(1.0, |shortcut| shortcut.share(header));
        let mut kernel_time = match header.format {
            Format::Jpeg => time_for(header.pixels, share * JPEG_NANOSECONDS),
            _ => Duration::ZERO,
        };
        for (step, branches) in self.operations().enumerate() {
            let share = if step == 0 { share } else { 1.0 };
            for (&size, branch) in sizes
                .iter()
                .flat_map(|size| branches.iter().map(move |branch| (size, branch)))
            {
                let larger = |size: Size| {
                    size.area()
                        .max(branch.output_size(size).map_or(0, Size::area))
                };
                let pixels = size.map_or(header.pixels, |size| {
                    larger(size).saturating_mul(frames.into())
                });
                kernel_time += time_for(pixels, share * branch.nanoseconds_per_pixel());
            }
            widest = (branches.iter()).fold(widest, |pixel, branch| {
                pixel.widest(branch.output_type(pixel))
            });
            sizes = (sizes.iter())
                .flat_map(|&size| branches.iter().map(move |branch| branch.output_size(size?)))
                .collect();
            for size in sizes.iter().flatten() {
                let pixels = size.area().saturating_mul(frames.into());
                self.admit(if has_pages { size.area() } else { pixels })?;
                most_pixels = most_pixels.max(pixels);
            }
        }
        let decoded = header.pixels.saturating_mul(header.pixel.bytes() as u64);
        let bytes = (most_pixels.saturating_mul(COPIES_IN_FLIGHT * widest.bytes() as u64))
            .max(decoded.saturating_add(header.decoder_bytes));
        let largest_result = (sizes.iter()).fold(0, |most, size| {
            size.map_or(most_pixels, Size::area).max(most)
        });
        let while_encoding =
            widest.bytes() as u64 + jpeg::Encoder::bytes_per_pixel(widest.channels, &self.encode);
        Ok(Forecast {
            sizes,
            frames: frames as usize,
            bytes,
            bytes_as_jpeg: bytes.max(largest_result.saturating_mul(while_encoding)),
            kernel_time,
        })
    }

    /// Whether the first step only scales an image of `size` down, and treats left and right alike.
    pub(super) fn starts_by_reducing(&self, size: Size) -> bool {
        let reduces = |operation: &Arc<dyn Operation>| {
            let is_smaller = |result: Size| result.area() < size.area();
            operation.only_scales() && operation.output_size(size).is_some_and(is_smaller)
        };
        // These two give a sample that lies on a border to one side.
        !matches!(self.settings.filter, Filter::Nearest | Filter::Box)
            && matches!(self.steps.first(), Some(Step::Apply(first)) if first.iter().all(reduces))
    }

    /// Checks the pixels that a step is about to make against the limit.
    pub(super) fn admit(&self, pixels: u64) -> Result<()> {
        match self.decode.max_pixels {
            limit if pixels > limit => Err(Error::TooManyPixels { pixels, limit }),
            _ => Ok(()),
        }
    }

    fn operations(&self) -> impl Iterator<Item = &[Arc<dyn Operation>]> {
        self.steps.iter().filter_map(|step| match step {
            Step::Apply(branches) => Some(branches.as_slice()),
            Step::ToProfile(_) => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_costs_by_the_pixels_that_reach_it() {
        let header = crate::formats::probe(b"P6 1000 1000 255\n").unwrap();
        let time = |flags: &[[&str; 2]]| {
            let add =
                |recipe: Recipe, [flag, value]: &[&str; 2]| recipe.then_flag(flag, value).unwrap();
            let recipe = flags.iter().fold(Recipe::default(), add);
            recipe.forecast(&header).unwrap().kernel_time
        };
        let (shrink, median) = (["resize", "10%"], ["median", "15"]);
        assert_eq!(time(&[]), Duration::ZERO);
        assert!(time(&[median]) > 10 * time(&[shrink]));
        assert_eq!(
            time(&[shrink, median]),
            time(&[shrink]) + time(&[median]) / 100
        );
    }

    #[test]
    fn a_clear_background_counts_towards_memory() {
        let header = crate::formats::probe(b"P6 10 10 255\n").unwrap();
        let mut recipe = Recipe::default().then_flag("pad", "20x20").unwrap();
        recipe.settings.background = Some(crate::color::Color::CLEAR);
        let bytes = recipe.forecast(&header).unwrap().bytes;
        assert_eq!(bytes, COPIES_IN_FLIGHT * 20 * 20 * 4);
    }

    #[test]
    fn deeper_samples_count_towards_memory() {
        let header = crate::formats::probe(b"P6 10 10 255\n").unwrap();
        let recipe = Recipe {
            steps: vec![Step::Apply(vec![Arc::new(ops::ToDepth(Depth::F32))])],
            ..Recipe::default()
        };
        let floats = 10 * 10 * 3 * 4;
        assert_eq!(
            recipe.forecast(&header).unwrap().bytes,
            COPIES_IN_FLIGHT * floats
        );
    }
}
