//! A batch on a device that fails at each allocation, copy and launch in turn.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use warpix::batch::{self, Destination, Devices, Existing, Plan, Shard, Sources};
use warpix::device::{Device, Stream};
use warpix::ops::{Extent, LabShift, Resize};
use warpix::pipeline::{Recipe, Step};
use warpix_runtime::{Failure, Fuse};
use warpix_testing::device_test;

use crate::sandbox::Sandbox;

const NAMES: [&str; 3] = ["a.jpg", "b.png", "c.jpg"];

/// What became of one input.
struct Seen {
    file: Option<Vec<u8>>,
    error: Option<String>,
    was_redone: bool,
}

fn run(sandbox: &Sandbox, devices: &Devices) -> Vec<Seen> {
    let steps = vec![
        Step::Apply(vec![Arc::new(Resize::Fit(Extent::Width(21)))]),
        Step::Apply(vec![Arc::new(LabShift {
            l: -5.0,
            a: 8.0,
            b: -6.0,
        })]),
    ];
    let out = tempfile::tempdir().unwrap();
    let sources = Sources {
        named: NAMES.map(|name| sandbox.path(name)).into(),
        ..Sources::default()
    };
    let (recipe, destination) = (
        Recipe {
            steps,
            ..Recipe::default()
        },
        Destination::new(out.path(), None).unwrap(),
    );
    let plan = Plan::new(
        sources,
        recipe,
        destination,
        Existing::Refuse,
        Shard::default(),
    )
    .unwrap();

    let seen = Mutex::new(Vec::new());
    batch::run(
        &plan,
        devices,
        batch::Settings {
            jobs: NonZeroUsize::MIN,
            memory: None,
            dry_run: false,
        },
        |outcome| {
            let name = outcome.input.file_name().unwrap().to_owned();
            let file = std::fs::read(out.path().join(&name)).ok();
            let error = outcome.error.map(|error| error.to_string());
            seen.lock().unwrap().push((
                name,
                Seen {
                    file,
                    error,
                    was_redone: outcome.gpu_error.is_some(),
                },
            ));
        },
    );
    let mut seen = seen.into_inner().unwrap();
    seen.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(seen.len(), NAMES.len());
    seen.into_iter().map(|(_, seen)| seen).collect()
}

/// Calls `check` for every failure at every command, with each input's result and its right file.
fn with_every_failure(
    device: &Device,
    devices: fn(Device) -> Devices,
    mut check: impl FnMut(&Seen, &Seen),
) {
    let sandbox = Sandbox::with(&NAMES);
    let right = run(&sandbox, &Devices::only(Device::cpu()));
    assert!(right.iter().all(|seen| seen.file.is_some()));
    for failure in [Failure::Refused, Failure::Late, Failure::Lost] {
        for command in 0.. {
            let fuse = Fuse::new(command, failure);
            let seen = run(&sandbox, &devices(device.with_fuse(&fuse)));
            seen.iter()
                .zip(&right)
                .for_each(|(seen, right)| check(seen, right));
            if !fuse.has_blown() {
                break;
            }
        }
    }
}

#[device_test(cpu, gpu)]
fn a_chosen_device_writes_the_right_file_or_reports_the_cause(stream: &Stream) {
    let mut failures = 0;
    with_every_failure(stream.device(), Devices::only, |seen, right| {
        match &seen.error {
            None => assert!(seen.file == right.file),
            Some(error) => {
                assert!(seen.file.is_none() && error.contains("injected"), "{error}");
                failures += 1;
            }
        }
    });
    assert!(failures > 30, "{failures}");
}

#[device_test(cpu, gpu)]
fn auto_redoes_on_the_cpu_whatever_fails(stream: &Stream) {
    let mut redone = 0;
    with_every_failure(stream.device(), Devices::preferring, |seen, right| {
        assert!(
            seen.error.is_none() && seen.file == right.file,
            "{:?}",
            seen.error
        );
        redone += u32::from(seen.was_redone);
    });
    assert!(redone > 30, "{redone}");
}
