//! Compiles the kernels in `gpu/` to PTX.

fn main() {
    warpix_builder::Builder::new("gpu").build();
}
