//! A typed launch beside `cuLaunchKernel`, with the same PTX and arguments that are packed once.

use std::ptr::null_mut;
use std::time::Instant;

use cust::stream::StreamFlags;
use cust::sys;
use warpix_example_kernels::add::add;
use warpix_kernel::Header;
use warpix_runtime::{Items, Stream};

use crate::{Result, median};

/// Fewer than the driver's queue holds, so that a launch never waits for the GPU.
const BATCH: u32 = 500;
const ROUNDS: usize = 201;

/// Microseconds for each launch of a batch: to queue it, and until it has run.
fn time(mut launch: impl FnMut() -> Result<()>, wait: impl Fn() -> Result<()>) -> Result<[f64; 2]> {
    let start = Instant::now();
    (0..BATCH).try_for_each(|_| launch())?;
    let queued = start.elapsed();
    wait()?;
    Ok([queued, start.elapsed()].map(|time| time.as_secs_f64() * 1e6 / f64::from(BATCH)))
}

pub fn compare(stream: &Stream) -> Result<()> {
    let (input, mut sum) = (stream.zeroed::<f32>(256)?, stream.zeroed::<f32>(256)?);
    let (mut a, mut b, mut out) = (input.view(), input.view(), sum.view_mut());

    let mut modules = warpix_examples::KERNELS.modules().iter();
    let ptx = modules
        .find(|module| module.kernel.ends_with("::add"))
        .ok_or("no `add` kernel")?;
    let module = cust::module::Module::from_ptx(ptx.ptx, &[])?;
    let (function, raw_stream) = (
        module.get_function(ptx.entry)?,
        cust::stream::Stream::new(StreamFlags::DEFAULT, None)?,
    );
    let mut header = Header {
        fault_slot: 0,
        width: 256,
        height: 1,
    };
    let mut arguments = [
        (&raw mut header).cast(),
        (&raw mut a).cast(),
        (&raw mut b).cast(),
        (&raw mut out).cast(),
    ];
    let mut raw_launch = || {
        // SAFETY: these are the entry's parameters. No index is out of range, so it needs no slot.
        let code = unsafe {
            sys::cuLaunchKernel(
                function.to_raw(),
                1,
                1,
                1,
                256,
                1,
                1,
                0,
                raw_stream.as_inner(),
                arguments.as_mut_ptr(),
                null_mut(),
            )
        };
        Ok(code.result()?)
    };
    let typed_launch = || Ok(stream.launch(Items::new(256), add(a, b, out))?);

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let raw = time(&mut raw_launch, || Ok(raw_stream.synchronize()?))?;
        rounds.push([time(typed_launch, || Ok(stream.finish()?))?, raw]);
    }
    println!("| A launch | Typed, µs | `cuLaunchKernel`, µs | Ratio |\n| --- | --- | --- | --- |");
    for (row, name) in ["Queued", "Queued and run"].into_iter().enumerate() {
        let [typed, raw] =
            [0, 1].map(|side| median(rounds.iter().map(|round| round[side][row]).collect()));
        println!("| {name} | {typed:.3} | {raw:.3} | {:.3} |", typed / raw);
    }
    Ok(())
}
