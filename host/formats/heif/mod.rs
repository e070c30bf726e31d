//! HEIC and AVIF, through the system's libheif.
//!
//! The library is loaded when the first such file is met, so warpix builds and starts without it.
//! It applies a file's rotation and mirroring itself, and the format says to ignore EXIF's.

mod dav1d;
mod decode;
mod encode;
mod library;
mod planes;
mod plugin;
mod unwritten;

pub(super) use decode::{decode, probe};
pub(super) use encode::encode;
