//! Every operation on lanes. Each fills one row of the output.

use warpix_kernel::lanes::{Bytes, Floats, Ints, LANES, Sums};
use warpix_kernel::prelude::*;

#[device]
fn store<T: Plain, const N: usize>(out: Out2d<T>, x: u32, results: [T; N]) {
    unrolled::<N>(|row| out.set(x, row as u32, results[row]));
}

#[kernel]
pub fn ints(i: Index, operands: In2d<i32>, shift: u32, table: In<u16>, out: Out2d<i32>) {
    let [a, b, c, d] = array(|row| operands.cast::<Ints>().get(i.x, row as u32));
    let results = [
        a + b,
        a - b,
        a * b,
        a & b,
        a | b,
        a ^ b,
        a << shift,
        a >> shift,
        a.min(b),
        a.max(b),
        a.to_floats().as_ints(),
        a.dot_pairs(b),
        a.field(shift, 5),
        Ints::pack_bytes([a, b, c, d]),
        a.less(b).select(c, d),
        a.equals(b).select(c, d),
        table.gather(a & 15),
        (a & 0x7fff).narrow().widen(),
        Ints::from_quads(|lane| Quad(array(|k| [a, b, c, d][k].lane(lane) as u32)))[2],
        (a >> 12).to_floats().round_product(0.37),
    ];
    store(out.cast(), i.x, results);
}

#[kernel]
pub fn floats(i: Index, operands: In2d<f32>, out: Out2d<f32>) {
    let [a, b, c] = array(|row| operands.cast::<Floats>().get(i.x, row as u32));
    let results = [
        a + b,
        a - b,
        a * b,
        a / b,
        a * b + c,
        a.fma(b, c),
        a.sqrt(),
        a.floor(),
        a.abs(),
        a.clamp(-1.5, 2.5),
        a.less(b).select(b, c),
        a.clamp(-4e6, 4e6).round().to_floats(),
    ];
    store::<_, 12>(out.cast(), i.x, array(|k| results[k].canonical()));
}

#[kernel]
pub fn weigh_bytes(i: Index, rows: In2d<u8>, weights: u32, out: Out<u8>) {
    let [a, b] = array(|row| rows.cast::<Bytes>().get(i.x, row as u32));
    let sums = Sums::splat(32).add_products(a.zip(b), weights);
    out.cast().set(i, sums.narrow(6));
}

/// Row `y` of `out` has the lowest `y + 1` bytes of each word looked up.
#[kernel(shared = 256)]
pub fn look_up(block: &mut Block, words: In<i32>, table: In<u8>, out: Out2d<i32>) {
    let (shared, words) = (block.shared::<Quad>(16), words.cast::<Ints>());
    block.fill(shared, |quad| table.cast().get(quad));
    block.fill_2d(out.cast(), |x, y| shared.look_up_bytes(words.get(x), y + 1));
}

/// Reverses the words of each quad.
#[kernel]
pub fn reverse_words(i: Index, from: In<Quad>, to: Out<Quad>) {
    let [a, b, c, d] = from.get_lanes(i.x * LANES, 1);
    to.set_lanes(i.x * LANES, 1, [d, c, b, a]);
}
