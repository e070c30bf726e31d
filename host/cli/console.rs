//! What the user sees while a batch runs: the progress bar, and a line for each thing of note.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::{env, panic};

use indicatif::{ProgressBar, ProgressStyle};

use super::convert::is_dash;
use super::settings::Running;
use crate::batch::{Outcome, Output, Printable, Status};

const BAR: &str = "{wide_bar} {human_pos}/{human_len}  {per_sec:0}  {eta} left";

/// Prints an error on one line, whatever names and libraries have put in it.
pub(super) fn complain(error: impl Display) {
    say(format_args!("warpix: {}", Printable(error.to_string())));
}

/// One write keeps the lines of several threads apart. A closed stream must not stop the batch.
fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A panic on one image is told as that input's failure; `RUST_BACKTRACE` brings back the details.
pub(super) fn quieten_panics() {
    let tell = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !crate::pipeline::is_containing_panics() || env::var_os("RUST_BACKTRACE").is_some() {
            tell(panic);
        }
    }));
}

/// Codecs that libheif loads print their own complaints, with no file's name, through C's `stderr`.
/// That stream is pointed elsewhere. Rust doesn't use it, and tells each failure once.
pub(super) fn quieten_codecs() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: glibc documents `stderr` as a variable to assign to, and no other thread has started.
    unsafe {
        unsafe extern "C" {
            static mut stderr: *mut libc::FILE;
        }
        let nowhere = libc::fopen(c"/dev/null".as_ptr(), c"we".as_ptr());
        if !nowhere.is_null() {
            stderr = nowhere;
        }
    }
}

/// The terminal, during one batch.
#[derive(Clone)]
pub(super) struct Console {
    bar: Option<ProgressBar>,
    is_quiet: bool,
    is_verbose: bool,
    /// A dry run lists its outputs on standard output, unless the report goes there.
    lists_plans: bool,
}

impl Console {
    /// Starts the progress bar, if there are several `inputs` and a terminal to show it on.
    pub fn new(running: &Running, inputs: usize) -> Self {
        let has_bar = inputs > 1 && !running.quiet && io::stderr().is_terminal();
        let bar = has_bar.then(|| {
            let style = ProgressStyle::with_template(BAR).expect("the template is valid");
            ProgressBar::new(inputs as u64).with_style(style)
        });
        Self {
            bar,
            is_quiet: running.quiet,
            is_verbose: running.verbose,
            lists_plans: !running.report.as_deref().is_some_and(is_dash),
        }
    }

    /// Counts one input, and prints what the user asked to hear of it.
    pub fn show(&self, outcome: &Outcome) {
        let input = Printable(outcome.input);
        for output in &outcome.outputs {
            let path = Printable(&output.path);
            if output.status == Status::Planned && self.lists_plans {
                self.above_bar(|| _ = writeln!(io::stdout(), "{input} -> {path}"));
            } else if self.is_verbose {
                let details = details(outcome, output);
                self.above_bar(|| say(format_args!("{input} -> {path} ({details})")));
            }
        }
        if let Some(error) = &outcome.error {
            self.above_bar(|| complain(format_args!("{input}: {error}")));
        }
        if let Some(bar) = &self.bar {
            bar.inc(1);
        }
    }

    /// Takes the bar away, and prints a last line.
    pub fn finish(&self, last_line: impl Display) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
        if !self.is_quiet {
            say(last_line);
        }
    }

    fn above_bar(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

fn details(outcome: &Outcome, output: &Output) -> String {
    match (output.size, output.bytes, outcome.device) {
        (Some(size), Some(bytes), Some(device)) => {
            format!(
                "{size}, {}, {}",
                indicatif::HumanBytes(bytes),
                device.name()
            )
        }
        _ if output.status == Status::Skipped => "exists, skipped".to_owned(),
        _ => "not written".to_owned(),
    }
}
