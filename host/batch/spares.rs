//! Pipelines between images, with the memory that they keep.
//!
//! They belong to the batch and not to its workers. Where memory admits only two images at once,
//! two pipelines then serve all the workers, and never have to free what the next image needs.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::device::Device;
use crate::pipeline::{self, Pipeline, Recipe};

/// The pipelines that no image is using.
#[derive(Default)]
pub(super) struct Spares<'a>(Mutex<Shelf<'a>>);

#[derive(Default)]
struct Shelf<'a> {
    /// The longest unused comes first.
    idle: Vec<Spare<'a>>,
    /// What all pipelines held after their last image, those in use too.
    total: u64,
    /// What the one that was kept last holds.
    latest: u64,
}

struct Spare<'a> {
    device: &'a Device,
    pipeline: Pipeline<'a>,
    held: u64,
}

impl<'a> Spares<'a> {
    fn shelf(&self) -> MutexGuard<'_, Shelf<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// About what a pipeline holds, which can be more than its image needs.
    pub fn usual_bytes(&self) -> u64 {
        self.shelf().latest
    }

    /// Does `work` with a pipeline of `device`, and then drops idle ones until all fit in `limit`.
    ///
    /// After a failure the pipeline is dropped, so that nothing of it reaches the next input.
    pub fn lend<T>(
        &self,
        recipe: &'a Recipe,
        device: &'a Device,
        limit: u64,
        work: impl FnOnce(&mut Pipeline<'a>) -> pipeline::Result<T>,
    ) -> pipeline::Result<T> {
        let (mut pipeline, before) = match self.take(device) {
            Some(spare) => (spare.pipeline, spare.held),
            None => (Pipeline::new(recipe, device)?, 0),
        };
        let result = work(&mut pipeline);
        let held = pipeline.memory_held();

        let mut shelf = self.shelf();
        shelf.total -= before;
        if result.is_ok() && held <= limit {
            (shelf.total, shelf.latest) = (shelf.total + held, held);
            shelf.idle.push(Spare {
                device,
                pipeline,
                held,
            });
        }
        let mut excess = Vec::new();
        while shelf.total > limit && !shelf.idle.is_empty() {
            let spare = shelf.idle.remove(0);
            shelf.total -= spare.held;
            excess.push(spare);
        }
        // Freeing waits for the device, so let the other workers go on first.
        drop(shelf);
        result
    }

    fn take(&self, device: &Device) -> Option<Spare<'a>> {
        let idle = &mut self.shelf().idle;
        let found = (idle.iter()).rposition(|spare| std::ptr::eq(spare.device, device))?;
        Some(idle.remove(found))
    }
}

#[cfg(test)]
mod tests {
    use image::RgbImage;

    use super::*;

    #[test]
    fn pipelines_are_reused_and_stay_within_the_limit() {
        let (recipe, device) = (Recipe::default(), Device::cpu());
        let spares = Spares::default();
        let work =
            |pipeline: &mut Pipeline| pipeline.apply(&RgbImage::new(300, 200).into()).map(drop);
        let three_at_once = |limit| {
            let lend = |inner: &dyn Fn() -> pipeline::Result<()>| {
                spares.lend(&recipe, &device, limit, |pipeline| {
                    work(pipeline).and(inner())
                })
            };
            lend(&|| lend(&|| lend(&|| Ok(())))).unwrap();
            spares.shelf().idle.len()
        };
        assert_eq!([three_at_once(u64::MAX), three_at_once(u64::MAX)], [3, 3]);
        let each = spares.usual_bytes();
        assert!(each >= 300 * 200 * 3);
        assert_eq!([three_at_once(2 * each), three_at_once(each - 1)], [2, 0]);
        assert_eq!(spares.shelf().total, 0);
    }
}
