//! Fuzzes with [`warpix_fuzz::jpeg::check`].

#![cfg_attr(fuzzing, no_main)]

warpix_fuzz::target!(jpeg);
