//! Phases, atomics and grids, against plain loops.

use fastrand::Rng;
use warpix_runtime::{Blocks, Items, Result, Stream};
use warpix_test_kernels::phases::*;
use warpix_testing::device_test;

const WIDTHS: [u32; 5] = [0, 1, 33, 256, 2500];

/// Checks the sums of three rows, and gives those that were rounded.
fn reduce<const THREADS: usize>(stream: &Stream, width: u32) -> Result<Vec<f32>> {
    let mut random = Rng::with_seed(width.into());
    let values: Vec<u32> = (0..3 * width).map(|_| random.u32(..)).collect();
    let (rows, mut exact, mut rounded) = (
        stream.upload(&values)?,
        stream.buffer(3)?,
        stream.buffer(3)?,
    );
    let call = reduce_rows::<THREADS>(
        rows.view().rows(width, 3),
        exact.view_mut(),
        rounded.view_mut(),
    );
    stream.launch(Blocks::new(3), call)?;
    let (exact, rounded) = (exact.download()?, rounded.download()?);
    for y in 0..3 {
        let row = values[y * width as usize..][..width as usize]
            .iter()
            .map(|&value| u64::from(value));
        let sum = row.clone().sum();
        assert_eq!(exact[y], [sum, row.min().unwrap_or(u64::MAX)]);
        assert!((f64::from(rounded[y]) - sum as f64).abs() <= sum as f64 * 1e-6);
    }
    Ok(rounded)
}

fn reduce_all(stream: &Stream) -> Result<Vec<Vec<f32>>> {
    let sizes = [reduce::<32>, reduce::<256>, reduce::<1024>];
    sizes
        .iter()
        .flat_map(|reduce| WIDTHS.map(|width| reduce(stream, width)))
        .collect()
}

#[device_test]
fn a_reduction_combines_every_item(stream: &Stream) -> Result<()> {
    reduce_all(stream).map(drop)
}

#[device_test]
fn a_float_sum_rounds_alike(cpu: &Stream, gpu: &Stream) -> Result<()> {
    assert_eq!(reduce_all(cpu)?, reduce_all(gpu)?);
    Ok(())
}

fn scan<const THREADS: usize>(stream: &Stream) -> Result<()> {
    let mut random = Rng::with_seed(1);
    let maps: Vec<_> = (0..THREADS)
        .map(|_| [random.u32(..) | 1, random.u32(..)])
        .collect();
    let (input, mut before, mut kept) = (
        stream.upload(&maps)?,
        stream.buffer(THREADS + 1)?,
        stream.buffer(THREADS)?,
    );
    stream.launch(
        Blocks::new(1),
        scan_maps::<THREADS>(input.view(), before.view_mut(), kept.view_mut()),
    )?;
    let expected = (0..=THREADS).map(|end| maps[..end].iter().copied().fold([1, 0], compose));
    assert_eq!(before.download()?, Vec::from_iter(expected));
    assert_eq!(
        kept.download()?,
        Vec::from_iter((0..THREADS as u32).map(|i| !i))
    );
    Ok(())
}

#[device_test]
fn a_scan_keeps_the_order(stream: &Stream) -> Result<()> {
    scan::<32>(stream)?;
    scan::<256>(stream)?;
    scan::<1024>(stream)
}

#[device_test]
fn threads_keep_their_values_across_phases(stream: &Stream) -> Result<()> {
    let mut expected: [u32; 64] = std::array::from_fn(|i| (i * i) as u32);
    let mut values = stream.upload(&expected)?;
    stream.launch(Blocks::new(1), add_neighbours(9, values.view_mut()))?;
    for _ in 0..9 {
        expected = std::array::from_fn(|i| expected[i] + expected[(i + 1) % 64]);
    }
    assert_eq!(values.download()?, expected);
    Ok(())
}

#[device_test]
fn a_barrier_is_not_copied_into_branches(stream: &Stream) -> Result<()> {
    assert_eq!(
        crate::ptx("branch_around_a_barrier")
            .matches("bar.sync")
            .count(),
        2
    );
    let flags: [u32; 64] = std::array::from_fn(|i| (i % 3 == 0 || i > 50).into());
    let (input, mut out) = (stream.upload(&flags)?, stream.upload(&[7; 64])?);
    stream.launch(
        Blocks::new(1),
        branch_around_a_barrier(input.view(), out.view_mut()),
    )?;
    let expected = (0..64).map(|i| {
        if flags[i] & flags[63 - i] == 1 {
            163 - i as u32
        } else {
            7
        }
    });
    assert_eq!(out.download()?, Vec::from_iter(expected));
    Ok(())
}

macro_rules! atomics {
    ($test:ident, $kernel:ident, $word:ident) => {
        #[device_test]
        fn $test(stream: &Stream) -> Result<()> {
            let mut random = Rng::with_seed(2);
            let values: Vec<_> = (0..300 * 40).map(|_| random.$word(..)).collect();
            let (rows, mut tickets) = (stream.upload(&values)?, stream.buffer(40)?);
            let mut totals = stream.upload(&[0, $word::MAX, 0, 0, 0])?;
            let call = $kernel(
                rows.view().rows(300, 40),
                totals.view_mut(),
                tickets.view_mut(),
            );
            stream.launch(Blocks::new(40), call)?;

            let fold =
                |step: fn($word, $word) -> $word, start| values.iter().copied().fold(start, step);
            let expected = [
                fold($word::wrapping_add, 0),
                fold($word::min, $word::MAX),
                fold($word::max, 0),
                fold(|bits, value| bits | 1 << (value % 11 * 3), 0),
                40,
            ];
            assert_eq!(totals.download()?, expected);
            let mut tickets = tickets.download()?;
            tickets.sort();
            assert_eq!(tickets, Vec::from_iter(0..40));
            Ok(())
        }
    };
}

atomics!(atomics_of_32_bits_lose_nothing, atomics_32, u32);
atomics!(atomics_of_64_bits_lose_nothing, atomics_64, u64);

/// The tall grids are past the 65,535 rows of a GPU's own. In the long one, threads take two items.
#[device_test(cpu, gpu)]
fn a_grid_visits_each_place_once(stream: &Stream) -> Result<()> {
    for (width, height) in [
        (0, 5),
        (1, 1),
        (4097, 1),
        (4_200_001, 1),
        (33, 9),
        (2, 65_537),
        (1, 524_289),
    ] {
        let mut visits = stream.zeroed((width * height) as usize)?;
        let rows = visits.view_mut().rows(width, height);
        stream.launch(Items::new_2d(width, height), count_items(rows))?;
        stream.launch(Blocks::new_2d(width, height), count_blocks(rows))?;
        assert!(
            visits.download()?.iter().all(|&count| count == 2),
            "{width}x{height}"
        );
    }
    Ok(())
}
