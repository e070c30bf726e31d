//! Runs a kernel on the first GPU, or on the CPU if there is none.

use {{crate_name}}::{KERNELS, heights};

use kernels::Line;
use warpix_runtime::{Choice, Device, Result};

fn main() -> Result<()> {
    let device = Device::open(Choice::Auto, KERNELS)?;
    let (slope, offset) = (2.0, 1.0);
    let y = heights(&device.stream()?, Line { slope, offset }, &[1.0, 2.0])?;
    println!("{y:?} on the {}", device.name());
    Ok(())
}
