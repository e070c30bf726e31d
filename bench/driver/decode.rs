//! Times the GPU's JPEG decoder: `bench-decode STREAMS FILE...` prints each file's images a second.
//!
//! The time runs from a file in ordinary memory to RGB on the device, with a thread for each stream.

use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use warpix::device::{self, Choice, Stream};
use warpix::formats::jpeg::{Markers, decoder};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const DURATION: Duration = Duration::from_millis(200);

fn decode(stream: &Stream, file: &[u8]) -> Result<()> {
    let markers = Markers::read(file)?;
    let plan = decoder::Plan::new(&markers).ok_or("the kernels don't take this kind of file")?;
    decoder::decode(stream, &plan)?.map_err(|doubt| format!("doubt: {doubt:?}"))?;
    Ok(())
}

fn rate(streams: &[Stream], file: &[u8]) -> Result<f64> {
    streams.iter().try_for_each(|stream| decode(stream, file))?;
    let (done, start) = (AtomicU32::new(0), Instant::now());
    let work = |stream| {
        while start.elapsed() < DURATION {
            decode(stream, file).expect("it was decoded once");
            done.fetch_add(1, Relaxed);
        }
    };
    thread::scope(|scope| {
        for stream in streams {
            scope.spawn(move || work(stream));
        }
    });
    Ok(f64::from(done.into_inner()) / start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let count = arguments
        .next()
        .ok_or("usage: bench-decode STREAMS FILE...")?;
    let device = device::open(Choice::Gpu(0))?;
    let streams = (0..count.parse()?).map(|_: u32| device.stream());
    let streams = streams.collect::<device::Result<Vec<_>>>()?;
    for path in arguments {
        println!("{:.0}", rate(&streams, &fs::read(path)?)?);
    }
    Ok(())
}
