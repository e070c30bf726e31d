//! Where a path really leads, so that two spellings of one file are known to be one.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

/// The folder that holds `path`; `.` for a bare name.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The absolute form of `path`, without links, `.` or `..`. It need not exist yet.
pub(super) fn resolve(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match path.components().next_back() {
        Some(Component::Normal(name)) => resolve(folder_of(path)).join(name),
        Some(Component::ParentDir) => folder_of(&resolve(folder_of(path))).to_owned(),
        _ => path.to_owned(),
    }
}

/// A name in a real folder. Paths that lead to one entry have equal locations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Location(OsString);

impl Location {
    /// Asks the file system where `path` leads.
    pub fn of(path: &Path) -> Self {
        Self::within(&resolve(folder_of(path)), path)
    }

    /// The same location for every way of capitalising it.
    pub fn folded(self) -> Self {
        let lower = self.0.to_str().map(|text| text.to_lowercase().into());
        Self(lower.unwrap_or_else(|| self.0.to_ascii_lowercase()))
    }

    fn within(real_folder: &Path, path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default();
        Self(real_folder.join(name).into_os_string())
    }
}

/// Locates many paths, asking the file system once for each folder.
#[derive(Default)]
pub(super) struct Locator {
    real_folders: HashMap<OsString, PathBuf>,
}

impl Locator {
    /// Where `path` leads, if its folder has been seen.
    pub fn recall(&self, path: &Path) -> Option<Location> {
        let real_folder = self.real_folders.get(folder_of(path).as_os_str())?;
        Some(Location::within(real_folder, path))
    }

    /// Where `path` leads.
    pub fn locate(&mut self, path: &Path) -> Location {
        self.recall(path).unwrap_or_else(|| {
            let folder = folder_of(path);
            let real_folder = resolve(folder);
            let location = Location::within(&real_folder, path);
            self.real_folders.insert(folder.into(), real_folder);
            location
        })
    }
}
