//! The format's cache of recent pixels. One that is found there takes one symbol and not three, which
//! pays where the differences are small.

pub const BITS: u32 = 10;
pub const SLOTS: usize = 1 << BITS;

/// Where the cache keeps `pixel`.
pub fn slot<const N: usize>(pixel: [u8; N]) -> usize {
    let argb = u32::from_be_bytes(match pixel[..] {
        [red, green, blue, alpha] => [alpha, red, green, blue],
        [red, green, blue] => [0, red, green, blue],
        _ => [0, 0, pixel[0], 0],
    });
    (argb.wrapping_mul(0x1E35_A7BD) >> (32 - BITS)) as usize
}

/// Whether each of `pixels` is in the cache in its turn, whatever came before them.
pub fn hits<const N: usize>(pixels: &[[u8; N]]) -> Vec<bool> {
    let mut cache = [None; SLOTS];
    let hit = |&pixel: &[u8; N]| cache[slot(pixel)].replace(pixel) == Some(pixel);
    pixels.iter().map(hit).collect()
}
