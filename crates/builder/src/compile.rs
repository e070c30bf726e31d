//! Runs the inner cargo, which compiles the kernels with rustc's own NVPTX back end.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Error;

/// The device build uses unstable features, so it is tied to one release.
pub const RUST_VERSION: &str = "1.95";
const TARGET: &str = "nvptx64-nvidia-cuda";

/// Jump threading can copy a barrier into both arms of a branch.
const FLAGS: [&str; 3] = [
    "-Ctarget-cpu=sm_75",
    "-Ctarget-feature=+ptx65",
    "-Zmir-enable-passes=-JumpThreading",
];

/// Complete, so that the project's own release profile has no say.
const PROFILE: [&str; 10] = [
    "inherits='release'",
    "opt-level=3",
    "lto='fat'",
    "codegen-units=1",
    "panic='abort'",
    "debug=false",
    "incremental=false",
    "strip=true",
    "debug-assertions=false",
    "overflow-checks=false",
];

/// Inlining `core`'s panics into the handler, which ignores their message, drops all formatting code.
const FINAL_FLAGS: [&str; 4] = [
    "-Zcrate-attr=feature(abi_ptx)",
    "-Cllvm-args=--force-remove-attribute=noinline",
    "-Cllvm-args=--force-attribute=alwaysinline",
    // Lets LLVM work out how often a phase's loop runs, and so unroll a short one.
    "-Cllvm-args=--scev-cheap-expansion-budget=16",
];

/// Settings of the outer build, such as clippy's wrapper and coverage flags, that must stay there.
const OUTER_SETTINGS: [&str; 8] = [
    "RUSTFLAGS",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
    "CARGO_BUILD_",
    "CARGO_PROFILE_",
    "CARGO_UNSTABLE_",
    "CARGO_INCREMENTAL",
    "CARGO_FEATURE_",
];

fn program(variable: &str, default: &str) -> Command {
    Command::new(env::var_os(variable).unwrap_or_else(|| default.into()))
}

fn ask_rustc(arguments: &[&str]) -> Result<String, Error> {
    let output = program("RUSTC", "rustc")
        .args(arguments)
        .output()
        .map_err(Error::io("rustc"))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn check_toolchain() -> Result<(), Error> {
    let found = ask_rustc(&["--version"])?;
    if !found.starts_with(&format!("rustc {RUST_VERSION}.")) {
        return Err(Error::Compiler { found });
    }
    let sysroot = PathBuf::from(ask_rustc(&["--print", "sysroot"])?);
    if !sysroot.join("lib/rustlib/src/rust/library/core").exists() {
        return Err(Error::NoRustSource);
    }
    Ok(())
}

/// `out` is TARGET/[HOST/]PROFILE/build/PACKAGE/out. Every host and profile, and clippy, share one
/// device build under TARGET.
fn outer_target(out: &Path) -> &Path {
    let above_profile = out.ancestors().nth(4).unwrap_or(out);
    let is_host = above_profile.file_name() == env::var_os("TARGET").as_deref();
    above_profile
        .parent()
        .filter(|_| is_host)
        .unwrap_or(above_profile)
}

/// A build script can't learn which of a dependency's features are on, so it can't match them.
fn has_features(manifest: &str) -> bool {
    let mut top_keys = manifest.lines().take_while(|line| !line.starts_with('['));
    top_keys.any(|line| line.starts_with("features"))
        || manifest
            .lines()
            .any(|line| line.trim().starts_with("[features]"))
}

/// The PTX of the crate in `folder`. It also tells cargo which files it came from.
pub fn to_ptx(folder: &Path, out: &Path) -> Result<String, Error> {
    check_toolchain()?;
    let target = outer_target(out).join("warpix-device");
    let manifest = folder.join("Cargo.toml");
    if has_features(&fs::read_to_string(&manifest).map_err(Error::io(&manifest))?) {
        return Err(Error::Features(manifest));
    }
    let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
    let ptx = target.join(format!("{package}.ptx"));

    let mut cargo = program("CARGO", "cargo");
    for (name, _) in env::vars_os() {
        if OUTER_SETTINGS
            .iter()
            .any(|setting| name.to_string_lossy().starts_with(setting))
        {
            cargo.env_remove(name);
        }
    }
    cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_ENCODED_RUSTFLAGS", FLAGS.join("\x1f"));
    cargo.args([
        "rustc",
        "--quiet",
        "--lib",
        "--crate-type=staticlib",
        "-Zbuild-std=core",
    ]);
    cargo
        .args(["--target", TARGET, "--profile=ptx"])
        .args(PROFILE.map(|line| format!("--config=profile.ptx.{line}")));
    cargo
        .arg("--manifest-path")
        .arg(&manifest)
        .arg("--target-dir")
        .arg(&target);
    cargo
        .arg("--")
        .args(FINAL_FLAGS)
        .arg(format!("--emit=asm={}", ptx.display()));

    let output = cargo.output().map_err(Error::io("cargo"))?;
    if !output.status.success() {
        // The first warnings are about this build's own flags, or come again from the host's build.
        let messages = String::from_utf8_lossy(&output.stderr);
        let first_error = messages
            .find("\nerror")
            .filter(|_| messages.starts_with("warning"));
        return Err(Error::Compile(
            messages[first_error.map_or(0, |at| at + 1)..].into(),
        ));
    }
    println!("cargo::rerun-if-changed={}", manifest.display());
    if Path::new("Cargo.lock").exists() {
        println!("cargo::rerun-if-changed=Cargo.lock");
    }
    watch_sources(&target.join(TARGET).join("ptx"), folder)?;
    fs::read_to_string(&ptx).map_err(Error::io(&ptx))
}

/// Cargo leaves a makefile rule beside the library, which lists its source files. Other crates of
/// kernels leave theirs in the same folder.
fn watch_sources(folder: &Path, kernels: &Path) -> Result<(), Error> {
    let kernels = kernels.canonicalize().map_err(Error::io(kernels))?;
    let is_ours = |source: &PathBuf| {
        source
            .canonicalize()
            .is_ok_and(|source| source.starts_with(&kernels))
    };
    for entry in fs::read_dir(folder).map_err(Error::io(folder))? {
        let path = entry.map_err(Error::io(folder))?.path();
        if path.extension().is_some_and(|extension| extension == "d") {
            let rule = fs::read_to_string(&path)
                .map_err(Error::io(&path))?
                .replace("\\ ", "\0");
            let sources = rule.split_whitespace().skip(1);
            let sources =
                Vec::from_iter(sources.map(|source| PathBuf::from(source.replace('\0', " "))));
            if sources.iter().any(is_ours) {
                for source in sources {
                    println!("cargo::rerun-if-changed={}", source.display());
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::has_features;

    #[test]
    fn only_the_crates_own_features_count() {
        assert!(has_features(
            "[package]\nname = 'a'\n\n[features]\nbig = []"
        ));
        assert!(has_features("package.name = 'a'\nfeatures.big = []"));
        assert!(!has_features(
            "[dependencies.warpix-kernel]\nfeatures = ['glam']"
        ));
    }
}
