//! Fuzzes with [`warpix_fuzz::cube::check`].

#![cfg_attr(fuzzing, no_main)]

warpix_fuzz::target!(cube);
