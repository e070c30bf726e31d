//! Lists of paths, as `--files-from` takes them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// What ends each path of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// A line end of any system.
    Line,
    /// A NUL byte, as `find -print0` writes.
    Nul,
}

/// Reads a list. A byte-order mark names its encoding; without one, its bytes are the names.
pub fn read_list(source: impl Read, separator: Separator) -> io::Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
        .read_to_end(&mut bytes)?;
    let ends: &[u8] = match separator {
        Separator::Line if bytes.contains(&0) => {
            return Err(io::Error::other(
                "it holds NUL bytes; pass -0 if they separate its paths",
            ));
        }
        Separator::Line => b"\r\n",
        Separator::Nul => b"\0",
    };
    bytes
        .split(|byte| ends.contains(byte))
        .filter(|entry| !matches!(entry.trim_ascii(), [] | [b'"', b'"']))
        .map(path_of)
        .collect()
}

/// Editors leave spaces around a path, and file managers quotes; but a real name may have them too.
fn path_of(entry: &[u8]) -> io::Result<PathBuf> {
    let trimmed = entry.trim_ascii();
    let bare = match trimmed {
        [b'"', quoted @ .., b'"'] => quoted,
        _ => trimmed,
    };
    let exists = |path: &Path| path.symlink_metadata().is_ok();
    let literal = bare.len() == entry.len() || entry.to_path().is_ok_and(exists);
    let name = if literal { entry } else { bare };
    name.to_path().map(Path::to_owned).map_err(io::Error::other)
}
