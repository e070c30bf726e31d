//! Each test runs on the CPU, in the checked mode, and on the GPU if there is one.

#[macro_use]
extern crate warpix_testing;

use {{crate_name}}::*;

use kernels::*;
use warpix_runtime::*;

fn main() -> std::process::ExitCode {
    warpix_testing::run(KERNELS)
}

#[device_test]
fn a_line_is_evaluated(stream: &Stream) -> Result<()> {
    let (slope, offset) = (0.5, -1.0);
    let y = heights(stream, Line { slope, offset }, &[0.0, 6.0])?;
    assert_eq!(y, [-1.0, 2.0]);
    Ok(())
}

#[device_test]
fn each_chunk_is_reversed(stream: &Stream) -> Result<()> {
    let mut expected = Vec::from_iter((0..1000).map(|i| i as f32));
    let mut values = stream.upload(&expected)?;
    let blocks = Blocks::new(values.len().div_ceil(CHUNK));
    stream.launch(blocks, reverse_chunks(values.view_mut()))?;
    expected.chunks_mut(CHUNK as _).for_each(<[_]>::reverse);
    assert_eq!(values.download()?, expected);
    Ok(())
}
