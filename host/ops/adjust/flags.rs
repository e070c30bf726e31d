//! The adjustments' flags, and the values that they accept.

use std::fs::File;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Adjustment, Cube};
use crate::ops::{Parsed, Spec, fraction};

/// A flag that takes one number.
struct Limit {
    flag: &'static str,
    range: RangeInclusive<f64>,
}

/// Declares flags that take one number, whose range goes into their help and their error.
macro_rules! number_flags {
    ($($spec:ident: $flag:literal $value:literal in $low:literal..=$high:literal => $variant:ident, $help:literal;)*) => {
        $(pub(in crate::ops) const $spec: Spec = Spec {
            flag: $flag,
            value_name: Some($value),
            help: concat!($help, " [", $low, " to ", $high, "]"),
            parse: |text| checked(Adjustment::$variant(fraction(text).unwrap_or(f64::NAN))),
        };)*

        fn limited(adjustment: &Adjustment) -> Option<(f64, Limit)> {
            match *adjustment {
                $(Adjustment::$variant(value) => Some((value, Limit { flag: $flag, range: f64::from($low)..=f64::from($high) })),)*
                _ => None,
            }
        }
    };
}

number_flags! {
    BRIGHTNESS: "brightness" "F" in 0..=100 => Brightness, "Multiply by F; 1 changes nothing";
    CONTRAST: "contrast" "F" in 0..=100 => Contrast, "Multiply the distance from mid-grey by F; 1 changes nothing";
    SATURATION: "saturation" "F" in 0..=10 => Saturation, "Multiply the distance from grey by F; 1 changes nothing";
    HUE: "hue" "DEGREES" in -360..=360 => Hue, "Turn the colours, from red towards yellow, keeping their luma";
    GAMMA: "gamma" "G" in 0.05..=20 => Gamma, "Raise to the power 1/G, so that G above 1 brightens";
    THRESHOLD: "threshold" "T" in 0..=1 => Threshold, "White where luma is at least T, such as 0.5 or 50%, and black elsewhere";
}

pub(in crate::ops) const LEVELS: Spec = Spec {
    flag: "levels",
    value_name: Some("LOW,HIGH"),
    help: "Stretch LOW to black and HIGH to white: fractions or percentages of full scale",
    parse: |text| {
        let (low, high) = text.split_once(',').unwrap_or_default();
        let [low, high] = [low, high].map(|text| fraction(text).unwrap_or(f64::NAN));
        checked(Adjustment::Levels { low, high })
    },
};

pub(in crate::ops) const GRAY: Spec = Spec {
    flag: "gray",
    value_name: None,
    help: "Make grey, with the Rec. 709 luma of the stored values",
    parse: |_| checked(Adjustment::Gray),
};

pub(in crate::ops) const INVERT: Spec = Spec {
    flag: "invert",
    value_name: None,
    help: "Make a negative. Alpha is left alone",
    parse: |_| checked(Adjustment::Invert),
};

pub(in crate::ops) const LUT: Spec = Spec {
    flag: "lut",
    value_name: Some("FILE.cube"),
    help: "Look the stored colours up in a 3D table",
    parse: |path| {
        let file = File::open(path).map_err(|error| format!("expected a .cube file: {error}"))?;
        checked(Adjustment::Lut(
            Cube::read(file).map_err(|error| error.to_string())?,
        ))
    },
};

pub(in crate::ops) const FLATTEN: Spec = Spec {
    flag: "flatten",
    value_name: None,
    help: "Composite onto --background, and drop alpha",
    parse: |_| checked(Adjustment::Flatten),
};

fn checked(adjustment: Adjustment) -> Parsed {
    adjustment.check().map_err(|(_, reason)| reason)?;
    Ok(vec![Arc::new(adjustment)])
}

impl Adjustment {
    /// The error is the flag, and what it accepts.
    pub(super) fn check(&self) -> Result<(), (&'static str, String)> {
        match (self, limited(self)) {
            (_, Some((value, Limit { flag, range }))) if !range.contains(&value) => Err((
                flag,
                format!(
                    "expected a number from {} to {}",
                    range.start(),
                    range.end()
                ),
            )),
            (&Self::Levels { low, high }, _)
                if !(0.0 <= low && low + 1e-6 < high && high <= 1.0) =>
            {
                Err((
                    LEVELS.flag,
                    "expected LOW below HIGH, each from 0 to 1 or from 0% to 100%, such as 5%,95%"
                        .into(),
                ))
            }
            _ => Ok(()),
        }
    }
}
