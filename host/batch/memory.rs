//! Admits images into memory as there is room for them.
//!
//! An input takes its share in two steps: its file, and then, once the header is known, its pixels.
//! One that is larger than the whole budget waits until it can run alone.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Half of what this process could still take, in bytes.
pub(super) fn default_budget() -> u64 {
    const IF_UNKNOWN: u64 = 4 << 30;
    let free = sysinfo::System::new().map_or(IF_UNKNOWN, |mut system| {
        system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
        let container = system.cgroup_limits();
        let in_container = container.map(|limits| limits.total_memory.saturating_sub(limits.rss));
        (system.available_memory()).min(in_container.unwrap_or(u64::MAX))
    });
    #[cfg(unix)]
    let free = {
        let address_space = rustix::process::getrlimit(rustix::process::Resource::As);
        free.min(address_space.current.unwrap_or(u64::MAX))
    };
    free / 2
}

/// Bytes that the workers share.
pub(super) struct Budget {
    usage: Mutex<Usage>,
    changed: Condvar,
}

#[derive(Default)]
struct Usage {
    limit: u64,
    bytes: u64,
    /// Shares that have their pixels, and so will end without waiting again.
    running: usize,
    /// Shares that wait for their pixels. No new file is read meanwhile, so none starves.
    growing: usize,
    /// Threads to wake. Waking costs a system call even when there are none.
    sleepers: usize,
}

/// One input's part of a [`Budget`], given back when dropped.
pub(super) struct Share<'a> {
    budget: &'a Budget,
    bytes: u64,
    running: bool,
}

impl Budget {
    /// A budget of `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self {
            usage: Mutex::new(Usage {
                limit: limit.min(1 << 50),
                ..Usage::default()
            }),
            changed: Condvar::new(),
        }
    }

    /// The bytes that all shares may have together.
    pub fn limit(&self) -> u64 {
        self.lock().limit
    }

    /// Admits no more than `limit` from now on.
    pub fn lower_to(&self, limit: u64) {
        let mut usage = self.lock();
        usage.limit = usage.limit.min(limit);
    }

    /// Waits for room to read a file of `bytes`.
    pub fn admit_file(&self, bytes: u64) -> Share<'_> {
        let mut usage = self.wait(self.lock(), |usage| {
            usage.growing == 0 && usage.bytes + bytes.min(usage.limit) <= usage.limit
        });
        let bytes = bytes.min(usage.limit);
        usage.bytes += bytes;
        Share {
            budget: self,
            bytes,
            running: false,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'a>(
        &self,
        mut usage: MutexGuard<'a, Usage>,
        ready: impl Fn(&Usage) -> bool,
    ) -> MutexGuard<'a, Usage> {
        usage.sleepers += 1;
        usage = (self.changed.wait_while(usage, |usage| !ready(usage)))
            .unwrap_or_else(PoisonError::into_inner);
        usage.sleepers -= 1;
        usage
    }

    fn wake(&self, usage: &Usage) {
        if usage.sleepers > 0 {
            self.changed.notify_all();
        }
    }
}

impl Share<'_> {
    /// Waits for room to work on pixels of `bytes`.
    pub fn admit_pixels(mut self, bytes: u64) -> Self {
        let budget = self.budget;
        let mut usage = budget.lock();
        let bytes = bytes.min(usage.limit);
        usage.growing += 1;
        usage = budget.wait(usage, |usage| {
            usage.running == 0 || usage.bytes + bytes <= usage.limit
        });
        usage.growing -= 1;
        usage.running += 1;
        usage.bytes += bytes;
        budget.wake(&usage);
        self.bytes += bytes;
        self.running = true;
        self
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        let mut usage = self.budget.lock();
        usage.bytes -= self.bytes;
        usage.running -= usize::from(self.running);
        self.budget.wake(&usage);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::thread;

    use super::*;

    /// The most images in memory at once, when eight threads take images of `pixels` bytes.
    fn peak(limit: u64, pixels: u64) -> usize {
        let budget = Budget::new(limit);
        let (now, peak) = (AtomicUsize::new(0), AtomicUsize::new(0));
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    for _ in 0..20 {
                        let _share = budget.admit_file(1).admit_pixels(pixels);
                        peak.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
                        thread::yield_now();
                        now.fetch_sub(1, SeqCst);
                    }
                });
            }
        });
        peak.into_inner()
    }

    #[test]
    fn images_never_exceed_the_budget_together() {
        assert!(peak(100, 40) <= 2);
    }

    #[test]
    fn an_image_beyond_the_budget_runs_alone() {
        assert_eq!(peak(100, u64::MAX), 1);
    }
}
