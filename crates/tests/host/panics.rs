//! A kernel's panic reaches the caller with the kernel's name, file and line, and harms nothing.

use warpix_runtime::{Blocks, Items, Result, Stream};
use warpix_test_kernels::panics::*;
use warpix_testing::device_test;

use crate::failure::Source;

const SOURCE: Source = Source {
    module: "panics",
    text: include_str!("../gpu/panics.rs"),
};

#[device_test]
fn an_index_out_of_range_is_an_error_and_the_stream_goes_on(stream: &Stream) -> Result<()> {
    let mut out = stream.zeroed::<u32>(3)?;
    stream.launch(Items::new(3), shift_right(1, out.view_mut()))?;
    assert_eq!(
        SOURCE.failure(stream, "shift_right", "view"),
        "index out of range"
    );
    stream.launch(Items::new(3), shift_right(0, out.view_mut()))?;
    assert_eq!(out.download()?, [0, 1, 2]);
    Ok(())
}

#[device_test]
fn rusts_own_panics_keep_their_line(stream: &Stream) -> Result<()> {
    let mut out = stream.zeroed(2)?;
    for (value, marker, words) in [
        (7, "assert", "7 is unlucky"),
        (0, "division", "divide by zero"),
        (1, "unwrap", "on a `None`"),
        (10, "array", "the index is 8"),
    ] {
        let values = stream.upload(&[2, value])?;
        stream.launch(Items::new(2), rust_panics(values.view(), out.view_mut()))?;
        let message = SOURCE.failure(stream, "rust_panics", marker);
        assert!(
            stream.device().is_gpu() || message.contains(words),
            "{message}"
        );
    }
    Ok(())
}

#[device_test]
fn a_panic_between_barriers_does_not_hang(stream: &Stream) -> Result<()> {
    let mut out = stream.zeroed(1)?;
    for culprit in [0, 100, 255] {
        stream.launch(Blocks::new(1), after_a_barrier(culprit, out.view_mut()))?;
        SOURCE.failure(stream, "after_a_barrier", "barrier");
    }
    stream.launch(Blocks::new(1), after_a_barrier(256, out.view_mut()))?;
    assert_eq!(out.download()?, [255 * 256 / 2]);
    Ok(())
}

#[device_test]
fn a_panic_in_a_function_that_is_not_inlined_is_found(stream: &Stream) -> Result<()> {
    assert!(crate::ptx("in_a_call").contains("call.uni"));
    let mut out = stream.zeroed(6)?;
    stream.launch(Items::new(6), in_a_call(3, out.view_mut()))?;
    SOURCE.failure(stream, "in_a_call", "call");
    stream.launch(Items::new(6), in_a_call(99, out.view_mut()))?;
    assert_eq!(out.download()?, [0, 1, 3, 9, 28, 88]);
    Ok(())
}

#[device_test]
fn a_misaligned_cast_is_an_error(stream: &Stream) -> Result<()> {
    let (bytes, mut out) = (stream.zeroed(8)?, stream.zeroed(1)?);
    stream.launch(Items::new(1), word_at(2, bytes.view(), out.view_mut()))?;
    let message = SOURCE.failure(stream, "word_at", "cast");
    assert!(message.starts_with("misaligned access"), "{message}");
    Ok(())
}

#[device_test]
fn too_little_shared_memory_says_what_to_raise(stream: &Stream) -> Result<()> {
    stream.launch(Blocks::new(1), take_shared(17))?;
    assert!(
        SOURCE
            .failure(stream, "take_shared", "shared")
            .contains("shared = BYTES")
    );
    let most = stream.pick(warpix_runtime::MAX_SHARED_BYTES);
    stream.launch(Blocks::new(1).with_shared(most - 64), take_shared(most / 4))?;
    let refusal = stream.launch(Blocks::new(1).with_shared(most), take_shared(1));
    assert!(refusal.unwrap_err().to_string().contains("at most"));
    Ok(())
}

#[device_test(cpu, gpu)]
fn the_first_failure_among_thousands_of_launches_is_reported(stream: &Stream) -> Result<()> {
    let (other, mut out) = (stream.device().stream()?, stream.zeroed(1)?);
    for launch in 0..5000 {
        stream.launch(
            Items::new(1),
            shift_right((launch == 10).into(), out.view_mut()),
        )?;
        other.launch(Blocks::new(1), take_shared(1))?;
    }
    stream.launch(Blocks::new(1), take_shared(17))?;
    other.finish()?;
    SOURCE.failure(stream, "shift_right", "view");
    Ok(())
}
