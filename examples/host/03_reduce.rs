//! Launches on one stream run in order, so each can use what the last one wrote.

use warpix_example_kernels::reduce::{CHUNK, sum_chunks};
use warpix_runtime::{Blocks, Result, Stream};

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    let squares = (1..=100_000).map(|n| (n as f32).powi(-2));
    let mut values = stream.upload(&Vec::from_iter(squares))?;
    while values.len() > 1 {
        let blocks = values.len().div_ceil(CHUNK);
        let mut sums = stream.buffer(blocks as usize)?;
        stream.launch(
            Blocks::new(blocks),
            sum_chunks(values.view(), sums.view_mut()),
        )?;
        // This drops a buffer that a GPU may still be reading. Its memory lasts until that is done.
        values = sums;
    }

    let pi = (6.0 * values.download()?[0]).sqrt();
    println!("pi is about {pi}");
    assert!((pi - std::f32::consts::PI).abs() < 2e-5);
    Ok(())
}
