//! Pixels with other channels, by copying samples.

use super::Result;
use super::adjust::{Compiled, Stage};
use crate::frame::Frame;
use crate::raster::Channels;

/// `frame` with other channels. Dropping colour keeps green, so it suits pixels that are grey.
/// New alpha is opaque, and old alpha is just dropped.
pub(super) fn with_channels(frame: &Frame, channels: Channels) -> Result<Frame> {
    Compiled::new(
        frame.stream(),
        &[Stage::Become(channels)],
        frame.pixel_type(),
    )?
    .run(frame)
}

/// `frame` with or without colour, on the terms of [`with_channels`].
pub(super) fn with_color(frame: &Frame, color: bool) -> Result<Frame> {
    with_channels(
        frame,
        Channels::new(color, frame.pixel_type().channels.has_alpha()),
    )
}
