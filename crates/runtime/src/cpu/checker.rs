//! The checked mode: remembers who last used each byte, and so finds what would go wrong on a GPU.
//!
//! Two uses of a byte race if they come from different blocks, or from different threads in one
//! phase, unless both read or both are atomic. Blocks and threads run here one after another, so
//! the first user of each kind is enough to remember.

use std::collections::BTreeMap;

use warpix_kernel::host::{Access, Observer};

use crate::backend::{Place, Transfer};

/// Stands for all of a block's threads, which run the code between phases.
const EVERY_THREAD: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct User {
    /// From 1. The default, 0, is nobody.
    block: u32,
    phase: u32,
    thread: u32,
}

impl User {
    fn overlaps(self, now: Self) -> bool {
        self.block != 0
            && (self.block != now.block || self.phase == now.phase && self.thread != now.thread)
    }
}

#[derive(Default)]
struct Region {
    written: Vec<bool>,
    /// For each byte, a user for each kind of access. Empty until the launch uses the region.
    users: Vec<[User; 3]>,
}

#[derive(Default)]
pub struct Checker {
    buffers: BTreeMap<usize, Region>,
    shared: (usize, Region),
    blocks_across: u64,
    now: User,
}

impl Checker {
    pub fn renew(&mut self, address: usize, bytes: usize) {
        self.buffers.insert(
            address,
            Region {
                written: vec![false; bytes],
                users: Vec::new(),
            },
        );
    }

    pub fn forget(&mut self, address: usize) {
        self.buffers.remove(&address);
    }

    /// Whether each of these bytes of a buffer has been written.
    fn written(&self, address: usize, bytes: usize) -> &[bool] {
        let found = self.buffers.range(..=address).next_back();
        let (start, region) = found.expect("the address is in a buffer");
        &region.written[address - start..][..bytes]
    }

    fn written_mut(&mut self, address: usize, bytes: usize) -> &mut [bool] {
        let found = self.buffers.range_mut(..=address).next_back();
        let (start, region) = found.expect("the address is in a buffer");
        &mut region.written[address - start..][..bytes]
    }

    pub fn mark_written(&mut self, address: usize, bytes: usize) {
        self.written_mut(address, bytes).fill(true);
    }

    /// The copy of an unwritten byte is unwritten too.
    pub fn copy(
        &mut self,
        Transfer {
            from,
            to,
            row_bytes,
            rows,
        }: Transfer,
    ) {
        for row in 0..rows {
            match (from.place, to.place) {
                (Place::Device, Place::Device) => {
                    let written = self.written(from.start_of(row), row_bytes).to_vec();
                    self.written_mut(to.start_of(row), row_bytes)
                        .copy_from_slice(&written);
                }
                (Place::Host, Place::Device) => self.mark_written(to.start_of(row), row_bytes),
                (_, Place::Host) => {}
            }
        }
    }

    pub fn first_unwritten(&self, transfer: Transfer) -> Option<usize> {
        (0..transfer.rows)
            .flat_map(|row| self.written(transfer.from.start_of(row), transfer.row_bytes))
            .position(|written| !written)
    }

    pub fn start_launch(&mut self, blocks_across: u64) {
        self.blocks_across = blocks_across;
        self.buffers
            .values_mut()
            .for_each(|region| region.users = Vec::new());
    }

    pub fn start_block(&mut self, number: u64, shared: usize, shared_bytes: usize) {
        self.now = User {
            block: number as u32 + 1,
            phase: 0,
            thread: EVERY_THREAD,
        };
        self.shared = (
            shared,
            Region {
                written: vec![false; shared_bytes],
                users: Vec::new(),
            },
        );
    }

    fn describe(&self, user: User) -> String {
        let number = user.block as u64 - 1;
        let block = format!(
            "block ({}, {})",
            number % self.blocks_across,
            number / self.blocks_across
        );
        match user.thread {
            EVERY_THREAD => format!("the code between phases of {block}"),
            thread => format!("thread {thread} of {block}"),
        }
    }
}

enum Finding {
    Unwritten,
    WriteBetweenPhases,
    Race(Access, User),
}

impl Region {
    fn record(&mut self, offset: usize, access: Access, now: User) -> Option<Finding> {
        if self.users.is_empty() {
            self.users.resize(self.written.len(), Default::default());
        }
        let users = &mut self.users[offset];
        for earlier in [Access::Write, Access::Atomic, Access::Read] {
            if (earlier != access || access == Access::Write)
                && users[earlier as usize].overlaps(now)
            {
                return Some(Finding::Race(earlier, users[earlier as usize]));
            }
        }
        if access != Access::Read && now.thread == EVERY_THREAD {
            return Some(Finding::WriteBetweenPhases);
        }
        if access != Access::Write && !self.written[offset] {
            return Some(Finding::Unwritten);
        }
        self.written[offset] = true;
        if !users[access as usize].overlaps(now) {
            users[access as usize] = now;
        }
        None
    }
}

fn verb(access: Access) -> &'static str {
    match access {
        Access::Read => "reads",
        Access::Write => "writes",
        Access::Atomic => "updates",
    }
}

impl Observer for Checker {
    fn thread(&mut self, index: u32) {
        self.now.thread = index;
    }

    fn barrier(&mut self) {
        (self.now.phase, self.now.thread) = (self.now.phase + 1, EVERY_THREAD);
    }

    fn access(&mut self, access: Access, address: usize, bytes: usize) -> Result<(), String> {
        let is_shared = address.wrapping_sub(self.shared.0) < self.shared.1.written.len();
        let (start, region) = match self.buffers.range_mut(..=address).next_back() {
            _ if is_shared => (self.shared.0, &mut self.shared.1),
            Some((&start, region)) if address + bytes <= start + region.written.len() => {
                (start, region)
            }
            _ => return Err(format!("stray access: {address:#x} is in no buffer")),
        };
        let (first, now) = (address - start, self.now);
        let found = (first..first + bytes)
            .find_map(|offset| Some((offset, region.record(offset, access, now)?)));
        let Some((offset, finding)) = found else {
            return Ok(());
        };

        let memory = if is_shared {
            "shared memory"
        } else {
            "a buffer"
        };
        let what = format!(
            "{} {} {:#x} (byte {offset} of {memory})",
            self.describe(now),
            verb(access),
            start + offset
        );
        Err(match finding {
            Finding::Unwritten => format!("unwritten memory: {what}, which nothing has written"),
            Finding::WriteBetweenPhases => {
                format!("race: {what}, on every thread at once. Move that into a phase")
            }
            Finding::Race(earlier, user) => {
                let apart = if user.block == now.block {
                    "with no barrier between: use two phases"
                } else {
                    "in the same launch"
                };
                format!(
                    "race: {what}, and {} {} it {apart}",
                    self.describe(user),
                    verb(earlier)
                )
            }
        })
    }
}
