//! `--overlay` and `--opacity`.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use warpix_gpu::overlay::{Layer, overlay};

use super::dispatch::with_sample;
use super::pass::one_pass;
use super::{Context, Operation, Result, fraction};
use crate::color::{self, Profile};
use crate::device::Stream;
use crate::frame::Frame;
use crate::pixels::{with_channels, with_depth};
use crate::raster::{Channels, Depth, PixelType, Raster, Size};

/// How much of an overlay shows, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opacity(f32);

impl Opacity {
    /// `value`, if it is from 0 to 1.
    pub fn new(value: f32) -> Option<Self> {
        (0.0..=1.0).contains(&value).then_some(Self(value))
    }
}

impl Default for Opacity {
    fn default() -> Self {
        Self(1.0)
    }
}

impl FromStr for Opacity {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fraction(text)
            .and_then(|value| Self::new(value as f32))
            .ok_or("expected a number from 0 to 1, or from 0% to 100%")
    }
}

/// Composites a picture on top, where the settings' gravity and margin put it, at their opacity.
/// What lies outside the image is cut off. Clones share the picture, and only they are equal to it.
#[derive(Clone)]
pub struct Overlay(Arc<(Raster, Option<Profile>)>);

impl Overlay {
    /// `picture`, whose samples are in `profile`. `None` is sRGB.
    pub fn new(picture: Raster, profile: Option<Profile>) -> Self {
        Self(Arc::new((picture, profile)))
    }

    /// The picture as RGBA of `depth`, in the colours of `profile`.
    fn upload(&self, stream: &Stream, depth: Depth, profile: Option<&Profile>) -> Result<Frame> {
        let (picture, own_profile) = &*self.0;
        let deep_enough = depth.max(picture.pixel_type().depth);
        let rgba = with_depth(with_channels(picture.clone(), Channels::Rgba), deep_enough);
        let profile = profile.and_then(|profile| profile.for_color(true));
        let converted = color::convert(&rgba, own_profile.as_ref(), profile.as_ref())?;
        Ok(Frame::upload(stream, &with_depth(converted, depth))?)
    }
}

impl Operation for Overlay {
    fn output_type(&self, PixelType { channels, depth }: PixelType) -> PixelType {
        let color = channels.has_color() || self.0.0.pixel_type().channels.has_color();
        PixelType::new(Channels::new(color, channels.has_alpha()), depth)
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let (stream, pixel) = (frame.stream(), self.output_type(frame.pixel_type()));
        let key = (self.clone(), pixel.depth, context.profile().cloned());
        let top = context.table(key, |stream, (overlay, depth, profile)| {
            overlay.upload(stream, *depth, profile.as_ref())
        })?;
        let settings = &context.settings;
        let corner = settings
            .gravity
            .place(top.size(), frame.size(), settings.margin);
        let sides = |size: Size| [size.width, size.height].map(i64::from);
        let (inner, outer) = (sides(top.size()), sides(frame.size()));
        if (0..2).any(|axis| corner[axis] >= outer[axis] || corner[axis] + inner[axis] <= 0) {
            let reason = format!(
                "{} puts the overlay outside this {} image; use less",
                settings.margin,
                frame.size()
            );
            return Err(super::Error::Unsuitable {
                flag: "margin",
                reason,
            });
        }
        let layer = Layer {
            image: top.image(),
            corner: corner.map(|at| at.clamp(-i64::from(i32::MAX), i32::MAX.into()) as i32),
            opacity: settings.opacity.0,
        };
        one_pass(
            frame,
            pixel.channels,
            |grid, pass| with_sample!(pixel.depth, S => stream.launch(grid, overlay::<S>(pass, layer))),
        )
    }
}

impl PartialEq for Overlay {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Overlay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Overlay({})", self.0.0.size())
    }
}
