//! The values of flags: sizes, numbers, colours and the rest.

use warpix::batch::Shard;
use warpix::color::Color;
use warpix::device::Choice;
use warpix::formats::{Format, Quality};
use warpix::ops::CATALOG;

/// Every flag gets the text as its value. An operation that accepts it can then be applied.
pub fn check(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else {
        return;
    };
    let takes_text = |name: &str| !name.contains("FILE");
    for spec in CATALOG {
        if spec.value_name.is_some_and(takes_text)
            && let Ok(operations) = (spec.parse)(text)
        {
            crate::check_operation(&**operations.last().unwrap());
        }
    }
    let _ = (text.parse::<Color>(), text.parse::<Choice>());
    let _ = text.parse::<Format>();
    if let Ok(quality) = text.parse::<Quality>() {
        assert!((1..=100).contains(&quality.get()));
    }
    if let Ok(shard) = text.parse::<Shard>() {
        let part = text.split('/').next().unwrap().trim();
        assert!(shard.holds(part.parse::<usize>().unwrap() - 1));
    }
}
