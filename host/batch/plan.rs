//! A batch, checked before anything is written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::input::Origin;
use super::ledger::Ledger;
use super::location::{folder_of, resolve};
use super::{Destination, Input, PlanError, Shard, Sources, atomic};
use crate::pipeline::{self, Recipe};

/// What to do when an output exists already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Fail that input.
    #[default]
    Refuse,
    /// Replace the file.
    Overwrite,
    /// Take it as done.
    Skip,
}

/// Inputs, what to do to them, and names for the results that are known not to collide.
pub struct Plan {
    pub(super) recipe: Recipe,
    pub(super) destination: Destination,
    pub(super) existing: Existing,
    /// The outputs' folder didn't exist, so there is no need to look for each one.
    pub(super) is_fresh: bool,
    /// Those of every shard.
    inputs: Vec<Input>,
    /// Indices of the inputs to process.
    queue: Vec<usize>,
    ledger: Ledger,
}

/// One input of a plan, in its turn.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    plan: &'a Plan,
    index: usize,
    /// This input and those after it.
    pub remaining: usize,
}

/// The name of an output, and the index of its input.
struct Foreseen {
    writer: usize,
    output: PathBuf,
}

impl Plan {
    /// Finds the inputs and checks their outputs' names, across all shards.
    pub fn new(
        sources: Sources,
        recipe: Recipe,
        destination: Destination,
        existing: Existing,
        shard: Shard,
    ) -> Result<Self, PlanError> {
        if recipe.results() > 1 && !destination.names_size() {
            return Err(PlanError::SeveralSizes);
        }
        let root = destination.root();
        let inputs = sources.search((!destination.is_stdout()).then_some(&root));
        if inputs.len() > 1 && destination.is_single() {
            return Err(PlanError::SeveralInputs(inputs.len()));
        }
        let ledger = Ledger::new(has_namesakes(&inputs) && atomic::ignores_case(&resolve(&root)));
        let mut plan = Self {
            is_fresh: destination.is_stdout() || !resolve(&root).exists(),
            recipe,
            destination,
            existing,
            inputs,
            queue: Vec::new(),
            ledger,
        };
        let foreseen = plan.foresee_names();
        let is_earlier_output = plan.note_readers(&foreseen);
        for Foreseen { writer, output } in foreseen {
            if !is_earlier_output[writer] {
                plan.ledger
                    .claim(&output, writer, &plan.inputs, &plan.destination)?;
            }
        }
        plan.queue = (0..plan.inputs.len())
            .filter(|&index| !is_earlier_output[index])
            .enumerate()
            .filter_map(|(position, index)| shard.holds(position).then_some(index))
            .collect();
        Ok(plan)
    }

    /// The number of inputs to process.
    pub fn len(&self) -> usize {
        self.queue.len()
    }

    /// Whether there is nothing to process.
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// The task at `position` in the queue.
    pub(super) fn task(&self, position: usize) -> Option<Task<'_>> {
        Some(Task {
            plan: self,
            index: *self.queue.get(position)?,
            remaining: self.len() - position,
        })
    }

    /// The names that can be told without opening a file, and those worth opening one for.
    fn foresee_names(&mut self) -> Vec<Foreseen> {
        let mut foreseen = Vec::with_capacity(self.inputs.len());
        let mut unnamed = Vec::new();
        for (writer, input) in self.inputs.iter().enumerate() {
            match self.destination.early_name(input) {
                _ if matches!(input.origin, Origin::Unreadable(_)) => {}
                Some(output) => foreseen.push(Foreseen { writer, output }),
                None => unnamed.push(writer),
            }
        }
        let doubtful = self.doubtful(unnamed);
        if !doubtful.is_empty() {
            let named = doubtful.into_par_iter().flat_map_iter(|writer| {
                let outputs = self.names_by_header(&self.inputs[writer]).into_iter();
                (outputs.flatten()).map(move |output| Foreseen { writer, output })
            });
            foreseen.par_extend(named);
        }
        for Foreseen { output, .. } in &foreseen {
            self.ledger.expect(output);
        }
        foreseen
    }

    /// Those of the `unnamed` inputs whose outputs are likely to meet another output or an input.
    fn doubtful(&self, unnamed: Vec<usize>) -> Vec<usize> {
        if unnamed.len() < 2 {
            return Vec::new();
        }
        // Among the inputs, only exact names tell an earlier run's outputs from originals.
        if self.has_inputs_under(&self.destination.root()) {
            return unnamed;
        }
        let mut outlines: Vec<_> = (unnamed.into_iter())
            .map(|index| {
                (
                    self.destination
                        .outline(&self.inputs[index])
                        .into_os_string(),
                    index,
                )
            })
            .collect();
        outlines.sort();
        let groups = outlines.chunk_by(|a, b| a.0 == b.0);
        let alike = groups.filter(|group| group.len() > 1).flatten();
        alike.map(|&(_, index)| index).collect()
    }

    fn has_inputs_under(&self, folder: &Path) -> bool {
        let mut parents: Vec<_> = self
            .inputs
            .iter()
            .map(|input| folder_of(&input.path))
            .collect();
        parents.dedup();
        let folder = resolve(folder);
        !self.is_fresh && (parents.iter()).any(|parent| resolve(parent).starts_with(&folder))
    }

    /// An input that can't be read has no names; it reports its fault in its turn.
    fn names_by_header(&self, input: &Input) -> Option<Vec<PathBuf>> {
        // A pipe can be read only once.
        let bytes = (input.is_on_disk() && input.path.is_file()).then(|| input.read().ok())??;
        let header = pipeline::probe(&bytes).ok()?;
        let sizes = self.recipe.forecast(&header).ok()?.sizes.into_iter();
        let name = |size| self.destination.name(input, header.format, Some(size));
        Some(sizes.flatten().map(name).collect())
    }

    /// Enters the inputs in the ledger, and marks those that are really an earlier run's outputs.
    fn note_readers(&mut self, foreseen: &[Foreseen]) -> Vec<bool> {
        let mut is_earlier_output = vec![false; self.inputs.len()];
        for (index, input) in self.inputs.iter().enumerate() {
            if !self.is_fresh && input.is_on_disk() {
                self.ledger.add_reader(&input.path, index);
            }
        }
        for Foreseen { writer, output } in foreseen {
            let Some(reader) = self.ledger.reader(output).filter(|reader| reader != writer) else {
                continue;
            };
            let (source, file) = (&self.inputs[*writer], &self.inputs[reader]);
            let in_output_folder = matches!(file.origin, Origin::Found)
                && !file.dir.as_os_str().is_empty()
                && file.dir != source.dir;
            if in_output_folder || self.existing == Existing::Skip {
                is_earlier_output[reader] = true;
                self.ledger.remove_reader(output);
            }
        }
        is_earlier_output
    }
}

/// Whether two of `inputs` have one stem, but for letter case.
fn has_namesakes(inputs: &[Input]) -> bool {
    let mut stems = HashSet::with_capacity(inputs.len());
    !(inputs.iter()).all(|input| stems.insert(input.stem().to_string_lossy().to_lowercase()))
}

impl<'a> Task<'a> {
    /// The input.
    pub fn input(self) -> &'a Input {
        &self.plan.inputs[self.index]
    }

    /// Takes the name `output`, unless another input reads or writes it.
    pub fn claim(self, output: &Path) -> Result<(), PlanError> {
        (self.plan.ledger).claim(
            output,
            self.index,
            &self.plan.inputs,
            &self.plan.destination,
        )
    }

    /// Whether `output` is the input itself.
    pub fn reads(self, output: &Path) -> bool {
        self.plan.ledger.reader(output) == Some(self.index)
    }
}
