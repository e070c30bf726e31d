//! Many images: which files, under which names, in what order and within what memory.
//!
//! A [`Plan`] lists the inputs and finds colliding names before anything is written. [`run`] then
//! gives the inputs to worker threads, and each input ends in one [`Outcome`].

mod atomic;
mod destination;
mod devices;
mod error;
mod input;
mod job;
mod ledger;
mod list;
mod location;
mod memory;
mod outcome;
mod plan;
mod printable;
mod report;
mod search;
mod shard;
mod spares;
mod store;
mod template;

use std::num::NonZeroUsize;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

pub use atomic::halt;
pub use destination::Destination;
pub use devices::Devices;
pub use error::{InputError, PlanError};
pub use input::Input;
pub use list::{Separator, read_list};
pub use outcome::{Outcome, Output, Status};
pub use plan::{Existing, Plan};
pub use printable::Printable;
pub use report::{JsonPath, Report};
pub use search::Sources;
pub use shard::Shard;
pub use template::UnknownField;

use job::Worker;
use memory::Budget;
use spares::Spares;

use crate::device::Device;

/// How to carry out a plan.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Inputs in progress at once.
    pub jobs: NonZeroUsize,
    /// The bytes that they may take together. Without it, half of what is free.
    pub memory: Option<u64>,
    /// Read headers and name the outputs, but write nothing.
    pub dry_run: bool,
}

/// What the workers of one run share.
struct Batch<'a> {
    plan: &'a Plan,
    devices: &'a Devices,
    budget: Budget,
    spares: Spares<'a>,
    gpu_is_measured: Once,
    settings: Settings,
}

/// More images in flight than this holds make no GPU faster, however many cores there are.
const ENOUGH_FOR_A_GPU: u64 = 7 << 30;

impl Batch<'_> {
    /// Lowers the default budget to what a GPU has room for, when it is first used.
    fn fit_into(&self, device: &Device) {
        if device.is_gpu() && self.settings.memory.is_none() {
            self.gpu_is_measured.call_once(|| {
                if let Ok(Some(free)) = device.free_memory() {
                    self.budget.lower_to((free / 2).min(ENOUGH_FOR_A_GPU));
                }
            });
        }
    }
}

/// Carries out `plan`. Each input's outcome goes to `observe`, on the thread that processed it.
pub fn run(plan: &Plan, devices: &Devices, settings: Settings, observe: impl Fn(Outcome) + Sync) {
    let workers = settings.jobs.get().min(plan.len());
    let memory = match workers {
        0 | 1 => u64::MAX,
        _ => settings.memory.unwrap_or_else(memory::default_budget),
    };
    let batch = Batch {
        plan,
        devices,
        // A third is set aside, as the shares are estimates and idle pipelines have none.
        budget: Budget::new(memory - memory / 3),
        spares: Spares::default(),
        gpu_is_measured: Once::new(),
        settings,
    };
    let next = AtomicUsize::new(0);
    let work = || {
        let mut worker = Worker::new(&batch);
        while let Some(task) = plan.task(next.fetch_add(1, Ordering::Relaxed)) {
            observe(worker.process(task));
        }
    };
    thread::scope(|scope| {
        for _ in 1..workers {
            // Where the system allows no more threads, those that started do the work.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}
