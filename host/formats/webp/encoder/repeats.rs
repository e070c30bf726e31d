//! Finds the few repeats that pay among a photograph's differences: flat areas, copied ones, and
//! lettering.

use super::predict::green;

/// Shorter ones cost more than their pixels.
const SHORTEST_RUN: usize = 6;
const SHORTEST_COPY: usize = 16;
const SHORTEST_EDGE: usize = 3;
pub const LONGEST: usize = 4096;
/// The sources up to this one are neighbours, of which the second is to the left.
const NEIGHBOURS: usize = 120;
pub const FARTHEST: usize = (1 << 20) - NEIGHBOURS;
/// A difference in green beyond this is an edge, and no noise.
const EDGE: u8 = 20;
const HASH_BITS: u32 = 14;

/// Pixels that equal earlier ones.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub start: u32,
    pub length: u32,
    /// Where those are: the number of a neighbour, from 1, or a [`far_source`].
    pub source: u32,
}

/// The source that is `distance` pixels back.
pub fn far_source(distance: usize) -> u32 {
    (distance + NEIGHBOURS) as u32
}

/// The repeats in `pixels`, in order and apart.
///
/// It notes and looks up every edge. Elsewhere it notes every 16th pixel and looks up every 15th, so
/// the two meet within a long copy. What it finds is then followed both ways. Only differences
/// have edges.
pub fn find<const N: usize>(pixels: &[[u8; N]], has_edges: bool) -> Vec<Repeat> {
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
            (length >= shortest && distance <= FARTHEST).then_some([at - back, length, distance])
        };
        let slot = || hash([now, second, third].as_flattened(), HASH_BITS);
        let is_edge = has_edges && green(&now).wrapping_add(EDGE) > 2 * EDGE;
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
            repeats.push(Repeat {
                start: start as u32,
                length: length as u32,
                source: if distance == 1 {
                    2
                } else {
                    far_source(distance)
                },
            });
        }
    }
    repeats
}

/// A hash of at most 16 bytes.
#[inline]
pub fn hash(bytes: &[u8], bits: u32) -> usize {
    let mut all = [0; 16];
    all[..bytes.len()].copy_from_slice(bytes);
    let number = u128::from_le_bytes(all);
    let folded = number as u64 ^ ((number >> 64) as u64).rotate_left(29);
    (folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits)) as usize
}
