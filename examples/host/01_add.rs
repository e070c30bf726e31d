//! Upload, launch, download.

use warpix_example_kernels::add::add;
use warpix_runtime::{Items, Result, Stream};

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    let a = stream.upload(&[1.0, 2.0, 3.0])?;
    let b = stream.upload(&[10.0, 20.0, 30.0])?;
    let mut sum = stream.buffer(3)?;
    // On the host, a kernel is a function of its arguments, so the compiler checks their types.
    stream.launch(Items::new(3), add(a.view(), b.view(), sum.view_mut()))?;
    // A download waits for the launch.
    let sum = sum.download()?;
    println!("the sum is {sum:?}");
    assert_eq!(sum, [11.0, 22.0, 33.0]);
    Ok(())
}
