//! `warpix info`: what files hold.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueHint};
use serde::Serialize;

use super::settings::Measuring;
use super::summary::counted;
use super::{Refusal, console};
use crate::batch::{Input, InputError, JsonPath, Printable, Sources};
use crate::device::Stream;
use crate::pipeline::{self, Decoded};
use crate::raster::Channels;

#[derive(Args)]
pub(super) struct InfoArgs {
    /// Files, folders, or - for standard input
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::AnyPath)]
    files: Vec<PathBuf>,

    /// Decode the pixels, and add each channel's minimum, maximum, mean and deviation
    #[arg(long)]
    stats: bool,

    /// Print JSON Lines, one record for each file
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    measuring: Measuring,
}

#[derive(Serialize)]
struct Record<'a> {
    file: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_bytes: Option<&'a [u8]>,
    #[serde(flatten)]
    description: Option<&'a Description>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct Description {
    format: &'static str,
    /// Once upright, as the operations see it.
    width: u32,
    height: u32,
    channels: &'static str,
    depth: usize,
    frames: u32,
    orientation: u8,
    profile: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<Vec<ChannelStats>>,
}

#[derive(Serialize)]
struct ChannelStats {
    channel: &'static str,
    min: f64,
    max: f64,
    mean: f64,
    deviation: f64,
}

/// Describes each file. One that can't be read fails alone.
pub(super) fn run(mut args: InfoArgs) -> Result<ExitCode, Refusal> {
    let mut status = ExitCode::SUCCESS;
    let stream = args.stats.then(|| args.measuring.stream()).transpose()?;
    // One search for each argument keeps their order.
    let inputs = std::mem::take(&mut args.files)
        .into_iter()
        .flat_map(|file| {
            let sources = Sources {
                named: vec![file],
                ..Sources::default()
            };
            sources.search(None)
        });
    for input in inputs {
        let name = Printable(input.path());
        let description = describe(&input, &args, stream.as_ref());
        if let Err(error) = &description {
            console::complain(format_args!("{name}: {error}"));
            status = ExitCode::FAILURE;
        }
        let line = match &description {
            _ if args.json => serde_json::to_string(&Record {
                file: JsonPath(input.path()).text(),
                file_bytes: JsonPath(input.path()).bytes(),
                description: description.as_ref().ok(),
                error: description.as_ref().err().map(ToString::to_string),
            })?,
            Ok(description) => format!("{name}: {description}"),
            Err(_) => continue,
        };
        match writeln!(io::stdout(), "{line}") {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            result => result?,
        }
    }
    Ok(status)
}

/// With a stream, it measures the pixels too.
fn describe(
    input: &Input,
    args: &InfoArgs,
    stream: Option<&Stream>,
) -> Result<Description, InputError> {
    let file = input.read()?;
    let header = pipeline::probe(&file)?;
    let measure = |stream| Decoded::new(stream, &file, &args.measuring.decoding())?.statistics();
    let stats = stream.map(measure).transpose()?.map(|channels| {
        let stats = channels.into_iter().map(|(channel, stats)| ChannelStats {
            channel,
            min: stats.min,
            max: stats.max,
            mean: stats.mean,
            deviation: stats.deviation(),
        });
        stats.collect()
    });
    let size = header.upright_size();
    Ok(Description {
        format: header.format.name(),
        width: size.width,
        height: size.height,
        channels: match header.pixel.channels {
            Channels::Gray => "gray",
            Channels::GrayAlpha => "gray+alpha",
            Channels::Rgb => "RGB",
            Channels::Rgba => "RGBA",
        },
        depth: 8 * header.pixel.depth.bytes(),
        frames: header.frames,
        orientation: header.orientation.to_exif(),
        profile: (header.profile).map(|profile| profile.description().unwrap_or("unnamed".into())),
        stats,
    })
}

impl Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let float = if self.depth == 32 { " float" } else { "" };
        write!(f, "{} {}x{}, ", self.format, self.width, self.height)?;
        write!(f, "{}-bit{float} {}, ", self.depth, self.channels)?;
        write!(f, "{}, ", counted(self.frames.into(), "frame"))?;
        if self.orientation != 1 {
            write!(f, "EXIF orientation {}, ", self.orientation)?;
        }
        match &self.profile {
            Some(profile) => write!(f, "profile {}", Printable(profile))?,
            None => f.write_str("no profile")?,
        }
        for stats in self.stats.iter().flatten() {
            let (min, max) = (stats.min as f32, stats.max as f32);
            write!(f, "\n  {:5}  min {min}  max {max}", stats.channel)?;
            write!(
                f,
                "  mean {:.4}  deviation {:.4}",
                stats.mean, stats.deviation
            )?;
        }
        Ok(())
    }
}
