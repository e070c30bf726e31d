//! `.cube` files: 3D look-up tables as Adobe specifies them, and as Resolve writes them.

use std::fmt;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec3, Vec3};

const SIDES: RangeInclusive<u32> = 2..=256;
/// The largest number in a table, which keeps 8-bit results within what the kernel can round.
const LARGEST: f64 = 16_000.0;
/// Room for the largest table, with long numbers.
const MOST_BYTES: u64 = 1 << 30;
/// A file with no size this far in is something else, and isn't read to its end.
const MOST_HEADER_BYTES: u64 = 1 << 20;

/// A 3D look-up table. Clones share it, and only they are equal to it.
#[derive(Clone)]
pub struct Cube(Arc<Table>);

struct Table {
    side: u32,
    domain: [DVec3; 2],
    colors: Vec<Vec3>,
}

/// Why a `.cube` file can't be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CubeError {
    /// It can't be read.
    #[error("expected a .cube file: {0}")]
    Read(#[from] io::Error),
    /// A line is wrong.
    #[error("line {line}: expected {expected}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What belongs there.
        expected: &'static str,
    },
    /// It has no `LUT_3D_SIZE`.
    #[error("expected a .cube file with a line such as LUT_3D_SIZE 33")]
    NoSize,
    /// It has a 1D table.
    #[error("expected a 3D table alone, and this file has a 1D one; export it as a 3D LUT")]
    OneDimensional,
    /// It has too few colours, or too many.
    #[error("expected {} lines of colours for LUT_3D_SIZE {side}, and found {found}", side.pow(3))]
    Count {
        /// Points on an edge.
        side: u32,
        /// Colours in the file.
        found: usize,
    },
    /// Its domain is empty.
    #[error("expected DOMAIN_MIN to be below DOMAIN_MAX for each colour")]
    Domain,
    /// It is larger than any table.
    #[error("expected a .cube file of at most 1 GiB")]
    TooLarge,
}

impl Cube {
    /// Reads a `.cube` file. Comments, a title and keywords that it doesn't know are skipped.
    pub fn read(mut file: impl Read) -> Result<Self, CubeError> {
        let mut bytes = Vec::new();
        (&mut file)
            .take(MOST_HEADER_BYTES)
            .read_to_end(&mut bytes)?;
        if !decode(&bytes).to_ascii_uppercase().contains("D_SIZE") {
            return Err(CubeError::NoSize);
        }
        if file.take(MOST_BYTES).read_to_end(&mut bytes)? as u64 == MOST_BYTES {
            return Err(CubeError::TooLarge);
        }

        let mut table = Table {
            side: 0,
            domain: [DVec3::ZERO, DVec3::ONE],
            colors: Vec::new(),
        };
        let text = decode(&bytes);
        for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
            table.add(index + 1, line.split('#').next().unwrap_or_default())?;
        }
        let (side, found) = (table.side, table.colors.len());
        match side {
            0 => Err(CubeError::NoSize),
            _ if found != side.pow(3) as usize => Err(CubeError::Count { side, found }),
            _ if (table.domain[1] - table.domain[0]).min_element() < 1e-9 => Err(CubeError::Domain),
            _ => Ok(Self(Arc::new(table))),
        }
    }

    pub(super) fn side(&self) -> u32 {
        self.0.side
    }

    /// The inputs at the first and the last corner.
    pub(super) fn domain(&self) -> [DVec3; 2] {
        self.0.domain
    }

    /// Red changes fastest.
    pub(super) fn colors(&self) -> &[Vec3] {
        &self.0.colors
    }
}

fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

impl Table {
    fn add(&mut self, line: usize, text: &str) -> Result<(), CubeError> {
        let wrong = |expected| CubeError::Line { line, expected };
        let Some(first) = text.split_whitespace().next() else {
            return Ok(());
        };
        if !first.starts_with(char::is_alphabetic) || first.parse::<f64>().is_ok() {
            let color =
                numbers(text).ok_or(wrong("three numbers within ±16000, such as 0.25 0.5 1.0"))?;
            self.colors.push(DVec3::from(color).as_vec3());
            return Ok(());
        }
        let rest = &text.trim_start()[first.len()..];
        let corner = || {
            numbers(rest)
                .map(DVec3::from)
                .ok_or(wrong("three numbers after the keyword"))
        };
        match first.to_ascii_uppercase().as_str() {
            "LUT_3D_SIZE" => {
                let side = rest.trim().parse().ok().filter(|side| SIDES.contains(side));
                self.side = side.ok_or(wrong("a LUT_3D_SIZE from 2 to 256"))?;
            }
            "LUT_1D_SIZE" => return Err(CubeError::OneDimensional),
            "DOMAIN_MIN" => self.domain[0] = corner()?,
            "DOMAIN_MAX" => self.domain[1] = corner()?,
            "LUT_3D_INPUT_RANGE" => {
                self.domain = numbers(rest)
                    .ok_or(wrong("two numbers after the keyword"))?
                    .map(DVec3::splat);
            }
            // Skipping these would give wrong colours.
            "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE" => {
                return Err(wrong("a table for full range, not video range"));
            }
            word if word.starts_with("DOMAIN") => {
                return Err(wrong("DOMAIN_MIN or DOMAIN_MAX, then a space"));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Exactly `N` numbers, none of them past [`LARGEST`].
fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let number = |word: &str| {
        word.parse()
            .ok()
            .filter(|number: &f64| number.abs() <= LARGEST)
    };
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
    numbers?.try_into().ok()
}

impl PartialEq for Cube {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Cube {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cube({0}x{0}x{0})", self.side())
    }
}
