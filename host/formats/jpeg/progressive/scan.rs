//! One progressive scan, which adds its bits to the blocks band after band.

use super::codes::{Bits, Table};
use super::{Band, Block, FrameHeader, nibbles, places, require};

pub struct Scan {
    members: Vec<Member>,
    reader: Reader,
}

/// A component in a scan.
struct Member {
    plane: usize,
    /// A scan that refines DCs has no codes.
    table: Option<Table>,
    last_dc: i16,
}

struct Reader {
    bits: Bits,
    /// The scan's first and last place in zigzag order.
    first: usize,
    last: usize,
    /// The lowest bit of a level that it gives.
    shift: usize,
    /// Whether earlier scans gave the bits above that one.
    refines: bool,
    /// Units from one restart to the next, or 0, and those read since the last.
    interval: u16,
    units: u32,
    /// The blocks to come that get no new level.
    idle_blocks: i32,
}

impl Scan {
    /// `tables` are those for DCs, then those for ACs.
    pub fn new(
        header: &[u8],
        coded: &[u8],
        frame: &FrameHeader,
        tables: &[[Option<Table>; 4]; 2],
        interval: u16,
    ) -> Option<Self> {
        let &[count, ref choices @ .., first, last, precision] = header else {
            return None;
        };
        let ([above, shift], is_ac) = (nibbles(precision), usize::from(first > 0));
        require(count > 0 && choices.len() == 2 * usize::from(count))?;
        require(first <= last && last < 64 && (last == 0 || first > 0 && count == 1))?;
        require(shift < 14 && (above == 0 || above == shift + 1))?;
        let member = |&[id, numbers]: &[u8; 2]| {
            Some(Member {
                plane: frame.components.iter().position(|plane| plane.id == id)?,
                table: tables[is_ac].get(nibbles(numbers)[is_ac])?.clone(),
                last_dc: 0,
            })
        };
        let members: Option<Vec<_>> = choices.as_chunks().0.iter().map(member).collect();
        let reader = Reader {
            bits: Bits::new(coded)?,
            first: first.into(),
            last: last.into(),
            shift,
            refines: above > 0,
            interval,
            units: 0,
            idle_blocks: 0,
        };
        let members = members.filter(|members| members.is_sorted_by(|a, b| a.plane < b.plane))?;
        Some(Self { members, reader })
    }

    /// A bit for each place in a block of `plane` whose level gets its last bit here.
    pub fn completes(&self, plane: usize) -> u64 {
        let Reader {
            first, last, shift, ..
        } = self.reader;
        let completes = shift == 0 && self.members.iter().any(|member| member.plane == plane);
        u64::from(completes) * (u64::MAX >> (63 - last) & u64::MAX << first)
    }

    /// Reads its part of `band`, which is the picture's row of MCUs number `row`.
    pub fn read(&mut self, band: &mut Band, row: usize) -> Option<()> {
        let Self { members, reader } = self;
        if let [member] = &mut members[..] {
            // A lone component comes block by block, and not MCU by MCU.
            let plane = &mut band.planes[member.plane];
            let rows = plane.visible[1].saturating_sub(row * plane.sampling[1]);
            for blocks in plane.rows.iter_mut().take(rows) {
                for block in &mut blocks[..plane.visible[0]] {
                    reader.start_unit(std::slice::from_mut(member))?;
                    reader.read(member, block)?;
                }
            }
        } else {
            for mcu in 0..band.mcus[0] {
                reader.start_unit(members)?;
                for member in &mut *members {
                    band.planes[member.plane]
                        .each_block(mcu, |block| reader.read(member, block))?;
                }
            }
        }
        require(reader.bits.is_sound())
    }

    /// Checks that nothing but padding is left.
    pub fn finish(mut self) -> Option<()> {
        self.reader.bits.restart()?;
        require(!self.reader.bits.is_sound())
    }
}

impl Reader {
    #[inline]
    fn start_unit(&mut self, members: &mut [Member]) -> Option<()> {
        if self.interval > 0 && self.units == u32::from(self.interval) {
            self.bits.restart()?;
            (self.units, self.idle_blocks) = (0, 0);
            members.iter_mut().for_each(|member| member.last_dc = 0);
        }
        self.units += 1;
        Some(())
    }

    #[inline(always)]
    fn read(&mut self, member: &mut Member, block: &mut Block) -> Option<()> {
        match (self.first, self.refines) {
            (0, true) => block.levels[0] |= (self.bits.number(1) << self.shift) as i16,
            (0, false) => {
                let size = self.bits.symbol(member.table.as_ref()?)?;
                require(size < 16)?;
                let dc = i32::from(member.last_dc) + self.bits.signed(size.into());
                block.levels[0] = (dc << self.shift).try_into().ok()?;
                member.last_dc = dc.try_into().ok()?;
            }
            (_, false) => self.start_acs(member.table.as_ref()?, block)?,
            (_, true) => self.refine_acs(member.table.as_ref()?, block)?,
        }
        Some(())
    }

    /// The zeros to skip, and the bits of the level after them. `Some(None)` ends the block.
    #[inline(always)]
    fn next_run(&mut self, table: &Table) -> Option<Option<[usize; 2]>> {
        if self.idle_blocks == 0 {
            match nibbles(self.bits.symbol(table)?) {
                [bits @ ..15, 0] => self.idle_blocks = (1 << bits) + self.bits.number(bits),
                run => return Some(Some(run)),
            }
        }
        self.idle_blocks -= 1;
        Some(None)
    }

    #[inline(always)]
    fn start_acs(&mut self, table: &Table, block: &mut Block) -> Option<()> {
        let mut next = self.first;
        while next <= self.last
            && let Some([zeros, size]) = self.next_run(table)?
        {
            require(next + zeros <= self.last)?;
            self.read_level(block, next + zeros, size)?;
            next += zeros + 1;
        }
        Some(())
    }

    #[inline(always)]
    fn read_level(&mut self, block: &mut Block, place: usize, size: usize) -> Option<()> {
        if size > 0 {
            block.levels[place % 64] = (self.bits.signed(size) << self.shift).try_into().ok()?;
            block.present |= 1 << place;
        }
        Some(())
    }

    /// A run counts only the levels that are still zero. Each other one on its way has a bit.
    #[inline(always)]
    fn refine_acs(&mut self, table: &Table, block: &mut Block) -> Option<()> {
        let mut ahead = u64::MAX << self.first & u64::MAX >> (63 - self.last);
        while ahead != 0
            && let Some([zeros, size]) = self.next_run(table)?
        {
            let place = places(ahead & !block.present).nth(zeros)?;
            require(size <= 1)?;
            self.read_level(block, place, size)?;
            self.correct(block, ahead & !(u64::MAX << place));
            ahead &= !1 << place;
        }
        self.correct(block, ahead);
        Some(())
    }

    #[inline(always)]
    fn correct(&mut self, block: &mut Block, passed: u64) {
        for place in places(block.present & passed) {
            let (level, bit) = (&mut block.levels[place], self.bits.number(1) << self.shift);
            *level = level.wrapping_add((bit as i16 & !*level) * (*level >> 15 | 1));
        }
    }
}
