//! PNG's filters, which store each byte as its difference from a guess.

use crate::formats::residuals;

#[derive(Clone, Copy)]
pub enum Filter {
    None,
    Left,
    Above,
    Average,
    Paeth,
}

impl Filter {
    /// The one that leaves the smallest differences. It writes over `scratch`, which holds a row.
    pub fn best(above: &[u8], row: &[u8], pixel_bytes: usize, scratch: &mut [u8]) -> Self {
        let cost = |filter: &Self| {
            filter.apply(above, row, pixel_bytes, scratch);
            residuals::magnitude(scratch)
        };
        let filters = [Self::Above, Self::Left, Self::Average, Self::Paeth];
        filters.into_iter().min_by_key(cost).unwrap_or(Self::None)
    }

    pub fn apply(self, above: &[u8], row: &[u8], pixel_bytes: usize, out: &mut [u8]) {
        let rows = Rows {
            above,
            row,
            pixel_bytes,
        };
        match self {
            Self::None => out.copy_from_slice(row),
            Self::Left => rows.subtract(out, |left, _, _| left),
            Self::Above => rows.subtract(out, |_, above, _| above),
            Self::Average => rows.subtract(out, |left, above, _| left.midpoint(above)),
            Self::Paeth => rows.subtract(out, paeth),
        }
    }
}

struct Rows<'a> {
    above: &'a [u8],
    row: &'a [u8],
    pixel_bytes: usize,
}

impl Rows<'_> {
    /// `guess` takes the bytes to the left, above, and at the corner between them.
    fn subtract(&self, out: &mut [u8], guess: impl Fn(u8, u8, u8) -> u8) {
        let Self {
            above,
            row,
            pixel_bytes,
        } = *self;
        let (first, rest) = out.split_at_mut(pixel_bytes);
        for (at, out) in first.iter_mut().enumerate() {
            *out = row[at].wrapping_sub(guess(0, above[at], 0));
        }
        residuals::subtract(
            [&row[pixel_bytes..], row, &above[pixel_bytes..], above],
            rest,
            guess,
        );
    }
}

/// Whichever is nearest to `left + above - corner`, worked out within bytes so that it vectorises.
fn paeth(left: u8, above: u8, corner: u8) -> u8 {
    let (from_left, from_above) = (above.abs_diff(corner), left.abs_diff(corner));
    let is_between = (left < corner) != (above < corner);
    let from_corner = if is_between {
        from_left.abs_diff(from_above)
    } else {
        u8::MAX
    };
    if from_left <= from_above.min(from_corner) {
        left
    } else if from_above <= from_corner {
        above
    } else {
        corner
    }
}
