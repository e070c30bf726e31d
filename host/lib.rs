//! Fast image processing with GPU kernels written in Rust.

pub mod device;
pub mod formats;
pub mod frame;
pub mod ops;
pub mod raster;
