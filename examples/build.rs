//! Compiles the examples' kernels to PTX.

fn main() {
    warpix_builder::Builder::new("gpu").build();
}
