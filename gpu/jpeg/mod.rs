//! JPEG's two halves, so that only compressed bytes cross the bus.

pub mod decode;
pub mod encode;

/// The place in a block, counted row by row, of each coefficient in the order of the file.
pub const ZIGZAG: [u8; 64] = [
    0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20,
    13, 6, 7, 14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, 58, 59,
    52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
];

/// Where each coefficient, by column and then by row, stands in zigzag order.
const RANKS: [[u32; 8]; 8] = {
    let (mut ranks, mut rank) = ([[0; 8]; 8], 0);
    while rank < 64 {
        ranks[ZIGZAG[rank] as usize % 8][ZIGZAG[rank] as usize / 8] = rank as u32;
        rank += 1;
    }
    ranks
};
