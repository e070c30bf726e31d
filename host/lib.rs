//! Fast image processing with GPU kernels written in Rust.
//!
#![doc = include_str!("../docs/library.md")]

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

pub use image;
pub use pipeline::{Error, Pipeline, Recipe, Result};
