//! Colour: ICC profiles, conversion between them, and colours by name.

mod built_in;
mod cmyk;
mod convert;
mod named;
mod profile;
mod space;

pub(crate) use cmyk::cmyk_to_srgb;
pub use convert::convert;
pub(crate) use convert::{convert_in_place, is_same_space, matrix_spaces};
pub use named::{Color, InvalidColor};
pub use profile::Profile;
pub use space::{MatrixSpace, ToneCurve};

type Result<T> = std::result::Result<T, ProfileError>;

/// Why a colour profile can't be read or applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the colour profile can't be used: {0}")]
pub struct ProfileError(String);

impl From<moxcms::CmsError> for ProfileError {
    fn from(error: moxcms::CmsError) -> Self {
        Self(error.to_string())
    }
}
