//! Colour: ICC profiles, conversion between them, and colours by name.

mod built_in;
mod cmyk;
mod convert;
mod named;
mod profile;
mod space;

pub(super) use cmyk::cmyk_to_srgb;
pub use convert::convert;
pub use named::Color;
pub use profile::Profile;
pub use space::{MatrixSpace, ToneCurve};

impl From<moxcms::CmsError> for super::Error {
    fn from(error: moxcms::CmsError) -> Self {
        Self::Profile(error.to_string())
    }
}
