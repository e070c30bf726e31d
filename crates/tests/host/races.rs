//! The checked mode finds each planted fault, and names the address and the threads.

use warpix_runtime::{Blocks, Error, Items, Result, Stream};
use warpix_test_kernels::races::*;
use warpix_testing::device_test;

use crate::failure::Source;

const SOURCE: Source = Source {
    module: "races",
    text: include_str!("../gpu/races.rs"),
};

#[track_caller]
fn assert_found(stream: &Stream, kernel: &str, marker: &str, parts: &[&str]) {
    let message = SOURCE.failure(stream, kernel, marker);
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[device_test(checked)]
fn two_threads_race(stream: &Stream) -> Result<()> {
    let mut count = stream.zeroed(1)?;
    stream.launch(Items::new(2), count_without_atomics(count.view_mut()))?;
    let read = format!(
        "race: thread 1 of block (0, 0) reads {:#x}",
        count.allocation()?.start
    );
    assert_found(
        stream,
        "count_without_atomics",
        "threads",
        &[&read, "thread 0 of block (0, 0) writes"],
    );
    Ok(())
}

#[device_test(checked)]
fn two_blocks_race(stream: &Stream) -> Result<()> {
    let mut out = stream.zeroed(4)?;
    stream.launch(Blocks::new(2), blocks_share_an_output(out.view_mut()))?;
    let parts = [
        "block (1, 0) writes",
        "byte 8 of a buffer",
        "block (0, 0) writes",
    ];
    assert_found(stream, "blocks_share_an_output", "blocks", &parts);
    Ok(())
}

#[device_test(checked)]
fn a_read_races_with_an_atomic(stream: &Stream) -> Result<()> {
    let (mut count, mut seen) = (stream.zeroed(1)?, stream.buffer(2)?);
    stream.launch(
        Items::new(2),
        read_beside_atomics(count.view_mut(), seen.view_mut()),
    )?;
    assert_found(
        stream,
        "read_beside_atomics",
        "atomic",
        &["race: thread 1", "reads it"],
    );
    Ok(())
}

#[device_test(checked)]
fn a_barrier_is_missing(stream: &Stream) -> Result<()> {
    let mut out = stream.buffer(64)?;
    stream.launch(Blocks::new(1), pass_right(false, out.view_mut()))?;
    let parts = ["race: thread 1", "shared memory", "thread 0", "no barrier"];
    assert_found(stream, "pass_right", "barrier", &parts);
    stream.launch(Blocks::new(1), pass_right(true, out.view_mut()))
}

#[device_test(checked)]
fn code_between_phases_races(stream: &Stream) -> Result<()> {
    let mut out = stream.zeroed(2)?;
    stream.launch(Blocks::new(1), write_between_phases(out.view_mut()))?;
    assert_found(stream, "write_between_phases", "between", &["into a phase"]);
    stream.launch(Blocks::new(1), overwrite_what_all_read(out.view_mut()))?;
    assert_found(
        stream,
        "overwrite_what_all_read",
        "overwrite",
        &["race", "between phases"],
    );
    Ok(())
}

#[device_test(checked)]
fn a_buffer_is_read_before_it_is_written(stream: &Stream) -> Result<()> {
    // The next buffer reuses this one's memory, which must not count as written.
    drop(stream.upload(&[1u32; 4])?);
    let (mut from, mut to) = (stream.buffer(4)?, stream.buffer(4)?);
    from.write(&[1, 2, 3])?;
    stream.launch(Items::new(4), copy(from.view(), to.view_mut()))?;
    assert_found(
        stream,
        "copy",
        "buffer",
        &["unwritten memory: thread 3", "byte 12"],
    );
    Ok(())
}

#[device_test(checked)]
fn a_download_takes_what_nothing_wrote(stream: &Stream) -> Result<()> {
    let mut values = stream.buffer::<u32>(4)?;
    values.write(&[1, 2, 3])?;
    for buffer in [&values, &values.duplicate()?] {
        assert!(matches!(
            buffer.download(),
            Err(Error::Unwritten { byte: 12 })
        ));
    }
    assert_eq!(values.start_download(4)?.read()?[..3], [1, 2, 3]);

    let mut rows = stream.buffer_2d::<u8>(2, 3, 32)?;
    rows.write_rows(0..2, &[1, 2, 3, 4])?;
    assert_eq!(rows.download_part::<u8>([1, 0], [1, 2])?, [2, 4]);
    assert!(matches!(
        rows.download::<u8>(),
        Err(Error::Unwritten { byte: 4 })
    ));
    Ok(())
}

#[device_test(checked)]
fn shared_memory_is_read_before_it_is_written(stream: &Stream) -> Result<()> {
    let mut out = stream.buffer(64)?;
    stream.launch(Blocks::new(1), read_half_filled(out.view_mut()))?;
    assert_found(
        stream,
        "read_half_filled",
        "shared",
        &["unwritten memory: thread 32", "byte 128 of shared"],
    );
    Ok(())
}
