//! Times operations on frames that are already on the device: `bench-kernels DEVICE`.
//!
//! Each line of standard input is a [`Request`] in JSON. The answer is a line with the milliseconds
//! for one frame and the result's shape, and the result's samples go to the request's `output`.

mod library;
mod unlisted;

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;
use std::{fs, io};

use clap::Parser;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{ResizeOptions, Resizer};
use warpix::device::{self, Stream};
use warpix::frame::Frame;
use warpix::ops::{CATALOG, Context, Operation, Settings, fuse};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(serde::Deserialize)]
struct Request {
    /// Raw samples, of this height, width, channels and bytes in a sample.
    input: PathBuf,
    shape: [u32; 4],
    output: Option<PathBuf>,
    /// Flags without their dashes, each with its value. [`unlisted`] has a few more.
    steps: Vec<(String, String)>,
    /// Flags such as `--filter=box`.
    settings: Vec<String>,
    /// Time `fast_image_resize` to the size that the steps give, instead of warpix.
    fast_image_resize: bool,
    /// Time [`library`] calls, with their copies to and from the device.
    library: bool,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct SettingFlags {
    #[command(flatten)]
    settings: Settings,
}

struct Timed {
    milliseconds: f64,
    result: Raster,
}

fn main() -> Result<()> {
    let choice = std::env::args()
        .nth(1)
        .ok_or("usage: bench-kernels cpu|gpu")?
        .parse()?;
    let stream = device::open(choice)?.stream()?;
    for line in io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        let answer = match request.run(&stream) {
            Ok(Timed {
                milliseconds,
                result,
            }) => {
                if let Some(output) = &request.output {
                    fs::write(output, result.bytes())?;
                }
                let (Size { width, height }, pixel) = (result.size(), result.pixel_type());
                serde_json::json!({ "ms": milliseconds, "shape": [height, width, pixel.channels.count(), pixel.depth.bytes()] })
            }
            Err(error) => serde_json::json!({ "error": error.to_string() }),
        };
        println!("{answer}");
        stream.release_memory();
    }
    Ok(())
}

/// The median of five runs of `work`, after one to warm up.
fn median_milliseconds(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..6 {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times[1..].sort_by(f64::total_cmp);
    Ok(times[3])
}

fn operation(flag: &str, value: &str) -> Result<Arc<dyn Operation>> {
    match CATALOG.iter().find(|spec| spec.flag == flag) {
        Some(spec) => Ok((spec.parse)(value)?.remove(0)),
        None => unlisted::operation(flag, value),
    }
}

impl Request {
    fn run(&self, stream: &Stream) -> Result<Timed> {
        let [height, width, channels, bytes] = self.shape;
        let depth = Depth::ALL
            .into_iter()
            .find(|depth| depth.bytes() == bytes as usize)
            .ok_or("no such depth")?;
        let mut source = Raster::zeroed(
            Size::new(width, height),
            PixelType::new(Channels::ALL[channels as usize - 1], depth),
        );
        source.bytes_mut().copy_from_slice(&fs::read(&self.input)?);

        let settings = SettingFlags::try_parse_from(&self.settings)?.settings;
        if self.library {
            return library::time(stream, settings, &self.steps, source);
        }
        let operations = self
            .steps
            .iter()
            .map(|(flag, value)| operation(flag, value))
            .collect::<Result<Vec<_>>>()?;
        if self.fast_image_resize {
            return fast_image_resize(
                &source,
                operations[0].output_size(source.size()).ok_or("no size")?,
            );
        }
        warpix(stream, settings, &fuse(operations), &source)
    }
}

fn warpix(
    stream: &Stream,
    settings: Settings,
    operations: &[Arc<dyn Operation>],
    source: &Raster,
) -> Result<Timed> {
    // A GPU takes eight frames in turn, so that its cache doesn't hold them.
    let (copies, rounds) = if stream.device().is_gpu() {
        (8, 4)
    } else {
        (1, 1)
    };
    let frames = (0..copies)
        .map(|_| Frame::upload(stream, source))
        .collect::<device::Result<Vec<_>>>()?;
    let (mut context, mut results) = (Context::new(stream.clone(), settings), Vec::new());
    let milliseconds = median_milliseconds(|| {
        for _ in 0..rounds {
            results.clear();
            for frame in &frames {
                let mut result = None;
                for operation in operations {
                    result = Some(operation.apply(&mut context, result.as_ref().unwrap_or(frame))?);
                }
                results.push(result.ok_or("no steps")?);
            }
        }
        Ok(stream.finish()?)
    })?;
    Ok(Timed {
        milliseconds: milliseconds / f64::from(copies * rounds),
        result: results[0].download()?,
    })
}

fn fast_image_resize(source: &Raster, size: Size) -> Result<Timed> {
    let from = TypedImageRef::<U8x3>::from_buffer(
        source.size().width,
        source.size().height,
        source.bytes(),
    )?;
    let (mut bytes, mut resizer) = (vec![0; 3 * size.area() as usize], Resizer::new());
    let mut to = TypedImage::<U8x3>::from_buffer(size.width, size.height, &mut bytes)?;
    let milliseconds =
        median_milliseconds(|| Ok(resizer.resize_typed(&from, &mut to, &ResizeOptions::new())?))?;
    Ok(Timed {
        milliseconds,
        result: Raster::new(size, Channels::Rgb, Samples::U8(bytes)),
    })
}
