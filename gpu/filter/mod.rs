//! Filters: each output is made from a window of the source, in which the edge pixel repeats.
//!
//! [`separable`] dilates and erodes. [`stencil`] is the frame for small windows of
//! other kinds, such as those of [`median`] and [`convolve`].
//! [`three_by_three`] and [`whole_weights`] are faster ways for the commonest convolutions.

pub mod bilateral;
pub mod convolve;
pub mod median;
pub mod ranked_median;
pub mod separable;
pub mod small_extreme;
pub mod stencil;
pub mod three_by_three;
pub(crate) mod tile;
pub mod whole_weights;
pub mod wide_median;
