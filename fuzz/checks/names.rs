//! Output templates, and lists of inputs.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use warpix::batch::{self, Destination, Devices, Existing, Input, Plan, Separator, Sources};
use warpix::device::Choice;

const PICTURE: &[u8] = b"P5 2 1 255 ab";

/// The data is a template, a line feed and a list. No two inputs get one name, and no input's name
/// leads out of the current folder.
pub fn check(data: &[u8]) {
    let mut parts = data.splitn(2, |&byte| byte == b'\n');
    let (template, list) = (parts.next().unwrap(), parts.next().unwrap_or_default());
    let inputs = batch::read_list(list, Separator::Line)
        .or_else(|_| batch::read_list(list, Separator::Nul))
        .unwrap_or_default();
    assert!(inputs.iter().all(|path| !path.as_os_str().is_empty()));

    let template = String::from_utf8_lossy(template);
    if template.starts_with('/') || template.contains("..") {
        return;
    }
    let outputs = dry_run(Path::new(&*template), inputs).unwrap_or_default();
    assert!(outputs.iter().all(|path| path.is_relative()), "{outputs:?}");
    let distinct: HashSet<_> = outputs.iter().collect();
    assert_eq!(distinct.len(), outputs.len(), "{outputs:?}");
}

/// The names of the outputs, unless the batch is refused.
fn dry_run(template: &Path, inputs: Vec<PathBuf>) -> Option<Vec<PathBuf>> {
    let in_memory = |name| Input::from_bytes(name, PICTURE.to_vec());
    let sources = Sources {
        ready: inputs.into_iter().take(4).map(in_memory).collect(),
        ..Sources::default()
    };
    let destination = Destination::new(template, None).ok()?;
    let (recipe, shard) = Default::default();
    let plan = Plan::new(sources, recipe, destination, Existing::Refuse, shard).ok()?;
    let settings = batch::Settings {
        jobs: NonZeroUsize::MIN,
        memory: None,
        dry_run: true,
    };
    let (devices, names) = (Devices::open(Choice::Cpu).unwrap(), Mutex::new(Vec::new()));
    batch::run(&plan, &devices, settings, |outcome| {
        let paths = outcome.outputs.into_iter().map(|output| output.path);
        names.lock().unwrap().extend(paths);
    });
    names.into_inner().ok()
}
