//! Reads the blocks in the file's order, on one thread, which is how a core of the CPU does best.
//!
//! Each block starts where the last one ended, and its DC follows from the last one's, so stages 2
//! to 4 have nothing to do. A launch reads a band of MCUs, whose **levels** (the coefficients as the
//! file has them) are still in the cache when [`band`](super::band) transforms them.

use core::ops::Range;

use warpix_kernel::prelude::*;

use super::code::{Code, Kind, Tables, Window};
use super::idct::LIMIT;
use super::layout::Layout;
use super::leap::{self, Found, LEAPS, Leap};
use super::transform::Quantizer;
use super::{Doubt, Doubts};

/// The most blocks that one loop reads: a **stint**. A power of two, so that taking a remainder is
/// a check of bounds.
const STINT: u32 = 64;
/// The levels must have room for this many blocks more, so that a stint needs no check of bounds.
pub const SPARE_BLOCKS: u32 = STINT + 4;

/// The bytes that must follow the data: more than a stint can take, as no code has 32 bits.
pub const SLACK: u32 = STINT * 64 * 4 + 8;

/// A scan without its stuffing and markers, and how to read it.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Scan<'a> {
    /// The data, and then [`SLACK`].
    pub bytes: In<'a, u8>,
    /// The bit at which each restart interval ends.
    pub stops: In<'a, u32>,
    /// The codes, one by one.
    pub tables: Tables<'a>,
    /// The commoner ones, several at once.
    pub leaps: In<'a, Leap>,
    /// 64 for each component, in zigzag order.
    pub quantizers: In<'a, Quantizer>,
}

/// How far the reading has come. It starts as zeros.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Cursor {
    /// The next bit.
    pub(super) at: u32,
    /// The restart interval, and the MCUs of it that have been read.
    pub(super) interval: u32,
    mcus: u32,
    /// Each component's last DC.
    pub(super) dcs: [i32; 3],
}

#[device]
impl Cursor {
    /// Moves the one in `kept`, unless there is a doubt already. `None` from `change` raises one.
    pub(super) fn update(
        kept: Out<Self>,
        doubts: Doubts,
        change: impl FnOnce(&mut Self) -> Option<()>,
    ) {
        let mut cursor = kept.get(0);
        let is_clean = doubts.0.get(Doubt::Blocks as u32) == 0 && change(&mut cursor).is_some();
        doubts.raise_if(!is_clean, Doubt::Blocks);
        kept.set(0, cursor);
    }

    /// Counts the `mcus` that it has just passed, and goes on to the next interval if theirs is over.
    pub(super) fn pass(&mut self, mcus: u32, scan: Scan, layout: Layout) -> Option<()> {
        let stop = scan.stops.get(self.interval);
        require(self.at <= stop)?;
        self.mcus += mcus;
        if self.mcus == layout.interval && self.interval + 1 < scan.stops.len() {
            // Less than a byte of padding may follow, and after the last interval anything.
            require(stop - self.at < 8)?;
            (self.at, self.interval) = (stop, self.interval + 1);
            (self.mcus, self.dcs) = (0, [0; 3]);
        }
        Some(())
    }
}

/// Writes the next `mcus` to `levels`, block by block in zigzag order.
#[kernel(shared = 8 * STINT)]
pub fn read_band(
    block: &mut Block<32>,
    scan: Scan,
    layout: Layout,
    mcus: u32,
    cursor: Out<Cursor>,
    levels: Out<Quad>,
    doubts: Doubts,
) {
    let tables = block.shared(STINT);
    let is_chroma = |block: u32| block % layout.mcu_blocks().max(1) >= layout.luma_blocks();
    let start = |block: u32| is_chroma(block) as u32 * 2 * LEAPS;
    block.fill(tables, |k| {
        [start(k) + LEAPS, (start(k) + LEAPS) ^ start(k + 1)]
    });
    let reader = Reader {
        scan,
        layout,
        tables,
    };
    block.for_each(1, |_| {
        Cursor::update(cursor, doubts, |cursor| {
            reader.read_mcus(cursor, mcus, levels.cast())
        });
    });
}

/// Its methods give `None` for anything that a clean file lacks.
struct Reader<'a> {
    scan: Scan<'a>,
    layout: Layout,
    /// For each block of a stint, where the leaps for its rest are, and the bits in which those for
    /// the start of the next block differ.
    tables: Shared<'a, [u32; 2]>,
}

#[device]
impl Reader<'_> {
    fn read_mcus(&self, cursor: &mut Cursor, mcus: u32, levels: Out<i16>) -> Option<()> {
        let (Self { scan, layout, .. }, mut done) = (self, 0);
        let (most, mcu_levels) = (STINT / layout.mcu_blocks().max(1), 64 * layout.mcu_blocks());
        while done < mcus {
            let count = (mcus - done).min(layout.interval - cursor.mcus).min(most);
            let stint = levels.slice(done * mcu_levels, 64 * SPARE_BLOCKS);
            let blocks = stint.cast::<[Quad; 8]>();
            for k in 0..count * layout.mcu_blocks() {
                blocks.set(k, [Quad([0; 4]); 8]);
            }
            cursor.at = self.read_stint(cursor.at, count * mcu_levels, stint)?;
            self.predict(stint, count, &mut cursor.dcs)?;
            cursor.pass(count, *scan, *layout)?;
            done += count;
        }
        Some(())
    }

    /// Reads `count` levels from bit `start` on, and says where they end.
    fn read_stint(&self, start: u32, count: u32, levels: Out<i16>) -> Option<u32> {
        let bytes = self.scan.bytes.slice(start / 8, SLACK);
        let (mut at, mut next) = (start % 8, 0);
        while next < count {
            (at, next) = self.leap(bytes, at, next..count, levels);
            if next < count {
                let window = Window((bits_from(bytes, at) >> 32) as u32);
                let code = self.read_code(window, next, levels)?;
                at += code.bits();
                next = (next + code.advance()).min((next | 63) + 1);
            }
        }
        Some(start / 8 * 8 + at)
    }

    /// Reads the `wanted` levels from bit `at` on for as long as leaps serve, and says which bit
    /// and level come next. The end of a block is not a branch, as no core could predict it.
    fn leap(&self, bytes: In<u8>, mut at: u32, wanted: Range<u32>, levels: Out<i16>) -> (u32, u32) {
        let leaps = self.scan.leaps.slice(0, leap::TABLES * LEAPS);
        let tables = |next: u32| {
            let pair = self.tables.slice(next / 64, 1).cast::<u32>();
            [pair.get(0), pair.get(1)]
        };
        let (mut next, mut window) = (wanted.start, bits_from(bytes, at));
        let [rest, _] = tables(next);
        let mut table = if next.is_multiple_of(64) {
            rest - LEAPS
        } else {
            rest
        };
        // Two leaps share one load of bits.
        let mut leap = |reloads: bool| {
            require(next < wanted.end)?;
            next %= 64 * STINT;
            let leap = Found::at(leaps, table + (window >> (64 - leap::BITS)) as u32);
            let last = next + leap.place(1);
            // A block that fills up has no code to end it, so a leap could run on into the next.
            require(last < next | 63)?;
            let ([rest, change], ends) = (tables(next), leap.ends());
            table = rest ^ (change & ends);
            levels.set(next + leap.place(0), leap.first());
            levels.set(last, leap.second(window));
            next = (last | ends & 63) + 1;
            // The load is from where the leap starts, so that it needn't wait for the leap.
            let bits = if reloads {
                bits_from(bytes, at)
            } else {
                window
            };
            let length = leap.bits();
            (at, window) = (at + length, bits.wrapping_shl(length));
            Some(())
        };
        while leap(false).is_some() && leap(true).is_some() {}
        (at, next)
    }

    /// Reads the one code in `window`, for the levels from `next` on.
    fn read_code(&self, window: Window, next: u32, levels: Out<i16>) -> Option<Code> {
        let component = (self.layout).component_of(next / 64 % self.layout.mcu_blocks().max(1));
        let code = (self.scan.tables).code(component, Kind::of_code(next % 64), window);
        if code.advance() != Code::END_OF_BLOCK {
            let (place, level) = (next % 64 + code.advance() - 1, code.value(window));
            require(place < 64)?;
            let step = self.scan.quantizers.get(64 * component + place).step();
            require(place == 0 || ((level * step) as u32).wrapping_add(LIMIT) < 2 * LIMIT)?;
            levels.set(next / 64 * 64 + place, level as i16);
        }
        Some(code)
    }

    /// Turns the differences of the DCs of `mcus` into DCs.
    fn predict(&self, levels: Out<i16>, mcus: u32, dcs: &mut [i32; 3]) -> Option<()> {
        let (layout, mut spread) = (&self.layout, 0);
        unrolled::<3>(|component| {
            if component as u32 >= layout.components {
                return;
            }
            let ([across, down], mut block) = layout.blocks_of(component as u32);
            let step = self.scan.quantizers.get(64 * component as u32).step();
            for _ in 0..mcus {
                for place in block..block + across * down {
                    let place = place % STINT * 64;
                    dcs[component] = (dcs[component] as i16).wrapping_add(levels.get(place)) as i32;
                    levels.set(place, dcs[component] as i16);
                    spread |= ((dcs[component] * step) as u32).wrapping_add(LIMIT);
                }
                block += layout.mcu_blocks();
            }
        });
        require(spread < 2 * LIMIT)
    }
}

/// The bits from `at` on, the first highest. There are at least 57.
#[device]
pub(super) fn bits_from(bytes: In<u8>, at: u32) -> u64 {
    u64::from_be_bytes(bytes.slice(at / 8, 8).cast().get(0)).wrapping_shl(at % 8)
}

#[device]
pub(super) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
