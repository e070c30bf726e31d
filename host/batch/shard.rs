//! One of several disjoint parts of a batch.

use std::str::FromStr;

/// Every N-th input of the sorted batch, starting from the I-th. Written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    part: usize,
    parts: usize,
}

impl Shard {
    /// Whether the input at `index`, counted from 0, is in this part.
    pub fn holds(self, index: usize) -> bool {
        index % self.parts + 1 == self.part
    }
}

impl Default for Shard {
    /// The whole batch.
    fn default() -> Self {
        Self { part: 1, parts: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok();
        text.split_once('/')
            .and_then(|(part, parts)| number(part).zip(number(parts)))
            .filter(|&(part, parts)| (1..=parts).contains(&part))
            .map(|(part, parts)| Self { part, parts })
            .ok_or("expected I/N with I from 1 to N, such as 3/8")
    }
}
