//! Every kernel of warpix, and every type that they share with the host.
//!
//! This crate is compiled twice: to PTX by `build.rs`, and into the host for the CPU device.
//!
//! An image is rows of bytes (`In2d<u8>` or `Out2d<u8>`) that hold interleaved samples. Each row is
//! padded to a multiple of [`sample::ROW_MULTIPLE`] bytes for each channel. Padding holds any value,
//! and a kernel may read and write it, so that it can always work in whole vectors.

#![no_std]
#![forbid(unsafe_code)]

pub mod adjust;
pub mod border;
pub mod channels;
pub mod checks;
pub mod cube;
pub mod curve;
pub mod depth;
pub mod equalize;
pub mod filter;
pub mod flip;
pub mod histogram;
pub mod jpeg;
pub mod lab;
pub mod levels;
pub mod linear;
pub mod moments;
pub mod orient;
pub mod overlay;
pub mod pass;
pub mod pixels;
pub mod pixelwise;
pub mod range;
pub mod recolor;
pub mod resample;
pub mod sample;
pub mod ssim;
pub mod strip;
pub mod surface;
pub mod warp;
