//! What `warpix-testing` does with no GPU, and with one that a test has faulted.

use std::env;
use std::process::Command;

use warpix_kernel::{Argument, Tag, host};
use warpix_runtime::{Items, Result, Stream};
use warpix_test_kernels::races::copy;
use warpix_testing::{device_test, expects_gpu};

/// What this binary prints when it runs the tests that `arguments` select.
pub fn run_again(arguments: &[&str], variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command
        .args(arguments)
        .envs(variables.iter().copied())
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

#[device_test]
fn a_missing_gpu_is_ignored_unless_it_is_required() {
    for (required, counts) in [
        ("0", "2 passed; 0 failed; 1 ignored"),
        ("1", "2 passed; 1 failed; 0 ignored"),
    ] {
        let variables = [
            ("CUDA_VISIBLE_DEVICES", ""),
            ("WARPIX_REQUIRE_GPU", required),
        ];
        let report = run_again(&["every_kind_of_type"], &variables);
        assert!(report.contains(counts), "{report}");
    }
}

#[device_test(only_if = expects_gpu())]
fn a_test_that_faults_the_gpu_fails_alone() {
    // One thread runs them in order of name, so the other one starts on a ruined GPU.
    let arguments = ["--test-threads=1", "harness::step_"];
    let report = run_again(&arguments, &[(crate::WITH_PARTS, "1")]);
    assert!(
        report.contains("1 passed; 1 failed") && report.contains("illegal"),
        "{report}"
    );
}

/// Part of the test above. Only `unsafe` can make such a view.
#[device_test(gpu)]
fn step_1_reads_an_illegal_address(stream: &Stream) -> Result<()> {
    let (mut to, mut owner) = (stream.buffer(1)?, Tag::DIRECT);
    // SAFETY: it only reads the view's tag.
    to.view().visit_views(&mut |tag| owner = unsafe { *tag });
    // SAFETY: none for the GPU, which is the point. The host never reads through it.
    let nowhere = unsafe { host::view(256, 1, owner) };
    stream.launch(Items::new(1), copy(nowhere, to.view_mut()))
}

#[device_test(gpu)]
fn step_2_is_sound(stream: &Stream) -> Result<()> {
    assert_eq!(stream.upload(&[5])?.download()?, [5]);
    Ok(())
}
