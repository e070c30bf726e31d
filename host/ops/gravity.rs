//! `--gravity`.

use crate::raster::Size;

/// Where one rectangle sits in another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Gravity {
    NorthWest,
    North,
    NorthEast,
    West,
    #[default]
    #[value(alias = "center")]
    Centre,
    East,
    SouthWest,
    South,
    SouthEast,
}

impl Gravity {
    /// Where the top left corner of `inner` lies in `outer`, with `margin` pixels between the edges
    /// that it is drawn to. A centred rectangle rounds up and to the left.
    pub fn place(self, inner: Size, outer: Size, margin: u32) -> [i64; 2] {
        let along = |third: u8, inner: u32, outer: u32| {
            let room = i64::from(outer) - i64::from(inner);
            match third {
                0 => i64::from(margin),
                1 => room.div_euclid(2),
                _ => room - i64::from(margin),
            }
        };
        [
            along(self as u8 % 3, inner.width, outer.width),
            along(self as u8 / 3, inner.height, outer.height),
        ]
    }
}
