//! The `append` phase against plain loops.

use fastrand::Rng;
use warpix_runtime::{Blocks, Result, Stream};
use warpix_test_kernels::append::*;
use warpix_testing::device_test;

use crate::failure::Source;

const COUNTS: [usize; 5] = [1, 2, 64, 65, 700];

#[device_test]
fn a_list_has_every_items_elements_in_order(stream: &Stream) -> Result<()> {
    let mut random = Rng::with_seed(1);
    for count in COUNTS {
        let times: Vec<u32> = (0..count).map(|_| random.u32(..5)).collect();
        let mut expected: Vec<u32> = (0..)
            .zip(&times)
            .flat_map(|(i, &times)| vec![i; times as usize])
            .collect();
        expected.push(expected.len() as u32);
        let (times, mut out) = (stream.upload(&times)?, stream.buffer(expected.len())?);
        stream.launch(Blocks::new(1), repeat_each(times.view(), 0, out.view_mut()))?;
        assert_eq!(out.download()?, expected);
    }
    Ok(())
}

#[device_test]
fn bits_of_any_length_follow_each_other(stream: &Stream) -> Result<()> {
    let mut random = Rng::with_seed(2);
    for (count, longest) in COUNTS
        .into_iter()
        .flat_map(|count| [(count, 3), (count, 64)])
    {
        let lens: Vec<u32> = (0..count).map(|_| random.u32(..=longest)).collect();
        let mut words: Vec<u64> = lens
            .iter()
            .map(|len| random.u64(..).unbounded_shr(64 - len))
            .collect();
        let bits: Vec<u64> = std::iter::zip(&words, &lens)
            .flat_map(|(word, &len)| (0..len).rev().map(move |bit| word >> bit & 1))
            .collect();
        let word_of = |bits: &[u64]| {
            (0..64)
                .rev()
                .zip(bits)
                .map(|(place, bit)| bit << place)
                .sum()
        };
        let expected: Vec<u64> = bits.chunks(64).map(word_of).collect();

        words.push(u64::MAX);
        let (lens, mut words) = (stream.upload(&lens)?, stream.upload(&words)?);
        stream.launch(
            Blocks::new(1),
            pack_in_place(lens.view(), count as u32 / 2, words.view_mut()),
        )?;
        assert_eq!(words.download()?[..expected.len()], expected);
    }
    Ok(())
}

#[device_test(checked, gpu)]
fn a_wrong_measure_is_reported(stream: &Stream) -> Result<()> {
    let (times, mut out) = (stream.upload(&[1, 2, 3])?, stream.buffer(20)?);
    stream.launch(Blocks::new(1), repeat_each(times.view(), 1, out.view_mut()))?;
    let source = Source {
        module: "append",
        text: include_str!("../gpu/append.rs"),
    };
    let message = source.failure(stream, "repeat_each", "appends");
    assert_eq!(message, "an item appended more or less than it measured");
    Ok(())
}
