//! Templates, several sizes, odd names and collisions.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use warpix_testing::device_test;

use crate::sandbox::{Run, Sandbox, picture};

#[device_test]
fn a_list_of_sizes_gives_what_each_size_gives_alone() {
    let sandbox = Sandbox::with(&["in/a.png", "in/x/b.jpg"]);
    let shift = "--lab-shift 5,0,0";
    let template = "web/{dir}/{stem}-{width}x{height}.{ext}";
    sandbox
        .run(&format!("in -o {template} --resize 8x,20x {shift}"))
        .exits(0);
    let expected = ["a-20x15.png", "a-8x6.png", "x/b-20x15.jpg", "x/b-8x6.jpg"];
    assert_eq!(sandbox.files("web"), expected);
    assert_eq!(sandbox.size("web/x/b-8x6.jpg"), (8, 6));
    sandbox
        .run(&format!("in/a.png -o alone.png --resize 20x {shift}"))
        .exits(0);
    assert_eq!(sandbox.read("web/a-20x15.png"), sandbox.read("alone.png"));
}

#[device_test]
fn sizes_that_give_one_picture_write_it_once() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox
        .run("a.png -o {width}/ --shrink 20,100,200")
        .exits(0)
        .says(&["2 files"]);
    assert_eq!(sandbox.files(""), ["20/a.png", "40/a.png", "a.png"]);
}

#[device_test]
fn different_pictures_of_one_input_never_share_a_name() {
    let sandbox = Sandbox::with(&["a.png"]);
    let run = sandbox.run("a.png -o {width}.png --resize 4,20 --resize 30 --overwrite");
    run.exits(1).says(&["a.png", "30.png"]);
    assert_eq!(sandbox.files(""), ["a.png"]);
}

#[device_test]
fn names_may_hold_anything() {
    let names: [&[u8]; 6] = [
        b"a b.png",
        b"{stem}{width}.png",
        b"-dash.png",
        b"caf\xe9.png",
        b"two\nlines.png",
        &[[b'x'; 251].as_slice(), b".png"].concat(),
    ];
    let sandbox = Sandbox::with(&[]);
    let names = names.map(OsStr::from_bytes);
    names.iter().for_each(|name| sandbox.draw(name, 4, 3));
    for _ in 0..2 {
        Run::of(sandbox.warpix("-o {out}/ --overwrite --").args(names), b"").exits(0);
    }
    for name in names {
        assert_eq!(
            sandbox.image(sandbox.path("{out}").join(name)),
            picture(4, 3)
        );
    }
}

#[device_test]
fn messages_escape_what_a_terminal_would_obey() {
    let sandbox = Sandbox::with(&[]);
    let name = OsStr::from_bytes(b"\x1b[2J\n\xff.png");
    let run = Run::of(sandbox.warpix("-o out/").arg(name), b"").exits(1);
    run.says(&[r"\u{1b}[2J\n\xff.png", "No such file"]);
}

#[device_test]
fn collisions_are_found_before_anything_is_written() {
    let inputs = ["x/a.jpg", "x/a.png", "x/b.png", "y/b.png"];
    let sandbox = Sandbox::with(&inputs);
    let before = inputs.map(|name| sandbox.read(name));
    for (line, parts) in [
        (
            "x -o out/ --format png",
            ["x/a.jpg", "x/a.png", "out/a.png"],
        ),
        ("x y -o out/", ["x/b.png", "y/b.png", "out/b.png"]),
        (
            "x y -o out/ --shard 1/4",
            ["x/b.png", "y/b.png", "out/b.png"],
        ),
        (". -o out/{stem}.{ext}", ["x/b.png", "y/b.png", "out/b.png"]),
        (
            "x -o x --format png",
            ["x/a.jpg", "x/a.png", "also an input"],
        ),
        ("x y -o ./x/../y/", ["x/b.png", "y/b.png", "also an input"]),
    ] {
        for flag in ["", "--overwrite"] {
            sandbox.run(&format!("{line} {flag}")).exits(2).says(&parts);
            assert_eq!(sandbox.files(""), inputs);
            assert_eq!(inputs.map(|name| sandbox.read(name)), before);
        }
    }
}

#[device_test]
fn a_collision_advises_only_a_field_that_would_help() {
    let sandbox = Sandbox::with(&["x/a.jpg", "x/a.png", "y/a.png", "y/b.png"]);
    for (line, advice) in [
        ("x -o out/ --format png", "different folders"),
        ("x/a.png y/a.png -o out/", "different folders"),
        ("x -o out/{stem}.png", "different folders"),
        (". -o out/{stem}.{ext}", "with {dir} in"),
        ("y -o out/all.{ext}", "with {stem} in"),
    ] {
        sandbox.run(line).exits(2).says(&[advice]);
    }
}

#[device_test]
fn a_collision_through_a_linked_folder_is_found() {
    let sandbox = Sandbox::with(&["in/x/a.png", "in/y/a.png"]);
    std::fs::create_dir_all(sandbox.path("out/x")).unwrap();
    symlink("x", sandbox.path("out/y")).unwrap();
    sandbox
        .run("in -o out --overwrite")
        .exits(2)
        .says(&["in/x/a.png", "in/y/a.png"]);
}

#[device_test]
fn inputs_with_one_stem_collide_only_if_their_sizes_do() {
    let sandbox = Sandbox::with(&["in/a.jpg", "in/a.png"]);
    let line = "in -o out/{stem}-{width}.png";
    sandbox.run(&format!("{line} --shard 1/2")).exits(2).says(&[
        "in/a.jpg",
        "in/a.png",
        "out/a-40.png",
    ]);
    sandbox.draw("in/a.png", 50, 30);
    sandbox.run(line).exits(0);
    assert_eq!(sandbox.files("out"), ["a-40.png", "a-50.png"]);
}

#[device_test]
fn a_collision_that_shows_only_in_the_result_fails_the_later_input() {
    for flag in ["", "--overwrite", "--skip-existing"] {
        let sandbox = Sandbox::with(&["in/a1.png"]);
        sandbox.draw("in/a.png", 140, 10);
        let run = sandbox.run(&format!("in -o out/{{stem}}{{width}}.png --jobs 1 {flag}"));
        run.exits(1)
            .says(&["in/a.png", "in/a1.png", "out/a140.png"]);
        assert_eq!(sandbox.size("out/a140.png"), (140, 10));
    }
}

#[device_test]
fn outputs_beside_their_inputs_are_not_processed_on_resuming() {
    let sandbox = Sandbox::with(&["in/a.png", "in/a-2.png"]);
    for _ in 0..2 {
        sandbox
            .run("in -o in/{stem}-{width}.png --resize 20 --skip-existing")
            .exits(0);
        assert_eq!(
            sandbox.files("in"),
            ["a-2-20.png", "a-2.png", "a-20.png", "a.png"]
        );
    }
}

#[device_test]
fn names_that_differ_in_case_collide_only_where_the_disk_ignores_it() {
    let sandbox = Sandbox::with(&["one/a.PNG", "two/a.png"]);
    let ignores_case = sandbox.path("ONE").exists();
    let run = sandbox.run("one two -o out/ --overwrite");
    run.exits(if ignores_case { 2 } else { 0 });
    assert_eq!(sandbox.files("").len(), if ignores_case { 2 } else { 4 });
}
