//! Passes over blocks whose pixels nobody wants, several times as fast as [`read`](super::read).
//!
//! Each step of a walk waits for the loads of the one before, so one thread interleaves several
//! **scouts**, each in a run of its own. A scout starts from a guess, and has most likely fallen into
//! step after a lead, as in [`settle`](super::settle). The true walk then follows. If it comes to just
//! the place where a scout's lead ended, it jumps to where that scout stopped. If not, it goes alone.

use warpix_kernel::prelude::*;

use super::Doubts;
use super::code::{Code, Kind, Window};
use super::idct::LIMIT;
use super::layout::Layout;
use super::read::{Cursor, Scan, bits_from, require};
use super::stride::{BITS, Place, STRIDES, Stride, Strides};

/// More would not fit in a core's registers.
const SCOUTS: usize = 6;
/// The number of the true walk, after the scouts'.
const TRUE: usize = SCOUTS;
/// The bits of a lead for each block of luma in an MCU, as more take longer to tell apart.
const LEAD: u32 = 2048;
/// More bits than a scout takes between looks at where it is.
const MARGIN: u32 = 64;
/// More than the blocks of an MCU.
const SUMS: u32 = 8;

/// Moves `cursor` on by `mcus`, within its restart interval. Its DCs are then right only `WITH_DCS`.
///
/// It doubts all that reading them would, except a coefficient that is too large.
#[kernel(
    WITH_DCS in [false, true],
    shared = 12 * Place::PHASES + 4 * SUMS * (TRUE as u32 + 1),
    // Otherwise the scouts spill on a GPU.
    min_blocks = 1,
)]
pub fn skip<const WITH_DCS: bool>(
    block: &mut Block<32>,
    scan: Scan,
    strides: Strides,
    layout: Layout,
    mcus: u32,
    cursor: Out<Cursor>,
    doubts: Doubts,
) {
    let (turns, tables) = (block.shared(Place::PHASES), block.shared(Place::PHASES));
    let sums = block.shared(SUMS * (TRUE as u32 + 1));
    block.for_each(Place::PHASES, |phase| {
        let (turn, next) = Place::turn_for(phase, layout.mcu_blocks());
        let set = layout.component_of(next.block()).min(1);
        let table = set * Kind::WALKED + Kind::for_walk(next.coefficient());
        turns.set(phase, turn);
        tables.set(phase, table << BITS);
    });
    block.fill(sums, |_| 0);
    let walker = Walker::<WITH_DCS> {
        scan,
        layout,
        strides: strides.strides.slice(0, STRIDES),
        differences: strides.differences.slice(0, STRIDES),
        turns,
        tables,
        sums,
    };
    block.for_each(1, |_| {
        Cursor::update(cursor, doubts, |cursor| walker.skip(cursor, mcus));
    });
}

/// The walk that is known to be right.
struct Walk {
    place: Place,
    /// The blocks that it has yet to pass.
    left: u32,
}

/// Its methods give `None` for anything that a clean file lacks. Places count from the start of the
/// `bytes` that they are given.
struct Walker<'a, const WITH_DCS: bool> {
    scan: Scan<'a>,
    layout: Layout,
    strides: In<'a, Stride>,
    differences: In<'a, i16>,
    /// For each phase, its turn, and the first of the strides that serve after that.
    turns: Shared<'a, u64>,
    tables: Shared<'a, u32>,
    /// For each walk, the differences of DCs that it has passed, by the block's place in its MCU.
    sums: Shared<'a, i32>,
}

#[device]
impl<const WITH_DCS: bool> Walker<'_, WITH_DCS> {
    fn skip(&self, cursor: &mut Cursor, mcus: u32) -> Option<()> {
        let (scan, stop) = (self.scan, self.scan.stops.get(cursor.interval));
        let mut origin = cursor.at / 8 * 8;
        let mut walk = Walk {
            place: Place::new(cursor.at % 8),
            left: mcus * self.layout.mcu_blocks(),
        };
        loop {
            require(origin < stop)?;
            let (mut bits, lead) = (stop - origin, LEAD * self.layout.luma_blocks());
            let bytes = scan.bytes.slice(origin / 8, bits / 8 + MARGIN);
            let run = (bits.saturating_sub(lead) / SCOUTS as u32).min(Place::LONGEST_WALK) / 8 * 8;
            if run > lead {
                self.follow_scouts(bytes, lead, run, &mut walk)?;
                bits = SCOUTS as u32 * run;
            }
            self.go_alone(bytes, &mut walk, bits)?;
            if walk.left == 0 {
                break;
            }
            (origin, walk.place) = (origin + bits, walk.place.less(bits));
        }
        cursor.at = origin + walk.place.at();
        if WITH_DCS {
            cursor.dcs = array(|component| self.dc(component as u32, cursor.dcs[component]));
            require(cursor.dcs.iter().all(|dc| dc.unsigned_abs() < LIMIT))?;
        }
        cursor.pass(mcus, scan, self.layout)
    }

    /// A component's DC after the true walk, if it was `before` at its start.
    fn dc(&self, component: u32, before: i32) -> i32 {
        (0..self.layout.mcu_blocks())
            .filter(|&block| self.layout.component_of(block) == component)
            .fold(before, |dc, block| {
                dc.wrapping_add(self.sums_of(TRUE).get(block))
            })
    }

    /// Sends a scout into each `run` of bits, and takes `walk` into the last, or to its own end.
    fn follow_scouts(&self, bytes: In<u8>, lead: u32, run: u32, walk: &mut Walk) -> Option<()> {
        let in_each_run = |bits: u32| array(|k| Place::new(k as u32 * run + bits));
        let entries = self.scout(bytes, in_each_run(0), in_each_run(lead));
        for k in 0..SUMS * SCOUTS as u32 {
            self.sums.set(k, 0);
        }
        let ends = in_each_run(run + lead - MARGIN);
        let exits = self.scout(bytes, array(|k| entries[k].afresh()), ends);

        let mut is_clean = true;
        unrolled::<SCOUTS>(|k| {
            is_clean = is_clean && self.go_alone(bytes, walk, entries[k].at()).is_some();
            if let Some(ended) = exits[k].ended()
                && ended < walk.left
                && walk.place == entries[k].afresh()
            {
                (walk.place, walk.left) = (exits[k].afresh(), walk.left - ended);
                for block in 0..SUMS {
                    self.add_dc(TRUE, block, self.sums_of(k).get(block));
                }
            }
        });
        require(is_clean)
    }

    /// Takes each scout to its end, or less than [`MARGIN`] beyond.
    fn scout(
        &self,
        bytes: In<u8>,
        mut places: [Place; SCOUTS],
        ends: [Place; SCOUTS],
    ) -> [Place; SCOUTS] {
        let mut is_moving = true;
        while is_moving {
            is_moving = false;
            unrolled::<SCOUTS>(|k| {
                if places[k].is_before(ends[k]) {
                    (places[k], is_moving) = (self.step::<2>(bytes, k, places[k]), true);
                }
            });
        }
        places
    }

    /// Takes `walk` to bit `end` or a stride beyond, unless it passes its last block first.
    fn go_alone(&self, bytes: In<u8>, walk: &mut Walk, end: u32) -> Option<()> {
        while walk.left > 0 && walk.place.at() < end {
            let next = self.step::<1>(bytes, TRUE, walk.place);
            (walk.place, walk.left) = (next.afresh(), walk.left - next.ended()?);
        }
        Some(())
    }

    /// Takes `N` strides with one load of bits. The end of a block is not a branch.
    fn step<const N: usize>(&self, bytes: In<u8>, walk: usize, mut place: Place) -> Place {
        let mut window = bits_from(bytes, place.at());
        let (mut table, mut is_stuck) = (self.tables.get(place.phase()), false);
        unrolled::<N>(|_| {
            let entry = table + (window >> (64 - BITS)) as u32;
            let stride = self.strides.get(entry);
            self.add_dc(walk, place.block(), self.differences.get(entry) as i32);
            (window, is_stuck) = (window << stride.bits(), stride.is_rare());
            let phase = place.after(stride).phase();
            place = place.after(stride).turn(self.turns.get(phase));
            table = self.tables.get(phase);
        });
        if is_stuck {
            core::hint::cold_path();
            return self.take_code(bytes, walk, place);
        }
        place
    }

    /// Takes any one code.
    fn take_code(&self, bytes: In<u8>, walk: usize, place: Place) -> Place {
        let window = Window((bits_from(bytes, place.at()) >> 32) as u32);
        let component = self.layout.component_of(place.block());
        let kind = Kind::of_code(place.coefficient());
        let code = self.scan.tables.code(component, kind, window);
        if place.coefficient() == 0 {
            self.add_dc(walk, place.block(), code.value(window));
        }
        let place = place.after(Stride::new(code, code.advance() == Code::END_OF_BLOCK));
        place.turn(self.turns.get(place.phase()))
    }

    fn sums_of(&self, walk: usize) -> Shared<'_, i32> {
        self.sums.slice(SUMS * walk as u32, SUMS)
    }

    fn add_dc(&self, walk: usize, block: u32, difference: i32) {
        if WITH_DCS {
            let sums = self.sums_of(walk);
            sums.set(block, sums.get(block).wrapping_add(difference));
        }
    }
}
