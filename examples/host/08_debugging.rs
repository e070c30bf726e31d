//! A panic is an error with a file and a line, and the checked device finds a race.

use warpix_example_kernels::debugging::{look_up, print_bad_keys, racy_sum};
use warpix_runtime::{Device, Items, Result, Stream};

const KEYS: [u32; 4] = [2, 0, 7, 1];

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    let (keys, table) = (stream.upload(&KEYS)?, stream.upload(&[0.5, 1.5, 2.5])?);
    let mut found = stream.buffer(4)?;
    stream.launch(
        Items::new(4),
        look_up(keys.view(), table.view(), found.view_mut()),
    )?;
    // A launch only queues the kernel. Its failure comes from the next call that waits.
    let error = found.download().unwrap_err().to_string();
    println!("{error}");
    assert!(error.ends_with("08_debugging.rs:8: index out of range"));

    // The stream still works.
    stream.launch(Items::new(4), print_bad_keys(keys.view(), table.view()))?;
    stream.finish()?;

    // A race gives no error on a real device. The checked one watches every access.
    let checked = Device::checked().stream()?;
    let (keys, mut sum) = (checked.upload(&KEYS)?, checked.zeroed(1)?);
    checked.launch(Items::new(4), racy_sum(keys.view(), sum.view_mut()))?;
    let error = checked.finish().unwrap_err().to_string();
    println!("{error}");
    assert!(error.contains("race: thread 1") && error.contains("thread 0"));
    Ok(())
}
