//! A project with one kernel. The tests take turns with it, so that its dependencies build once.

use std::fs::{self, File};
use std::io::Result;
use std::path::Path;
use std::process::Command;

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/project");
/// This workspace's own, where the GPU's `core` is already built.
const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/..");

const HOST_MANIFEST: &str = r#"
package = { name = "fixture", edition = "2024" }
workspace = {}
profile.dev.debug = false
profile.dev.build-override.debug = false
build-dependencies.warpix-builder.path = 'CRATES/builder'
dependencies.warpix-runtime.path = 'CRATES/runtime'
dependencies.gpu.path = "gpu"
patch.crates-io.cust_raw.path = 'CRATES/patches/cust_raw'
patch.crates-io.find_cuda_helper.path = 'CRATES/patches/find_cuda_helper'
"#;

const GPU_MANIFEST: &str = r#"
package = { name = "gpu", edition = "2024" }
dependencies.warpix-kernel = { path = 'CRATES/kernel', features = ["glam"] }
"#;

const GPU: &str = "#![no_std]
#![forbid(unsafe_code)]
use warpix_kernel::prelude::*;

#[kernel]
pub fn scale(i: Index, from: In<f32>, factor: f32, to: Out<f32>) {
    to.set(i, from.get(i) * factor);
}
";

const HOST: &str = "#![allow(unused)]
use {gpu::*, warpix_runtime::*};

fn main() -> Result<()> {
    let stream = Device::open(Choice::Auto, include_kernels!())?.stream()?;
    let (mut a, mut b) = (stream.zeroed::<f32>(1)?, stream.zeroed::<f32>(1)?);
";

pub struct Project {
    _turn: File,
}

impl Project {
    pub fn is_possible() -> bool {
        Path::new(env!("CARGO")).exists() && Path::new(CRATES).join("builder").exists()
    }

    /// Waits for other tests, in this process or another.
    pub fn take() -> Result<Self> {
        fs::create_dir_all(format!("{FOLDER}/src"))?;
        fs::create_dir_all(format!("{FOLDER}/gpu/src"))?;
        let turn = File::create(format!("{FOLDER}/turn"))?;
        turn.lock()?;
        write("Cargo.toml", &HOST_MANIFEST.replace("CRATES", CRATES))?;
        write("gpu/Cargo.toml", &GPU_MANIFEST.replace("CRATES", CRATES))?;
        write("build.rs", include_str!("../build.rs"))?;
        if !Path::new(FOLDER).join("Cargo.lock").exists() {
            fs::copy(
                format!("{CRATES}/../Cargo.lock"),
                format!("{FOLDER}/Cargo.lock"),
            )?;
        }
        Ok(Self { _turn: turn })
    }

    /// Whether the project compiles with this code added, and what cargo printed.
    pub fn check(&self, gpu: &str, host: &str) -> Result<(bool, String)> {
        write("gpu/src/lib.rs", &format!("{GPU}\n{gpu}\n"))?;
        write(
            "src/main.rs",
            &format!("{HOST}    {host}\n    Ok(())\n}}\n"),
        )?;
        let output = Command::new(env!("CARGO"))
            .args([
                "check",
                "--quiet",
                "--color=never",
                "--keep-going",
                "--target-dir",
                TARGET,
            ])
            .current_dir(FOLDER)
            .output()?;
        Ok((
            output.status.success(),
            String::from_utf8_lossy(&output.stderr).into(),
        ))
    }
}

/// Leaves an unchanged file alone, so that cargo does too.
fn write(name: &str, text: &str) -> Result<()> {
    let path = Path::new(FOLDER).join(name);
    if fs::read_to_string(&path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    fs::write(path, text)
}
