//! Separable resampling: each output is a weighted sum down a column, and then along a row.
//!
//! The host puts the filter, the ratio and the edges into tables of weights, so these kernels serve
//! any separable filter. [`fixed`] is the fast one for opaque 8-bit images, [`float`] takes every
//! pixel type, and [`nearest`] only copies.

pub mod fixed;
pub mod float;
pub mod nearest;
