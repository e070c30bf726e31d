//! What a batch tells: the report, the dry run and the messages.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;
use warpix_testing::device_test;

use crate::sandbox::{Sandbox, json_lines};

#[device_test]
fn the_report_has_one_record_for_each_input() {
    let sandbox = Sandbox::with(&["in/a\"\n.png", "in/b.png", "out/b.png"]);
    sandbox.write(OsStr::from_bytes(b"in/c\xff.png"), "not an image");
    sandbox
        .run("in -o out --resize 20 --skip-existing --jobs 1 --report log/r.jsonl")
        .exits(1);
    let [written, skipped, failed] = &json_lines(&sandbox.read("log/r.jsonl"))[..] else {
        panic!("not three records");
    };
    let (path, bytes) = ("out/a\"\n.png", sandbox.read("out/a\"\n.png").len());
    let output =
        json!({"path": path, "status": "written", "width": 20, "height": 15, "bytes": bytes});
    assert_eq!(written["input"], "in/a\"\n.png");
    assert_eq!(written["outputs"], json!([output]));
    assert!(
        written["device"]
            .as_str()
            .unwrap()
            .to_lowercase()
            .contains("cpu")
    );
    assert_eq!(skipped["status"], "skipped");
    assert_eq!(skipped["outputs"][0]["path"], "out/b.png");
    assert_eq!(failed["status"], "failed");
    assert_eq!(failed["input_bytes"], json!(b"in/c\xff.png"));
    assert!(failed["error"].as_str().unwrap().contains("not an image"));
}

#[device_test]
fn a_report_replaces_only_what_it_may() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox.write("notes", "precious");
    for flags in [
        "notes",
        "notes --skip-existing",
        "a.png --overwrite",
        "b.png",
    ] {
        sandbox
            .run(&format!("a.png -o b.png --report {flags}"))
            .exits(2);
    }
    assert_eq!(sandbox.files(""), ["a.png", "notes"]);
    assert_eq!(
        (sandbox.read("notes"), sandbox.size("a.png")),
        (b"precious".into(), (40, 30))
    );
    for (flag, status) in [("--overwrite", "written"), ("--skip-existing", "skipped")] {
        sandbox
            .run(&format!("a.png -o b.png --report notes {flag}"))
            .exits(0);
        let records = json_lines(&sandbox.read("notes"));
        assert_eq!((records.len(), &records[0]["status"]), (1, &json!(status)));
    }
}

#[device_test]
fn a_dry_run_names_the_outputs_and_makes_nothing() {
    let sandbox = Sandbox::with(&["a.png"]);
    let line = "a.png -o out/{stem}-{height}.jpg --resize 8x,20x --dry-run";
    let run = sandbox
        .run(&format!("missing.png {line} --report r.jsonl"))
        .exits(1);
    assert_eq!(run.text(), "a.png -> out/a-6.jpg\na.png -> out/a-15.jpg\n");
    run.says(&["missing.png"]).says(&["Would write 2 files"]);
    let records = json_lines(&sandbox.run(&format!("{line} --report -")).exits(0).stdout);
    assert_eq!(records[0]["status"], "planned");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
}

#[device_test]
fn quiet_prints_only_errors_and_verbose_every_output() {
    let sandbox = Sandbox::with(&["a.png"]);
    assert_eq!(sandbox.run("a.png -o b.png --quiet").exits(0).stderr, "");
    let failed = sandbox
        .run("x.png -o c.png --quiet")
        .exits(1)
        .says(&["x.png"]);
    assert_eq!(failed.stderr.lines().count(), 1);
    sandbox
        .run("a.png -o d.png --verbose")
        .exits(0)
        .says(&["a.png -> d.png", "40x30"]);
}
