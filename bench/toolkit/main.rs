//! Prints what the toolkit costs on a GPU, as Markdown tables. The examples' peer needs `nvcc`.

mod examples;
mod launch;

use warpix_runtime::Device;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let stream = Device::gpu(0, warpix_examples::KERNELS)?.stream()?;
    println!("{}\n", stream.device().name());
    launch::compare(&stream)?;
    examples::compare(&stream)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
