//! Checks that arguments arrive intact, in any order and in any number.

use glam::Vec4;
use warpix_gpu::checks::arguments::*;
use warpix_runtime::Items;

use super::check::{Fault, Measured};
use crate::device::{Result, Stream};

const ONE: Items = Items::new(1);

pub fn measure(stream: &Stream, fault: Fault) -> Result<Measured> {
    let [filled, orders, echoed] = [
        range(stream, fault)?,
        orders(stream, fault)?,
        many(stream, fault)?,
    ];
    Ok(Measured {
        passed: [filled, orders, echoed] == [100, 6, 32],
        result: format!(
            "intact: {filled} of 100 bytes around a range of 56, {orders} of 6 orders, {echoed} of 32 arguments"
        ),
    })
}

fn range(stream: &Stream, fault: Fault) -> Result<usize> {
    let (mut bytes, (begin, end)) = (stream.zeroed(100)?, fault.pick((13, 77), (77, 13)));
    stream.launch(Items::new(100), fill_range(begin, bytes.view_mut(), end))?;
    let expected = (0..100).map(|i| if (13..77).contains(&i) { 56 } else { 0 });
    Ok(count_equal(bytes.download()?, expected))
}

fn orders(stream: &Stream, fault: Fault) -> Result<usize> {
    let expected = [Vec4::new(1.0, 2.0, 3.0, 4.0), Vec4::new(5.0, 6.0, 7.0, 8.0)];
    let [vector, element] = fault.pick(expected, [expected[1], expected[0]]);
    let (element, mut echoes) = (stream.upload(&[element])?, stream.zeroed::<[Vec4; 2]>(6)?);
    let (from, all) = (element.view(), echoes.view_mut().cast());
    let to = |order: u32| all.slice(2 * order, 2);
    stream.launch(ONE, from_to_vector(from, to(0), vector))?;
    stream.launch(ONE, from_vector_to(from, vector, to(1)))?;
    stream.launch(ONE, to_from_vector(to(2), from, vector))?;
    stream.launch(ONE, to_vector_from(to(3), vector, from))?;
    stream.launch(ONE, vector_from_to(vector, from, to(4)))?;
    stream.launch(ONE, vector_to_from(vector, to(5), from))?;
    Ok(count_equal(echoes.download()?, [expected; 6]))
}

fn many(stream: &Stream, fault: Fault) -> Result<usize> {
    let (mut out, last) = (stream.zeroed(32)?, fault.pick(-32, 0));
    #[rustfmt::skip]
    let call = echo_32(
        1, 2.0, -3, 4, -5, 6.0, 7, -8,
        9, 10.0, -11, 12, -13, 14.0, 15, -16,
        out.view_mut(),
        17, 18.0, -19, 20, -21, 22.0, 23, -24,
        25, 26.0, -27, 28, -29, 30.0, 31, last,
    );
    stream.launch(ONE, call)?;
    let expected = (1..=32).map(|k| f64::from(if [3, 5, 0].contains(&(k % 8)) { -k } else { k }));
    Ok(count_equal(out.download()?, expected))
}

fn count_equal<T: PartialEq>(found: Vec<T>, expected: impl IntoIterator<Item = T>) -> usize {
    found
        .into_iter()
        .zip(expected)
        .filter(|(found, expected)| found == expected)
        .count()
}
