//! `--resize` and `--shrink`.

use std::sync::Arc;

use super::resample::resample;
use super::{Context, Extent, Operation, Parsed, Result, Spec};
use crate::frame::Frame;
use crate::raster::Size;

pub(super) const RESIZE: Spec = Spec {
    flag: "resize",
    value_name: Some("SIZE"),
    help: "Fit within SIZE, keeping the aspect ratio",
    parse: |text| parse_each(text, Resize::Fit),
};

pub(super) const SHRINK: Spec = Spec {
    flag: "shrink",
    value_name: Some("SIZE"),
    help: "As --resize, but never enlarge",
    parse: |text| parse_each(text, Resize::Shrink),
};

fn parse_each(list: &str, resize: fn(Extent) -> Resize) -> Parsed {
    list.split(',')
        .map(|text| Ok(Arc::new(resize(text.parse()?)) as _))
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
}

impl Resize {
    fn size_for(self, input: Size) -> Size {
        match self {
            Self::Fit(extent) => extent.fit(input),
            Self::Shrink(extent) if extent.fit(input).area() < input.area() => extent.fit(input),
            Self::Shrink(_) => input,
            Self::Stretch(size) => size,
        }
    }
}

impl Operation for Resize {
    fn output_size(&self, input: Size) -> Option<Size> {
        Some(self.size_for(input))
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        resample(context, frame, self.size_for(frame.size()))
    }
}
