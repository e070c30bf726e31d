//! An image on its way through the pipeline: pixels on a device, and the rest on the host.

use std::time::Duration;

use super::Result;
use crate::color;
use crate::formats::{Loops, Metadata, Orientation, Profile};
use crate::frame::Frame;
use crate::ops::{Context, Operation, Orient};

/// A decoded file whose pixels are on a device.
pub(super) struct Picture {
    /// At least one.
    pub pages: Vec<Page>,
    pub loops: Loops,
    pub metadata: Metadata,
}

/// A frame of an animation, a page of a document, or the whole of a still.
pub(super) struct Page {
    pub pixels: Frame,
    pub orientation: Orientation,
    pub profile: Option<Profile>,
    pub duration: Option<Duration>,
}

impl Page {
    /// The same page with other pixels.
    pub fn with(&self, pixels: Frame) -> Self {
        Self {
            pixels,
            profile: self.profile.clone(),
            ..*self
        }
    }

    /// The page in the colours of `profile`. The conversion runs on the host.
    pub fn converted(&self, profile: &Profile) -> Result<Self> {
        let raster = self.pixels.download()?;
        let converted = color::convert(&raster, self.profile.as_ref(), Some(profile))?;
        Ok(Self {
            pixels: Frame::upload(self.pixels.stream(), &converted)?,
            profile: Some(profile.clone()),
            ..*self
        })
    }
}

impl Picture {
    /// The picture that `change` makes of each page.
    pub fn map(&self, change: impl FnMut(&Page) -> Result<Page>) -> Result<Self> {
        Ok(Self {
            pages: self.pages.iter().map(change).collect::<Result<_>>()?,
            loops: self.loops,
            metadata: self.metadata.clone(),
        })
    }

    /// Applies each page's orientation.
    pub fn make_upright(&mut self, context: &mut Context) -> Result<()> {
        for page in &mut self.pages {
            if page.orientation != Orientation::NoTransforms {
                page.pixels = Orient(page.orientation).apply(context, &page.pixels)?;
                page.orientation = Orientation::NoTransforms;
            }
        }
        Ok(())
    }
}
