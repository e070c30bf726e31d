//! Work on different streams overlaps: while one part is computed, others cross the bus.

use warpix_example_kernels::streams::iterate;
use warpix_runtime::{HostBuffer, Items, Result, Stream};

const STEPS: u32 = 100;

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

/// Queues an upload, a launch and a download, and waits for none of them.
fn start(stream: &Stream, part: &[f32]) -> Result<HostBuffer<f32>> {
    // A host buffer is pinned, so a GPU copies it while the host goes on.
    let mut staged = stream.host_buffer(part.len())?;
    staged.write()?.copy_from_slice(part);
    let mut values = staged.upload()?;
    stream.launch(Items::new(values.len()), iterate(STEPS, values.view_mut()))?;
    values.start_download(part.len())
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    let input = Vec::from_iter((0..40_000).map(|i| i as f32 / 40_000.0));
    let mut pending = Vec::new();
    for part in input.chunks(10_000) {
        pending.push(start(&stream.device().stream()?, part)?);
    }
    let mut output = Vec::new();
    for part in &pending {
        // Reading waits for this part's stream only.
        output.extend_from_slice(part.read()?);
    }

    println!("{} parts gave {} values", pending.len(), output.len());
    let expected = |&start: &f32| (0..STEPS).fold(start, |x, _| 3.9 * x * (1.0 - x));
    assert!(output == Vec::from_iter(input.iter().map(expected)));
    Ok(())
}
