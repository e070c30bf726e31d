//! An image on its way through the pipeline: pixels on a device, and the rest on the host.

use std::time::Duration;

use super::Result;
use crate::formats::{Loops, Metadata, Orientation, Profile};
use crate::frame::Frame;
use crate::ops::{Context, Operation, Orient, ToProfile};
use crate::raster::Size;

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

    /// `size` with its sides swapped if the orientation swaps them.
    pub fn turned(&self, size: Size) -> Size {
        Orient(self.orientation).output_size(size).unwrap_or(size)
    }

    /// Its size once it is upright.
    pub fn size(&self) -> Size {
        self.turned(self.pixels.size())
    }

    /// Applies its orientation.
    pub fn upright(mut self, context: &mut Context) -> Result<Self> {
        if self.orientation != Orientation::NoTransforms {
            self.pixels = Orient(self.orientation).apply(context, &self.pixels)?;
            self.orientation = Orientation::NoTransforms;
        }
        Ok(self)
    }

    /// The page in the colours of `profile`.
    pub fn converted(&self, context: &mut Context, profile: &Profile) -> Result<Self> {
        context.set_profile(self.profile.clone());
        Ok(Self {
            pixels: ToProfile(profile.clone()).apply(context, &self.pixels)?,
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
        let pages = self.pages.drain(..).map(|page| page.upright(context));
        self.pages = pages.collect::<Result<_>>()?;
        Ok(())
    }
}
