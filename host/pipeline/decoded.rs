//! Files that are read for their pixels alone: to measure them, or to lay them over others.

use std::borrow::Cow;

use super::error::contain_panic;
use super::picture::Picture;
use super::{Error, Result, codec};
use crate::device::Stream;
use crate::formats::DecodeOptions;
use crate::frame::Frame;
use crate::ops::{Comparison, Context, Overlay, Settings, Statistics};

/// The names of channels, in the order in which they are reported.
const CHANNELS: [&str; 5] = ["gray", "red", "green", "blue", "alpha"];

/// A file's upright frames, on a device.
pub struct Decoded(Picture);

impl Decoded {
    /// Decodes `file` onto the device of `stream`. A panic becomes an error.
    pub fn new<'f>(
        stream: &Stream,
        file: impl Into<Cow<'f, [u8]>>,
        options: &DecodeOptions,
    ) -> Result<Self> {
        contain_panic(|| {
            let mut picture = codec::decode(stream, file.into(), options)?;
            picture.make_upright(&mut Context::new(stream.clone(), Settings::default()))?;
            Ok(Self(picture))
        })
    }

    fn frames(&self) -> impl ExactSizeIterator<Item = &Frame> {
        self.0.pages.iter().map(|page| &page.pixels)
    }

    /// The name and the statistics of each channel, over all frames that have it.
    pub fn statistics(&self) -> Result<Vec<(&'static str, Statistics)>> {
        let mut totals = [Statistics::default(); CHANNELS.len()];
        for frame in self.frames() {
            let colors = if frame.pixel_type().channels.has_color() {
                1..4
            } else {
                0..1
            };
            for (slot, statistics) in colors.chain([4]).zip(Statistics::of(frame)?) {
                totals[slot] = totals[slot].join(statistics);
            }
        }
        let named = CHANNELS.into_iter().zip(totals);
        Ok(named.filter(|(_, total)| total.count > 0).collect())
    }

    /// Compares it, frame by frame, with a file on the same stream.
    pub fn compare(&self, other: &Self) -> Result<Comparison> {
        let counts = [self.frames().len(), other.frames().len()];
        if counts[0] != counts[1] {
            return Err(Error::DifferentFrames(counts));
        }
        let pairs: Vec<_> = self.frames().zip(other.frames()).map(Into::into).collect();
        Ok(Comparison::of(&pairs)?)
    }

    /// The operation that lays it over other images. It must have one frame.
    pub fn to_overlay(&self) -> Result<Overlay> {
        match &self.0.pages[..] {
            [page] => Ok(Overlay::new(page.pixels.download()?, page.profile.clone())),
            pages => Err(Error::NotStill(pages.len())),
        }
    }
}
