//! Gives a group of pixels other channels, by byte shuffles that are worked out at compile time.

use warpix_kernel::lanes::Ints;
use warpix_kernel::prelude::*;

use crate::sample::Sample;

/// Stands for a word of opaque samples, among the sixteen of a group.
const OPAQUE: usize = 16;

/// How to make one word: start with word `first`, and pick in bytes from up to three others.
#[derive(Clone, Copy)]
struct Recipe {
    first: usize,
    picks: [Option<(usize, u32)>; 3],
}

/// The same pixels with `TO` channels, where they had `FROM`.
#[device]
pub fn rearrange<S: Sample, const FROM: usize, const TO: usize>(words: [Ints; 16]) -> [Ints; 16] {
    let word = |index: usize| match index {
        OPAQUE => Ints::splat(S::FULL_WORD),
        _ => words[index],
    };
    let pick = |so_far: Ints, pick: Option<(usize, u32)>| match pick {
        Some((from, choice)) => so_far.pick_bytes(word(from), choice),
        None => so_far,
    };
    // Each recipe must be a constant where it is used, or it would be looked up at run time.
    macro_rules! make {
        ($($index:literal)*) => { [$({
            let Recipe { first, picks: [a, b, c] } = const { recipe(size_of::<S>(), FROM, TO, $index) };
            pick(pick(pick(word(first), a), b), c)
        }),*] };
    }
    make!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

/// The recipe for `word`, with samples of `size` bytes.
const fn recipe(size: usize, from: usize, to: usize, word: usize) -> Recipe {
    let mut sources = [0; 4];
    let mut byte = 0;
    while byte < 4 {
        sources[byte] = source_of(size, from, to, word * 4 + byte);
        byte += 1;
    }
    let mut recipe = Recipe {
        first: sources[0] / 4,
        picks: [None; 3],
    };
    let (mut count, mut byte) = (0, 1);
    // Samples of one word come from ever later words, so each source is met in one stretch.
    while size < 4 && word < 4 * to && byte < 4 {
        let other = sources[byte] / 4;
        if other != sources[byte - 1] / 4 || byte == 3 && count == 0 {
            let (mut choice, mut digit) = (0, 0);
            while digit < 4 {
                let place = match (sources[digit] / 4 == other, count) {
                    (true, _) => 4 + sources[digit] % 4,
                    (false, 0) => sources[digit] % 4,
                    (false, _) => digit,
                };
                choice |= (place as u32) << (4 * digit);
                digit += 1;
            }
            recipe.picks[count] = Some((other, choice));
            count += 1;
        }
        byte += 1;
    }
    recipe
}

/// Which byte of a group of `from` channels becomes `byte` of a group of `to`.
const fn source_of(size: usize, from: usize, to: usize, byte: usize) -> usize {
    let (pixel, channel) = (byte / size / to, byte / size % to);
    let is_alpha = to.is_multiple_of(2) && channel == to - 1;
    let source = match (is_alpha, from, to) {
        _ if byte >= 16 * to => return 0,
        (true, 1 | 3, _) => return 4 * OPAQUE + byte % 4,
        (true, ..) => from - 1,
        (false, 1 | 2, _) => 0,
        (false, _, 1 | 2) => 1,
        (false, ..) => channel,
    };
    (pixel * from + source) * size + byte % size
}
