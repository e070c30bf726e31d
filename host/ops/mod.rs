//! The operations. Each file declares one's flag, works out its tables, and launches its kernels.

mod adjust;
mod background;
mod channels;
mod color_space;
mod compare;
mod context;
mod crop;
mod depth;
mod dispatch;
mod filter;
mod flip;
mod fraction;
mod gravity;
mod histogram;
mod lab_shift;
mod linear;
mod numeric;
mod orient;
mod overlay;
mod pass;
mod recolor;
mod resample;
mod resize;
mod size;
mod statistics;
mod surface;
mod to_profile;
mod trim;
mod warp;

use std::sync::Arc;

pub use adjust::{Adjustment, Cube, CubeError, fuse};
pub use compare::Comparison;
pub use context::{Context, Settings};
pub use crop::Crop;
pub use depth::ToDepth;
pub use filter::bilateral::Bilateral;
pub use filter::blur::{Blur, Sharpen};
pub use filter::convolve::{Convolve, Edges};
pub use filter::median::Median;
pub use filter::morphology::{Dilate, Erode};
pub use gravity::Gravity;
pub use histogram::{AutoLevel, Clahe, Equalize};
pub use lab_shift::LabShift;
pub use orient::Orient;
pub use overlay::{Opacity, Overlay};
pub use resample::Filter;
pub use resize::Resize;
pub use size::Extent;
pub use statistics::Statistics;
pub use to_profile::ToProfile;
pub use trim::Trim;
pub use warp::{Rotate, Warp};

use self::fraction::fraction;
use crate::color::ProfileError;
use crate::device;
use crate::frame::Frame;
use crate::raster::{Depth, PixelType, Size};

/// Every operation of the command line, in the order of its help.
pub static CATALOG: &[Spec] = &[
    resize::RESIZE,
    resize::SHRINK,
    resize::COVER,
    resize::STRETCH,
    resize::PAD,
    crop::CROP,
    trim::TRIM,
    warp::ROTATE,
    flip::FLIP,
    warp::WARP,
    lab_shift::LAB_SHIFT,
    adjust::BRIGHTNESS,
    adjust::CONTRAST,
    adjust::SATURATION,
    adjust::HUE,
    adjust::GAMMA,
    adjust::LEVELS,
    adjust::THRESHOLD,
    adjust::GRAY,
    adjust::INVERT,
    histogram::AUTO_LEVEL,
    histogram::EQUALIZE,
    histogram::CLAHE,
    adjust::LUT,
    adjust::FLATTEN,
    depth::DEPTH,
    filter::blur::BLUR,
    filter::blur::SHARPEN,
    filter::median::MEDIAN,
    filter::morphology::DILATE,
    filter::morphology::ERODE,
    filter::bilateral::BILATERAL,
    filter::convolve::EDGES,
    filter::convolve::CONVOLVE,
];

/// Something that makes a new image from an image.
pub trait Operation: Send + Sync + std::fmt::Debug {
    /// The size of the result, unless that depends on the pixels.
    fn output_size(&self, input: Size) -> Option<Size> {
        Some(input)
    }

    /// A type of pixel that holds the result, for planning memory.
    fn output_type(&self, input: PixelType) -> PixelType {
        input
    }

    /// Whether it only scales the whole image to its [`output_size`](Self::output_size).
    fn only_scales(&self) -> bool {
        false
    }

    /// Itself, if it is a resize, for which less of a JPEG may be decoded.
    fn as_resize(&self) -> Option<Resize> {
        None
    }

    /// The same for a crop.
    fn as_crop(&self) -> Option<Crop> {
        None
    }

    /// The depth that it converts to, if that is all it does, so that [`fuse`] can join it to a resize.
    fn as_depth(&self) -> Option<Depth> {
        None
    }

    /// Roughly what one core takes for an RGB8 pixel, for judging whether a GPU is worth starting.
    fn nanoseconds_per_pixel(&self) -> f64 {
        0.7
    }

    /// Whether it needs to know what colours the samples stand for: see [`Context::set_color_space`].
    fn is_colorimetric(&self) -> bool {
        false
    }

    /// What it comes to, if it changes each pixel by itself, so that [`fuse`] can join it to others.
    fn adjustments(&self) -> &[Adjustment] {
        &[]
    }

    /// What to apply to every frame of an animation instead, if the frames must be treated alike.
    fn for_animation(
        &self,
        _: &mut Context,
        _frames: &[&Frame],
    ) -> Result<Option<Box<dyn Operation>>> {
        Ok(None)
    }

    /// Queues the work on the context's stream, which must be the frame's.
    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame>;
}

/// What a flag's value asks for: one operation, or several that each lead to an output.
pub type Parsed = Result<Vec<Arc<dyn Operation>>, String>;

/// An operation's flag.
pub struct Spec {
    /// The flag, without its dashes.
    pub flag: &'static str,
    /// What help calls its value, if it takes one.
    pub value_name: Option<&'static str>,
    /// What it does.
    pub help: &'static str,
    /// Reads its value. The error says what it accepts.
    pub parse: fn(&str) -> Parsed,
}

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device failed.
    #[error(transparent)]
    Device(#[from] device::Error),
    /// A colour can't be converted to the image's profile.
    #[error(transparent)]
    Profile(#[from] ProfileError),
    /// Two images can't be compared.
    #[error("the sizes differ: {0} and {1}; resize one of them first")]
    DifferentSizes(Size, Size),
    /// The operation's arguments don't suit this image.
    #[error("--{flag}: {reason}")]
    Unsuitable {
        /// The operation's flag.
        flag: &'static str,
        /// What is wrong, and what is accepted.
        reason: String,
    },
}
