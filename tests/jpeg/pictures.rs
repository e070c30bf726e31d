//! Pictures as JPEG files, from an encoder that we didn't write.

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

/// Those that can be halved.
pub const SAMPLINGS: [SamplingFactor; 4] = [
    SamplingFactor::F_1_1,
    SamplingFactor::F_2_1,
    SamplingFactor::F_1_2,
    SamplingFactor::F_2_2,
];

#[derive(Clone, Copy, Debug)]
pub struct Picture {
    pub size: [u16; 2],
    pub sampling: SamplingFactor,
    pub quality: u8,
    /// As EXIF numbers them.
    pub orientation: u8,
}

impl Picture {
    pub fn new(size: [u16; 2], sampling: SamplingFactor) -> Self {
        Self {
            size,
            sampling,
            quality: 90,
            orientation: 1,
        }
    }

    pub fn draw(self, color: impl Fn(f32, f32) -> [f32; 3]) -> Vec<u8> {
        let ([width, height], mut file) = (self.size, Vec::new());
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let samples = places.flat_map(|(x, y)| color(x.into(), y.into()));
        let samples = Vec::from_iter(samples.map(|sample| sample.round() as u8));
        let exif = [
            b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0",
            &[self.orientation][..],
            &[0; 7],
        ];
        let mut encoder = Encoder::new(&mut file, self.quality);
        encoder.set_sampling_factor(self.sampling);
        encoder.add_app_segment(1, exif.concat()).unwrap();
        (encoder.encode(&samples, width, height, ColorType::Rgb)).unwrap();
        file
    }

    /// Slopes and grain, which no turn, mirror or shift leaves alike.
    pub fn like_a_photo(self) -> Vec<u8> {
        self.with_grain(6.0)
    }

    pub fn with_grain(self, depth: f32) -> Vec<u8> {
        self.draw(|x, y| {
            let grain = depth * (x * x + 3.0 * x * y).sin();
            [x / 19.0, y / 23.0, (x + 2.0 * y) / 37.0].map(|at| 128.0 + 90.0 * at.sin() + grain)
        })
    }
}

pub fn mean_difference(ours: &[u8], theirs: &[u8]) -> f64 {
    assert_eq!(ours.len(), theirs.len());
    let differences = ours.iter().zip(theirs).map(|(a, b)| a.abs_diff(*b));
    differences.map(f64::from).sum::<f64>() / ours.len() as f64
}
