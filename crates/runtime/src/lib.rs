//! Devices, buffers, streams and launches, with one API for a GPU and the CPU.
//!
//! ```
//! use warpix_kernel::prelude::*;
//! use warpix_runtime::{Device, Items};
//!
//! #[kernel]
//! fn double(i: Index, values: Out<u32>) {
//!     values.set(i, 2 * values.get(i));
//! }
//!
//! # fn main() -> warpix_runtime::Result<()> {
//! let stream = Device::cpu().stream()?;
//! let mut values = stream.upload(&[1, 2, 3])?;
//! stream.launch(Items::new(3), double(values.view_mut()))?;
//! assert_eq!(values.download()?, [2, 4, 6]);
//! # Ok(()) }
//! ```
//!
//! A [`Stream`] runs its work in order. Every [`Buffer`] belongs to one stream, and its memory is
//! reused only by later work on that stream, so it is never freed under a launch.

mod backend;
mod buffer;
mod buffer2d;
mod cpu;
mod device;
mod error;
mod failing;
mod gpu;
mod host_buffer;
mod pages;
mod pool;
mod program;
mod stream;

pub use buffer::Buffer;
pub use buffer2d::Buffer2d;
pub use device::{Choice, Device};
pub use error::{Error, NoGpu, Result};
pub use failing::{Failure, Fuse};
pub use gpu::{DriverVersion, GpuInfo, driver_version, gpus};
pub use host_buffer::HostBuffer;
pub use pages::HugePages;
pub use program::{Module, Program};
pub use stream::{Grid, Stream};
#[doc(hidden)]
pub use warpix_kernel::layout as __layout;
pub use warpix_kernel::{Blocks, Items, PerDevice};

/// The most shared memory that a block can have. For a GPU it is what the oldest one offers, less
/// the toolkit's own.
pub const MAX_SHARED_BYTES: PerDevice<u32> = PerDevice {
    gpu: 61 << 10,
    cpu: 1 << 20,
};
