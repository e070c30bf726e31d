//! Finds the long repeats, which are all that pay in a photograph: flat areas and copied ones.

/// Shorter ones cost more than their pixels.
const SHORTEST_RUN: usize = 6;
const SHORTEST_COPY: usize = 16;
const LONGEST: usize = 4096;
const HASH_BITS: u32 = 13;

/// Pixels that equal those `distance` before them.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub start: u32,
    pub length: u32,
    pub distance: u32,
}

/// The repeats in `pixels`, in order and apart.
///
/// It looks at every third pixel for a run, and at every seventh of those for a copy of one that it
/// noted at every eighth pixel. What it finds is then followed both ways.
pub fn find<const N: usize>(pixels: &[[u8; N]]) -> Vec<Repeat> {
    let (mut repeats, mut noted) = (Vec::new(), vec![0u32; 1 << HASH_BITS]);
    let slot = |at: usize| {
        let bytes = pixels[at..].as_flattened().first_chunk().copied();
        let number = u128::from_le_bytes(bytes.unwrap_or_default());
        let mixed = (number as u64 ^ ((number >> 64) as u64).rotate_left(29))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> (64 - HASH_BITS)) as usize
    };
    let (mut at, mut covered) = (1, 0);
    while at + 3 <= pixels.len() {
        let follow = |distance: usize, shortest: usize| {
            let repeats = |&at: &usize| pixels[at] == pixels[at - distance];
            let before = (covered.max(distance)..at)
                .rev()
                .take(LONGEST / 2)
                .take_while(repeats)
                .count();
            let length = before
                + (at..pixels.len())
                    .take(LONGEST - before)
                    .take_while(repeats)
                    .count();
            (length >= shortest).then_some([at - before, length, distance])
        };
        let is_flat = pixels[at - 1..at + 2].as_flattened() == pixels[at..at + 3].as_flattened();
        let mut found = is_flat.then(|| follow(1, SHORTEST_RUN)).flatten();
        if found.is_none() && at % 7 == 0 {
            found = follow(at - noted[slot(at)] as usize, SHORTEST_COPY);
        }
        if at % 8 < 3 {
            noted[slot(at & !7)] = at as u32 & !7;
        }
        at += 3;
        if let Some([start, length, distance]) = found {
            covered = start + length;
            at = at.max(covered);
            let [start, length, distance] = [start, length, distance].map(|number| number as u32);
            repeats.push(Repeat {
                start,
                length,
                distance,
            });
        }
    }
    repeats
}
