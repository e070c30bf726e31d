//! The `warpix` command.

fn main() {}
