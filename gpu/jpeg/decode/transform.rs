//! Stage 5: turns each 8x8 block's codes into samples.
//!
//! A lane decodes one block into shared memory, and transforms it in registers, so coefficients
//! never reach global memory. A block of threads takes neighbours from one component: they share a
//! table, have similar numbers of codes, and write whole rows together.

use warpix_kernel::lanes::LANES;
use warpix_kernel::prelude::*;

use super::code::{Code, Kind, Tables, Window, share};
use super::dc::Dcs;
use super::half::Halves;
use super::idct::{LIMIT, write_samples};
use super::layout::Layout;
use super::{Doubt, Doubts, THREADS};

/// What to do with one coefficient of a block.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(4))]
pub struct Quantizer {
    step: u16,
    /// Its place in shared memory, from the block's first coefficient.
    place: u16,
}

#[device]
impl Quantizer {
    /// For the coefficient at `natural`, counted row by row. In shared memory the rows of all
    /// threads alternate, so that a warp reads a row of each without conflicts.
    pub fn new(step: u16, natural: u8) -> Self {
        let (row, column) = (natural as u16 / 8, natural as u16 % 8);
        let place = row * 8 * THREADS as u16 + column;
        Self { step, place }
    }

    pub(super) fn step(self) -> i32 {
        self.step as i32
    }
}

/// The blocks of threads that the luma takes, and that each chroma component takes. Rows of blocks
/// are padded to whole `lanes`.
#[device]
pub fn grid(layout: &Layout, lanes: u32) -> [u32; 2] {
    let count = |[across, down]: [u32; 2]| {
        let row = (layout.mcus_along(0) * across).next_multiple_of(lanes);
        (row * layout.mcus_along(1) * down).div_ceil(THREADS)
    };
    [count(layout.sampling), count([1, 1])]
}

/// A file's blocks, once the earlier stages have found them.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Located<'a> {
    /// The bits.
    pub words: In<'a, Quad>,
    /// Their codes.
    pub tables: Tables<'a>,
    /// 64 for each component, in zigzag order.
    pub quantizers: In<'a, Quantizer>,
    /// Each block's DC, and where its other codes start.
    pub dcs: Dcs<'a>,
}

const SHARED: u32 = 128 * THREADS + 64 * size_of::<Quantizer>() as u32;

/// Writes each component's plane.
#[kernel(shared = SHARED, min_blocks = 3)]
pub fn transform(
    block: &mut Block,
    located: Located,
    layout: Layout,
    planes: Out2d<u8>,
    doubts: Doubts,
) {
    read_blocks::<true>(block, located, layout, doubts, |component, at, rows| {
        let pairs: [_; 8] = array(|v| rows.row(v as u32).get_lanes(0, 1));
        write_samples::<8>(layout.plane(planes, component), at, |u, v| {
            (pairs[v][u / 2] << (16 - u as u32 % 2 * 16)) >> 16
        });
    });
}

/// [`transform`] at [`half`](super::half) the size.
#[kernel(shared = SHARED, min_blocks = 3)]
pub fn halve(block: &mut Block, located: Located, layout: Layout, halves: Halves, doubts: Doubts) {
    read_blocks::<false>(block, located, layout, doubts, |component, at, rows| {
        let levels = |k: usize| rows.row(k as u32).get_lanes(0, 1);
        halves.write(&layout, component, at, levels, false);
    });
}

/// Decodes a block for each lane, and gives `finish` their component, the first one's place, and a
/// column of eight quads for each. Those hold its rows of coefficients if it is `DEQUANTIZED`, and
/// otherwise its levels in zigzag order.
#[device]
fn read_blocks<const DEQUANTIZED: bool>(
    block: &mut Block,
    Located {
        words,
        tables,
        quantizers,
        dcs,
    }: Located,
    layout: Layout,
    doubts: Doubts,
    finish: impl Fn(u32, [u32; 2], Shared2d<Quad>) + Sync,
) {
    if doubts.any_before(Doubt::Coefficient) {
        return;
    }
    let [luma, chroma] = grid(&layout, LANES);
    let component = (block.x() >= luma) as u32 + (block.x() >= luma + chroma) as u32;
    // From here on, a chroma component is like luma with one block in each MCU.
    let (sampling, skipped) = layout.blocks_of(component);
    let first = match component {
        0 => block.x(),
        _ => block.x() - luma - (component - 1) * chroma,
    };
    let (mcus_across, shifts) = (layout.mcus_along(0), [sampling[0] / 2, sampling[1] / 2]);

    let rows = block.shared::<Quad>(8 * THREADS);
    let steps = block.shared::<Quantizer>(64);
    block.fill(steps, |k| quantizers.get(64 * component + k));
    let table = block.shared::<Code>(tables.shape.len);
    share(block, tables.of(component, Kind::Ac, 1), table);

    let read_block = |thread: u32, x: u32, y: u32| {
        let mcu = (y >> shifts[1]) * mcus_across + (x >> shifts[0]);
        let in_mcu = ((y & (sampling[1] - 1)) << shifts[0]) + (x & (sampling[0] - 1));
        let head = dcs.heads.get(mcu * layout.mcu_blocks() + skipped + in_mcu);

        let mut spread = 0;
        let mut store = |index: u32, value: i32| {
            let Quantizer { step, place } = steps.get(index);
            let coefficient = value.wrapping_mul(step as i32);
            spread |= (coefficient as u32).wrapping_add(LIMIT);
            let (place, kept) = match DEQUANTIZED {
                true => (place as u32, coefficient),
                false => (index / 8 * 8 * THREADS + index % 8, value),
            };
            rows.cast().set(place + 8 * thread, kept as i16);
        };
        store(0, dcs.of(head, component, mcu));

        let (mut at, mut index) = (head.rest, 0);
        let ends_well = loop {
            let window = Window::at(words.cast(), at);
            let code = table.get(tables.shape.slot(window));
            (at, index) = (at + code.bits(), index + code.advance());
            if index < 64 {
                store(index, code.value(window));
            }
            if index >= 63 {
                break index == 63 || code.advance() == Code::END_OF_BLOCK;
            }
        };
        doubts.raise_if(!ends_well || spread >= 2 * LIMIT, Doubt::Coefficient);
    };

    let across = mcus_across << shifts[0];
    block.for_each(THREADS / LANES, |item| {
        let (number, padded) = (
            first * THREADS + item * LANES,
            across.next_multiple_of(LANES).max(1),
        );
        let (x, y) = (number % padded, number / padded);
        if y >> shifts[1] >= layout.mcus_along(1) {
            return;
        }
        let rows = rows.rows(THREADS, 8).window(item * LANES, 0, LANES, 8);
        gpu_unrolled::<8>(|v| {
            unrolled::<{ LANES as usize }>(|lane| rows.set(lane as u32, v as u32, Quad([0; 4])))
        });
        for lane in 0..LANES {
            if lane == 0 || x + lane < across {
                read_block(item * LANES + lane, x + lane, y);
            }
        }
        finish(component, [x, y], rows);
    });
}
