//! Each example's kernel beside the same algorithm in `examples.cu`, which must give the same bytes.

use std::process::{Command, Stdio};
use std::time::Instant;

use warpix_example_kernels::{accounts, add, debugging, histogram, matmul, nbody, reduce, streams};
use warpix_kernel::{Out, Portable};
use warpix_runtime::{Blocks, Buffer, Items, Stream};

use crate::{Result, median};

// These, the inputs and the checksum are the same in `examples.cu`.
const LEN: u32 = 1 << 25;
const SIDE: u32 = 2048;
const BODIES: u32 = 1 << 15;
const LAUNCHES: u32 = 10;
const ROUNDS: usize = 9;

fn noise(i: u32) -> u32 {
    let mixed = i.wrapping_mul(2_654_435_761);
    (mixed ^ mixed >> 15).wrapping_mul(2_246_822_519)
}

struct Timing {
    microseconds: f64,
    checksum: u32,
}

/// Times `launch`, and sums up what all its calls left in `out`.
fn time<T: Portable>(
    mut out: Buffer<u32>,
    launch: impl Fn(Out<T>) -> warpix_runtime::Result<()>,
) -> Result<Timing> {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        out.stream().finish()?;
        let start = Instant::now();
        (0..LAUNCHES).try_for_each(|_| launch(out.view_mut().cast()))?;
        out.stream().finish()?;
        rounds.push(start.elapsed().as_secs_f64() * 1e6 / f64::from(LAUNCHES));
    }
    let checksum = out
        .download()?
        .into_iter()
        .fold(0, |sum: u32, word| sum.wrapping_mul(31).wrapping_add(word));
    Ok(Timing {
        microseconds: median(rounds),
        checksum,
    })
}

fn ours(stream: &Stream) -> Result<[Timing; 8]> {
    let words = stream.upload(&Vec::from_iter((0..LEN).map(noise)))?;
    let keys = stream.upload(&Vec::from_iter((0..LEN).map(|i| noise(i) >> 20)))?;
    let bits = stream.upload(&Vec::from_iter(
        (0..LEN).map(|i| ((noise(i) >> 8) as f32 / 16_777_216.0).to_bits()),
    ))?;
    let (copy, mut velocities) = (bits.duplicate()?, stream.zeroed(BODIES as usize)?);
    let (a, b, velocities) = (
        bits.view().cast::<f32>(),
        copy.view().cast::<f32>(),
        velocities.view_mut(),
    );
    let (zeros, all) = (|words: u32| stream.zeroed(words as usize), Items::new(LEN));
    let terms = accounts::Terms {
        rate: 0.01,
        minimum: 1e-5,
    };
    let tiles = Blocks::new_2d(SIDE / matmul::TILE, SIDE / matmul::TILE);
    let bodies = a.cast().slice(0, BODIES);
    Ok([
        time(zeros(LEN)?, |out| stream.launch(all, add::add(a, b, out)))?,
        time(bits.duplicate()?, |out| {
            stream.launch(Items::new(out.len()), accounts::pay_interest(terms, out))
        })?,
        time(zeros(LEN / reduce::CHUNK)?, |out| {
            stream.launch(Blocks::new(out.len()), reduce::sum_chunks(a, out))
        })?,
        time(zeros(256)?, |out| {
            stream.launch(
                Blocks::new(4 * LEN / histogram::CHUNK),
                histogram::histogram(words.view().cast(), out),
            )
        })?,
        time(zeros(SIDE * SIDE)?, |out| {
            stream.launch(
                tiles,
                matmul::multiply(a.rows(SIDE, SIDE), b.rows(SIDE, SIDE), out.rows(SIDE, SIDE)),
            )
        })?,
        time(zeros(4 * BODIES)?, |out| {
            stream.launch(
                Items::new(BODIES),
                nbody::step(0.001, bodies, velocities, out),
            )
        })?,
        time(bits.duplicate()?, |out| {
            stream.launch(all, streams::iterate(100, out))
        })?,
        time(zeros(LEN)?, |out| {
            stream.launch(all, debugging::look_up(keys.view(), a, out))
        })?,
    ])
}

/// A line for each example: its name, its microseconds and its checksum.
fn peer() -> Result<String> {
    let folder = tempfile::tempdir()?;
    let (source, program) = (
        folder.path().join("examples.cu"),
        folder.path().join("peer"),
    );
    std::fs::write(&source, include_str!("examples.cu"))?;
    let run = |command: &mut Command| -> Result<String> {
        let output = command
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| format!("{command:?}: {error}"))?;
        if !output.status.success() {
            return Err(format!("{command:?} failed").into());
        }
        Ok(String::from_utf8(output.stdout)?)
    };
    run(Command::new("nvcc")
        .args(["-O3", "-arch=native", "-o"])
        .args([&program, &source]))?;
    run(&mut Command::new(program))
}

pub fn compare(stream: &Stream) -> Result<()> {
    let (peer, ours) = (peer()?, ours(stream)?);
    println!(
        "\n| Example | Rust, µs | CUDA C++, µs | Ratio | Same bytes |\n| --- | --- | --- | --- | --- |"
    );
    for (
        line,
        Timing {
            microseconds,
            checksum,
        },
    ) in peer.lines().zip(ours)
    {
        let [name, time, sum] = Vec::from_iter(line.split(' '))[..] else {
            return Err(format!("the peer printed {line:?}").into());
        };
        let (time, same) = (
            time.parse::<f64>()?,
            if sum.parse() == Ok(checksum) {
                "yes"
            } else {
                "NO"
            },
        );
        println!(
            "| {name} | {microseconds:.1} | {time:.1} | {:.2} | {same} |",
            microseconds / time
        );
    }
    Ok(())
}
