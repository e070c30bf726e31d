//! Enums, nested and generic structs, arrays, `u128` and `glam` types arrive intact.

use warpix_kernel::glam::{DVec3, Mat4, Vec3, Vec4};
use warpix_runtime::{Items, Result, Stream};
use warpix_test_kernels::arguments::*;
use warpix_testing::device_test;

fn nested(seed: u8) -> Nested {
    let pair = |first: i16| Pair {
        first,
        second: -first,
    };
    Nested {
        wide: u128::MAX / 251 * u128::from(seed),
        turn: Mat4::from_cols_array(&std::array::from_fn(|k| k as f32 + f32::from(seed) / 8.0)),
        color: Vec4::new(0.1, 0.2, 0.3, seed.into()),
        far: DVec3::new(1e300, -1e-300, seed.into()),
        near: Vec3::new(seed.into(), 5.0, 6.0),
        pairs: [pair(seed.into()), pair(999)],
        bytes: [1, seed, 3, 255],
    }
}

#[device_test]
fn every_kind_of_type_arrives_intact(stream: &Stream) -> Result<()> {
    let (from, mut out) = (stream.upload(&[nested(1), nested(2)])?, stream.buffer(2)?);
    for (take, invert, seeds) in [
        (Take::Argument, false, [9, 9]),
        (Take::Element, true, [1, 2]),
    ] {
        let (job, flip) = (
            Job {
                take,
                from: from.view(),
                invert,
            },
            5 << 100 | 3,
        );
        stream.launch(Items::new(2), choose(job, nested(9), flip, out.view_mut()))?;
        let expected = seeds.map(|seed| {
            let mut expected = nested(seed);
            expected.wide ^= if invert { flip } else { 0 };
            expected.pairs[1].second = seed.into();
            expected
        });
        assert_eq!(out.download()?, expected);
    }
    Ok(())
}

#[device_test]
fn slices_compare_and_wide_integers_divide(stream: &Stream) -> Result<()> {
    let (mut b, mut out, divisor) = ([7; 48], stream.buffer(2)?, 10u128.pow(21));
    (b[0], b[40]) = (200, 6);
    stream.launch(
        Items::new(2),
        compare_and_divide([7; 48], b, u128::MAX, divisor, out.view_mut()),
    )?;
    assert_eq!(out.download()?, [u128::MAX / divisor, u128::MAX % divisor]);
    Ok(())
}

#[device_test]
fn a_types_constant_chooses_the_instance(stream: &Stream) -> Result<()> {
    let mut out = stream.buffer(1)?;
    stream.launch(Items::new(1), multiply(Times::<3>(10), out.view_mut()))?;
    assert_eq!(out.download()?, [30]);
    Ok(())
}
