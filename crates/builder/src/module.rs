//! Cuts the PTX into one module for each kernel, so that the driver compiles only what a job runs.

use std::collections::{HashMap, HashSet};

use crate::Error;
use crate::entry::{connect_fault_slot, limit_threads, loop_over_items};
use crate::ptx::{Item, Ptx, words};
use crate::record::{Kind, Record};

/// The toolkit's own entry, which tells the host where a kernel failed.
const LOCATE: &str = "warpix_locate";

/// The one function that the driver supplies.
const PRINT: &str = "vprintf";

pub struct Module {
    /// The kernel's path in Rust.
    pub kernel: String,
    /// Its name in `text`, which profilers show.
    pub entry: String,
    pub text: String,
    /// Whether it may be launched with fewer threads than items.
    pub loops: bool,
}

pub fn split(ptx: &Ptx, records: &[Record]) -> Result<Vec<Module>, Error> {
    let mut by_name: HashMap<&str, Vec<&Item>> = HashMap::new();
    for item in &ptx.items {
        by_name.entry(&item.name).or_default().push(item);
    }
    let extract = |kernel: &str, symbol: &str, entry_text: String| {
        let needed = reachable(&by_name, symbol);
        let mut text = ptx.header.clone();
        for item in ptx
            .items
            .iter()
            .filter(|item| item.name != symbol && needed.contains(item.name.as_str()))
        {
            if item.text.starts_with(".extern .func") && item.name != PRINT {
                return Err(Error::MissingFunction {
                    kernel: kernel.into(),
                    function: item.name.clone(),
                });
            }
            text += &item.text;
        }
        Ok(text + &entry_text)
    };

    let text = extract(LOCATE, LOCATE, ptx.entry(LOCATE)?.text.clone())?;
    let mut modules = vec![Module {
        kernel: LOCATE.into(),
        entry: LOCATE.into(),
        text,
        loops: false,
    }];
    for Record { path, kind, .. } in records {
        let Kind::Kernel {
            symbol,
            threads,
            min_blocks,
        } = kind
        else {
            continue;
        };
        let mut entry = readable_name(path);
        while modules.iter().any(|module| module.entry == entry) {
            entry.push('_');
        }
        let body = connect_fault_slot(
            &limit_threads(&ptx.entry(symbol)?.text, *threads, *min_blocks),
            symbol,
        );
        let looped = loop_over_items(&body, symbol);
        let loops = looped.is_some();
        let text = extract(path, symbol, looped.unwrap_or(body))?.replace(symbol, &entry);
        modules.push(Module {
            kernel: path.clone(),
            entry,
            text,
            loops,
        });
    }
    Ok(modules)
}

fn reachable<'a>(by_name: &HashMap<&'a str, Vec<&'a Item>>, root: &'a str) -> HashSet<&'a str> {
    let (mut seen, mut pending) = (HashSet::from([root]), vec![root]);
    while let Some(name) = pending.pop() {
        let mentioned = by_name[name].iter().flat_map(|item| words(&item.text));
        pending.extend(mentioned.filter(|word| by_name.contains_key(word) && seen.insert(word)));
    }
    seen
}

/// `my_gpu::tone::shift<u8, 3>` becomes `my_gpu_tone_shift_u8_3`.
fn readable_name(path: &str) -> String {
    let parts = path
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_")
}
