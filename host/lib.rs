//! Fast image processing with GPU kernels written in Rust.

pub mod raster;
