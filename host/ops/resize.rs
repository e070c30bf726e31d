//! `--resize`, `--shrink`, `--cover`, `--stretch` and `--pad`.

use std::sync::Arc;

use super::background::extend;
use super::resample::resample_at_depth;
use super::size::exact_size;
use super::{Context, Extent, Operation, Parsed, Result, Spec};
use crate::frame::Frame;
use crate::raster::{Depth, Size};

pub(super) const RESIZE: Spec = Spec {
    flag: "resize",
    value_name: Some("SIZE"),
    help: "Fit within SIZE, keeping the aspect ratio",
    parse: |text| parse_each(text, str::parse, Resize::Fit),
};

pub(super) const SHRINK: Spec = Spec {
    flag: "shrink",
    value_name: Some("SIZE"),
    help: "As --resize, but never enlarge",
    parse: |text| parse_each(text, str::parse, Resize::Shrink),
};

pub(super) const COVER: Spec = Spec {
    flag: "cover",
    value_name: Some("WxH"),
    help: "Resize to fill exactly WxH, and crop the rest by --gravity",
    parse: |text| parse_each(text, exact_size, Resize::Cover),
};

pub(super) const STRETCH: Spec = Spec {
    flag: "stretch",
    value_name: Some("WxH"),
    help: "Resize to exactly WxH, whatever the aspect ratio",
    parse: |text| parse_each(text, exact_size, Resize::Stretch),
};

pub(super) const PAD: Spec = Spec {
    flag: "pad",
    value_name: Some("WxH"),
    help: "Resize to fit within WxH, and fill the rest with --background",
    parse: |text| parse_each(text, exact_size, Resize::Pad),
};

fn parse_each<T>(
    list: &str,
    parse: fn(&str) -> Result<T, String>,
    resize: fn(T) -> Resize,
) -> Parsed {
    list.split(',')
        .map(|text| Ok(Arc::new(resize(parse(text)?)) as _))
        .collect()
}

/// Resamples with the context's filter.
#[derive(Clone, Copy, Debug)]
pub enum Resize {
    /// To fit an extent, keeping the aspect ratio.
    Fit(Extent),
    /// The same, but never larger.
    Shrink(Extent),
    /// To exactly this size.
    Stretch(Size),
    /// To just cover this size, which the context's gravity then crops it to.
    Cover(Size),
    /// To fit this size, on the context's background.
    Pad(Size),
}

impl Resize {
    fn size_for(self, input: Size) -> Size {
        match self {
            Self::Fit(extent) => extent.fit(input),
            Self::Shrink(extent) if extent.fit(input).area() < input.area() => extent.fit(input),
            Self::Shrink(_) => input,
            Self::Stretch(size) | Self::Cover(size) | Self::Pad(size) => size,
        }
    }

    /// The size to which all of `input` is scaled, before it is cropped or padded.
    pub(crate) fn scaled_size(self, input: Size) -> Size {
        match self {
            Self::Cover(size) => {
                let [wide, tall] = [Extent::Width(size.width), Extent::Height(size.height)]
                    .map(|side| side.fit(input));
                Size::new(wide.width.max(tall.width), wide.height.max(tall.height))
            }
            Self::Pad(size) => Extent::Within(size).fit(input),
            _ => self.size_for(input),
        }
    }

    /// What it makes of `frame` converted to `depth`.
    pub(super) fn apply_at_depth(
        self,
        context: &mut Context,
        frame: &Frame,
        depth: Depth,
    ) -> Result<Frame> {
        let scaled = self.scaled_size(frame.size());
        let kept = match self {
            Self::Cover(size) => size,
            _ => scaled,
        };
        let resized = resample_at_depth(context, frame, depth, [scaled, kept])?;
        match self {
            Self::Pad(size) => extend(context, &resized, size),
            _ => Ok(resized),
        }
    }

    /// The resize that makes of any image with the shape of `input` what this one makes of `input`.
    pub(crate) fn with_size_for(self, input: Size) -> Self {
        match self {
            Self::Cover(_) | Self::Pad(_) => self,
            _ => Self::Stretch(self.size_for(input)),
        }
    }
}

impl Operation for Resize {
    fn output_size(&self, input: Size) -> Option<Size> {
        Some(self.size_for(input))
    }

    fn only_scales(&self) -> bool {
        matches!(self, Self::Fit(_) | Self::Shrink(_) | Self::Stretch(_))
    }

    fn as_resize(&self) -> Option<Resize> {
        Some(*self)
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        self.apply_at_depth(context, frame, frame.pixel_type().depth)
    }
}
