//! Stage 5: turns each 8x8 block's codes into samples.
//!
//! A thread decodes one block into shared memory, and transforms it in registers, so coefficients
//! never reach global memory. A block of threads takes neighbours from one component: they share a
//! table, have similar numbers of codes, and write whole rows together.

use core::num::Wrapping;

use warpix_kernel::lanes::pack_bytes;
use warpix_kernel::prelude::*;

use super::code::{Code, Kind, Tables, Window, share};
use super::dc::Dcs;
use super::layout::Layout;
use super::{Doubt, Doubts, THREADS};

/// No picture has a coefficient this large, and decoders differ in what they make of one.
const LIMIT: u32 = 1 << 14;

/// What to do with one coefficient of a block.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(4))]
pub struct Quantizer {
    step: u16,
    /// Its place in shared memory, from the block's first coefficient.
    place: u16,
}

impl Quantizer {
    /// For the coefficient at `natural`, counted row by row. In shared memory the rows of all
    /// threads alternate, so that a warp reads a row of each without conflicts.
    pub fn new(step: u16, natural: u8) -> Self {
        let (row, column) = (natural as u16 / 8, natural as u16 % 8);
        let place = row * 8 * THREADS as u16 + column;
        Self { step, place }
    }
}

/// The blocks of threads that the luma takes, and that each chroma component takes.
#[device]
pub fn grid(layout: &Layout) -> [u32; 2] {
    let mcus = layout.mcus();
    let luma = mcus * layout.luma_blocks();
    [luma.div_ceil(THREADS), mcus.div_ceil(THREADS)]
}

/// Writes each component's plane. `quantizers` are 64 for each component, in zigzag order.
#[kernel(shared = 128 * THREADS + 64 * size_of::<Quantizer>() as u32, min_blocks = 3)]
#[expect(clippy::too_many_arguments, reason = "each is a buffer of its own")]
pub fn transform(
    block: &mut Block,
    words: In<Quad>,
    tables: Tables,
    quantizers: In<Quantizer>,
    layout: Layout,
    dcs: Dcs,
    planes: Out2d<u8>,
    doubts: Doubts,
) {
    if doubts.any_before(Doubt::Coefficient) {
        return;
    }
    let [luma, chroma] = grid(&layout);
    let component = (block.x() >= luma) as u32 + (block.x() >= luma + chroma) as u32;
    // From here on, a chroma component is like luma with one block in each MCU.
    let (first, skipped, sampling) = match component {
        0 => (block.x(), 0, layout.sampling),
        _ => (
            block.x() - luma - (component - 1) * chroma,
            layout.luma_blocks() + component - 1,
            [1, 1],
        ),
    };
    let (mcus_across, shifts) = (layout.mcus_along(0), [sampling[0] / 2, sampling[1] / 2]);
    let plane = layout.plane(planes, component).cast::<u64>();

    let rows = block.shared::<Quad>(8 * THREADS);
    let steps = block.shared::<Quantizer>(64);
    block.fill(steps, |k| quantizers.get(64 * component + k));
    let table = block.shared::<Code>(tables.shape.len);
    share(block, tables.of(component, Kind::Ac, 1), table);

    block.for_each(THREADS, |thread| {
        let (number, across) = (first * THREADS + thread, (mcus_across << shifts[0]).max(1));
        let (x, y) = (number % across, number / across);
        if y >> shifts[1] >= layout.mcus_along(1) {
            return;
        }
        let mcu = (y >> shifts[1]) * mcus_across + (x >> shifts[0]);
        let in_mcu = ((y & (sampling[1] - 1)) << shifts[0]) + (x & (sampling[0] - 1));
        let head = dcs.heads.get(mcu * layout.mcu_blocks() + skipped + in_mcu);

        gpu_unrolled::<8>(|row| rows.set(row as u32 * THREADS + thread, Quad([0; 4])));
        let mut spread = 0;
        let mut store = |index: u32, value: i32| {
            let Quantizer { step, place } = steps.get(index);
            let coefficient = value.wrapping_mul(step as i32);
            spread |= (coefficient as u32).wrapping_add(LIMIT);
            rows.cast()
                .set(place as u32 + 8 * thread, coefficient as i16);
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

        let coefficients: [Quad; 8] = array(|row| rows.get(row as u32 * THREADS + thread));
        let samples = inverse_dct(coefficients);
        if 8 * y + 8 <= plane.height() {
            let column = plane.column(x, 8 * y, 8);
            gpu_unrolled::<8>(|row| column.set(row as u32, samples[row]));
        } else {
            gpu_unrolled::<7>(|row| {
                if 8 * y + (row as u32) < plane.height() {
                    plane.set(x, 8 * y + row as u32, samples[row]);
                }
            });
        }
    });
}

/// The rows of samples. The precision at each step is that of libjpeg's "islow".
#[device]
fn inverse_dct(rows: [Quad; 8]) -> [u64; 8] {
    let (mut columns, mut samples) = ([[0; 8]; 8], [0; 8]);
    gpu_unrolled::<8>(|x| {
        let column = array(|y| (rows[y].0[x / 2] >> (x % 2 * 16)) as i16 as i32);
        columns[x] = inverse_dct_1d::<11>(column, 0);
    });
    gpu_unrolled::<8>(|y| {
        let row = inverse_dct_1d::<18>(array(|x| columns[x][y]), 128);
        let halves: [u32; 2] = array(|half| pack_bytes(array(|k| row[4 * half + k])));
        samples[y] = cast(halves);
    });
    samples
}

/// The transform of Loeffler, Ligtenberg and Moschytz, with factors of 13 fraction bits.
/// Each result is rounded, shifted right by `SHIFT`, and raised by `level`.
#[device]
fn inverse_dct_1d<const SHIFT: u32>(values: [i32; 8], level: i32) -> [i32; 8] {
    let v: [_; 8] = array(|k| Wrapping(values[k]));
    let times = |value: Wrapping<i32>, factor: i32| value * Wrapping(factor);

    let rounding = Wrapping((level << SHIFT) + (1 << (SHIFT - 1)));
    let sum = ((v[0] + v[4]) << 13) + rounding;
    let difference = ((v[0] - v[4]) << 13) + rounding;
    let outer = times(v[2], 10703) + times(v[6], 4433);
    let inner = times(v[2], 4433) - times(v[6], 10704);
    let even = [
        sum + outer,
        difference + inner,
        difference - inner,
        sum - outer,
    ];

    let (a, b) = (v[7] + v[3], v[5] + v[1]);
    let first = times(a, 9633) + times(b, 6437);
    let second = times(b, 9633) - times(a, 6436);
    let odd = [
        first + times(v[1], 4926) - times(v[7], 7373),
        second + times(v[3], 4177) - times(v[5], 20995),
        first - times(v[5], 4176) - times(v[3], 20995),
        second - times(v[7], 4927) - times(v[1], 7373),
    ];
    array(|k| match k {
        0..4 => (even[k] + odd[k]).0 >> SHIFT,
        _ => (even[7 - k] - odd[7 - k]).0 >> SHIFT,
    })
}
