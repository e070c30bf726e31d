//! Bytes as their differences from a guess, which is how PNG and lossless WebP store pixels.

/// Fills `out` with the differences of `now` from what `guess` makes of their neighbours.
#[inline]
pub(super) fn subtract(
    [now, left, above, corner]: [&[u8]; 4],
    out: &mut [u8],
    guess: impl Fn(u8, u8, u8) -> u8,
) {
    let neighbours = left.iter().zip(above).zip(corner);
    for ((out, now), ((&left, &above), &corner)) in out.iter_mut().zip(now).zip(neighbours) {
        *out = now.wrapping_sub(guess(left, above, corner));
    }
}

/// The sum of signed `differences`, without their signs. It foretells their cost.
#[inline]
pub(super) fn magnitude(differences: &[u8]) -> u64 {
    // Short sums stay in narrow lanes.
    let sum = |bytes: &[u8]| {
        bytes
            .iter()
            .map(|&byte| u16::from(byte.min(byte.wrapping_neg())))
            .sum::<u16>()
    };
    differences.chunks(256).map(sum).map(u64::from).sum()
}
