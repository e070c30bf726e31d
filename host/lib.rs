//! Fast image processing with GPU kernels written in Rust.

pub mod batch;
pub mod cli;
pub mod color;
pub mod device;
pub mod doctor;
pub mod formats;
pub mod frame;
pub mod ops;
pub mod pipeline;
mod pixels;
pub mod raster;
