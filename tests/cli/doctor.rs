//! `warpix doctor`, with this machine's driver and with faulty stand-ins for one.

use serde_json::{Value, json};
use warpix_testing::{device_test, expects_gpu, has_program};

use crate::sandbox::{Sandbox, binary};

/// The report as text and as JSON. Both must end in success.
fn doctor(sandbox: &Sandbox, has_fake_driver: bool) -> (String, Value) {
    let [text, json] = [&["doctor"][..], &["doctor", "--json"]].map(|arguments| {
        let mut command = sandbox.command(binary());
        if has_fake_driver {
            command.env("LD_LIBRARY_PATH", sandbox.path(""));
        }
        let output = command.args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    });
    (text, serde_json::from_str(&json).unwrap())
}

fn with_driver(definitions: &[&str]) -> (String, Value) {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("fake.c", include_str!("fake_libcuda.c"));
    let mut cc = sandbox.command("cc");
    cc.args(["-shared", "-fPIC", "fake.c", "-o", "libcuda.so"])
        .args(definitions);
    assert!(cc.output().unwrap().status.success());
    doctor(&sandbox, true)
}

#[device_test]
fn five_checks_pass_on_every_device() {
    let (text, json) = doctor(&Sandbox::with(&[]), false);
    assert!(
        text.contains("666") && text.contains("interleaved") && !text.contains("FAILED"),
        "{text}"
    );
    let devices = json["devices"].as_array().unwrap();
    let checked = Vec::from_iter(devices.iter().filter(|device| device["problem"].is_null()));
    assert_eq!(
        (&json["ok"], checked.len() > 1),
        (&json!(true), expects_gpu())
    );
    for checks in checked.iter().map(|device| &device["checks"]) {
        assert_eq!(checks.as_array().unwrap().len(), 5);
        assert_eq!(
            checks[2],
            json!({"name": "alignment", "passed": true, "result": "read back 666"})
        );
        assert_eq!(checks[3]["name"], "interleaved");
    }
}

#[device_test(only_if = has_program("cc"))]
fn a_faulty_driver_is_explained_and_is_no_failure() {
    let cases: [(&[&str], _, _); 6] = [
        (&[], "no NVIDIA driver", "install its driver"),
        (&["-DVERSION=12000", "-DINIT=34"], "stub", "LD_LIBRARY_PATH"),
        (
            &["-DVERSION=10020", "-DINIT=0"],
            "CUDA 10.2",
            "470 or newer",
        ),
        (
            &["-DVERSION=12000", "-DINIT=803"],
            "doesn't match",
            "Reboot",
        ),
        (
            &["-DVERSION=12000", "-DINIT=100"],
            "sees no GPU",
            "nvidia-smi",
        ),
        (
            &["-DVERSION=13000", "-DINIT=812"],
            "error 812",
            "nvidia-smi",
        ),
    ];
    for (definitions, cause, advice) in cases {
        let (text, json) = with_driver(definitions);
        let problem = json["driver"]["problem"].as_str().unwrap();
        assert!(
            problem.contains(cause) && problem.contains(advice),
            "{problem}"
        );
        assert!(text.contains(problem) && text.contains("666"), "{text}");
    }
}

#[device_test(only_if = has_program("cc"))]
fn an_old_gpu_is_explained_and_is_no_failure() {
    let (text, json) = with_driver(&["-DVERSION=12040", "-DINIT=0"]);
    assert!(
        text.contains("CUDA 12.4") && text.contains("gpu:0  Tesla V100, sm_70, 1.00 GiB"),
        "{text}"
    );
    assert!(
        text.contains("sm_75 is needed. Use a GPU from 2018"),
        "{text}"
    );
    assert_eq!(json["devices"][1]["checks"], json!([]));
}
