//! The commands, and the arguments that name files. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

use super::compare::CompareArgs;
use super::info::InfoArgs;
use super::settings::Processing;

const USAGE: &str = "\
warpix INPUT... -o OUTPUT [OPERATION...] [SETTING...]
       warpix COMMAND [ARGUMENT...]";

const ABOUT: &str = "\
Converts, resizes and adjusts images, on an NVIDIA GPU if there is one and on the CPU if not.

Operations apply left to right, and may repeat. With none, the image is converted. A photo is \
always turned upright. Its depth, transparency, frames and colour profile are kept where the \
output can hold them, and its location is removed. An output appears whole or not at all, and \
no existing file is touched without --overwrite.";

const EXAMPLES: &str = "\
Sizes:
  800x600, 800x (the width), x600 (the height), 800 (the longer side) or 50%.
  A comma-separated list writes one output for each size, from one decode.

Examples:
  warpix photo.jpg -o small.webp --resize 1600
  warpix shoot/ -o web/ --shrink 2048 --quality 80
  warpix shoot/ -o 'web/{dir}/{stem}-{width}.jpg' --resize 400x,800x,1600x
  find data -name '*.jpg' | warpix --files-from - -o 224/ --resize 224 --shard 3/8

Exit status:
  0  all done
  1  an input failed, and the others were written
  2  a wrong command line or colliding names, and nothing was written";

/// Converts, resizes and adjusts images, on the GPU or the CPU
#[derive(Parser)]
#[command(
    name = "warpix",
    version,
    long_about = ABOUT,
    override_usage = USAGE,
    after_help = EXAMPLES,
    max_term_width = 100,
    arg_required_else_help = true,
    args_override_self = true,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    disable_help_subcommand = true
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub processing: Processing,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show the format, size, depth, frames and profile of images
    Info(InfoArgs),
    /// Show the largest difference, PSNR and SSIM between two images
    Compare(CompareArgs),
    /// Describe the driver and the GPUs, and test that every device agrees with the host
    Doctor {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Draw a sample picture, and write it through any operations
    Sample {
        /// Where to write it, in any form that -o takes
        #[arg(value_hint = ValueHint::AnyPath)]
        file: PathBuf,
        #[command(flatten)]
        processing: Box<Processing>,
    },
    /// Print the script that completes warpix's arguments in a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a folder, for a package
    #[command(hide = true)]
    WriteManPages { folder: PathBuf },
}

#[derive(Args)]
#[command(next_help_heading = "Inputs and outputs")]
pub(super) struct Files {
    /// Files, folders, or - for standard input
    ///
    /// A folder is searched to any depth for files with an image extension. The content decides
    /// an input's format. Put names that start with a dash after --.
    #[arg(value_name = "INPUT", required_unless_present = "files_from", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,

    /// A file, a folder, a template, or - for standard output
    ///
    /// A file's extension picks its format. A folder ends in / or exists: the input tree is
    /// mirrored in it, and formats are kept. A template holds any of {dir}, {stem}, {ext}, {width}
    /// and {height}. Missing folders are made.
    #[arg(short, long, required = true, value_hint = ValueHint::AnyPath)]
    pub output: Option<PathBuf>,

    /// Take inputs from a list, one path a line; - reads it from standard input
    ///
    /// In an output folder, and in {dir}, each input keeps the folders of its listed path.
    #[arg(long, value_name = "FILE")]
    pub files_from: Option<PathBuf>,

    /// The list's paths are separated by NUL, as from find -print0
    #[arg(short = '0', long, requires = "files_from")]
    pub null: bool,

    /// Process only the I-th of N disjoint parts of the inputs, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<crate::batch::Shard>,
}
