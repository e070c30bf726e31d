//! Fuzzes with [`warpix_fuzz::names::check`].

#![cfg_attr(fuzzing, no_main)]

warpix_fuzz::target!(names);
