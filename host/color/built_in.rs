//! The profiles that warpix makes itself.

use std::sync::LazyLock;

use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, LocalizableString, ProfileText,
    ToneReprCurve, Xyz,
};

use super::Profile;

impl Profile {
    /// sRGB.
    pub fn srgb() -> Self {
        static SRGB: LazyLock<Profile> = LazyLock::new(|| {
            write(ColorProfile::new_srgb(), "sRGB", None).expect("sRGB can be written")
        });
        SRGB.clone()
    }

    /// Display P3.
    pub fn display_p3() -> Self {
        write(ColorProfile::new_display_p3(), "Display P3", None).expect("P3 can be written")
    }

    /// The profile for the code points of ITU-T H.273, unless they are unknown or mean sRGB.
    pub(crate) fn from_code_points(primaries: u8, transfer: u8) -> Option<Self> {
        // Viewers show the curves of ordinary video, and an unspecified one, as sRGB's.
        let transfer = if matches!(transfer, 1 | 2 | 6 | 14 | 15) {
            13
        } else {
            transfer
        };
        let primaries = if primaries == 2 { 1 } else { primaries };
        if (primaries, transfer) == (1, 13) {
            return None;
        }
        let points = CicpProfile {
            color_primaries: primaries.try_into().ok()?,
            transfer_characteristics: transfer.try_into().ok()?,
            matrix_coefficients: moxcms::MatrixCoefficients::Identity,
            full_range: true,
        };
        let ColorProfile {
            red_colorant,
            green_colorant,
            blue_colorant,
            red_trc,
            ..
        } = ColorProfile::new_from_cicp(points);
        let mut profile = srgb_with_curve(red_trc?);
        (
            profile.red_colorant,
            profile.green_colorant,
            profile.blue_colorant,
        ) = (red_colorant, green_colorant, blue_colorant);
        write(
            profile,
            &format!("H.273 primaries {primaries}, transfer {transfer}"),
            Some(points),
        )
    }

    /// The profile with the x and y of white, red, green and blue, and `gamma` or sRGB's curve.
    pub(crate) fn from_chromaticities(points: [[f32; 2]; 4], gamma: Option<f32>) -> Option<Self> {
        let [white, red, green, blue] = points.map(|[x, y]| Chromaticity { x, y });
        let mut profile = gamma.map_or_else(ColorProfile::new_srgb, |gamma| {
            srgb_with_curve(ToneReprCurve::Parametric(vec![gamma]))
        });
        profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
        let spans_colors =
            (profile.colorant_matrix().determinant()).is_some_and(|volume| volume > 0.01);
        write(profile, "From gamma and chromaticities", None).filter(|_| spans_colors)
    }

    /// The profile that gives the same colours to pixels with or without `color`, as formats
    /// demand a grey profile for grey pixels and an RGB one otherwise. Usually that is itself.
    pub fn for_color(&self, color: bool) -> Option<Self> {
        if self.is_gray() != color {
            return Some(self.clone());
        }
        let parsed = self.parsed().ok()?;
        if color {
            return write(
                srgb_with_curve(parsed.gray_trc.clone()?),
                "RGB from grey",
                None,
            );
        }
        let mut gray = ColorProfile::new_gray_with_gamma(1.0);
        gray.gray_trc = Some(parsed.green_trc.clone()?);
        write(gray, "Grey from RGB", None)
    }
}

fn srgb_with_curve(curve: ToneReprCurve) -> ColorProfile {
    let mut profile = ColorProfile::new_srgb();
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
    profile
}

/// Writes a display profile whose white is D65.
///
/// The library's defaults break ICC's rules on the white point and on padding, for which libpng
/// drops a profile, and its time stamp would make equal jobs give different files.
fn write(mut profile: ColorProfile, name: &str, points: Option<CicpProfile>) -> Option<Profile> {
    let text = |text: &str| {
        let even = format!("{text:\0<0$}", text.len().next_multiple_of(2));
        Some(ProfileText::Localizable(vec![LocalizableString::new(
            "en".into(),
            "US".into(),
            even,
        )]))
    };
    let (d50, d65) = (
        Xyz::new(0.964_203, 1.0, 0.824_906),
        Xyz::new(0.950_47, 1.0, 1.088_83),
    );
    profile.description = text(name);
    profile.copyright = text("Public domain");
    profile.cicp = points;
    profile.white_point = d50.to_xyzd();
    profile.media_white_point = Some(d50.to_xyzd());
    profile.chromatic_adaptation = Some(moxcms::adaption_matrix_d(d65, d50));
    let mut bytes = profile.encode().ok()?;
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let length = u32::try_from(bytes.len()).ok()?;
    bytes[..4].copy_from_slice(&length.to_be_bytes());
    bytes[24..36].copy_from_slice(
        [2025u16, 1, 1, 0, 0, 0]
            .map(u16::to_be_bytes)
            .as_flattened(),
    );
    Profile::embedded(bytes)
}
