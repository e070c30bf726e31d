//! What the examples share.

use warpix_runtime::{Choice, Device, Program, Result, Stream};

/// The PTX that `build.rs` made of `gpu/`. This line is where layouts are compared.
pub static KERNELS: Program = warpix_runtime::include_kernels!();

/// A stream on the first GPU, or on the CPU if there is none.
pub fn stream() -> Result<Stream> {
    let device = Device::open(Choice::Auto, KERNELS)?;
    println!("on the {}", device.name());
    device.stream()
}
