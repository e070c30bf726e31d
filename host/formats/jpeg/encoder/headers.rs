//! The segments that tell a decoder how to read the scan.

use warpix_gpu::jpeg::encode::layout::Layout;
use warpix_gpu::jpeg::encode::tables::{LONGEST, TABLE_BYTES};

use super::steps::Steps;
use crate::formats::jpeg::{Segment, marker};

/// Appends everything between the metadata and the scan. `tables` is as the kernel wrote it.
pub fn write(out: &mut Vec<u8>, layout: Layout, steps: &Steps, tables: &[u8]) {
    let mcu = layout.mcu;
    for (class, steps) in (0..mcu.classes() as u8).zip(steps) {
        Segment::write(out, marker::DQT, &[&[class], steps]);
    }

    // Each channel has a number, its units across and down in an MCU, and a class of tables.
    let luma = [1, (mcu.across << 4 | mcu.down) as u8, 0];
    let channels = &[luma, [2, 0x11, 1], [3, 0x11, 1]][..mcu.channels as usize];
    let [width, height] = [layout.width, layout.height].map(|side| (side as u16).to_be_bytes());
    let (precision, count) = ([8], [channels.len() as u8]);
    let frame: [&[u8]; _] = [&precision, &height, &width, &count, channels.as_flattened()];
    Segment::write(out, marker::SOF0, &frame);

    for (index, table) in (0..2 * mcu.classes() as u8).zip(tables.chunks(TABLE_BYTES as usize)) {
        let (class, is_ac) = (index / 2, index % 2 == 0);
        let (counts, symbols) = table.split_at(LONGEST as usize);
        let symbols = &symbols[..counts.iter().copied().map(usize::from).sum()];
        Segment::write(
            out,
            marker::DHT,
            &[&[u8::from(is_ac) << 4 | class], counts, symbols],
        );
    }

    let selectors = channels
        .iter()
        .flat_map(|&[number, _, class]| [number, class << 4 | class]);
    let every_coefficient = [0, 63, 0];
    Segment::write(
        out,
        marker::SOS,
        &[&count, &Vec::from_iter(selectors), &every_coefficient],
    );
}
