//! `gAMA` and `cHRM`: how a PNG tells its colours without a profile. Browsers honour them.

use crate::formats::Profile;

/// The `gAMA`, `cHRM` and `sRGB` chunks of a file with no profile.
#[derive(Clone, Debug, Default)]
pub struct ColorChunks(Vec<([u8; 4], Vec<u8>)>);

impl ColorChunks {
    pub(super) fn push(&mut self, name: [u8; 4], data: &[u8]) {
        if self.find(&name).is_none() {
            self.0.push((name, data.to_vec()));
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &([u8; 4], Vec<u8>)> {
        self.0.iter()
    }

    /// The profile that says the same, unless that is sRGB.
    pub fn profile(&self) -> Option<Profile> {
        const SRGB: [f32; 8] = [0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06];
        if self.find(b"sRGB").is_some() {
            return None;
        }
        // Writers that mean sRGB put 2.2 for its curve.
        let gamma = (self.numbers(b"gAMA").map(|[inverse]| inverse.recip()))
            .filter(|gamma| (0.1..=10.0).contains(gamma) && (gamma - 2.2).abs() > 0.05);
        let points = self.numbers(b"cHRM").filter(|points: &[f32; 8]| {
            let differs = |(ours, srgb): (&f32, f32)| (ours - srgb).abs() > 0.002;
            points.iter().all(|point| (1e-5..=1.0).contains(point))
                && points.iter().zip(SRGB).any(differs)
        });
        if gamma.is_none() && points.is_none() {
            return None;
        }
        Profile::from_chromaticities(bytemuck::cast(points.unwrap_or(SRGB)), gamma)
    }

    fn find(&self, wanted: &[u8; 4]) -> Option<&[u8]> {
        Some(&self.iter().find(|(name, _)| name == wanted)?.1)
    }

    fn numbers<const N: usize>(&self, name: &[u8; 4]) -> Option<[f32; N]> {
        let words: [_; N] = self.find(name)?.as_chunks().0.try_into().ok()?;
        Some(words.map(|word| u32::from_be_bytes(word) as f32 / 100_000.0))
    }
}
