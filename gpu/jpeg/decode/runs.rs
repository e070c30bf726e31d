//! Runs of bits, and the walk through one of them that stages 2 and 3 share.
//!
//! The stream is cut into runs of equal length, one for each thread. A step belongs to the run in
//! which it starts. A block of threads keeps a **group** of runs in shared memory.

use core::hint::select_unpredictable as select;

use warpix_kernel::prelude::*;

use super::code::{Code, Kind, Tables, Window, share};
use super::{Summary, THREADS};

/// The most bits in a run. An odd number of words starts neighbouring threads in different banks.
pub const MAX_RUN_BITS: u32 = 25 * 32;

/// The runs at the start of a group that belong to the group before. They only help to settle.
const LEAD: u32 = 20;

/// All that a decoder needs to know to go on from the start of a run.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(4))]
pub struct State {
    /// The run's first bits, which end a step of the run before.
    pub(super) overshoot: u8,
    /// The next coefficient, in zigzag order.
    pub(super) coefficient: u8,
    /// The block's place in its MCU, which chooses the tables.
    pub(super) block: u16,
}

#[device]
impl State {
    /// At the start of an MCU.
    pub(super) const START: Self = Self::new(0, 0, 0);
    /// Differs from every state that a walk ends in.
    pub(super) const UNKNOWN: Self = Self::new(0, 64, 0);

    const fn new(overshoot: u32, coefficient: u32, block: u32) -> Self {
        Self {
            overshoot: overshoot as u8,
            coefficient: coefficient as u8,
            block: block as u16,
        }
    }

    pub(super) fn differs(self, other: Self) -> bool {
        cast::<_, u32>(self) != cast::<_, u32>(other)
    }
}

/// The blocks that end in a stretch of bits.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Count {
    pub(super) blocks: u32,
    /// 1 if they are counted from the image's start, which is known after a restart.
    from_start: u32,
}

#[device]
impl Summary for Count {
    const NOTHING: Self = Self {
        blocks: 0,
        from_start: 0,
    };

    fn then(self, next: Self) -> Self {
        Self {
            blocks: next.blocks + if next.from_start == 0 { self.blocks } else { 0 },
            from_start: self.from_start | next.from_start,
        }
    }
}

/// A walk through one run, or through all that a group owns.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(16))]
pub struct Walked {
    pub(super) entry: State,
    pub(super) exit: State,
    pub(super) count: Count,
}

/// How the stream is cut and which table reads each block.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Rhythm {
    /// The bits in a run: at most [`MAX_RUN_BITS`], and a whole number of flat MCUs.
    pub run_bits: u32,
    /// The blocks that use luma's tables, before those that use chroma's.
    pub luma_blocks: u32,
    /// The blocks after which the tables repeat. Where all share one pair this must be 1, as
    /// nothing could then correct a wrong guess at a block's place in its MCU.
    pub period: u32,
    /// The blocks in a restart interval.
    pub interval_blocks: u32,
}

impl Rhythm {
    /// The groups and the runs that suffice for a scan of `bytes`.
    pub fn groups_and_runs(&self, bytes: u32) -> (u32, u32) {
        let runs = (8 * bytes).div_ceil(self.run_bits);
        let groups = runs.saturating_sub(LEAD).div_ceil(THREADS - LEAD).max(1);
        (groups, groups * (THREADS - LEAD) + LEAD)
    }
}

/// What stage 1 made of the scan, and how to read it.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Bits<'a> {
    /// The bits.
    pub words: In<'a, Quad>,
    /// The bit at which each restart interval ends, and then that at which the data ends.
    pub stops: In<'a, u32>,
    /// The Huffman tables.
    pub tables: Tables<'a>,
    /// The runs, and the order of the tables.
    pub rhythm: Rhythm,
}

#[device]
impl Bits<'_> {
    /// A group's runs, with room to start anywhere in a quad and to look past the end.
    fn group_quads(&self) -> u32 {
        THREADS / 128 * self.rhythm.run_bits + 2
    }

    /// The shared memory that a group takes, with its tables.
    pub fn group_bytes(&self) -> u32 {
        16 * self.group_quads() + self.tables.sets() * Kind::WALKED * self.tables.shape.bytes()
    }

    pub(super) fn total(&self) -> u32 {
        self.stops.get(self.stops.len() - 1)
    }

    /// Whether `group` owns any bits. The host can't tell how many bytes follow the scan.
    pub(super) fn reaches(&self, group: u32) -> bool {
        (first_run(group) + lead(group)) * self.rhythm.run_bits < self.total()
    }

    /// The first restart interval that ends after `position`, or else the last.
    fn interval_at(&self, position: u32) -> u32 {
        let (mut low, mut high) = (0, self.stops.len() - 1);
        while low < high {
            let middle = (low + high) / 2;
            if self.stops.get(middle) > position {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        low
    }
}

#[device]
pub(super) fn first_run(group: u32) -> u32 {
    group * (THREADS - LEAD)
}

/// The runs of `group` before the first that it owns.
#[device]
pub(super) fn lead(group: u32) -> u32 {
    if group == 0 { 0 } else { LEAD }
}

/// What a walk passes. Positions count from the start of the stream.
pub(super) enum Event {
    /// A block ends before bit `at`, in an interval that ends before bit `stop`.
    BlockEnd { at: u32, stop: u32 },
    /// A restart interval ends.
    Stop { interval: u32 },
}

/// A group's bits and tables in shared memory. Its runs are numbered from 0.
pub(super) struct Group<'a> {
    bits: Bits<'a>,
    words: Shared<'a, u32>,
    codes: Shared<'a, Code>,
    /// The place in the stream of the first bit of `words`. Other positions here count from it.
    origin: u32,
    /// Where run 0 starts, and where the stream ends.
    start: u32,
    end: u32,
}

#[device]
impl<'a> Group<'a> {
    pub fn load<'b: 'a>(block: &mut Block<'b>, bits: Bits<'a>) -> Self {
        let start = first_run(block.x()) * bits.rhythm.run_bits;
        let (first, last) = (start / 128, bits.total() / 128 + 1);
        let quads = block.shared::<Quad>(bits.group_quads());
        block.fill(quads, |i| bits.words.get(last.min(first + i)));

        let len = Kind::WALKED * bits.tables.shape.len;
        let codes = block.shared::<Code>(bits.tables.sets() * len);
        for set in 0..bits.tables.sets() {
            let tables = bits.tables.of(set, Kind::DcStride, Kind::WALKED);
            share(block, tables, codes.slice(set * len, len));
        }
        Self {
            bits,
            words: quads.cast(),
            codes,
            origin: 128 * first,
            start: start % 128,
            end: bits.total() - 128 * first,
        }
    }

    fn start_of(&self, run: u32) -> u32 {
        self.start + run * self.bits.rhythm.run_bits
    }

    /// Whether the stream reaches `run`.
    pub fn has(&self, run: u32) -> bool {
        self.start_of(run) < self.end
    }

    /// Whether `run` has the same bits as the one before it.
    pub fn repeats(&self, run: u32) -> bool {
        let (mut at, length) = (self.start_of(run), self.bits.rhythm.run_bits);
        let end = at + length;
        while at < end && Window::at(self.words, at) == Window::at(self.words, at - length) {
            at += 32;
        }
        at >= end
    }

    /// The restart interval in which `run` starts.
    pub fn interval_of(&self, run: u32) -> u32 {
        self.bits.interval_at(self.origin + self.start_of(run))
    }

    /// Where `interval` ends. One past the last never does.
    fn stop(&self, interval: u32) -> u32 {
        if interval < self.bits.stops.len() {
            self.bits.stops.get(interval) - self.origin
        } else {
            u32::MAX
        }
    }

    /// The interval of the first code of a run that starts in `interval`. The last code of the run
    /// before may have finished that one.
    pub fn enter(&self, run: u32, mut interval: u32, entry: State) -> u32 {
        while self.stop(interval) <= self.start_of(run) + entry.overshoot as u32 {
            interval += 1;
        }
        interval
    }

    /// Reads the codes of `run`, without their values. `interval` comes from [`enter`](Self::enter).
    ///
    /// It is one flat loop, as a warp would otherwise wait at the end of each
    /// block. The next word is loaded before it is needed.
    pub fn walk(
        &self,
        run: u32,
        mut interval: u32,
        entry: State,
        mut observe: impl FnMut(Event),
    ) -> Walked {
        let (Bits { tables, rhythm, .. }, words) = (self.bits, self.words);
        let mut at = self.start_of(run) + entry.overshoot as u32;
        let (end, mut stop) = (self.end.min(self.start_of(run + 1)), self.stop(interval));
        let (mut coefficient, mut block) = (entry.coefficient as u32, entry.block as u32);
        let (mut high, mut low) = (words.get(at / 32), words.get(at / 32 + 1));
        let mut count = Count::NOTHING;
        while at < end {
            let ahead = words.get(at / 32 + 2);
            let table =
                select(block < rhythm.luma_blocks, 0, Kind::WALKED) + Kind::for_walk(coefficient);
            let slot = tables.shape.slot(Window::across(high, low, at));
            let code = self.codes.get(table * tables.shape.len + slot);

            let next = at + code.bits();
            let leaves_word = (at ^ next) & 32 != 0;
            high = select(leaves_word, low, high);
            low = select(leaves_word, ahead, low);
            at = next;

            coefficient += code.advance();
            let ends_block = coefficient >= 64;
            let following = select(block + 1 == rhythm.period, 0, block + 1);
            coefficient = select(ends_block, 0, coefficient);
            block = select(ends_block, following, block);
            count.blocks += ends_block as u32;
            if ends_block {
                let (at, stop) = (self.origin + at, self.origin + stop);
                observe(Event::BlockEnd { at, stop });
            }

            // Padding of ones reads as a code that overshoots the stop. Some cameras pad with
            // zeros, which read as more blocks, so each stop sets the count afresh.
            while at >= stop {
                observe(Event::Stop { interval });
                interval += 1;
                (at, coefficient, block) = (stop, 0, 0);
                (high, low) = (words.get(at / 32), words.get(at / 32 + 1));
                (count.blocks, count.from_start) = (interval * rhythm.interval_blocks, 1);
                stop = self.stop(interval);
            }
        }
        let exit = State::new(at - end, coefficient, block);
        Walked { entry, exit, count }
    }
}
