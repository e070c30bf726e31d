//! A size as a user asks for it.

use std::str::FromStr;

use crate::raster::Size;

/// The longest side that can be asked for.
const LONGEST_SIDE: u32 = 1 << 24;

/// A size to fit an image within, keeping its aspect ratio.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// `800x600`, or `800` for the longer side.
    Within(Size),
    /// `800x`.
    Width(u32),
    /// `x600`.
    Height(u32),
    /// `50%`, in millionths of the whole, so that halves round exactly.
    Millionths(u32),
}

impl Extent {
    /// The size that an image of `input` gets. Sides round to nearest, halves up, and are at least 1.
    pub fn fit(self, input: Size) -> Size {
        let (width, height) = (u64::from(input.width), u64::from(input.height));
        let (numerator, denominator) = match self {
            Self::Within(limit)
                if u64::from(limit.width) * height <= u64::from(limit.height) * width =>
            {
                (limit.width, width)
            }
            Self::Within(limit) => (limit.height, height),
            Self::Width(limit) => (limit, width),
            Self::Height(limit) => (limit, height),
            Self::Millionths(scale) => (scale, 1_000_000),
        };
        let scaled = |side: u64| {
            ((side * u64::from(numerator) + denominator / 2) / denominator)
                .clamp(1, u32::MAX.into()) as u32
        };
        Size::new(scaled(width), scaled(height))
    }
}

impl FromStr for Extent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|side| (1..=LONGEST_SIDE).contains(side))
        };
        let text = text.trim();
        let extent = match (text.strip_suffix('%'), text.split_once(['x', 'X', '×'])) {
            (Some(percent), _) => (percent.trim().parse::<f64>().ok())
                .filter(|percent| (0.0001..=100_000.0).contains(percent))
                .map(|percent| Self::Millionths((percent * 10_000.0).round() as u32)),
            (_, None) => side(text).map(|longer| Self::Within(Size::new(longer, longer))),
            (_, Some((width, ""))) => side(width).map(Self::Width),
            (_, Some(("", height))) => side(height).map(Self::Height),
            (_, Some((width, height))) => side(width)
                .zip(side(height))
                .map(|(w, h)| Self::Within(Size::new(w, h))),
        };
        extent.ok_or_else(|| format!("expected a size such as 800x600, 800x, x600, 800 or 50%, with sides from 1 to {LONGEST_SIDE}"))
    }
}

/// Reads `800x600`, or `800` for a square.
pub(super) fn exact_size(text: &str) -> Result<Size, String> {
    match text.parse() {
        Ok(Extent::Within(size)) => Ok(size),
        _ => Err(format!(
            "expected a width and a height from 1 to {LONGEST_SIDE}, such as 800x600"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(text: &str, width: u32, height: u32) -> String {
        text.parse::<Extent>()
            .unwrap()
            .fit(Size::new(width, height))
            .to_string()
    }

    #[test]
    fn each_form_keeps_the_aspect_ratio() {
        assert_eq!(fitted("800x600", 6000, 4000), "800x533");
        assert_eq!(fitted("800x600", 4000, 6000), "400x600");
        assert_eq!(fitted("800x", 4000, 6000), "800x1200");
        assert_eq!(fitted("x600", 6000, 4000), "900x600");
        assert_eq!(fitted("1601", 6000, 4000), "1601x1067");
        assert_eq!(fitted("12.5%", 6000, 4000), "750x500");
    }

    #[test]
    fn halves_round_up_and_no_side_vanishes() {
        assert_eq!(fitted("50%", 5, 3), "3x2");
        assert_eq!(fitted("35%", 10, 90), "4x32");
        assert_eq!(fitted("100", 20000, 3), "100x1");
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "",
            "x",
            "0",
            "0x5",
            "-3",
            "1.5",
            "0%",
            "nan%",
            "8x6x4",
            "99999999999",
        ] {
            assert!(text.parse::<Extent>().is_err(), "{text:?}");
        }
    }
}
