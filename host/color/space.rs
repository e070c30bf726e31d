//! A colour space as three tone curves and a matrix: the form in which kernels take a profile.

use moxcms::{ColorProfile, DataColorSpace, Matrix3d, ParametricCurve, ToneReprCurve};

/// Stored samples go through `curves` to linear light, and through `to_xyz` to CIE XYZ.
#[derive(Clone, Debug, PartialEq)]
pub struct MatrixSpace {
    /// Rows of the matrix to XYZ, with white at D50, as profiles store it.
    pub to_xyz: [[f64; 3]; 3],
    /// For red, green and blue.
    pub curves: [ToneCurve; 3],
}

impl MatrixSpace {
    /// sRGB.
    pub fn srgb() -> Self {
        Self::of(&ColorProfile::new_srgb()).expect("sRGB is a matrix space")
    }

    pub(super) fn of(profile: &ColorProfile) -> Option<Self> {
        let curve = |curve: &Option<ToneReprCurve>| ToneCurve::of(curve.as_ref()?);
        if profile.color_space == DataColorSpace::Gray {
            let gray = curve(&profile.gray_trc)?;
            return Some(Self {
                curves: [gray.clone(), gray.clone(), gray],
                ..Self::srgb()
            });
        }
        profile.is_matrix_shaper().then_some(Self {
            to_xyz: profile.colorant_matrix().v,
            curves: [
                curve(&profile.red_trc)?,
                curve(&profile.green_trc)?,
                curve(&profile.blue_trc)?,
            ],
        })
    }

    /// Rows of the matrix to XYZ with white at D65, by Bradford's adaptation.
    pub fn to_xyz_d65(&self) -> [[f64; 3]; 3] {
        const D65: [f32; 3] = [0.95047, 1.0, 1.08883];
        let xyz = |[x, y, z]: [f32; 3]| moxcms::Xyz::new(x, y, z);
        let white = self.to_xyz.map(|row| row.iter().sum::<f64>() as f32);
        moxcms::adaption_matrix_d(xyz(white), xyz(D65))
            .mat_mul(Matrix3d { v: self.to_xyz })
            .v
    }

    /// Rows of the matrix from this space's linear samples to those of `other`.
    pub(crate) fn matrix_to(&self, other: &Self) -> [[f64; 3]; 3] {
        Matrix3d { v: other.to_xyz }
            .inverse()
            .mat_mul(Matrix3d { v: self.to_xyz })
            .v
    }

    /// Whether it can be converted to: white is lighter than black, and the matrix has an inverse.
    pub(super) fn holds_colors(&self) -> bool {
        let brightens = |curve: &ToneCurve| curve.to_linear(1.0) - curve.to_linear(0.0) > 1e-3;
        glam::DMat3::from_cols_array_2d(&self.to_xyz)
            .determinant()
            .abs()
            > 1e-6
            && self.curves.iter().all(brightens)
    }

    /// Whether it is sRGB, within the rounding by which sRGB's many profiles differ.
    pub fn is_srgb(&self) -> bool {
        let srgb = Self::srgb();
        let mut entries = self
            .to_xyz
            .as_flattened()
            .iter()
            .zip(srgb.to_xyz.as_flattened());
        let same_curve = |curve: &ToneCurve| {
            let round_trip = |level: f64| srgb.curves[0].to_stored(curve.to_linear(level));
            (0..=32)
                .map(|step| f64::from(step) / 32.0)
                .all(|level| (round_trip(level) - level).abs() < 0.5 / 255.0)
        };
        entries.all(|(ours, theirs)| (ours - theirs).abs() < 1e-3)
            && self.curves.iter().all(same_curve)
    }
}

/// A rising function from stored samples to linear light, both 1 at full scale.
///
/// It goes on beyond 1, and mirrors itself below 0, so that float samples need no clamping.
#[derive(Clone, Debug, PartialEq)]
pub struct ToneCurve(Shape);

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    /// ICC's `[g, a, b, c, d, e, f]`: `(a x + b)^g + e` from `d` up, and `c x + f` below.
    Power([f64; 7]),
    /// Two or more evenly spaced values.
    Table(Vec<f64>),
}

impl ToneCurve {
    fn of(curve: &ToneReprCurve) -> Option<Self> {
        let gamma = |g: f64| Shape::Power([g, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        Some(Self(match curve {
            ToneReprCurve::Lut(table) => match table[..] {
                [] => gamma(1.0),
                [fixed_point] => gamma(f64::from(fixed_point) / 256.0),
                _ => Shape::Table(
                    table
                        .iter()
                        .map(|&value| f64::from(value) / 65535.0)
                        .collect(),
                ),
            },
            ToneReprCurve::Parametric(parameters) => {
                let ParametricCurve {
                    g,
                    a,
                    b,
                    c,
                    d,
                    e,
                    f,
                } = ParametricCurve::new(parameters)?;
                Shape::Power([g, a, b, c, d, e, f].map(f64::from))
            }
        }))
    }

    /// ICC's seven numbers, unless it is a table.
    pub(crate) fn formula(&self) -> Option<[f64; 7]> {
        match self.0 {
            Shape::Power(numbers) => Some(numbers),
            Shape::Table(_) => None,
        }
    }

    /// The same for its inverse, which has the same form.
    pub(crate) fn inverse_formula(&self) -> Option<[f64; 7]> {
        let [g, a, b, c, d, e, f] = self.formula()?;
        let scale = a.powf(-g);
        let [slope, knee] = if c > 0.0 {
            [c.recip(), c * d + f]
        } else {
            [0.0; 2]
        };
        Some([
            g.recip(),
            scale,
            -e * scale,
            slope,
            knee,
            -b / a,
            -f * slope,
        ])
    }

    /// Whether it rises as it should, which a profile can't promise.
    pub(super) fn rises(&self) -> bool {
        let light = |level: u8| self.to_linear(f64::from(level) / 255.0);
        (0..=255).map(light).is_sorted() && light(0) < light(255)
    }

    /// The light that `stored` stands for.
    pub fn to_linear(&self, stored: f64) -> f64 {
        let x = stored.abs();
        let linear = match self.0 {
            Shape::Power([1.0, a, b, _, d, e, _]) if x >= d => (a * x + b).max(0.0) + e,
            Shape::Power([g, a, b, _, d, e, _]) if x >= d => (a * x + b).max(0.0).powf(g) + e,
            Shape::Power([_, _, _, c, _, _, f]) => c * x + f,
            Shape::Table(ref table) => {
                let position = x * (table.len() - 1) as f64;
                let index = (position as usize).min(table.len() - 2);
                table[index] + (table[index + 1] - table[index]) * (position - index as f64)
            }
        };
        linear.copysign(stored)
    }

    /// The sample that stands for `linear`: the inverse of [`Self::to_linear`].
    pub fn to_stored(&self, linear: f64) -> f64 {
        let y = linear.abs();
        let stored = match self.0 {
            Shape::Power([_, _, _, c, d, _, f]) if c > 0.0 && y < c * d + f => (y - f) / c,
            Shape::Power([g, a, b, _, _, e, _]) => ((y - e).max(0.0).powf(g.recip()) - b) / a,
            Shape::Table(ref table) => {
                let above = table
                    .partition_point(|&value| value < y)
                    .clamp(1, table.len() - 1);
                let (low, rise) = (table[above - 1], table[above] - table[above - 1]);
                let part = if rise > 0.0 { (y - low) / rise } else { 0.0 };
                ((above - 1) as f64 + part) / (table.len() - 1) as f64
            }
        };
        stored.max(0.0).copysign(linear)
    }
}
