//! Finds the few repeats that pay among a photograph's differences: flat areas, copied ones, and
//! lettering.

/// Shorter ones cost more than their pixels.
const SHORTEST_RUN: usize = 6;
const SHORTEST_COPY: usize = 16;
const SHORTEST_EDGE: usize = 3;
const LONGEST: usize = 4096;
/// A difference in green beyond this is an edge, and no noise.
const EDGE: u8 = 20;
const HASH_BITS: u32 = 14;

/// Pixels that equal those `distance` before them.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub start: u32,
    pub length: u32,
    pub distance: u32,
}

/// The repeats in `pixels`, in order and apart.
///
/// It notes and looks up every edge. Elsewhere it notes every 16th pixel and looks up every 15th, so
/// the two meet within a long copy. What it finds is then followed both ways.
pub fn find<const N: usize>(pixels: &[[u8; N]]) -> Vec<Repeat> {
    let (mut repeats, mut noted) = (Vec::new(), vec![0u32; 1 << HASH_BITS]);
    let (mut at, mut covered) = (1, 0);
    while let Some(&[before, now, second, third]) = pixels[at - 1..].first_chunk() {
        let follow = |distance: usize, shortest: usize| {
            let repeats = |&at: &usize| pixels[at] == pixels[at - distance];
            let back = (covered.max(distance)..at)
                .rev()
                .take(LONGEST / 2)
                .take_while(repeats)
                .count();
            let length = back
                + (at..pixels.len())
                    .take(LONGEST - back)
                    .take_while(repeats)
                    .count();
            (length >= shortest).then_some([at - back, length, distance])
        };
        let slot = || hash([now, second, third].as_flattened());
        let is_edge = now[1].wrapping_add(EDGE) > 2 * EDGE;
        let mut found = None;
        if at % 4 == 0 && [before, now, second] == [now, second, third] {
            found = follow(1, SHORTEST_RUN);
        } else if is_edge || at % 15 == 0 {
            let shortest = if is_edge {
                SHORTEST_EDGE
            } else {
                SHORTEST_COPY
            };
            found = follow(at - noted[slot()] as usize, shortest);
        }
        if is_edge || at % 16 == 0 {
            noted[slot()] = at as u32;
        }
        at += 1;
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

/// Of at most 16 bytes.
fn hash(bytes: &[u8]) -> usize {
    let mut all = [0; 16];
    all[..bytes.len()].copy_from_slice(bytes);
    let number = u128::from_le_bytes(all);
    let folded = number as u64 ^ ((number >> 64) as u64).rotate_left(29);
    (folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HASH_BITS)) as usize
}
