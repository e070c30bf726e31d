//! How busy the CPU's streams keep its cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The launches that are running, on all streams.
static LAUNCHES: AtomicUsize = AtomicUsize::new(0);

/// Counts as a running launch while it lives.
pub struct Busy(());

impl Busy {
    pub fn new() -> Self {
        LAUNCHES.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        LAUNCHES.fetch_sub(1, Relaxed);
    }
}

/// The cores for each launch, if `more` were to start.
pub fn share(more: usize) -> usize {
    rayon::current_num_threads() / (LAUNCHES.load(Relaxed) + more)
}

/// The cores that a launch would get now.
pub fn spare_cores() -> usize {
    share(1).max(1)
}
