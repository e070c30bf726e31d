//! Fast image processing with GPU kernels written in Rust.

pub mod formats;
pub mod raster;
