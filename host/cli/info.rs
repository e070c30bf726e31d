//! `warpix info`: what files hold.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueHint};
use serde::Serialize;

use super::settings::PixelLimit;
use super::statistics::{self, Statistics};
use super::summary::counted;
use super::{Refusal, console};
use crate::batch::{Input, InputError, JsonPath, Printable, Sources};
use crate::formats::DecodeOptions;
use crate::pipeline;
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
    limit: PixelLimit,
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
    stats: Option<Vec<Statistics>>,
}

/// Describes each file. One that can't be read fails alone.
pub(super) fn run(mut args: InfoArgs) -> Result<ExitCode, Refusal> {
    let mut status = ExitCode::SUCCESS;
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
        let description = describe(&input, &args);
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

fn describe(input: &Input, args: &InfoArgs) -> Result<Description, InputError> {
    let file = input.read()?;
    let header = pipeline::probe(&file)?;
    let options = DecodeOptions {
        max_pixels: args.limit.max_pixels,
        frame: None,
    };
    let document = args.stats.then(|| pipeline::inspect(&file, &options));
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
        stats: document.transpose()?.as_ref().map(statistics::of),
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
