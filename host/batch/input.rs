//! One input, and reading it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::InputError;
use super::memory::{Budget, Share};
use crate::formats::{self, Format};

/// Larger files show their signature before they are read, so that a misnamed video fails at once.
const READ_UNSEEN: u64 = 32 << 20;
const SIGNATURE_BYTES: u64 = 256;

/// A file, or standard input.
#[derive(Debug)]
pub struct Input {
    pub(super) path: PathBuf,
    /// Its folder within the tree that the outputs mirror.
    pub(super) dir: PathBuf,
    pub(super) origin: Origin,
}

#[derive(Debug)]
pub(super) enum Origin {
    /// Given by name, on the command line or in a list.
    Named,
    /// Found in a folder.
    Found,
    Stdin,
    Memory(Vec<u8>),
    /// A folder that couldn't be searched. It fails in its turn, like any other input.
    Unreadable(io::Error),
}

impl Input {
    /// A file that is already in memory. Its `name` is for messages and templates.
    pub fn from_bytes(name: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self::new(name.into(), Origin::Memory(bytes))
    }

    /// The file at `path`, or standard input for `-`.
    pub fn named(path: &Path) -> Self {
        let origin = if path.as_os_str() == "-" {
            Origin::Stdin
        } else {
            Origin::Named
        };
        Self::new(path.into(), origin)
    }

    /// An input at the top of the mirrored tree.
    pub(super) fn new(path: PathBuf, origin: Origin) -> Self {
        let dir = PathBuf::new();
        Self { path, dir, origin }
    }

    /// The path as given; `-` for standard input.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the path names a file.
    pub(super) fn is_on_disk(&self) -> bool {
        matches!(self.origin, Origin::Named | Origin::Found)
    }

    /// The name without its image extension. Any other extension is a part of the name.
    pub(super) fn stem(&self) -> &OsStr {
        if matches!(self.origin, Origin::Stdin) {
            return OsStr::new("stdin");
        }
        (self.path.file_stem())
            .filter(|stem| Format::from_path(&self.path).is_some() && *stem != "." && *stem != "..")
            .or(self.path.file_name())
            .unwrap_or_default()
    }

    /// Reads the whole file.
    pub fn read(&self) -> Result<Vec<u8>, InputError> {
        let (mut file, budget) = (FileBuffer::default(), Budget::new(u64::MAX));
        self.read_within(&budget, &mut file)?;
        Ok(file.bytes)
    }

    /// Reads the whole file into `buffer`, once `budget` has room for it.
    pub(super) fn read_within<'b>(
        &self,
        budget: &'b Budget,
        buffer: &mut FileBuffer,
    ) -> Result<Share<'b>, InputError> {
        let mut keep = |bytes: Vec<u8>, share| {
            (buffer.len, buffer.bytes) = (bytes.len(), bytes);
            Ok(share)
        };
        let file = match &self.origin {
            Origin::Named | Origin::Found => File::open(&self.path).map_err(InputError::Read)?,
            Origin::Stdin => return keep(read_image(io::stdin())?, budget.admit_file(0)),
            Origin::Memory(bytes) => return keep(bytes.clone(), budget.admit_file(0)),
            Origin::Unreadable(error) => {
                let copy = io::Error::new(error.kind(), error.to_string());
                return Err(InputError::Read(copy));
            }
        };
        let metadata = file.metadata().map_err(InputError::Read)?;
        let share = budget.admit_file(metadata.len());
        #[cfg(unix)]
        if metadata.is_file() && metadata.len() > READ_UNSEEN {
            return keep(read_large_image(&file, metadata.len())?, share);
        }
        if !metadata.is_file() || metadata.len() > READ_UNSEEN {
            return keep(read_image(file)?, share);
        }
        // One call, where `read_to_end` makes four.
        let room = buffer.resize(metadata.len() as usize);
        (&file).read_exact(room).map_err(InputError::Read)?;
        Ok(share)
    }
}

/// Holds one file after another. Fresh memory for each would cost as much as reading it.
#[derive(Default)]
pub(super) struct FileBuffer {
    bytes: Vec<u8>,
    len: usize,
}

impl FileBuffer {
    /// The file that was read last.
    pub fn file(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Gives up the file, with its memory.
    pub fn take_file(&mut self) -> Vec<u8> {
        let Self { mut bytes, len } = std::mem::take(self);
        bytes.truncate(len);
        bytes
    }

    /// The bytes that it holds on to.
    pub fn held(&self) -> u64 {
        self.bytes.capacity() as u64
    }

    fn resize(&mut self, len: usize) -> &mut [u8] {
        if self.bytes.len() < len {
            // Growing keeps the pages that have been touched.
            self.bytes.reserve_exact(len - self.bytes.len());
            self.bytes.resize(len, 0);
        }
        self.len = len;
        &mut self.bytes[..len]
    }
}

/// Reads `source` to its end, if it starts like an image.
fn read_image(mut source: impl Read) -> Result<Vec<u8>, InputError> {
    let mut bytes = read_signature(&mut source)?;
    source.read_to_end(&mut bytes).map_err(InputError::Read)?;
    Ok(bytes)
}

/// As [`read_image`], with all cores, which share the cost of touching fresh memory.
#[cfg(unix)]
fn read_large_image(file: &File, len: u64) -> Result<Vec<u8>, InputError> {
    use rayon::prelude::*;
    use std::os::unix::fs::FileExt;

    /// Long enough for a disk to read ahead.
    const PIECE: usize = 16 << 20;
    read_signature(file)?;
    let room = usize::try_from(len)
        .ok()
        .and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    let mut bytes = room.ok_or(InputError::Read(io::ErrorKind::OutOfMemory.into()))?;
    let read = |(index, piece)| file.read_exact_at(piece, (index * PIECE) as u64);
    (bytes.par_chunks_mut(PIECE).enumerate().try_for_each(read)).map_err(InputError::Read)?;
    Ok(bytes)
}

/// The start of `source`, if that is an image's.
fn read_signature(source: impl Read) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    let mut signature = source.take(SIGNATURE_BYTES);
    (signature.read_to_end(&mut bytes)).map_err(InputError::Read)?;
    if !bytes.is_empty() && Format::detect(&bytes).is_none() {
        return Err(formats::Error::UnknownFormat.into());
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_is_read_whole_and_in_order() {
        let (file, run) = (
            tempfile::NamedTempFile::new().unwrap(),
            Vec::from_iter(0..251),
        );
        let bytes = [
            &b"P5 1 1 255\n"[..],
            &run.repeat(READ_UNSEEN as usize / 250),
        ]
        .concat();
        std::fs::write(&file, &bytes).unwrap();
        assert!(Input::named(file.path()).read().unwrap() == bytes);
    }
}
