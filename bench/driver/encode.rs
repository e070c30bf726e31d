//! Times the JPEG encoder: `bench-encode DEVICE STREAMS FILE...` prints each file's images a
//! second, and writes the result beside it, with `.warpix.jpg` added to its name.
//!
//! The time runs from RGB on the device to a file in ordinary memory, with a thread for each stream.

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use clap::Parser;
use warpix::device::{self, Choice};
use warpix::formats::jpeg::{Encoder, marker};
use warpix::formats::{self, EncodeOptions};
use warpix::frame::Frame;

const DURATION: Duration = Duration::from_millis(250);

#[derive(Parser)]
struct Arguments {
    device: Choice,
    streams: u32,
    files: Vec<PathBuf>,
}

struct Worker {
    frame: Frame,
    encoder: Encoder,
    file: Vec<u8>,
}

impl Worker {
    fn encode(&mut self) -> device::Result<()> {
        self.file.clear();
        self.file.extend([0xFF, marker::SOI]);
        (self.encoder).encode(&mut self.file, &self.frame, &EncodeOptions::default())
    }

    fn rate(&mut self) -> device::Result<f64> {
        let (mut done, start) = (0.0, Instant::now());
        while start.elapsed() < DURATION {
            self.encode()?;
            done += 1.0;
        }
        Ok(done / start.elapsed().as_secs_f64())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let device = device::open(arguments.device)?;
    for path in arguments.files {
        let document = formats::decode(&fs::read(&path)?, &Default::default())?;
        let mut workers = Vec::new();
        for _ in 0..arguments.streams {
            let mut worker = Worker {
                frame: Frame::upload(&device.stream()?, &document.frames[0].raster)?,
                encoder: Encoder::default(),
                file: Vec::new(),
            };
            worker.encode()?;
            workers.push(worker);
        }
        let rate: device::Result<f64> = thread::scope(|scope| {
            let threads = workers
                .iter_mut()
                .map(|worker| scope.spawn(|| worker.rate()));
            let rates = Vec::from_iter(threads)
                .into_iter()
                .map(|thread| thread.join());
            rates.map(|rate| rate.expect("no worker panics")).sum()
        });
        println!("{:.1}", rate?);
        fs::write(path.with_added_extension("warpix.jpg"), &workers[0].file)?;
    }
    Ok(())
}
