//! Stage 4: finds each block's first coefficient, its DC.
//!
//! The file holds each DC as a difference from the one before in the same component, so they are a
//! prefix sum that begins again at each restart. It has three levels: within an MCU, within a
//! **span** of MCUs ([`sum_spans`]), and across spans ([`carry`]). [`Dcs`] adds the levels up.

use warpix_kernel::prelude::*;

use super::code::{Kind, Tables, Window};
use super::layout::Layout;
use super::{Doubt, Doubts, Summary, THREADS};

/// The MCUs that one block sums.
pub const SPAN: u32 = THREADS;

/// The differences in a stretch of MCUs, summed for each component.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Sums {
    components: [i16; 3],
    /// 1 if they are summed from a restart.
    restarted: u16,
}

#[device]
impl Summary for Sums {
    const NOTHING: Self = Self {
        components: [0; 3],
        restarted: 0,
    };

    fn then(self, next: Self) -> Self {
        let kept = if next.restarted == 0 {
            self
        } else {
            Self::NOTHING
        };
        Self {
            components: array(|k| kept.components[k].wrapping_add(next.components[k])),
            restarted: self.restarted | next.restarted,
        }
    }
}

/// What is known of a block once its first code is read.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Head {
    /// The bit at which its other codes start.
    pub(super) rest: u32,
    /// The differences of its component in its MCU, up to its own.
    sum: i32,
}

/// Reads each block's first code. `in_span` gets the sums before each MCU, and `spans` the totals.
#[kernel]
#[expect(clippy::too_many_arguments, reason = "each is a buffer of its own")]
pub fn sum_spans(
    block: &mut Block,
    words: In<Quad>,
    tables: Tables,
    layout: Layout,
    starts: In<u32>,
    heads: Out<Head>,
    in_span: Out<Sums>,
    spans: Out<Sums>,
    doubts: Doubts,
) {
    if doubts.any_before(Doubt::DcCode) {
        return;
    }
    let read_blocks = |component: u32, first: u32, count: u32| {
        let mut sum = 0;
        repeat(count, |i| {
            let start = starts.get(first + i);
            let window = Window::at(words.cast(), start);
            let code = tables
                .of(component, Kind::Dc, 1)
                .get(tables.shape.slot(window));
            doubts.raise_if(code.advance() != 1, Doubt::DcCode);
            sum += code.value(window);
            let rest = start + code.bits();
            heads.set(first + i, Head { rest, sum });
        });
        sum as i16
    };

    let span = block.x();
    let read_mcu = |i: u32| {
        let (mcu, mut sums) = (span * SPAN + i, Sums::NOTHING);
        if mcu >= in_span.len() {
            return (sums, None);
        }
        sums.restarted = (mcu % layout.interval.max(1) == 0) as u16;
        let (start, first) = (sums, mcu * layout.mcu_blocks());
        sums.components[0] = read_blocks(0, first, layout.luma_blocks());
        if layout.components > 1 {
            sums.components[1] = read_blocks(1, first + layout.luma_blocks(), 1);
            sums.components[2] = read_blocks(2, first + layout.luma_blocks() + 1, 1);
        }
        (sums, Some(start))
    };
    let total = block.scan(Sums::NOTHING, Sums::then, read_mcu, |i, before, start| {
        if let Some(start) = start {
            in_span.set(span * SPAN + i, before.then(start));
        }
    });
    block.for_each(1, |_| spans.set(span, total));
}

/// Replaces each span's total with the sums before the span. One block does it all.
#[kernel]
pub fn carry(block: &mut Block, spans: Out<Sums>, doubts: Doubts) {
    if doubts.any_before(Doubt::DcCode) {
        return;
    }
    let mut earlier = Sums::NOTHING;
    for round in 0..spans.len().div_ceil(THREADS) {
        let first = round * THREADS;
        let total = |i: u32| match first + i < spans.len() {
            true => (spans.get(first + i), true),
            false => (Sums::NOTHING, false),
        };
        let these = block.scan(Sums::NOTHING, Sums::then, total, |i, before, exists| {
            if exists {
                spans.set(first + i, earlier.then(before));
            }
        });
        earlier = earlier.then(these);
    }
}

/// The three levels of the sum.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Dcs<'a> {
    /// For each block.
    pub heads: In<'a, Head>,
    /// For each MCU.
    pub in_span: In<'a, Sums>,
    /// For each span.
    pub spans: In<'a, Sums>,
}

#[device]
impl Dcs<'_> {
    /// The DC of a block of `component` in `mcu`.
    pub(super) fn of(&self, head: Head, component: u32, mcu: u32) -> i32 {
        let before = self.spans.get(mcu / SPAN).then(self.in_span.get(mcu));
        let [luma, cb, cr] = before.components;
        let before = match component {
            0 => luma,
            1 => cb,
            _ => cr,
        };
        before.wrapping_add(head.sum as i16) as i32
    }
}
