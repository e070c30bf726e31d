//! Bad inputs fail alone, and existing files stay as they are.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use warpix_testing::device_test;

use crate::sandbox::{Run, Sandbox};

#[device_test]
fn a_bad_input_fails_alone() {
    let sandbox = Sandbox::with(&["a.png", "z.jpg"]);
    sandbox.write("text.png", "not an image");
    sandbox.write("empty.png", "");
    symlink("circle.png", sandbox.path("circle.png")).unwrap();
    let huge = File::create(sandbox.path("video.png")).unwrap();
    huge.set_len(1 << 36).unwrap();
    (sandbox
        .run("a.png missing.png text.png empty.png circle.png video.png z.jpg -o out/")
        .exits(1))
    .says(&["missing.png", "No such file"])
    .says(&["text.png", "not an image"])
    .says(&["empty.png", "the file is empty"])
    .says(&["circle.png", "can't read"])
    .says(&["video.png", "not an image"])
    .says(&["Wrote 2 files", "5 of 7 inputs failed"]);
    assert_eq!(sandbox.files("out"), ["a.png", "z.jpg"]);
}

#[device_test]
fn a_file_cut_short_leaves_no_output_in_any_format() {
    let sandbox = Sandbox::with(&["good.png"]);
    let extensions = ["jpg", "png", "webp", "gif", "tif", "bmp", "ppm", "pam"];
    for extension in extensions {
        sandbox
            .run(&format!("good.png -o whole.{extension}"))
            .exits(0);
        let whole = sandbox.read(format!("whole.{extension}"));
        for tenths in [1, 5, 9] {
            sandbox.write(
                format!("cut/{tenths}.{extension}"),
                &whole[..whole.len() * tenths / 10],
            );
        }
    }
    let mut run = sandbox.run("good.png cut -o out/").exits(1);
    for name in sandbox.files("cut") {
        run = run.says(&[&format!("cut/{name}: ")]);
    }
    assert_eq!(sandbox.files("out"), ["good.png"]);
}

#[device_test]
fn a_huge_header_is_refused_before_memory_is_taken() {
    let sandbox = Sandbox::with(&["a.png"]);
    let mut huge = Vec::new();
    let mut writer = png::Encoder::new(&mut huge, 200_000, 200_000)
        .write_header()
        .unwrap();
    writer
        .write_chunk(png::chunk::IDAT, &[0x78, 0x9c, 0, 0])
        .unwrap();
    drop(writer);
    sandbox.write("huge.png", huge);
    let run = sandbox.run_limited("-v 2097152", "huge.png a.png -o out/ --jobs 2");
    run.exits(1).says(&["huge.png", "--max-pixels"]);
    assert_eq!(sandbox.files("out"), ["a.png"]);
}

#[device_test]
fn the_pixel_limit_holds_for_inputs_and_for_results() {
    let sandbox = Sandbox::with(&["a.png"]);
    for flags in [
        "--max-pixels 1199",
        "--resize 100000",
        "--resize 100000 --resize 10",
    ] {
        let run = sandbox.run(&format!("a.png -o b.png {flags}"));
        run.exits(1).says(&["a.png", "--max-pixels"]);
    }
    sandbox.run("a.png -o b.png --max-pixels 1200").exits(0);
}

#[device_test]
fn an_existing_output_is_refused_skipped_or_replaced() {
    for output in ["out/", "out/{stem}{width}.png"] {
        let sandbox = Sandbox::with(&["in/a.png", "in/b.png"]);
        let old = if output == "out/" {
            "out/a.png"
        } else {
            "out/a40.png"
        };
        sandbox.write(old, "precious");
        let run = |flag| sandbox.run(&format!("in -o {output} {flag}"));

        run("")
            .exits(1)
            .says(&[old, "exists; pass --overwrite or --skip-existing"]);
        assert_eq!(sandbox.files("out").len(), 2);
        run("--skip-existing").exits(0).says(&["skipped 2"]);
        assert_eq!(sandbox.read(old), b"precious");
        run("--overwrite").exits(0).says(&["Wrote 2 files"]);
        assert_eq!(
            (sandbox.size(old), sandbox.files("out").len()),
            ((40, 30), 2)
        );
    }
}

#[device_test]
fn skipping_writes_the_sizes_that_are_missing() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox.write("8.png", "precious");
    sandbox.run("a.png -o {width}.png --resize 20,8").exits(1);
    assert_eq!(sandbox.files(""), ["8.png", "a.png"]);
    sandbox
        .run("a.png -o {width}.png --resize 20,8 --skip-existing")
        .exits(0);
    assert_eq!(
        (sandbox.size("20.png"), sandbox.read("8.png")),
        ((20, 15), b"precious".into())
    );
}

#[device_test]
fn a_file_is_changed_in_place_only_on_request_and_stays_private() {
    let sandbox = Sandbox::with(&["a.png"]);
    fs::set_permissions(sandbox.path("a.png"), Permissions::from_mode(0o600)).unwrap();
    sandbox
        .run("a.png -o a.png --resize 20")
        .exits(1)
        .says(&["--overwrite"]);
    assert_eq!(sandbox.size("a.png"), (40, 30));
    sandbox.run(". -o . --resize 20 --overwrite").exits(0);
    assert_eq!(sandbox.size("a.png"), (20, 15));
    let mode = sandbox
        .path("a.png")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[device_test]
fn only_plain_files_are_replaced() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox.write("notes", "precious");
    symlink("notes", sandbox.path("link.png")).unwrap();
    let run = sandbox.run("a.png -o link.png --overwrite");
    run.exits(1).says(&["link.png", "not a plain file"]);
    sandbox
        .run("a.png -o notes/ --overwrite")
        .exits(1)
        .says(&["can't write notes/a.png"]);
    assert_eq!(sandbox.read("link.png"), b"precious");
}

#[device_test]
fn a_write_that_runs_out_of_room_leaves_nothing_and_loses_nothing() {
    let sandbox = Sandbox::with(&[]);
    sandbox.draw("a.png", 200, 150);
    let original = sandbox.read("a.png");
    for output in ["b.png", "a.png"] {
        let run = sandbox.run_limited("-f 1", &format!("a.png -o {output} --overwrite"));
        run.exits(1).says(&["can't write", output]);
        assert_eq!(sandbox.files(""), ["a.png"]);
        assert_eq!(sandbox.read("a.png"), original);
    }
}

#[device_test]
fn a_closed_pipe_is_an_error() {
    let sandbox = Sandbox::with(&[]);
    // More than a pipe holds, in case another test's child has this one's reader for a moment.
    sandbox.draw("a.png", 400, 300);
    let (_, writer) = std::io::pipe().unwrap();
    let run = Run::of(
        sandbox
            .warpix("a.png -o - --compression none")
            .stdout(writer),
        b"",
    );
    run.exits(1).says(&["can't write -"]);
}
