//! Compiles warpix's own kernels to PTX.

fn main() {
    warpix_builder::Builder::new("../../../gpu").build();
}
