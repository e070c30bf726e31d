//! A colour space in the form that kernels take: a matrix, and tone curves as tables.

use std::array::from_fn;
use std::sync::{Arc, LazyLock};

use glam::{DMat3, DVec3};
use warpix_gpu::curve::{CUBIC, TO_BYTE};
use warpix_gpu::recolor::ByteCurve;
use warpix_kernel::Quad;

use crate::color::{MatrixSpace, ToneCurve};

/// Stored samples go through `curves` to linear light, and through `to_xyz` to XYZ under D65.
#[derive(PartialEq)]
pub(super) struct ColorSpace {
    /// Each row is scaled so that white is 1, 1, 1.
    pub to_xyz: DMat3,
    curves: [ToneCurve; 3],
}

fn relative_to_white(to_xyz: DMat3) -> DMat3 {
    DMat3::from_diagonal((to_xyz * DVec3::ONE).recip()) * to_xyz
}

impl From<MatrixSpace> for ColorSpace {
    fn from(space: MatrixSpace) -> Self {
        let to_xyz = DMat3::from_cols_array_2d(&space.to_xyz_d65()).transpose();
        Self {
            to_xyz: relative_to_white(to_xyz),
            curves: space.curves,
        }
    }
}

impl ColorSpace {
    /// sRGB from its defining chromaticities, which a profile holds only to 16 bits.
    pub fn srgb() -> Arc<Self> {
        static SRGB: LazyLock<Arc<ColorSpace>> = LazyLock::new(|| {
            let xyz = |x: f64, y: f64| DVec3::new(x, y, 1.0 - x - y) / y;
            let primaries = DMat3::from_cols(xyz(0.64, 0.33), xyz(0.30, 0.60), xyz(0.15, 0.06));
            let to_xyz =
                primaries * DMat3::from_diagonal(primaries.inverse() * xyz(0.3127, 0.3290));
            Arc::new(ColorSpace {
                to_xyz: relative_to_white(to_xyz),
                curves: MatrixSpace::srgb().curves,
            })
        });
        SRGB.clone()
    }

    /// The light that a stored colour stands for.
    pub fn to_linear(&self, stored: DVec3) -> DVec3 {
        from_fn::<_, 3, _>(|color| self.curves[color].to_linear(stored[color])).into()
    }

    /// Each colour's curve for 8-bit samples, and the way back into the space `to`.
    pub fn byte_curves(&self, to: &Self) -> [ByteCurve; 3] {
        from_fn(|color| {
            let (curve, back) = (&self.curves[color], &to.curves[color]);
            // Inverting the 255 thresholds between levels is far cheaper than inverting each entry.
            let thresholds: [f64; 255] =
                from_fn(|level| back.to_linear((level as f64 + 0.5) / 255.0));
            let middle =
                |entry: u32| f64::from(TO_BYTE.start(entry) + TO_BYTE.start(entry + 1)) / 2.0;
            let level =
                |linear: f64| thresholds.partition_point(|&threshold| threshold <= linear) as u8;
            ByteCurve {
                to_linear: from_fn(|level| curve.to_linear(level as f64 / 255.0) as f32),
                to_stored: from_fn(|entry| {
                    level(if entry == 0 {
                        0.0
                    } else {
                        middle(entry as u32)
                    })
                }),
            }
        })
    }

    /// Six tables spaced as [`CUBIC`]: each colour's curve, and then the inverse of each one of `to`.
    pub fn cubic_curves(&self, to: &Self) -> Vec<Quad> {
        let forward = self
            .curves
            .iter()
            .flat_map(|curve| cubic_table(|x| curve.to_linear(x)));
        forward
            .chain(
                to.curves
                    .iter()
                    .flat_map(|curve| cubic_table(|y| curve.to_stored(y))),
            )
            .collect()
    }
}

/// For each piece, the cubic through the curve at its two ends and its thirds.
fn cubic_table(curve: impl Fn(f64) -> f64) -> impl Iterator<Item = Quad> {
    (0..CUBIC.entries()).map(move |entry| {
        let (start, end) = (
            f64::from(CUBIC.start(entry)),
            f64::from(CUBIC.start(entry + 1)),
        );
        let input = |third: f64| {
            if entry == 0 {
                0.0
            } else {
                start + (end - start) * third / 3.0
            }
        };
        let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|third| curve(input(third)));
        let coefficients = [
            a,
            -5.5 * a + 9.0 * b - 4.5 * c + d,
            9.0 * a - 22.5 * b + 18.0 * c - 4.5 * d,
            4.5 * (d - a) + 13.5 * (b - c),
        ];
        Quad(coefficients.map(|coefficient| (coefficient as f32).to_bits()))
    })
}
