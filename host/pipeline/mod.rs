//! One image: decode, operations, encode.
//!
//! The pixels stay on one device from the decoder to the encoder. A step with several operations,
//! such as a list of sizes, forks the work, and each branch ends in a file of its own.

mod codec;
mod decoded;
mod error;
mod images;
mod picture;
mod recipe;
mod shortcut;

pub use decoded::Decoded;
pub use error::{Error, Result, is_containing_panics};
pub use recipe::{Forecast, Recipe, Step};

use std::borrow::Cow;

use crate::device::{Device, Stream};
use crate::formats::{self, Format, Header, MetadataPolicy, Orientation, Profile, jpeg};
use crate::ops::{Context, Operation, Resize};
use crate::raster::Size;
use error::contain_panic;
use picture::{Page, Picture};

/// A finished file.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// The size of its first frame.
    pub size: Size,
    /// Its bytes.
    pub bytes: Vec<u8>,
}

/// Reads the header of `file`.
pub fn probe(file: &[u8]) -> Result<Header> {
    contain_panic(|| Ok(formats::probe(file)?))
}

/// Follows a recipe on one stream of a device, image after image.
pub struct Pipeline<'a> {
    recipe: &'a Recipe,
    stream: Stream,
    context: Context,
    encoder: jpeg::Encoder,
    /// The profile whose colour space the context has. A folder's photos mostly share one.
    profile: Option<Profile>,
}

impl<'a> Pipeline<'a> {
    /// Opens a stream of `device` for `recipe`.
    pub fn new(recipe: &'a Recipe, device: &Device) -> Result<Self> {
        let stream = device.stream()?;
        let context = Context::new(stream.clone(), recipe.settings.clone());
        Ok(Self {
            recipe,
            stream,
            context,
            encoder: jpeg::Encoder::default(),
            profile: None,
        })
    }

    /// Makes the recipe's results of `file`, each in `format`. A panic becomes an error.
    ///
    /// A file that is passed by value is freed, or its memory reused, as it is decoded.
    pub fn run<'f>(
        &mut self,
        file: impl Into<Cow<'f, [u8]>>,
        format: Format,
    ) -> Result<Vec<Encoded>> {
        contain_panic(|| {
            let (file, recipe) = (file.into(), self.recipe);
            let has_jpeg = format == Format::Jpeg || Format::detect(&file) == Some(Format::Jpeg);
            let mut steps = Cow::from(&recipe.steps);
            let mut picture =
                if let Some((part, first)) = codec::decode_part(&self.stream, &file, recipe)? {
                    steps.to_mut()[0] = first;
                    drop(file);
                    part
                } else if has_jpeg || !recipe.steps.is_empty() {
                    codec::decode(&self.stream, file, &recipe.decode)?
                } else {
                    let document = formats::decode(file, &recipe.decode)?;
                    let mut turns = document.frames.iter().map(|frame| frame.orientation);
                    // With no kernel to run, the device would only add two copies.
                    if turns.all(|turn| turn == Orientation::NoTransforms) {
                        let size = document.frames[0].raster.size();
                        let bytes = formats::encode(document, format, &recipe.encode)?;
                        return Ok(vec![Encoded { size, bytes }]);
                    }
                    codec::upload(&self.stream, document)?
                };
            let starts_by_reducing = |page: &Page| self.recipe.starts_by_reducing(page.size());
            // Otherwise the first step turns it, once it has fewer pixels.
            if !picture.pages.iter().all(starts_by_reducing) {
                picture.make_upright(&mut self.context)?;
            }
            let mut results = Vec::new();
            self.follow(&steps, picture, &mut |this, picture| {
                results.push(this.encode(picture, format)?);
                Ok(())
            })?;
            Ok(results)
        })
    }

    /// The bytes that it keeps for the next image, on its device and on the host.
    pub fn memory_held(&self) -> u64 {
        self.stream.memory_held() as u64
    }

    /// Takes `picture` by value, so that each step frees the pixels of the one before.
    fn follow(
        &mut self,
        steps: &[Step],
        mut picture: Picture,
        finish: &mut dyn FnMut(&mut Self, Picture) -> Result<()>,
    ) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            picture = match step {
                Step::ToProfile(profile) => {
                    picture.map(|page| page.converted(&mut self.context, profile))?
                }
                Step::Apply(only) if only.len() == 1 => self.apply_to_pages(&*only[0], &picture)?,
                Step::Apply(branches) => {
                    return branches.iter().try_for_each(|operation| {
                        let branch = self.apply_to_pages(&**operation, &picture)?;
                        self.follow(&steps[index + 1..], branch, finish)
                    });
                }
            };
        }
        finish(self, picture)
    }

    fn encode(&mut self, mut picture: Picture, format: Format) -> Result<Encoded> {
        // The format would convert a picture that loses its profile too, but only on the host.
        let has_profile = picture.pages.iter().any(|page| page.profile.is_some());
        if has_profile
            && format == Format::Jpeg
            && self.recipe.encode.metadata == MetadataPolicy::None
        {
            picture = picture.map(|page| page.converted(&mut self.context, &Profile::srgb()))?;
        }
        Ok(Encoded {
            size: picture.pages[0].pixels.size(),
            bytes: codec::encode(&mut self.encoder, picture, format, &self.recipe.encode)?,
        })
    }

    fn apply_to_pages(&mut self, operation: &dyn Operation, picture: &Picture) -> Result<Picture> {
        let sizes = (picture.pages.iter()).filter_map(|page| operation.output_size(page.size()));
        (self.recipe).admit(sizes.map(Size::area).fold(0, u64::saturating_add))?;
        let mut for_all = None;
        if picture.pages.iter().all(|page| page.duration.is_some()) {
            let frames = Vec::from_iter(picture.pages.iter().map(|page| &page.pixels));
            for_all = operation.for_animation(&mut self.context, &frames)?;
        }
        let operation = for_all.as_deref().unwrap_or(operation);
        picture.map(|page| self.apply_to_page(operation, page))
    }

    fn apply_to_page(&mut self, operation: &dyn Operation, page: &Page) -> Result<Page> {
        let is_colorimetric = operation.is_colorimetric() || self.recipe.settings.linear;
        if is_colorimetric && page.profile != self.profile {
            let profile = (page.profile.as_ref()).filter(|profile| !profile.acts_as_srgb());
            let space = profile.map(Profile::matrix_space);
            if space == Some(None) {
                // Kernels take curves and a matrix, which a profile of look-up tables lacks.
                let page = page.converted(&mut self.context, &Profile::display_p3())?;
                return self.apply_to_page(operation, &page);
            }
            self.context.set_color_space(space.flatten());
            self.profile.clone_from(&page.profile);
        }
        self.context.set_profile(page.profile.clone());
        if page.orientation != Orientation::NoTransforms
            && let Some(size) = operation.output_size(page.size())
        {
            let reduced =
                Resize::Stretch(page.turned(size)).apply(&mut self.context, &page.pixels)?;
            return page.with(reduced).upright(&mut self.context);
        }
        Ok(page.with(operation.apply(&mut self.context, &page.pixels)?))
    }
}
