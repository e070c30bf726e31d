//! The command line itself.

use warpix_testing::device_test;

use crate::sandbox::{Run, Sandbox};

#[device_test]
fn a_wrong_command_line_says_what_is_wrong_and_writes_nothing() {
    let sandbox = Sandbox::with(&["a.png", "b.png"]);
    for (line, hint) in [
        ("a.png", "--output"),
        ("-o x.png", "INPUT"),
        ("a.png -o x.png --resize big", "--resize"),
        ("a.png -o x.jpg --quality 0", "1 to 100"),
        ("a.png -o x.png --jobs 0", "--jobs"),
        ("a.png -o x.png --frame 0", "from 1"),
        ("a.png -o x.png --memory lots", "GiB"),
        ("a.png -o x.png --shard 0/2", "from 1 to N"),
        ("a.png -o x.png --shard 3/2", "from 1 to N"),
        ("a.png -o x.png --overwrite --skip-existing", "--overwrite"),
        ("a.png -o x.png --to-profile missing.icc", "missing.icc"),
        ("a.png -o x.png --format jpeg", "--format says JPEG"),
        ("a.png -o x.heic", "not written"),
        ("a.png -o web", "end it with /"),
        ("a.png b.png -o x.png", "2 inputs"),
        ("a.png b.png -o -", "2 inputs"),
        ("a.png -o x/ --resize 10,20", "{width}"),
        ("a.png -o {name}-{width}.png", "no field {name}"),
        ("a.png -o - --report -", "both"),
        ("- --files-from - -o x/", "both"),
        ("--files-from missing.txt -o x/", "missing.txt"),
        ("a.png -o x.png --device tpu", "gpu:N"),
        ("a.png -o x.png --device gpu:99", "GPU"),
    ] {
        sandbox.run(line).exits(2).says(&[hint]);
        assert_eq!(sandbox.files(""), ["a.png", "b.png"], "{line}");
    }
}

#[device_test]
fn the_environment_names_the_device_unless_a_flag_does() {
    let sandbox = Sandbox::with(&["a.png"]);
    let run = |line| Run::of(sandbox.warpix(line).env("WARPIX_DEVICE", "gpu:99"), b"");
    run("a.png -o b.png").exits(2).says(&["GPU"]);
    run("a.png -o b.png --device cpu").exits(0);
}

#[device_test]
fn operations_apply_left_to_right_and_repeat() {
    let sandbox = Sandbox::with(&["a.png"]);
    for (operations, size) in [
        ("--resize 80x --shrink 20x", (20, 15)),
        ("--shrink 20x --resize 80x", (80, 60)),
        ("--resize 200% --shrink 60x --resize 200%", (120, 90)),
        ("--lab-shift -5,8,-6 --resize 50%", (20, 15)),
    ] {
        sandbox
            .run(&format!("a.png -o b.png --overwrite {operations}"))
            .exits(0);
        assert_eq!(sandbox.size("b.png"), size, "{operations}");
    }
}

#[device_test]
fn help_and_completions_know_every_operation() {
    let sandbox = Sandbox::with(&[]);
    for line in [
        "--help",
        "completions bash",
        "completions zsh",
        "completions fish",
        "completions elvish",
        "completions powershell",
    ] {
        let run = sandbox.run(line).exits(0);
        for spec in warpix::ops::CATALOG {
            assert!(run.text().contains(spec.flag), "{line} lacks {}", spec.flag);
        }
    }
}

#[device_test]
fn the_sample_is_a_colourful_picture_that_takes_operations() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("sample small.png --resize 300").exits(0);
    assert_eq!(sandbox.size("small.png"), (300, 200));
    let image = sandbox.image("small.png").into_rgb8();
    let colors: std::collections::HashSet<_> = image.pixels().collect();
    assert!(colors.len() > 10_000, "{} colours", colors.len());
}
