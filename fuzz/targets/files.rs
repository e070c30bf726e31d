//! Fuzzes with [`warpix_fuzz::files::check`].

#![cfg_attr(fuzzing, no_main)]

warpix_fuzz::target!(files);
