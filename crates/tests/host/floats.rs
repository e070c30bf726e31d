//! Float functions agree with the system's, and give the same bits on every device.

use fastrand::Rng;
use warpix_kernel::glam::Vec4;
use warpix_kernel::math::Real;
use warpix_kernel::{Float, Portable};
use warpix_runtime::{Items, Result, Stream};
use warpix_test_kernels::floats::*;
use warpix_testing::device_test;

/// Pairs from 1e-6 to 1e12 and of either sign, which `f32` holds exactly, after some edge cases.
fn operands() -> Vec<[f32; 2]> {
    let mut random = Rng::with_seed(4);
    let mut any = |powers| (random.f32() - 0.3) * 10f32.powi(random.i32(powers));
    let edges = [0.0, 1.0, -1.0, 2.5, -0.5, f32::INFINITY, f32::NAN].map(|x| [x, 2.0]);
    edges
        .into_iter()
        .chain((0..3000).map(|_| [any(-6..13), any(-1..2)]))
        .collect()
}

fn evaluate<T: Real + Float + Portable + From<f32> + Into<f64>>(
    stream: &Stream,
) -> Result<Vec<[f64; 24]>> {
    let operands = stream.upload(&Vec::from_iter(
        operands().iter().map(|pair| pair.map(T::from)),
    ))?;
    let mut out = stream.buffer(operands.len() as usize)?;
    stream.launch(
        Items::new(out.len()),
        functions::<T>(operands.view(), out.view_mut()),
    )?;
    Ok(out
        .download()?
        .iter()
        .map(|results| results.map(T::into))
        .collect())
}

#[device_test]
fn functions_are_within_a_few_last_digits(stream: &Stream) -> Result<()> {
    let (singles, doubles) = (evaluate::<f32>(stream)?, evaluate::<f64>(stream)?);
    for (index, [x, y]) in operands()
        .iter()
        .map(|pair| pair.map(f64::from))
        .enumerate()
    {
        let expected = [
            x.exp(),
            x.exp2(),
            x.ln(),
            x.log2(),
            x.log10(),
            x.powf(y),
            x.cbrt(),
            x.hypot(y),
            x.sin(),
            x.cos(),
            x.tan(),
            x.asin(),
            x.acos(),
            x.atan(),
            x.atan2(y),
            x.tanh(),
            x.round(),
            x % y,
            x.mul_add(y, x),
            x.sqrt(),
            x.floor(),
            x.ceil(),
            x.trunc(),
            x.round_ties_even(),
        ];
        for (k, expected) in expected.into_iter().enumerate() {
            let is_near = |found: f64, expected: f64, digit: f64, least: f64| {
                found == expected
                    || found.is_nan() && expected.is_nan()
                    || (found - expected).abs() <= 3.0 * digit * expected.abs().max(least)
            };
            let single = is_near(
                singles[index][k],
                (expected as f32).into(),
                f32::EPSILON.into(),
                f32::MIN_POSITIVE.into(),
            );
            let double = is_near(doubles[index][k], expected, f64::EPSILON, f64::MIN_POSITIVE);
            assert!(single && double, "function {k} of {x} and {y}");
        }
    }
    Ok(())
}

#[device_test]
fn functions_give_the_same_bits(cpu: &Stream, gpu: &Stream) -> Result<()> {
    for evaluate in [evaluate::<f32>, evaluate::<f64>] {
        let bits =
            |results: [f64; 24]| results.map(|value| (!value.is_nan()).then_some(value.to_bits()));
        for (on_cpu, on_gpu) in evaluate(cpu)?.into_iter().zip(evaluate(gpu)?) {
            assert_eq!(bits(on_cpu), bits(on_gpu));
        }
    }
    Ok(())
}

fn turn(stream: &Stream) -> Result<Vec<(Vec4, Vec4)>> {
    let mut random = Rng::with_seed(5);
    let vectors =
        Vec::from_iter((0..1000).map(|_| Vec4::from_array([(); 4].map(|()| random.f32() * 6.0))));
    let (input, mut out) = (stream.upload(&vectors)?, stream.buffer(1000)?);
    stream.launch(Items::new(1000), with_glam(input.view(), out.view_mut()))?;
    Ok(vectors.into_iter().zip(out.download()?).collect())
}

#[device_test]
fn glam_works_in_a_kernel(stream: &Stream) -> Result<()> {
    for (vector, found) in turn(stream)? {
        let [x, y, z, w] = vector.to_array();
        let length = (x * x + y * y + z * z + w * w).sqrt();
        let expected = Vec4::new(
            x * w.cos() - y * w.sin(),
            x * w.sin() + y * w.cos(),
            z,
            length,
        );
        assert!(
            found.abs_diff_eq(expected * 2.0 + 1.0, 1e-4),
            "{found} from {vector}"
        );
    }
    Ok(())
}

#[device_test]
fn glam_gives_the_same_bits(cpu: &Stream, gpu: &Stream) -> Result<()> {
    assert!(turn(cpu)? == turn(gpu)?);
    Ok(())
}
