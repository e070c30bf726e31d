//! The quantisation tables for a quality, on libjpeg's scale.

use warpix_gpu::jpeg::ZIGZAG;

use crate::formats::Quality;

/// Tables K.1 and K.2 of the standard, for luma and chroma, which quality 50 uses as they are.
const STANDARD: [[[u8; 8]; 8]; 2] = [
    [
        [16, 11, 10, 16, 24, 40, 51, 61],
        [12, 12, 14, 19, 26, 58, 60, 55],
        [14, 13, 16, 24, 40, 57, 69, 56],
        [14, 17, 22, 29, 51, 87, 80, 62],
        [18, 22, 37, 56, 68, 109, 103, 77],
        [24, 35, 55, 64, 81, 104, 113, 92],
        [49, 64, 78, 87, 103, 121, 120, 101],
        [72, 92, 95, 98, 112, 100, 103, 99],
    ],
    [
        [17, 18, 24, 47, 99, 99, 99, 99],
        [18, 21, 26, 66, 99, 99, 99, 99],
        [24, 26, 56, 99, 99, 99, 99, 99],
        [47, 66, 99, 99, 99, 99, 99, 99],
        [99; 8],
        [99; 8],
        [99; 8],
        [99; 8],
    ],
];

/// The step of each coefficient in zigzag order, for luma and for chroma.
pub type Steps = [[u8; 64]; 2];

pub fn for_quality(quality: Quality) -> Steps {
    let percent = match u32::from(quality.get()) {
        low @ ..50 => 5000 / low,
        high => 200 - 2 * high,
    };
    STANDARD.map(|table| {
        let steps = ZIGZAG.map(|place| u32::from(table.as_flattened()[usize::from(place)]));
        steps.map(|step| ((step * percent + 50) / 100).clamp(1, 255) as u8)
    })
}
