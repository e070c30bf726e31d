//! Memory is never freed, reused or changed under work that is still queued.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warpix_runtime::{Items, Result, Stream};
use warpix_test_kernels::races::copy;
use warpix_testing::device_test;

const LEN: usize = 1 << 20;

#[device_test(cpu, gpu)]
fn a_dropped_buffer_lasts_until_its_launch_has_run(stream: &Stream) -> Result<()> {
    let mut copies = Vec::new();
    for value in 0..8 {
        let (from, mut to) = (stream.upload(&vec![value; LEN])?, stream.buffer(LEN)?);
        stream.launch(Items::new(LEN as u32), copy(from.view(), to.view_mut()))?;
        drop(from);
        if value % 4 == 3 {
            stream.release_memory();
        }
        copies.push((value, to));
    }
    for (value, copy) in copies {
        assert!(copy.download()? == vec![value; LEN]);
    }
    Ok(())
}

/// A GPU reads pinned memory long after the call that asked for the copy has returned.
#[device_test(cpu, gpu)]
fn an_upload_takes_the_values_as_they_are_at_the_call(stream: &Stream) -> Result<()> {
    let mut host = stream.host_buffer::<u32>(4 * LEN)?;
    let mut buffer = stream.buffer(4 * LEN)?;
    let values = host.write()?;
    values.fill(1);
    buffer.write(values)?;
    values[4 * LEN - 1] = 2;
    assert!(buffer.download()?.iter().all(|&value| value == 1));

    let buffer = host.upload()?;
    host.write()?[4 * LEN - 1] = 3;
    assert_eq!(buffer.download()?[4 * LEN - 1], 2);
    Ok(())
}

#[device_test]
fn a_buffer_of_another_stream_is_refused(stream: &Stream) -> Result<()> {
    let (from, mut to) = (stream.device().stream()?.zeroed(1)?, stream.buffer(1)?);
    let refusal = stream.launch(Items::new(1), copy(from.view(), to.view_mut()));
    assert!(refusal.unwrap_err().to_string().contains("another stream"));
    Ok(())
}

#[device_test]
fn the_host_cannot_read_through_a_view(stream: &Stream) -> Result<()> {
    let buffer = stream.zeroed::<u32>(1)?;
    let panic = catch_unwind(AssertUnwindSafe(|| buffer.view().get(0))).unwrap_err();
    assert!(
        panic
            .downcast_ref::<&str>()
            .unwrap()
            .contains("download the buffer")
    );
    Ok(())
}
