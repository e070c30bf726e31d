//! `rows` turns a view of a buffer into a matrix.

use warpix_example_kernels::matmul::{TILE, multiply};
use warpix_runtime::{Blocks, Result, Stream};

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    let (height, inner, width) = (48, 64, 32);
    let matrix = |len: u32| Vec::from_iter((0..len).map(|i| (i * i % 19) as f32 - 9.0));
    let (a, b) = (matrix(height * inner), matrix(inner * width));
    let (left, right) = (stream.upload(&a)?, stream.upload(&b)?);
    let mut product = stream.buffer((height * width) as usize)?;
    let call = multiply(
        left.view().rows(inner, height),
        right.view().rows(width, inner),
        product.view_mut().rows(width, height),
    );
    stream.launch(Blocks::new_2d(width / TILE, height / TILE), call)?;

    let product = product.download()?;
    println!("the product starts with {:?}", &product[..4]);
    let rows = a.chunks(inner as usize).zip(product.chunks(width as usize));
    for (row, results) in rows {
        for (x, &result) in results.iter().enumerate() {
            let column = b[x..].iter().step_by(width as usize);
            assert_eq!(result, row.iter().zip(column).map(|(a, b)| a * b).sum());
        }
    }
    Ok(())
}
