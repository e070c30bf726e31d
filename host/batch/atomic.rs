//! Files that appear whole or not at all.
//!
//! On Linux a file is written with no name, then linked into its folder, so even a killed process
//! leaves nothing behind. Where that can't be done, and to replace a file, there is briefly a
//! hidden temporary name, which [`halt`] waits out.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use super::location::folder_of;

/// Shared by every thread that has a temporary name on disk.
static TEMPORARY_NAMES: RwLock<()> = RwLock::new(());

/// Waits until no temporary name is on disk, and keeps new ones from being made.
///
/// Hold the result while ending the process early.
pub fn halt() -> impl Sized {
    TEMPORARY_NAMES
        .write()
        .unwrap_or_else(PoisonError::into_inner)
}

/// Writes a new file, making its folders. Fails with [`ErrorKind::AlreadyExists`] if `path` is taken.
pub(super) fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match create_in_existing_folder(path, bytes) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder_of(path)).map_err(|error| match error.kind() {
                ErrorKind::AlreadyExists => ErrorKind::NotADirectory.into(),
                _ => error,
            })?;
            create_in_existing_folder(path, bytes)
        }
        result => result,
    }
}

/// How a file takes the place of another.
pub(super) struct Replacement {
    /// Those of the old file, so that a private picture stays private.
    pub permissions: Permissions,
    /// Whether to wait for the disk first, because the old file is the only copy.
    pub durable: bool,
}

/// Puts a new file in the place of `path`. On failure the old one is untouched.
pub(super) fn replace(path: &Path, bytes: &[u8], how: Replacement) -> io::Result<()> {
    let fill = |mut file: &File| {
        // File systems without permissions refuse this, and have nothing to keep.
        let _ = file.set_permissions(how.permissions);
        file.write_all(bytes)?;
        if how.durable {
            file.sync_data()?;
        }
        Ok::<_, io::Error>(())
    };
    #[cfg(target_os = "linux")]
    if let Some(file) = unnamed::open(folder_of(path))? {
        fill(&file)?;
        let _in_use = TEMPORARY_NAMES.read();
        let linked = hidden_name().make_in(folder_of(path), |name| unnamed::link(&file, name))?;
        return Ok(linked.into_temp_path().persist(path)?);
    }
    through_hidden_name(path, fill, |hidden| hidden.persist(path))
}

/// Whether names that differ only in letter case would be one file in `folder`, as on memory cards
/// and shared drives. Only trying it tells.
pub(super) fn ignores_case(folder: &Path) -> bool {
    let _in_use = TEMPORARY_NAMES.read();
    let existing = folder.ancestors().find(|folder| folder.is_dir());
    let trial = existing.and_then(|folder| hidden_name().tempfile_in(folder).ok());
    trial.is_some_and(|file| file.path().with_extension("TMP").exists())
}

fn create_in_existing_folder(path: &Path, bytes: &[u8]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Some(mut file) = unnamed::open(folder_of(path))? {
        file.write_all(bytes)?;
        return unnamed::link(&file, path);
    }
    create_by_renaming(path, bytes)
}

fn create_by_renaming(path: &Path, bytes: &[u8]) -> io::Result<()> {
    through_hidden_name(
        path,
        |mut file| file.write_all(bytes),
        |hidden| hidden.persist_noclobber(path),
    )
}

fn through_hidden_name(
    path: &Path,
    fill: impl FnOnce(&File) -> io::Result<()>,
    rename: impl FnOnce(tempfile::TempPath) -> Result<(), tempfile::PathPersistError>,
) -> io::Result<()> {
    let _in_use = TEMPORARY_NAMES.read();
    let (file, hidden) = hidden_name()
        .make_in(folder_of(path), |name| File::create_new(name))?
        .into_parts();
    fill(&file)?;
    close(file)?;
    Ok(rename(hidden)?)
}

fn hidden_name() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".warpix-").suffix(".tmp");
    builder
}

/// Network file systems report a full disk only on closing, which dropping a file ignores.
fn close(file: File) -> io::Result<()> {
    #[cfg(unix)]
    // SAFETY: `into_raw_fd` gives up the descriptor, so nothing else uses or closes it.
    unsafe {
        rustix::io::try_close(std::os::fd::IntoRawFd::into_raw_fd(file))?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;
    use std::sync::LazyLock;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use rustix::io::Errno;

    /// Without privileges, a nameless file can be linked only through `/proc`.
    static CAN_LINK: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/self/fd").exists());

    /// Opens a nameless file in `folder`, if its file system has them.
    pub fn open(folder: &Path) -> io::Result<Option<File>> {
        if !*CAN_LINK {
            return Ok(None);
        }
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        match rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)) {
            Ok(descriptor) => Ok(Some(descriptor.into())),
            Err(Errno::OPNOTSUPP | Errno::ISDIR | Errno::INVAL) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Gives `file` a name, unless that is taken.
    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        rustix::fs::linkat(CWD, handle, CWD, name, AtFlags::SYMLINK_FOLLOW).map_err(Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_creating_leave_one_file_and_never_replace_it() {
        for create in [create, create_by_renaming] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a.png");
            create(&path, b"first").unwrap();
            let refusal = create(&path, b"second").unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::AlreadyExists);
            assert_eq!(fs::read(&path).unwrap(), b"first");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    #[test]
    fn a_failed_write_removes_its_hidden_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let full = |_: &File| Err(ErrorKind::StorageFull.into());
        let error = through_hidden_name(&path, full, |hidden| hidden.persist(&path)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::StorageFull);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
