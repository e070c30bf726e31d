//! From the paths that the user gave to a sorted list of inputs.

use std::io;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::input::{Input, Origin};
use super::location::resolve;
use crate::formats::Format;

/// Where the inputs come from.
#[derive(Debug, Default)]
pub struct Sources {
    /// Files, folders and `-`. A folder's tree is mirrored from that folder down.
    pub named: Vec<PathBuf>,
    /// Files and folders from a list. Each keeps its whole path in the mirrored tree.
    pub listed: Vec<PathBuf>,
    /// Inputs that need no search.
    pub ready: Vec<Input>,
}

impl Sources {
    /// Every input once, sorted by path. The search stays out of the folder `outputs`.
    pub fn search(self, outputs: Option<&Path>) -> Vec<Input> {
        let mut search = Search {
            inputs: self.ready,
            outputs: outputs.and_then(|folder| folder.canonicalize().ok()),
        };
        for path in self.named {
            if path.as_os_str() == "-" {
                search.inputs.push(Input::new(path, Origin::Stdin));
            } else if path.is_dir() {
                search.walk(&path, Path::new(""));
            } else {
                search.inputs.push(Input::new(path, Origin::Named));
            }
        }
        for path in self.listed {
            // Asking only about unlikely names keeps a long list off the file system.
            if Format::from_path(&path).is_none() && path.is_dir() {
                search.walk(&path, &confined(&path));
            } else {
                let dir = path.parent().map(confined).unwrap_or_default();
                let origin = Origin::Named;
                search.inputs.push(Input { path, dir, origin });
            }
        }
        let mut inputs = search.inputs;
        inputs.sort_by(|a, b| (a.path.as_os_str(), &a.dir).cmp(&(b.path.as_os_str(), &b.dir)));
        inputs.dedup_by(|a, b| a.path == b.path && a.dir == b.dir);
        inputs
    }
}

struct Search {
    inputs: Vec<Input>,
    outputs: Option<PathBuf>,
}

impl Search {
    /// Adds the images under `folder`, whose own place in the mirrored tree is `place`.
    fn walk(&mut self, folder: &Path, place: &Path) {
        let is_outputs = |entry: &DirEntry| {
            entry.depth() > 0
                && entry.file_type().is_dir()
                && (self.outputs.as_ref()).is_some_and(|outputs| *outputs == resolve(entry.path()))
        };
        let entries = WalkDir::new(folder).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| !is_outputs(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && has_image_name(entry.path()) => {
                    let path = entry.into_path();
                    let within = path.parent().and_then(|dir| dir.strip_prefix(folder).ok());
                    let dir = place.iter().chain(within.into_iter().flatten()).collect();
                    let origin = Origin::Found;
                    self.inputs.push(Input { path, dir, origin });
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    // A link back to a parent, or a dead one to no image, hides nothing.
                    let lost = error.into_io_error().filter(|error| {
                        error.kind() != io::ErrorKind::NotFound || has_image_name(&path)
                    });
                    (self.inputs)
                        .extend(lost.map(|error| Input::new(path, Origin::Unreadable(error))));
                }
            }
        }
    }
}

/// On shared drives and in archives, macOS keeps the attributes of `a.jpg` in `._a.jpg`.
fn has_image_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    Format::from_path(path).is_some() && !name.as_encoded_bytes().starts_with(b"._")
}

/// `path` without a root or `..`, so that it stays within any folder that it is joined to.
fn confined(path: &Path) -> PathBuf {
    let mut within = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => within.push(name),
            Component::ParentDir => _ = within.pop(),
            _ => {}
        }
    }
    within
}
