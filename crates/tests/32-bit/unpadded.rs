//! Must not compile. A 32-bit host leaves no gap in this struct, and a GPU does.

#[derive(Clone, Copy, warpix_kernel::Portable)]
#[repr(C)]
struct Pair {
    int: i32,
    double: f64,
}

fn main() {}
