//! Why an image couldn't be processed.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::raster::Size;
use crate::{device, formats, ops};

/// The result of processing an image.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an image couldn't be processed. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It can't be decoded or encoded.
    #[error(transparent)]
    Format(#[from] formats::Error),
    /// Its colours can't be converted.
    #[error(transparent)]
    Profile(#[from] crate::color::ProfileError),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] device::Error),
    /// An operation failed.
    #[error(transparent)]
    Operation(#[from] ops::Error),
    /// An operation would make too large an image.
    #[error(
        "the result would have {pixels} pixels, over the limit of {limit}; raise --max-pixels to make it"
    )]
    TooManyPixels {
        /// Pixels in all frames.
        pixels: u64,
        /// The limit.
        limit: u64,
    },
    /// Two files can't be compared.
    #[error("the numbers of frames differ: {} and {}; pick one with --frame", .0[0], .0[1])]
    DifferentFrames([usize; 2]),
    /// An overlay has several frames.
    #[error("expected a still image, and this has {0} frames; convert one with --frame first")]
    NotStill(usize),
    /// An image in memory has no pixels.
    #[error("an image of {0} has no pixels")]
    Empty(Size),
    /// A flag is not in the catalog.
    #[error("there is no operation {0:?}; `ops::CATALOG` lists them")]
    NoSuchOperation(String),
    /// One result was asked of a recipe that forks.
    #[error("the recipe gives {0} results; call `apply_all` for them")]
    SeveralResults(usize),
    /// A decoder or an operation panicked.
    #[error("processing stopped on an internal error, so the file may be damaged: {0}")]
    Panic(String),
}

impl Error {
    /// The device's own failure, if that is the cause. Another device might succeed.
    pub fn of_device(&self) -> Option<&device::Error> {
        match self {
            Self::Device(error) | Self::Operation(ops::Error::Device(error)) => Some(error),
            _ => None,
        }
    }
}

thread_local! {
    static IS_CONTAINING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will come back as an [`Error`], so that a hook needn't print it.
pub fn is_containing_panics() -> bool {
    IS_CONTAINING.get()
}

/// Runs `work`, and turns its panic into an error, so that one bad file can't end a batch.
pub(super) fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_containing = IS_CONTAINING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINING.set(was_containing);
    result.unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Err(Error::Panic(message.unwrap_or("no message").to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let row = std::hint::black_box(7);
        let error = contain_panic::<()>(|| panic!("no row {row}")).unwrap_err();
        assert!(error.to_string().ends_with(": no row 7"), "{error}");
    }
}
