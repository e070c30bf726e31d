//! The five self-checks.

use serde::Serialize;

use super::{arguments, image, interleaved, pointers};
use crate::device::{Error, Result, Stream};

/// Runs kernels that one kind of disagreement between host and device would break.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    /// Its name in a report.
    pub name: &'static str,
    measure: fn(&Stream, Fault) -> Result<Measured>,
}

/// Whether a check is to suffer the fault that it looks for, to show that it can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The real check.
    None,
    /// A pointer is moved, arguments are swapped, or arrays overlap.
    Planted,
}

pub(super) struct Measured {
    pub passed: bool,
    pub result: String,
}

/// What one check found on one device.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// The check's name.
    pub name: &'static str,
    /// Whether the right values came back.
    pub passed: bool,
    /// What came back, or the device's error.
    pub result: String,
}

impl Check {
    /// Every check.
    pub const ALL: [Self; 5] = [
        Self::new("pointer", pointers::width),
        Self::new("arguments", arguments::measure),
        Self::new("alignment", pointers::alignment),
        Self::new("interleaved", interleaved::measure),
        Self::new("lab-shift", image::measure),
    ];

    const fn new(name: &'static str, measure: fn(&Stream, Fault) -> Result<Measured>) -> Self {
        Self { name, measure }
    }

    /// Runs the check on `stream`'s device.
    pub fn run(&self, stream: &Stream, fault: Fault) -> Finding {
        match (self.measure)(stream, fault) {
            Ok(Measured { passed, result }) => Finding {
                name: self.name,
                passed,
                result,
            },
            Err(error) => self.failed(&error),
        }
    }

    pub(super) fn failed(&self, error: &Error) -> Finding {
        Finding {
            name: self.name,
            passed: false,
            result: error.to_string(),
        }
    }
}

impl Fault {
    /// `right`, unless the fault is planted.
    pub(super) fn pick<T>(self, right: T, wrong: T) -> T {
        if self == Self::None { right } else { wrong }
    }
}
