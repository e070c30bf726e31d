//! The operations' flags, built from their catalog and read back in the order they were given.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::{Refusal, compare};
use crate::device::Device;
use crate::formats::{DecodeOptions, Profile};
use crate::ops::{CATALOG, Spec};
use crate::pipeline::Step;

const HEADING: &str = "Operations, applied left to right";
const TO_PROFILE: &str = "to-profile";
const OVERLAY: &str = "overlay";

/// The steps of a command line, left to right.
pub(super) struct Steps(pub Vec<Step>);

fn flag(name: &'static str, help: &'static str) -> Arg {
    let arg = Arg::new(name).long(name).action(ArgAction::Append);
    arg.help(help).help_heading(HEADING)
}

fn operation(spec: &Spec) -> Arg {
    let parse = spec.parse;
    let arg =
        flag(spec.flag, spec.help).value_parser(move |text: &str| parse(text).map(Step::Apply));
    match spec.value_name {
        Some(name) => arg.value_name(name).allow_hyphen_values(true),
        // A value, though an empty one, makes clap record the place of every repeat.
        None => arg.num_args(0).default_missing_value(""),
    }
}

fn to_profile() -> Arg {
    let parse = |name| {
        profile(name)
            .map(Step::ToProfile)
            .map_err(|error| error.to_string())
    };
    flag(
        TO_PROFILE,
        "Convert the colours to srgb, p3 or an ICC profile",
    )
    .value_name("srgb|p3|FILE")
    .value_parser(PathBufValueParser::new().try_map(parse))
}

fn profile(name: PathBuf) -> Result<Profile, Refusal> {
    Ok(match name.as_os_str().to_ascii_lowercase().to_str() {
        Some("srgb") => Profile::srgb(),
        Some("p3") => Profile::display_p3(),
        _ => Profile::parse(fs::read(name)?)?,
    })
}

fn overlay() -> Arg {
    let parse = |file: PathBuf| read_overlay(&file).map_err(|error| error.to_string());
    flag(
        OVERLAY,
        "Composite an image on top, by --gravity, --margin and --opacity",
    )
    .value_name("FILE")
    .value_parser(PathBufValueParser::new().try_map(parse))
}

/// The file is decoded here, once for the whole batch.
fn read_overlay(file: &Path) -> Result<Step, Refusal> {
    let decoded = compare::decode(&Device::cpu().stream()?, file, &DecodeOptions::default())?;
    Ok(Step::Apply(vec![Arc::new(decoded.to_overlay()?)]))
}

impl Args for Steps {
    fn augment_args(command: Command) -> Command {
        command
            .args(CATALOG.iter().map(operation))
            .args([overlay(), to_profile()])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Steps {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = CATALOG
            .iter()
            .map(|spec| spec.flag)
            .chain([OVERLAY, TO_PROFILE]);
        let mut placed: Vec<(usize, &Step)> = flags
            .filter_map(|flag| Some(matches.indices_of(flag)?.zip(matches.get_many(flag)?)))
            .flatten()
            .collect();
        placed.sort_by_key(|&(place, _)| place);
        Ok(Self(
            placed.into_iter().map(|(_, step)| step.clone()).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
