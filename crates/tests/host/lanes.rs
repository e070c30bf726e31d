//! Each operation on lanes against scalar Rust, with AVX2, without it, and on a GPU.

use fastrand::Rng;
use warpix_kernel::Quad;
use warpix_kernel::lanes::{BYTES_ON, LANES_ON};
use warpix_runtime::{Blocks, Items, Result, Stream};
use warpix_test_kernels::lanes::*;
use warpix_testing::device_test;

const WIDTH: u32 = 2048;

/// `N` rows of operands, half of them edge cases.
fn operands<T: Copy, const N: usize>(edges: &[T], any: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut random = Rng::with_seed(3);
    let pick = |_| {
        if random.bool() {
            edges[random.usize(..edges.len())]
        } else {
            any(&mut random)
        }
    };
    (0..N as u32 * WIDTH).map(pick).collect()
}

fn column<T: Copy, const N: usize>(rows: &[T], x: u32) -> [T; N] {
    std::array::from_fn(|y| rows[y * WIDTH as usize + x as usize])
}

#[device_test]
fn integers_match_scalar_code(stream: &Stream) -> Result<()> {
    let edges = [
        0,
        1,
        -1,
        100,
        255,
        256,
        40_000,
        0x8000_8000u32 as i32,
        i32::MIN,
        i32::MAX,
    ];
    let values = operands::<_, 4>(&edges, |random| random.i32(..));
    let squares: [u16; 16] = std::array::from_fn(|k| (k * k * 280) as u16);
    let (input, table) = (stream.upload(&values)?, stream.upload(&squares)?);
    let mut out = stream.buffer(20 * WIDTH as usize)?;
    for shift in [0, 7, 31] {
        let call = ints(
            input.view().rows(WIDTH, 4),
            shift,
            table.view(),
            out.view_mut().rows(WIDTH, 20),
        );
        stream.launch(Items::new(WIDTH / stream.pick(LANES_ON)), call)?;
        let results = out.download()?;
        for x in 0..WIDTH {
            let [a, b, c, d] = column(&values, x);
            let half = |value: i32, shift: u32| i64::from((value >> shift) as i16);
            let expected = [
                a.wrapping_add(b),
                a.wrapping_sub(b),
                a.wrapping_mul(b),
                a & b,
                a | b,
                a ^ b,
                a << shift,
                a >> shift,
                a.min(b),
                a.max(b),
                (a as f32).to_bits() as i32,
                (half(a, 0) * half(b, 0) + half(a, 16) * half(b, 16)) as i32,
                ((a as u32 >> shift) % 32) as i32,
                i32::from_le_bytes([a, b, c, d].map(|value| value.clamp(0, 255) as u8)),
                if a < b { c } else { d },
                if a == b { c } else { d },
                squares[a as usize % 16].into(),
                a & 0x7fff,
                c,
                (f64::from(a >> 12) * f64::from(0.37f32)).round_ties_even() as i32,
            ];
            assert_eq!(column(&results, x), expected, "of {:?}", [a, b, c, d]);
        }
    }
    Ok(())
}

#[device_test]
fn floats_match_scalar_code_to_the_bit(stream: &Stream) -> Result<()> {
    let edges = [
        0.0,
        -0.0,
        0.5,
        1.5,
        -2.5,
        1e-40,
        f32::MIN_POSITIVE,
        f32::MAX,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    let values = operands::<_, 3>(&edges, |random| (random.f32() - 0.3) * 100.0);
    let (input, mut out) = (stream.upload(&values)?, stream.buffer(12 * WIDTH as usize)?);
    let call = floats(input.view().rows(WIDTH, 3), out.view_mut().rows(WIDTH, 12));
    stream.launch(Items::new(WIDTH / stream.pick(LANES_ON)), call)?;
    let results = out.download()?;
    for x in 0..WIDTH {
        let [a, b, c] = column(&values, x);
        let within = |low, high| if a.is_nan() { low } else { a.clamp(low, high) };
        let expected = [
            a + b,
            a - b,
            a * b,
            a / b,
            a * b + c,
            a.mul_add(b, c),
            a.sqrt(),
            a.floor(),
            a.abs(),
            within(-1.5, 2.5),
            if a < b { b } else { c },
            within(-4e6, 4e6).round_ties_even(),
        ];
        let canonical = |value: f32| {
            if value.is_nan() {
                0x7fc0_0000
            } else {
                (value + 0.0).to_bits()
            }
        };
        assert_eq!(
            column(&results, x).map(f32::to_bits),
            expected.map(canonical),
            "of {:?}",
            [a, b, c]
        );
    }
    Ok(())
}

#[device_test]
fn weighted_bytes_match_scalar_code(stream: &Stream) -> Result<()> {
    let values = operands::<_, 2>(&[0, 127, 128, 255], |random| random.u8(..));
    let (input, mut out) = (stream.upload(&values)?, stream.buffer(WIDTH as usize)?);
    for [first, second] in [[20, 44], [90, -26], [i16::MIN, i16::MAX]] {
        let weights = warpix_kernel::cast([first, second]);
        let call = weigh_bytes(input.view().rows(WIDTH, 2), weights, out.view_mut());
        stream.launch(Items::new(WIDTH / stream.pick(BYTES_ON)), call)?;
        let expected = (0..WIDTH).map(|x| {
            let [a, b] = column(&values, x).map(i32::from);
            ((32 + a * i32::from(first) + b * i32::from(second)) >> 6).clamp(0, 255) as u8
        });
        assert_eq!(out.download()?, Vec::from_iter(expected));
    }
    Ok(())
}

#[device_test]
fn bytes_are_looked_up_one_by_one(stream: &Stream) -> Result<()> {
    let words = operands::<_, 1>(&[0, -1], |random| random.i32(..));
    let table = Vec::from_iter((0..=255u8).map(|byte| byte.wrapping_mul(167) ^ 0x5a));
    let (input, entries) = (stream.upload(&words)?, stream.upload(&table)?);
    let mut out = stream.buffer(4 * WIDTH as usize)?;
    let call = look_up(input.view(), entries.view(), out.view_mut().rows(WIDTH, 4));
    stream.launch(Blocks::new(1), call)?;
    let results = out.download()?;
    for (x, word) in (0..).zip(words) {
        let all = u32::from_le_bytes(word.to_le_bytes().map(|byte| table[usize::from(byte)]));
        let expected = [0xff, 0xffff, 0xff_ffff, u32::MAX].map(|kept| (all & kept) as i32);
        assert_eq!(column(&results, x), expected);
    }
    Ok(())
}

#[device_test]
fn lanes_past_the_end_touch_nothing(stream: &Stream) -> Result<()> {
    let quads = |order: [u32; 4]| (0..21).map(move |k| Quad(order.map(|word| 4 * k + word)));
    let (from, mut to) = (
        stream.upload(&Vec::from_iter(quads([0, 1, 2, 3])))?,
        stream.zeroed(22)?,
    );
    let grid = Items::new(21u32.div_ceil(stream.pick(LANES_ON)));
    stream.launch(grid, reverse_words(from.view(), to.view_mut().slice(0, 21)))?;
    assert_eq!(
        to.download()?,
        Vec::from_iter(quads([3, 2, 1, 0]).chain([Quad::default()]))
    );
    Ok(())
}

/// The choice of instructions is made once for a process, so this takes another.
#[device_test]
fn the_portable_forms_pass_the_same_tests() {
    let arguments = ["lanes::", "--skip=portable", "--skip=::gpu"];
    let report = crate::harness::run_again(&arguments, &[("WARPIX_SIMD", "portable")]);
    assert!(
        report.contains("test result: ok") && report.contains("::cpu"),
        "{report}"
    );
}
