//! Printing.

use warpix_kernel::{prelude::*, println};

#[kernel]
pub fn show(i: Index, values: In<f32>) {
    println!(
        "item {} is {:?} 100% {:>5.1}",
        i.x,
        [values.get(i)],
        values.get(i)
    );
    if i.x == 0 {
        println!("{:é<300}", "long");
    }
}
