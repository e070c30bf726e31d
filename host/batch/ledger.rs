//! Which input reads each file and which writes it, so that two never land on one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::location::{Location, Locator};
use super::{Destination, Input, PlanError};

/// The readers and writers of files, each an index into the list of inputs.
#[derive(Default)]
pub(super) struct Ledger {
    locator: Locator,
    /// Whether `a.JPG` and `a.jpg` are one file.
    ignores_case: bool,
    readers: HashMap<Location, usize>,
    writers: Mutex<HashMap<Location, usize>>,
}

impl Ledger {
    /// An empty ledger, for a disk that `ignores_case` or not.
    pub fn new(ignores_case: bool) -> Self {
        Self {
            ignores_case,
            ..Self::default()
        }
    }

    /// Notes that `reader` reads `path`.
    pub fn add_reader(&mut self, path: &Path, reader: usize) {
        let location = self.locator.locate(path);
        self.readers.insert(self.as_on_disk(location), reader);
    }

    /// Notes that nothing reads `path` after all.
    pub fn remove_reader(&mut self, path: &Path) {
        self.readers.remove(&self.locate(path));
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
    pub fn claim(
        &self,
        output: &Path,
        writer: usize,
        inputs: &[Input],
        destination: &Destination,
    ) -> Result<(), PlanError> {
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
                apart_by: destination.field_apart(&inputs[owner], &inputs[writer]),
            }),
        }
    }

    fn locate(&self, path: &Path) -> Location {
        self.as_on_disk((self.locator.recall(path)).unwrap_or_else(|| Location::of(path)))
    }

    fn as_on_disk(&self, location: Location) -> Location {
        if self.ignores_case {
            location.folded()
        } else {
            location
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_in_case_collide_where_the_disk_ignores_it() {
        let inputs = ["été.JPG", "Été.jpg"].map(|name| Input::from_bytes(name, Vec::new()));
        let out = Destination::new(Path::new("out/"), None).unwrap();
        for ignores_case in [false, true] {
            let ledger = Ledger::new(ignores_case);
            ledger
                .claim(Path::new("out/été.JPG"), 0, &inputs, &out)
                .unwrap();
            let second = ledger.claim(Path::new("out/Été.jpg"), 1, &inputs, &out);
            assert_eq!(second.is_err(), ignores_case);
        }
    }
}
