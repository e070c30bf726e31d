//! What a test needs from the machine, and trials that are ignored without it.

use std::{path::PathBuf, process::Command, sync::LazyLock};

use libtest_mimic::Trial;
use warpix::formats::{self, Document, Error, Format};

use crate::fixtures;

#[derive(Clone, Copy)]
pub enum Need {
    /// Python with Pillow, numpy and pyvips.
    Peers,
    ExifTool,
    /// libjpeg-turbo's encoder.
    Cjpeg,
    /// libjxl's.
    Cjxl,
    Corpus,
    /// What this format needs to be read and written.
    Codec(Format),
}

impl Need {
    fn is_met(self) -> bool {
        fn runs(program: &str, arguments: &[&str]) -> bool {
            Command::new(program)
                .args(arguments)
                .output()
                .is_ok_and(|output| output.status.success())
        }
        static PEERS: LazyLock<bool> =
            LazyLock::new(|| runs("python3", &["-c", "import PIL, numpy, pyvips"]));
        static EXIFTOOL: LazyLock<bool> = LazyLock::new(|| runs("exiftool", &["-ver"]));
        static LIBHEIF: LazyLock<bool> = LazyLock::new(|| {
            let file = formats::encode(
                Document::from(fixtures::picture(fixtures::RGB8)),
                Format::Avif,
                &Default::default(),
            );
            !matches!(file, Err(Error::MissingLibrary { .. }))
        });
        match self {
            Self::Peers => *PEERS,
            Self::ExifTool => *EXIFTOOL,
            Self::Cjpeg => runs("cjpeg", &["-version"]),
            Self::Cjxl => runs("cjxl", &["--version"]),
            Self::Corpus => corpus().join("manifest.tsv").exists(),
            Self::Codec(Format::Avif | Format::Heic) => *LIBHEIF,
            Self::Codec(_) => true,
        }
    }
}

pub fn corpus() -> PathBuf {
    std::env::var_os("WARPIX_CORPUS").unwrap_or_default().into()
}

/// The binary that `WARPIX_BIN` names, or else the one beside or above this test's.
pub fn warpix() -> Command {
    let test = std::env::current_exe().unwrap();
    let nearby = test
        .ancestors()
        .map(|folder| folder.join("warpix"))
        .find(|path| path.is_file());
    Command::new(
        std::env::var_os("WARPIX_BIN")
            .map(PathBuf::from)
            .or(nearby)
            .expect("no warpix: set WARPIX_BIN"),
    )
}

pub fn trial(
    name: impl Into<String>,
    needs: &[Need],
    test: impl FnOnce() + Send + 'static,
) -> Trial {
    let run = move || {
        test();
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(!needs.iter().all(|need| need.is_met()))
}

/// One trial for each function, all with the same needs.
macro_rules! trials {
    ($needs:expr; $($test:ident),+ $(,)?) => {
        vec![$($crate::needs::trial(concat!(module_path!(), "::", stringify!($test)).trim_start_matches("formats::"), &$needs, $test)),+]
    };
}
pub(crate) use trials;

/// One trial for each format that is written.
pub fn for_each_format(name: &str, needs: &[Need], test: fn(Format)) -> Vec<Trial> {
    let one = |format: Format| {
        let needs = [needs, &[Need::Codec(format)]].concat();
        trial(
            format!("{name}::{}", format.extension()),
            &needs,
            move || test(format),
        )
    };
    Format::ALL
        .into_iter()
        .filter(|format| format.is_writable())
        .map(one)
        .collect()
}
