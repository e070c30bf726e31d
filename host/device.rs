//! The devices that images are processed on.

pub use warpix_runtime::{Choice, Device, Error, NoGpu, Program, Result, Stream};

/// The PTX of every kernel in `gpu/`.
pub static KERNELS: Program = warpix_runtime::include_kernels!();

/// The device that `choice` names. The error says what is missing.
pub fn open(choice: Choice) -> Result<Device> {
    Device::open(choice, KERNELS)
}
