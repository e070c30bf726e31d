//! Counts the bytes of a text.

use warpix_example_kernels::histogram::{CHUNK, histogram};
use warpix_runtime::{Blocks, Result, Stream};

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    let text = "the quick brown fox jumps over the lazy dog. ".repeat(2000);
    // Atomics add to what is there, so the counts must start at zero.
    let (bytes, mut counts) = (stream.upload(text.as_bytes())?, stream.zeroed(256)?);
    let blocks = Blocks::new(bytes.len().div_ceil(CHUNK));
    stream.launch(blocks, histogram(bytes.view(), counts.view_mut()))?;

    let (counts, mut expected) = (counts.download()?, [0; 256]);
    println!("'o' occurs {} times", counts[usize::from(b'o')]);
    text.bytes()
        .for_each(|byte| expected[usize::from(byte)] += 1);
    assert_eq!(counts, expected);
    Ok(())
}
