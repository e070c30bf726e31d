//! Files, folders, pipes, lists and shards.

use std::os::unix::fs::symlink;

use image::ImageFormat::{Jpeg, Png};
use warpix_testing::device_test;

use crate::sandbox::{Run, Sandbox, picture};

#[device_test]
fn a_conversion_keeps_the_pixels_and_prints_only_a_summary() {
    let sandbox = Sandbox::with(&["a.png"]);
    let run = sandbox.run("a.png -o new/folder/b.png").exits(0);
    assert_eq!(sandbox.image("new/folder/b.png"), picture(40, 30));
    assert!(run.stderr.starts_with("Wrote 1 file"), "{}", run.stderr);
    assert_eq!((run.stderr.lines().count(), run.text()), (1, ""));
}

#[device_test]
fn a_folder_is_mirrored_with_its_names_and_formats() {
    let sandbox = Sandbox::with(&["in/a.png", "in/x/y/B.JPEG"]);
    sandbox.write("in/notes.txt", "not an image");
    sandbox.write("in/._a.png", "attributes");
    sandbox.write("in/really-png.jpg", sandbox.read("in/a.png"));
    sandbox.run("in -o out/").exits(0);
    assert_eq!(
        sandbox.files("out"),
        ["a.png", "really-png.jpg", "x/y/B.JPEG"]
    );
    assert_eq!(sandbox.format("out/x/y/B.JPEG"), Jpeg);
    assert_eq!(sandbox.format("out/really-png.jpg"), Png);

    sandbox.run("in -o png/ --format png").exits(0);
    assert_eq!(
        sandbox.files("png"),
        ["a.png", "really-png.png", "x/y/B.png"]
    );
    assert_eq!(sandbox.format("png/x/y/B.png"), Png);
}

#[device_test]
fn links_are_followed_but_not_in_circles() {
    let sandbox = Sandbox::with(&["in/a.png", "other/b.png"]);
    symlink("../other", sandbox.path("in/linked")).unwrap();
    symlink(".", sandbox.path("in/circle")).unwrap();
    symlink("gone", sandbox.path("in/dead.txt")).unwrap();
    symlink("gone", sandbox.path("in/dead.png")).unwrap();
    let run = sandbox.run("in -o out/").exits(1);
    run.says(&["in/dead.png", "No such file"])
        .says(&["1 of 3 inputs failed"]);
    assert_eq!(sandbox.files("out"), ["a.png", "linked/b.png"]);
}

#[device_test]
fn an_output_folder_inside_the_input_is_not_read_back() {
    for (output, written) in [
        ("in/web/", "web/a.png"),
        ("./in/../in/web/{stem}.jpg", "web/a.jpg"),
        ("in/{dir}/thumbs/{stem}.png", "thumbs/a.png"),
        ("in/{width}/{stem}.png", "40/a.png"),
    ] {
        let sandbox = Sandbox::with(&["in/a.png"]);
        for flag in ["", "--overwrite", "--skip-existing"] {
            sandbox.run(&format!("in -o {output} {flag}")).exits(0);
            let mut expected = ["a.png", written];
            expected.sort();
            assert_eq!(sandbox.files("in"), expected, "{output} {flag}");
        }
    }
}

#[device_test]
fn pipes_carry_one_image() {
    let sandbox = Sandbox::with(&["a.png"]);
    let pipe = |line| Run::of(&mut sandbox.warpix(line), &sandbox.read("a.png")).exits(0);
    let kept = image::load_from_memory_with_format(&pipe("- -o -").stdout, Png);
    assert_eq!(kept.unwrap(), picture(40, 30));
    assert_eq!(
        image::guess_format(&pipe("- -o - --format jpg").stdout).unwrap(),
        Jpeg
    );
    pipe("- -o out/");
    assert_eq!(sandbox.files(""), ["a.png", "out/stdin.png"]);
}

#[device_test]
fn a_list_gives_one_result_however_it_was_saved() {
    let clean = "d/x/a.png\nd/y/a.png\né b.png\n";
    let utf16 = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for (list, flag) in [
        (clean.as_bytes().to_vec(), ""),
        (clean.trim_end().into(), ""),
        (clean.replace('\n', "\r\n").into(), ""),
        (clean.replace('\n', "\r").into(), ""),
        (format!("\u{feff}{clean}").into(), ""),
        (format!("\n{}", clean.replace('\n', "\n\n \n")).into(), ""),
        (clean.replace('\n', " \t\n").into(), ""),
        (clean.replace("é b.png", "\"é b.png\"").into(), ""),
        (clean.replace('\n', "\n\"\"\n").into(), ""),
        (clean.repeat(2).into(), ""),
        (
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "",
        ),
        (clean.replace('\n', "\0").into(), "-0"),
    ] {
        let sandbox = Sandbox::with(&["d/x/a.png", "d/y/a.png", "é b.png"]);
        Run::of(
            sandbox
                .warpix("--files-from - -o out/")
                .args(flag.split_whitespace()),
            &list,
        )
        .exits(0);
        assert_eq!(sandbox.files("out"), ["d/x/a.png", "d/y/a.png", "é b.png"]);
    }
}

#[device_test]
fn a_list_of_nul_separated_paths_asks_for_its_flag() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox.write("list", "a.png\0");
    sandbox
        .run("--files-from list -o out/")
        .exits(2)
        .says(&["-0"]);
}

#[device_test]
fn listed_paths_stay_inside_the_output_folder() {
    let sandbox = Sandbox::with(&["a.png", "b.png"]);
    let absolute = sandbox.path("b.png").display().to_string();
    sandbox.write("work/list", format!("../a.png\n{absolute}\n"));
    let mut command = sandbox.warpix("--files-from list -o out/");
    Run::of(command.current_dir(sandbox.path("work")), b"").exits(0);
    let mut expected = ["a.png", &absolute[1..]];
    expected.sort();
    assert_eq!(sandbox.files("work/out"), expected);
}

#[device_test]
fn shards_split_a_list_evenly_whatever_its_order() {
    let mut names = [
        "a.png", "b.png", "c.png", "d.png", "e.png", "f.png", "g.png",
    ];
    let sandbox = Sandbox::with(&names);
    let mut written = Vec::new();
    for (part, count) in [(1, 3), (2, 2), (3, 2)] {
        names.rotate_left(2);
        sandbox.write("list", names.join("\n"));
        sandbox
            .run(&format!("--files-from list -o {part}/ --shard {part}/3"))
            .exits(0);
        assert_eq!(sandbox.files(&part.to_string()).len(), count);
        written.extend(sandbox.files(&part.to_string()));
    }
    written.sort();
    names.sort();
    assert_eq!(written, names);
}
