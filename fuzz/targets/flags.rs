//! Fuzzes with [`warpix_fuzz::flags::check`].

#![cfg_attr(fuzzing, no_main)]

warpix_fuzz::target!(flags);
