//! The command line: arguments, progress and messages.

mod allocator;
mod args;
mod compare;
mod console;
mod convert;
mod doctor;
mod info;
mod interrupt;
mod sample;
mod settings;
mod steps;
mod summary;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Cli, Command};

/// Why a command couldn't start.
type Refusal = Box<dyn std::error::Error>;

/// The exit status of a command that couldn't start, and so wrote nothing.
const REFUSED: u8 = 2;

/// Runs the command that the process's arguments describe.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    console::quieten_panics();
    console::quieten_codecs();
    let result = match cli.command {
        None => convert::files(cli.files, cli.processing),
        Some(Command::Info(args)) => info::run(args),
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Doctor { json }) => doctor::run(json),
        Some(Command::Sample { file, processing }) => convert::sample(&file, *processing),
        Some(Command::Completions { shell }) => completions(shell),
        Some(Command::WriteManPages { folder }) => man_pages(&folder),
    };
    result.unwrap_or_else(|refusal| {
        console::complain(refusal);
        ExitCode::from(REFUSED)
    })
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode, Refusal> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "warpix", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

fn man_pages(folder: &Path) -> Result<ExitCode, Refusal> {
    clap_mangen::generate_to(Cli::command(), folder)?;
    Ok(ExitCode::SUCCESS)
}
