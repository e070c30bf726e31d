//! From a pixel type known at run time to a kernel's generic arguments.

/// Runs `$body` with `$sample` as the type of `$depth`'s samples.
macro_rules! with_sample {
    ($depth:expr, $sample:ident => $body:expr) => {
        match $depth {
            $crate::raster::Depth::U8 => {
                type $sample = u8;
                $body
            }
            $crate::raster::Depth::U16 => {
                type $sample = u16;
                $body
            }
            $crate::raster::Depth::F32 => {
                type $sample = f32;
                $body
            }
        }
    };
}

/// Runs `$body` with the constant `$name` equal to `$value`, which must be one of those listed.
macro_rules! with_const {
    ($value:expr, $name:ident in [$($choice:literal),*] => $body:expr) => {
        match $value {
            $($choice => {
                const $name: usize = $choice;
                $body
            })*
            other => unreachable!("no kernel has {} = {other}", stringify!($name)),
        }
    };
}

pub(super) use {with_const, with_sample};
