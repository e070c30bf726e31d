//! Keeps a stream's freed memory for reuse, so that steady work never calls the allocator.

use crate::Result;
use crate::backend::{Backend, Place};
use crate::pages::HUGE;

/// One allocation.
#[derive(Clone, Copy)]
pub struct Chunk {
    pub address: u64,
    pub capacity: usize,
    /// A copy may use host memory until the stream has finished this many times.
    pub busy_until: u64,
}

pub struct Pool {
    place: Place,
    /// The longest unused comes first.
    free: Vec<Chunk>,
    in_use: usize,
    most_in_use: usize,
}

/// Sizes below this are all alike to the pool.
const SMALL: usize = 16 << 10;

/// `bytes`, rounded up to one of eight sizes for each doubling, so that similar requests match.
/// On the host, all but small ones are whole huge pages, which are quick to pin.
fn capacity_for(place: Place, bytes: usize) -> usize {
    let bytes = match place {
        Place::Host if bytes > HUGE / 8 => bytes.next_multiple_of(HUGE),
        _ => bytes.max(SMALL),
    };
    bytes.next_multiple_of(1 << (bytes.ilog2() - 3))
}

impl Pool {
    pub fn new(place: Place) -> Self {
        Self {
            place,
            free: Vec::new(),
            in_use: 0,
            most_in_use: 0,
        }
    }

    fn idle(&self) -> usize {
        self.free.iter().map(|chunk| chunk.capacity).sum()
    }

    /// The bytes that the pool has from the allocator.
    pub fn held(&self) -> usize {
        self.in_use + self.idle()
    }

    pub fn take(&mut self, backend: &mut dyn Backend, bytes: usize) -> Result<Chunk> {
        let capacity = capacity_for(self.place, bytes);
        let fitting = self.free.iter().enumerate().rev();
        let fitting = fitting
            .filter(|(_, chunk)| (bytes..=capacity.saturating_mul(4)).contains(&chunk.capacity));
        let chunk = match fitting.min_by_key(|(_, chunk)| chunk.capacity) {
            Some((index, _)) => self.free.remove(index),
            None => self.allocate(backend, capacity)?,
        };
        self.in_use += chunk.capacity;
        self.most_in_use = self.most_in_use.max(self.in_use);
        Ok(chunk)
    }

    /// The pool never holds much more than twice what was once in use.
    fn allocate(&mut self, backend: &mut dyn Backend, capacity: usize) -> Result<Chunk> {
        let needed = self.in_use + capacity;
        self.shrink_to(
            backend,
            2 * self.most_in_use.max(needed) - needed + 64 * SMALL,
        );
        let address = backend.allocate(self.place, capacity).or_else(|_| {
            self.shrink_to(backend, 0);
            backend.allocate(self.place, capacity)
        })?;
        Ok(Chunk {
            address,
            capacity,
            busy_until: 0,
        })
    }

    pub fn give_back(&mut self, chunk: Chunk) {
        self.in_use -= chunk.capacity;
        self.free.push(chunk);
    }

    /// Frees the longest unused chunks until at most `idle` bytes of them are left.
    pub fn shrink_to(&mut self, backend: &mut dyn Backend, idle: usize) {
        while self.idle() > idle {
            let chunk = self.free.remove(0);
            // SAFETY: the chunk came from this backend, and no buffer has it.
            unsafe { backend.free(self.place, chunk.address, chunk.capacity) };
        }
    }
}
