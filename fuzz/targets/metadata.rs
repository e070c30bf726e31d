//! Fuzzes with [`warpix_fuzz::metadata::check`].

#![cfg_attr(fuzzing, no_main)]

warpix_fuzz::target!(metadata);
