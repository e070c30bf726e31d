//! Fits a document to what its output format can hold.

use super::{
    Capabilities, Color, Document, EncodeOptions, Error, Format, Frame, FrameSupport,
    MetadataPolicy, Profile, Result,
};
use crate::{
    color, pixels,
    raster::{Channels, PixelType},
};

/// Afterwards each frame has a pixel type that `format` holds and a profile that suits it, and
/// the frames of an animation are alike.
pub(super) fn fit(document: &mut Document, format: Format, options: &EncodeOptions) -> Result<()> {
    let holds = format.capabilities()?;
    if options.lossless && matches!(format, Format::Jpeg | Format::Gif) {
        return Err(Error::NeverLossless(format));
    }
    let frames = std::mem::take(&mut document.frames);
    let first = frames
        .first()
        .ok_or(Error::encoding(format, "there are no frames"))?;
    let animation = holds.frames != FrameSupport::Pages;
    for frame in &frames {
        format.check_holds(frame.raster.size(), frames.len())?;
        if animation && frame.raster.size() != first.raster.size() {
            return Err(Error::UnevenFrames(format));
        }
    }
    let keeps_profile = holds.profile
        && options.metadata != MetadataPolicy::None
        && !(animation && frames.iter().any(|frame| frame.profile != first.profile));
    let shared = frames
        .iter()
        .map(|frame| frame.raster.pixel_type())
        .reduce(PixelType::widest)
        .filter(|_| animation);
    let background = options.background.unwrap_or(Color::WHITE);
    // Few programs apply a PNG's gamma, so a change of format alone doesn't change samples for it.
    let hint = (document.metadata.png_color.profile()).filter(|_| !holds.profile);
    for mut frame in frames {
        frame
            .profile
            .take_if(|profile| Some(&*profile) == hint.as_ref());
        let pixel = held(
            shared.unwrap_or(frame.raster.pixel_type()),
            holds,
            background,
        );
        document
            .frames
            .push(fit_frame(frame, pixel, keeps_profile, background)?);
    }
    Ok(())
}

/// The nearest type to `pixel` that the format holds.
fn held(pixel: PixelType, holds: Capabilities, background: Color) -> PixelType {
    let alpha = pixel.channels.has_alpha();
    let tinted = alpha && !holds.alpha && !background.is_neutral();
    let color = pixel.channels.has_color() || !holds.gray || tinted;
    PixelType::new(
        Channels::new(color, alpha && holds.alpha),
        pixel.depth.min(holds.depth),
    )
}

fn fit_frame(
    mut frame: Frame,
    pixel: PixelType,
    keeps_profile: bool,
    background: Color,
) -> Result<Frame> {
    let color = pixel.channels.has_color();
    let profile = frame.profile.take();
    frame.profile = written_profile(profile.as_ref(), keeps_profile, color);
    if changes_colors(profile.as_ref(), frame.profile.as_ref()) {
        color::convert_in_place(&mut frame.raster, profile.as_ref(), None)?;
    }
    if frame.raster.pixel_type().channels.has_alpha() && !pixel.channels.has_alpha() {
        let raster = pixels::with_channels(frame.raster, Channels::new(color, true));
        let behind = background.over_white().in_profile(frame.profile.as_ref())?;
        frame.raster = pixels::flatten(&raster, &behind[..pixel.channels.count()]);
    }
    frame.raster = pixels::with_channels(
        pixels::with_depth(frame.raster, pixel.depth),
        pixel.channels,
    );
    Ok(frame)
}

/// The profile that a file of pixels with or without `color` gets.
pub(super) fn written_profile(
    profile: Option<&Profile>,
    keeps_profile: bool,
    color: bool,
) -> Option<Profile> {
    profile.filter(|_| keeps_profile)?.for_color(color)
}

/// Whether pixels need converting to sRGB, because their profile mattered and is not `written`.
pub(super) fn changes_colors(profile: Option<&Profile>, written: Option<&Profile>) -> bool {
    written.is_none() && profile.is_some_and(|lost| !lost.acts_as_srgb())
}
