//! A batch that is stopped leaves only whole outputs, and can be finished.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};
use warpix_testing::device_test;

use crate::sandbox::{Sandbox, picture};

const INPUTS: usize = 40;

fn batch() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.draw("in/0.png", 160, 120);
    (1..INPUTS)
        .for_each(|index| sandbox.write(format!("in/{index}.png"), sandbox.read("in/0.png")));
    sandbox
}

/// Sends `signal` once `written` outputs are done. An open standard input keeps the batch alive.
fn stop(sandbox: &Sandbox, flags: &str, written: usize, signal: Signal) {
    let line = format!("- in -o out/ --jobs 3 --verbose {flags}");
    let mut child = sandbox.warpix(&line).spawn().unwrap();
    let _stdin = child.stdin.take();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(lines.by_ref().take(written).count(), written);
    kill_process(Pid::from_child(&child), signal).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
}

fn assert_whole(sandbox: &Sandbox) {
    let expected = picture(160, 120);
    for name in sandbox.files("out") {
        assert!(name.ends_with(".png"), "{name} was left behind");
        assert_eq!(sandbox.image(format!("out/{name}")), expected);
    }
}

#[device_test]
fn a_killed_batch_is_finished_by_skipping() {
    for written in [1, 7, 19] {
        let sandbox = batch();
        stop(&sandbox, "", written, Signal::KILL);
        // Only a file system that lacks nameless files can keep a hidden one after a kill.
        for name in sandbox
            .files("out")
            .iter()
            .filter(|name| name.starts_with(".warpix-"))
        {
            std::fs::remove_file(sandbox.path("out").join(name)).unwrap();
        }
        assert!(sandbox.files("out").len() >= written);
        assert_whole(&sandbox);
        sandbox.run("in -o out/ --skip-existing").exits(0);
        assert_eq!(sandbox.files("out"), sandbox.files("in"));
        assert_whole(&sandbox);
    }
}

#[device_test]
fn ctrl_c_leaves_no_temporary_file_even_while_replacing() {
    let sandbox = batch();
    sandbox.run("in -o out/").exits(0);
    for (written, signal) in [(1, Signal::INT), (9, Signal::INT), (5, Signal::TERM)] {
        stop(&sandbox, "--overwrite", written, signal);
        assert_eq!(sandbox.files("out"), sandbox.files("in"));
        assert_whole(&sandbox);
    }
}
