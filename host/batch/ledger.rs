//! Which input reads each file and which writes it, so that two never land on one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::location::{Location, Locator};
use super::{Input, PlanError};

/// The readers and writers of files, each an index into the list of inputs.
#[derive(Default)]
pub(super) struct Ledger {
    locator: Locator,
    readers: HashMap<Location, usize>,
    writers: Mutex<HashMap<Location, usize>>,
}

impl Ledger {
    /// Notes that `reader` reads `path`.
    pub fn add_reader(&mut self, path: &Path, reader: usize) {
        self.readers.insert(self.locator.locate(path), reader);
    }

    /// Notes that nothing reads `path` after all.
    pub fn remove_reader(&mut self, path: &Path) {
        self.readers.remove(&self.locator.locate(path));
    }

    /// Looks up the folder of an output now, so that the workers don't have to.
    pub fn expect(&mut self, output: &Path) {
        self.locator.locate(output);
    }

    /// The input that reads `path`.
    pub fn reader(&self, path: &Path) -> Option<usize> {
        if self.readers.is_empty() {
            return None;
        }
        self.readers.get(&self.locate(path)).copied()
    }

    /// Gives `output` to `writer`, unless another of `inputs` reads or writes it.
    pub fn claim(&self, output: &Path, writer: usize, inputs: &[Input]) -> Result<(), PlanError> {
        let path_of = |index: usize| inputs[index].path.clone();
        let location = self.locate(output);
        if (self.readers.get(&location)).is_some_and(|&reader| reader != writer) {
            return Err(PlanError::OutputIsInput {
                input: path_of(writer),
                output: output.to_owned(),
            });
        }
        let mut writers = self.writers.lock().unwrap_or_else(PoisonError::into_inner);
        match *writers.entry(location).or_insert(writer) {
            owner if owner == writer => Ok(()),
            owner => Err(PlanError::Collision {
                first: path_of(owner),
                second: path_of(writer),
                output: output.to_owned(),
            }),
        }
    }

    fn locate(&self, path: &Path) -> Location {
        (self.locator.recall(path)).unwrap_or_else(|| Location::of(path))
    }
}
