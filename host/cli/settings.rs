//! The settings of a conversion. Doc comments on fields are the text of `--help`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;

use super::steps::Steps;
use crate::batch::Existing;
use crate::device::{self, Choice, Stream};
use crate::formats::{
    Compression, DecodeOptions, EncodeOptions, ExtraBands, Format, MetadataPolicy, Quality,
    Subsampling,
};
use crate::ops;
use crate::pipeline::Recipe;

#[derive(Args)]
pub(super) struct Processing {
    #[command(flatten)]
    steps: Steps,
    #[command(flatten, next_help_heading = "Settings of operations")]
    operations: ops::Settings,
    #[command(flatten)]
    pub encoding: Encoding,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
#[command(next_help_heading = "Formats")]
pub(super) struct Encoding {
    /// Write jpeg, png, webp, gif, tiff, bmp, pnm, pam or avif [default: the input's]
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,

    /// The quality of JPEG, WebP and AVIF, from 1 to 100
    #[arg(long, value_name = "N", default_value_t)]
    quality: Quality,

    /// Chroma subsampling: 4:4:4, 4:2:2 or 4:2:0 [default: 4:2:0 below quality 90, then 4:4:4]
    #[arg(long, value_name = "J:A:B")]
    subsampling: Option<Subsampling>,

    /// Write progressive JPEG
    #[arg(long)]
    progressive: bool,

    /// Write lossless WebP or AVIF
    #[arg(long)]
    lossless: bool,

    /// How hard to work for a smaller PNG, TIFF, WebP or AVIF: none, fast or best
    #[arg(long, value_name = "EFFORT", default_value = "fast")]
    compression: Compression,

    /// Which metadata to keep: safe, all or none
    ///
    /// safe keeps the profile, author, copyright, caption, date, camera and exposure, and drops
    /// location, serial numbers and maker notes. none converts to sRGB first. An embedded preview
    /// is never carried over.
    #[arg(long, value_name = "POLICY", default_value = "safe")]
    metadata: MetadataPolicy,

    #[command(flatten)]
    decoding: Decoding,
}

#[derive(Args)]
struct Decoding {
    /// Take only this frame or page, counted from 1 [default: all]
    #[arg(long, value_name = "N", value_parser = ordinal::<NonZeroU32>)]
    frame: Option<NonZeroU32>,

    /// What becomes of a band that is neither colour nor alpha: drop or alpha [default: an error]
    #[arg(long, value_name = "CHOICE")]
    extra_bands: Option<ExtraBands>,

    /// Refuse an image with more pixels than this in all its frames, such as 50M
    #[arg(long, value_name = "N", default_value = "1G", value_parser = amount)]
    max_pixels: u64,
}

#[derive(Args)]
pub(super) struct Measuring {
    #[command(flatten)]
    decoding: Decoding,

    /// Measure on auto, cpu, gpu or gpu:N. It never changes the figures, and auto is the CPU
    #[arg(long, env = "WARPIX_DEVICE", default_value = "auto")]
    device: Choice,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub(super) struct Running {
    /// Replace outputs that exist
    #[arg(long, conflicts_with = "skip_existing")]
    overwrite: bool,

    /// Leave outputs that exist, which finishes an interrupted batch
    #[arg(long)]
    skip_existing: bool,

    /// Run on auto, cpu, gpu or gpu:N
    ///
    /// It changes the speed, never the bytes written. auto starts a GPU only for a job that is
    /// large enough to gain from it. gpu without one is an error.
    #[arg(long, env = "WARPIX_DEVICE", default_value = "auto")]
    pub device: Choice,

    /// How many images to work on at once [default: the cores]
    #[arg(short, long, value_name = "N", value_parser = ordinal::<NonZeroUsize>)]
    pub jobs: Option<NonZeroUsize>,

    /// The memory for images in progress, such as 2GiB [default: half of what is free]
    ///
    /// An image that needs more than this runs alone.
    #[arg(long, value_name = "SIZE", value_parser = amount)]
    pub memory: Option<u64>,

    /// Write JSON Lines, one record for each input; - writes them to standard output
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,

    /// Read the headers and list the outputs, but write no file
    #[arg(short = 'n', long)]
    pub dry_run: bool,

    /// Print only errors
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,

    /// Print a line for each output
    #[arg(short, long)]
    pub verbose: bool,
}

impl Processing {
    /// What to do to every image.
    pub fn recipe(&self) -> Recipe {
        let encoding = &self.encoding;
        let recipe = Recipe {
            decode: encoding.decoding.options(),
            steps: Vec::new(),
            settings: self.operations.clone(),
            encode: EncodeOptions {
                quality: encoding.quality,
                subsampling: encoding.subsampling,
                progressive: encoding.progressive,
                lossless: encoding.lossless,
                compression: encoding.compression,
                metadata: encoding.metadata,
                background: self.operations.background,
            },
        };
        self.steps.0.iter().cloned().fold(recipe, Recipe::then_step)
    }
}

impl Decoding {
    fn options(&self) -> DecodeOptions {
        DecodeOptions {
            max_pixels: self.max_pixels,
            frame: self.frame,
            extra_bands: self.extra_bands,
        }
    }
}

impl Measuring {
    /// What to decode.
    pub fn decoding(&self) -> DecodeOptions {
        self.decoding.options()
    }

    /// A stream to measure on. An image or two are done before a GPU would have started.
    pub fn stream(&self) -> device::Result<Stream> {
        device::open(if self.device == Choice::Auto {
            Choice::Cpu
        } else {
            self.device
        })?
        .stream()
    }
}

impl Running {
    /// What to do when an output exists.
    pub fn existing(&self) -> Existing {
        match (self.overwrite, self.skip_existing) {
            (true, _) => Existing::Overwrite,
            (_, true) => Existing::Skip,
            _ => Existing::Refuse,
        }
    }
}

fn ordinal<T: FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|_| "expected a whole number from 1")
}

fn amount(text: &str) -> Result<u64, &'static str> {
    (parse_size::parse_size(text).ok())
        .filter(|&amount| amount > 0)
        .ok_or("expected a number above 0, perhaps with k, M, G, KiB, MiB or GiB after it")
}
