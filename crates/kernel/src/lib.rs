//! Write a kernel once, in safe Rust, and run it on a GPU or on the CPU with the same result.
//!
//! ```
//! use warpix_kernel::prelude::*;
//!
//! #[kernel]
//! pub fn add(i: Index, a: In<f32>, b: In<f32>, sum: Out<f32>) {
//!     sum.set(i, a.get(i) + b.get(i));
//! }
//! # fn main() {}
//! ```
//!
//! A kernel handles one [`Index`], or one [`Block`] as a series of phases. It reaches memory through
//! bounds-checked [`View`]s, and takes only [`Argument`]s, whose layouts the build compares between
//! host and device. [`lanes`] has vectors for the places where the CPU needs them.
//!
//! Everything that differs between the devices is in the private modules `gpu` and `cpu`.

#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(abi_ptx, asm_experimental_arch, core_intrinsics, stdarch_nvptx),
    allow(internal_features)
)]

extern crate self as warpix_kernel;
#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

#[macro_use]
#[cfg_attr(target_arch = "nvptx64", path = "gpu/mod.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "cpu/mod.rs")]
mod target;

mod append;
mod argument;
mod block;
mod fault;
mod float;
mod grid;
#[cfg(not(target_arch = "nvptx64"))]
pub mod host;
pub mod lanes;
pub mod layout;
pub mod math;
mod print;
mod space;
mod unroll;
mod view;
mod view2d;

pub use append::{Appendable, Bits, List};
pub use argument::{Argument, Plain, Portable, Quad, cast, cast_slice_mut};
pub use block::{Block, PerThread};
#[doc(hidden)]
pub use fault::{Cause, Site};
pub use float::Float;
#[doc(hidden)]
pub use grid::Header;
pub use grid::{Blocks, Index, Items, Worker};
#[doc(hidden)]
pub use print::print_line;
#[doc(hidden)]
pub use space::Tag;
pub use space::{Atomic, Input, Output, Scratch, Space, Writable};
pub use unroll::{array, gpu_unrolled, repeat, unrolled};
pub use view::{In, Out, Position, Shared, View};
pub use view2d::{In2d, Out2d, Shared2d, View2d, Walk};
pub use warpix_macros::{Argument, Portable, device, kernel};

#[cfg(feature = "glam")]
pub use glam;

/// What a file of kernels imports.
pub mod prelude {
    pub use crate::{
        Argument, Block, Float, In, In2d, Index, Out, Out2d, PerDevice, Plain, Portable, Quad,
        Shared, Shared2d, Space, View, View2d, Writable, array, cast, device, gpu_unrolled, kernel,
        math, repeat, unrolled,
    };
}

/// A tuning value, such as a tile's size, for each kind of device. No result may depend on it.
#[derive(Clone, Copy, Debug)]
pub struct PerDevice<T> {
    /// The value on a GPU.
    pub gpu: T,
    /// The value on the CPU.
    pub cpu: T,
}

impl<T: Copy> PerDevice<T> {
    /// The value for the device that runs this kernel. The host asks `Stream::pick` instead.
    pub const fn here(self) -> T {
        if cfg!(target_arch = "nvptx64") {
            self.gpu
        } else {
            self.cpu
        }
    }
}
