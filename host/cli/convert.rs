//! The main command: plan a batch, run it, and tell how it went.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::thread;

use super::args::Files;
use super::console::{self, Console};
use super::settings::{Processing, Running};
use super::summary::Summary;
use super::{Refusal, allocator, interrupt, sample};
use crate::batch::{
    self, Destination, Devices, Input, Plan, Printable, Report, Separator, Shard, Sources,
};
use crate::formats::{self, Compression, EncodeOptions, Format};

/// Converts the files that the command line names.
pub(super) fn files(files: Files, processing: Processing) -> Result<ExitCode, Refusal> {
    let mut sources = Sources {
        named: files.inputs,
        ..Sources::default()
    };
    if let Some(list) = &files.files_from {
        if is_dash(list) && sources.named.iter().any(|input| is_dash(input)) {
            return Err("standard input can't hold both the list and an image".into());
        }
        let separator = if files.null {
            Separator::Nul
        } else {
            Separator::Line
        };
        sources.listed = read_list(list, separator)
            .map_err(|error| format!("can't read the list {}: {error}", Printable(list)))?;
    }
    let output = files.output.expect("clap requires an output");
    convert(
        sources,
        &output,
        files.shard.unwrap_or_default(),
        processing,
    )
}

/// Converts the sample picture.
pub(super) fn sample(output: &Path, processing: Processing) -> Result<ExitCode, Refusal> {
    let quickly = EncodeOptions {
        compression: Compression::None,
        ..EncodeOptions::default()
    };
    let png = formats::encode(sample::draw().into(), Format::Png, &quickly)?;
    let sources = Sources {
        ready: vec![Input::from_bytes("sample.png", png)],
        ..Sources::default()
    };
    convert(sources, output, Shard::default(), processing)
}

fn convert(
    sources: Sources,
    output: &Path,
    shard: Shard,
    processing: Processing,
) -> Result<ExitCode, Refusal> {
    let summary = Summary::start();
    let running = &processing.running;
    let destination = Destination::new(output, processing.encoding.format)?;
    if destination.is_stdout() {
        check_stdout_is_free(running)?;
    }
    let settings = batch::Settings {
        jobs: size_thread_pool(running.jobs),
        memory: running.memory,
        dry_run: running.dry_run,
    };
    if let Some(memory) = settings.memory {
        allocator::fit_within(memory, settings.jobs);
    }
    let recipe = processing.recipe();
    let plan = Plan::new(sources, recipe, destination, running.existing(), shard)?;
    let devices = Devices::open(running.device)?;
    let report = match &running.report {
        Some(path) if is_dash(path) => Some(Report::Stdout),
        Some(path) if !running.dry_run => Some(Report::create(path, running.existing())?),
        _ => None,
    };

    let console = Console::new(running, plan.len());
    let report_error = OnceLock::new();
    interrupt::watch(console.clone(), running.existing());
    batch::run(&plan, &devices, settings, |outcome| {
        summary.add(&outcome);
        console.show(&outcome);
        if let Some(Err(error)) = report.as_ref().map(|report| report.add(&outcome)) {
            report_error.get_or_init(|| error);
        }
    });
    console.finish(&summary);
    if let Some(error) = devices.start_error() {
        console.finish(format_args!("The GPU wasn't used: {error}"));
    }
    if let Some(error) = report_error.get() {
        console::complain(format_args!("the report is incomplete: {error}"));
    }
    let has_failed = summary.has_failures() || report_error.get().is_some();
    Ok(ExitCode::from(u8::from(has_failed)))
}

fn check_stdout_is_free(running: &Running) -> Result<(), &'static str> {
    if running.dry_run {
        Ok(())
    } else if running.report.as_deref().is_some_and(is_dash) {
        Err("standard output can't take both the image and the report")
    } else if io::stdout().is_terminal() {
        Err("standard output is a terminal; redirect it, or give -o a file's name")
    } else {
        Ok(())
    }
}

/// The number of workers. The CPU device's threads follow `--jobs` too, up to the cores.
fn size_thread_pool(jobs: Option<NonZeroUsize>) -> NonZeroUsize {
    let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    if let Some(jobs) = jobs.filter(|&jobs| jobs < cores) {
        // It fails only where the pool has started, and then any size works.
        let _ = (rayon::ThreadPoolBuilder::new().num_threads(jobs.get())).build_global();
    }
    jobs.unwrap_or(cores)
}

fn read_list(list: &Path, separator: Separator) -> io::Result<Vec<PathBuf>> {
    if is_dash(list) {
        batch::read_list(io::stdin(), separator)
    } else {
        batch::read_list(File::open(list)?, separator)
    }
}

pub(super) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}
