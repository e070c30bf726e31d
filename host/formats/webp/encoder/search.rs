//! Finds the cheapest way to write a drawing or a palette as pixels and repeats.
//!
//! It is the shortest path through the pixels, whose steps are single pixels and repeats. These come
//! from the nearest neighbours, and from a chain of the earlier places that start alike.

use std::ops::RangeInclusive;

use super::{
    TILE,
    band::Band,
    costs::Costs,
    group::{self, Part},
    repeats::{self, FARTHEST, LONGEST, Repeat},
};
use crate::formats::webp::rows::neighbours;

/// A path ends after this many pixels, which bounds its memory.
const STAGE: usize = 1 << 16;
const HASH_BITS: u32 = 17;
/// A place is in no chain.
const NOWHERE: u32 = u32::MAX;
/// Up to this many pixels before a repeat, the steps that it could replace are looked for.
const LONGEST_BACK: usize = 256;
/// The costs come from few repeats. A symbol that seemed dear would never be used, and get cheap.
const DEAREST_PART: u16 = 4 * 16;

/// How far the search goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// How many of the nearest neighbours it tries.
    neighbours: usize,
    /// How many places of a chain.
    places: usize,
    /// A repeat this long is taken as it is.
    enough: usize,
}

impl Reach {
    pub const NEAR: Self = Self {
        neighbours: 4,
        places: 2,
        enough: 12,
    };
    pub const FAR: Self = Self {
        neighbours: 4,
        places: 16,
        enough: 64,
    };
}

/// The cheapest known way to a pixel: its cost, and its last step.
#[derive(Clone, Copy)]
struct Way {
    cost: u32,
    length: u32,
    /// As in [`Repeat`], or 0 for a single pixel.
    source: u32,
}

struct Search<'a, const N: usize> {
    band: &'a Band<N>,
    costs: &'a Costs,
    reach: Reach,
    /// The distance to each neighbour.
    neighbours: Vec<usize>,
    /// The last place with each hash, and for each place in a ring, the one before it.
    heads: Vec<u32>,
    chain: Vec<u32>,
    /// Where the stage starts, and the way to each of its pixels.
    first: usize,
    ways: Vec<Way>,
}

/// The repeats that make `band` cheapest, in order and apart.
pub fn find<const N: usize>(band: &Band<N>, costs: &Costs, reach: Reach) -> Vec<Repeat> {
    let count = band.residuals.len();
    let mut search = Search {
        band,
        costs,
        reach,
        neighbours: neighbours(band.width),
        heads: vec![NOWHERE; 1 << HASH_BITS],
        chain: vec![NOWHERE; count.min(FARTHEST).next_power_of_two()],
        first: 0,
        ways: Vec::new(),
    };
    let mut repeats = Vec::new();
    for first in (0..count).step_by(STAGE) {
        let end = count.min(first + STAGE);
        search.explore(first, end);
        let known = repeats.len();
        repeats.extend(search.steps_back(end).filter(|step| step.source > 0));
        repeats[known..].reverse();
    }
    repeats.shrink_to_fit();
    repeats
}

impl<const N: usize> Search<'_, N> {
    /// How many pixels make a hash. Numbers of colours tell less than colours.
    const KEY: usize = if N == 1 { 4 } else { 2 };

    /// Finds the ways from `first` to `end`.
    fn explore(&mut self, first: usize, end: usize) {
        let unknown = Way {
            cost: u32::MAX,
            length: 0,
            source: 0,
        };
        self.ways.clear();
        self.ways.resize(end - first + 1, unknown);
        (self.first, self.ways[0].cost) = (first, 0);
        let mut at = first;
        while at < end {
            let kind = self.kind(at);
            self.offer(at, 1, 0, self.pixel_cost(at, kind));
            let mut longest = 0;
            for number in 0..self.reach.neighbours {
                let distance = self.neighbours[number];
                if distance <= at {
                    let length = self.length(at, distance, end);
                    if length > 0 {
                        self.offer_repeats(at, kind, 1..=length, number as u32 + 1);
                    }
                    longest = longest.max(length);
                }
            }
            let mut place = self.note(at);
            for _ in 0..self.reach.places {
                if place == NOWHERE || at - place as usize > FARTHEST {
                    break;
                }
                longest = longest.max(self.try_place(at, kind, at - place as usize, longest, end));
                place = self.chain[place as usize & (self.chain.len() - 1)];
            }
            let next = at
                + if longest >= self.reach.enough {
                    longest
                } else {
                    1
                };
            (at + 1..next).for_each(|skipped| _ = self.note(skipped));
            at = next;
        }
    }

    /// Offers the repeat from `distance` back, if it is longer than those that are nearer. Gives its
    /// length then, and otherwise 0.
    fn try_place(
        &mut self,
        at: usize,
        kind: usize,
        distance: usize,
        longest: usize,
        end: usize,
    ) -> usize {
        let pixels = &self.band.residuals;
        if at + longest >= end || pixels[at + longest] != pixels[at + longest - distance] {
            return 0;
        }
        let length = self.length(at, distance, end);
        if length <= longest {
            return 0;
        }
        let source = self.source(distance);
        self.offer_repeats(at, kind, longest + 1..=length, source);
        // It may have begun in pixels that were skipped, or that are in no chain.
        let earlier = (self.first.max(distance)..at).rev();
        let back = (earlier.take(LONGEST_BACK.min(LONGEST - length)))
            .take_while(|&at| pixels[at] == pixels[at - distance])
            .count();
        let steps = self.steps_back(at).map(|step| step.start as usize);
        if let Some(start) = steps.take_while(|&start| start >= at - back).last() {
            let whole = at + length - start;
            self.offer_repeats(start, self.kind(start), whole..=whole, source);
        }
        length
    }

    /// Adds `at` to its chain, and gives the place before it there. Flat areas would crowd them.
    fn note(&mut self, at: usize) -> u32 {
        match self.band.residuals.get(at..at + Self::KEY) {
            Some(key) if key[1..] != key[..Self::KEY - 1] => {
                let head = &mut self.heads[repeats::hash(key.as_flattened(), HASH_BITS)];
                let (before, slot) = (
                    std::mem::replace(head, at as u32),
                    at & (self.chain.len() - 1),
                );
                self.chain[slot] = before;
                before
            }
            _ => NOWHERE,
        }
    }

    /// How many pixels from `at` on equal those `distance` before them.
    fn length(&self, at: usize, distance: usize, end: usize) -> usize {
        let most = LONGEST.min(end - at);
        let [now, before] =
            [at, at - distance].map(|at| self.band.residuals[at..][..most].as_flattened());
        let (words, earlier) = (now.as_chunks().0, before.as_chunks().0);
        for (index, (&word, &earlier)) in words.iter().zip(earlier).enumerate() {
            let changes = u64::from_le_bytes(word) ^ u64::from_le_bytes(earlier);
            if changes != 0 {
                return (8 * index + changes.trailing_zeros() as usize / 8) / N;
            }
        }
        let rest = (8 * words.len()..now.len()).find(|&byte| now[byte] != before[byte]);
        rest.unwrap_or(now.len()) / N
    }

    fn source(&self, distance: usize) -> u32 {
        let width = self.band.width;
        let is_near = distance < 8 * width && (distance + 7) % width < 16;
        let near = is_near.then(|| self.neighbours.iter().position(|&near| near == distance));
        near.flatten()
            .map_or(repeats::far_source(distance), |number| number as u32 + 1)
    }

    fn kind(&self, at: usize) -> usize {
        let width = self.band.width as u32;
        let [x, y] = [at as u32 % width, at as u32 / width].map(|place| place as usize / TILE);
        self.band.kinds[y * self.band.width.div_ceil(TILE) + x].into()
    }

    fn pixel_cost(&self, at: usize, kind: usize) -> u32 {
        let (pixel, cost) = (self.band.residuals[at], |symbol| {
            u32::from(self.costs.by_kind(symbol)[kind])
        });
        match self.band.hits.get(at) {
            Some(true) => cost(group::cached_symbol(pixel)),
            _ => group::symbols(&pixel).into_iter().map(cost).sum(),
        }
    }

    fn part_cost(&self, part: Part, kind: usize) -> u32 {
        u32::from(self.costs.by_kind(part.symbol)[kind].min(DEAREST_PART)) + 16 * part.extra_bits
    }

    /// Offers those of `lengths` that are short, and the longest.
    fn offer_repeats(
        &mut self,
        at: usize,
        kind: usize,
        lengths: RangeInclusive<usize>,
        source: u32,
    ) {
        let (shortest, longest) = lengths.into_inner();
        let for_source = self.part_cost(Part::source(source), kind);
        let short = if longest < self.reach.enough {
            shortest..longest
        } else {
            0..0
        };
        for length in short.chain([longest]) {
            let cost = for_source + self.part_cost(Part::length(length as u32), kind);
            self.offer(at, length, source, cost);
        }
    }

    fn offer(&mut self, at: usize, length: usize, source: u32, cost: u32) {
        let cost = self.ways[at - self.first].cost + cost;
        let way = &mut self.ways[at + length - self.first];
        if cost < way.cost {
            *way = Way {
                cost,
                length: length as u32,
                source,
            };
        }
    }

    /// The steps of the way to `at`, from the last.
    fn steps_back(&self, mut at: usize) -> impl Iterator<Item = Repeat> {
        std::iter::from_fn(move || {
            let Way { length, source, .. } = self.ways[at - self.first];
            at -= length as usize;
            (length > 0).then_some(Repeat {
                start: at as u32,
                length,
                source,
            })
        })
    }
}
