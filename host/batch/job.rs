//! One input, from its name to its outcome.

use std::borrow::Cow;
use std::path::PathBuf;

use super::input::FileBuffer;
use super::plan::Task;
use super::store::{self, is_done};
use super::{Batch, InputError, Outcome, Output, Status};
use crate::device::Device;
use crate::formats::Format;
use crate::pipeline::{self, Encoded};
use crate::raster::Size;

/// A worker keeps the memory of its last file for the next, up to this size.
const MOST_KEPT_FOR_FILES: u64 = 32 << 20;

/// One thread's part in a batch.
pub(super) struct Worker<'b, 'a> {
    batch: &'b Batch<'a>,
    buffer: FileBuffer,
}

impl<'b, 'a> Worker<'b, 'a> {
    /// A worker that has read no file yet.
    pub fn new(batch: &'b Batch<'a>) -> Self {
        Self {
            batch,
            buffer: FileBuffer::default(),
        }
    }

    /// Processes one input. Its failure is a part of the outcome.
    pub fn process(&mut self, task: Task<'a>) -> Outcome<'a> {
        let mut outcome = Outcome {
            input: task.input().path(),
            outputs: Vec::new(),
            device: None,
            gpu_error: None,
            error: None,
        };
        let mut buffer = std::mem::take(&mut self.buffer);
        outcome.error = self.try_process(task, &mut buffer, &mut outcome).err();
        if self.keeps(&buffer) {
            self.buffer = buffer;
        }
        outcome
    }

    /// Whether `buffer` is small enough to stay for the next file.
    fn keeps(&self, buffer: &FileBuffer) -> bool {
        let spare_room = self.batch.budget.limit() / 4 / self.batch.settings.jobs.get() as u64;
        buffer.held() <= spare_room.min(MOST_KEPT_FOR_FILES)
    }

    fn try_process(
        &self,
        task: Task<'a>,
        buffer: &mut FileBuffer,
        outcome: &mut Outcome<'a>,
    ) -> Result<(), InputError> {
        let (Batch { plan, settings, .. }, input) = (self.batch, task.input());
        let early_name = plan.destination.early_name(input);
        let is_named_early = early_name.is_some();
        if let Some(name) = early_name
            && is_done(plan, &name)?
        {
            outcome.outputs.push(unwritten(name, None, Status::Skipped));
            return Ok(());
        }

        let share = input.read_within(&self.batch.budget, buffer)?;
        let header = pipeline::probe(buffer.file())?;
        let forecast = plan.recipe.forecast(&header)?;
        let format = plan.destination.format(input, header.format);
        for &size in forecast.sizes.iter().flatten() {
            format.check_holds(size, forecast.frames)?;
        }
        let forecast = forecast.with_encoder(format, &plan.recipe.encode);
        let name = |size| plan.destination.name(input, header.format, size);

        // The header often tells that there is nothing to do, which saves decoding.
        if settings.dry_run || !(is_named_early || plan.is_fresh) {
            let foreseen = self.foresee(task, &forecast.sizes, name)?;
            if settings.dry_run || (foreseen.iter()).all(|output| output.status == Status::Skipped)
            {
                outcome.outputs = foreseen;
                return Ok(());
            }
        }

        let images_per_core = task.remaining as f64 / settings.jobs.get() as f64;
        let ahead = forecast.kernel_time.as_secs_f64() * images_per_core;
        let device = self.batch.devices.best(ahead, header.format);
        self.batch.fit_into(device);
        let bytes = match format {
            Format::Jpeg => forecast.bytes_as_jpeg,
            _ => forecast.bytes,
        };
        let _share = share.admit_pixels(bytes.max(self.batch.spares.usual_bytes()));
        outcome.device = Some(device);
        let may_be_redone = !self.batch.devices.is_last_resort(device);
        let file = if may_be_redone || (task.remaining > 1 && self.keeps(buffer)) {
            buffer.file().into()
        } else {
            buffer.take_file().into()
        };
        let mut results = self.run_on(device, file, format);
        if let Some(error) = results.as_ref().err().and_then(pipeline::Error::of_device)
            && let Some(cpu) = self.batch.devices.after_failure(device, error)
        {
            (outcome.device, outcome.gpu_error) = (Some(cpu), Some(error.clone()));
            results = self.run_on(cpu, buffer.take_file().into(), format);
        }
        let results = results?;
        let named = (results.into_iter()).map(|result| (name(Some(result.size)), result));
        let named = distinct(named)?;
        if !is_named_early {
            named.iter().try_for_each(|(path, _)| task.claim(path))?;
        }
        for (path, Encoded { size, bytes }) in named {
            let status = store::store(plan, task, &path, &bytes)?;
            outcome.outputs.push(Output {
                bytes: (status == Status::Written).then_some(bytes.len() as u64),
                ..unwritten(path, Some(size), status)
            });
        }
        Ok(())
    }

    /// The outputs of `sizes`, each planned or skipped.
    fn foresee(
        &self,
        task: Task,
        sizes: &[Option<Size>],
        name: impl Fn(Option<Size>) -> PathBuf,
    ) -> Result<Vec<Output>, InputError> {
        let plan = self.batch.plan;
        let mut outputs: Vec<Output> = Vec::new();
        for &size in sizes {
            let mut output = unwritten(name(size), size, Status::Planned);
            if size.is_some() || !plan.destination.names_size() {
                task.claim(&output.path)?;
                if is_done(plan, &output.path)? {
                    output.status = Status::Skipped;
                }
            }
            match outputs.iter().find(|other| other.path == output.path) {
                Some(other) if other.size == size => {}
                Some(_) => return Err(InputError::SameName(output.path)),
                None => outputs.push(output),
            }
        }
        Ok(outputs)
    }

    fn run_on(
        &self,
        device: &'a Device,
        file: Cow<[u8]>,
        format: Format,
    ) -> pipeline::Result<Vec<Encoded>> {
        let Batch {
            plan,
            budget,
            spares,
            ..
        } = self.batch;
        spares.lend(&plan.recipe, device, budget.limit(), |pipeline| {
            pipeline.run(file, format)
        })
    }
}

fn unwritten(path: PathBuf, size: Option<Size>, status: Status) -> Output {
    Output {
        path,
        status,
        size,
        bytes: None,
    }
}

/// Drops repeats: `--shrink 800,1600` gives a small image twice.
fn distinct(
    results: impl Iterator<Item = (PathBuf, Encoded)>,
) -> Result<Vec<(PathBuf, Encoded)>, InputError> {
    let mut kept: Vec<(PathBuf, Encoded)> = Vec::new();
    for (path, result) in results {
        match kept.iter().find(|(other, _)| *other == path) {
            Some((_, other)) if other.bytes == result.bytes => {}
            Some(_) => return Err(InputError::SameName(path)),
            None => kept.push((path, result)),
        }
    }
    Ok(kept)
}
