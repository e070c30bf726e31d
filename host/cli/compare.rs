//! `warpix compare`: how far apart two images are.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueHint};

use super::convert::is_dash;
use super::settings::Measuring;
use super::{Refusal, console};
use crate::batch::{Input, InputError, Printable};
use crate::device::Stream;
use crate::formats::DecodeOptions;
use crate::ops::Comparison;
use crate::pipeline::Decoded;

#[derive(Args)]
pub(super) struct CompareArgs {
    /// A file, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    a: PathBuf,

    /// Another of the same size, in any format
    #[arg(value_hint = ValueHint::FilePath)]
    b: PathBuf,

    /// Print one JSON object, in which an infinite value is null
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    measuring: Measuring,
}

/// Prints the measures. Images that differ are no failure.
pub(super) fn run(args: CompareArgs) -> Result<ExitCode, Refusal> {
    if is_dash(&args.a) && is_dash(&args.b) {
        return Err("standard input can't hold both images".into());
    }
    let Comparison {
        pixel,
        largest_difference,
        psnr,
        ssim,
    } = match compare(&args, &args.measuring.stream()?) {
        Ok(comparison) => comparison,
        Err(message) => {
            console::complain(message);
            return Ok(ExitCode::FAILURE);
        }
    };
    let full_scale = pixel.depth.full_scale();
    let line = if args.json {
        serde_json::json!({ "largest_difference": largest_difference, "full_scale": full_scale, "psnr": psnr, "ssim": ssim }).to_string()
    } else {
        let largest = largest_difference as f32;
        format!("largest difference {largest} of {full_scale}, PSNR {psnr:.2} dB, SSIM {ssim:.6}")
    };
    writeln!(io::stdout(), "{line}")?;
    Ok(ExitCode::SUCCESS)
}

fn compare(
    CompareArgs {
        a, b, measuring, ..
    }: &CompareArgs,
    stream: &Stream,
) -> Result<Comparison, String> {
    let open = |path| {
        decode(stream, path, &measuring.decoding())
            .map_err(|error| format!("{}: {error}", Printable(path)))
    };
    (open(a)?.compare(&open(b)?))
        .map_err(|error| format!("{} and {}: {error}", Printable(&**a), Printable(&**b)))
}

/// The image in a file that the command line names.
pub(super) fn decode(
    stream: &Stream,
    path: &Path,
    options: &DecodeOptions,
) -> Result<Decoded, InputError> {
    Ok(Decoded::new(stream, Input::named(path).read()?, options)?)
}
