//! Real photos through the pipeline, against Pillow.

use std::fs;
use std::sync::Arc;

use libtest_mimic::Trial;
use warpix::device::Device;
use warpix::formats::Format;
use warpix::ops::Resize;
use warpix::pipeline::{Pipeline, Recipe, Step};

use crate::fixtures::decode;
use crate::needs::{Need, corpus, trials};
use crate::peers::{Folder, Reader};

pub fn trials() -> Vec<Trial> {
    trials!([Need::Corpus, Need::Peers]; resizing_is_within_half_a_level_of_pillow)
}

/// Writes the photo, upright, at 1/ratio of its size.
const PILLOW: &str = "
from PIL import Image, ImageOps
photo = ImageOps.exif_transpose(Image.open('photo')).convert('RGB')
for ratio in 1.7, 4, 23, 57, 130:
    photo.resize([round(side / ratio) for side in photo.size], Image.LANCZOS).save(f'{ratio}.bmp')
";

fn resizing_is_within_half_a_level_of_pillow() {
    for name in [
        "cam_phone_12mp_420_rst_orient6.jpg",
        "lossless_kodim23.png",
        "web_meadow.jpg",
    ] {
        let (folder, photo) = (
            Folder::new(),
            fs::read(corpus().join("photos").join(name)).unwrap(),
        );
        folder.write("photo", &photo);
        folder.python(PILLOW);
        let expected = Reader::Pillow.read(
            &["1.7", "4", "23", "57", "130"].map(|ratio| folder.path(format!("{ratio}.bmp"))),
        );

        let sizes = expected
            .iter()
            .map(|reading| Arc::new(Resize::Stretch(reading.first().size())) as _);
        let recipe = Recipe {
            steps: vec![Step::Apply(sizes.collect())],
            ..Recipe::default()
        };
        let results = Pipeline::new(&recipe, &Device::cpu())
            .unwrap()
            .run(&photo, Format::Png)
            .unwrap();
        assert_eq!(results.len(), expected.len());
        for (ours, theirs) in results.iter().zip(&expected) {
            let (ours, theirs) = (decode(&ours.bytes).frames.remove(0).raster, theirs.first());
            let total: u64 = ours
                .bytes()
                .iter()
                .zip(theirs.bytes())
                .map(|(a, b)| u64::from(a.abs_diff(*b)))
                .sum();
            let mean = total as f64 / theirs.bytes().len() as f64;
            assert!(
                ours.size() == theirs.size() && mean <= 0.5,
                "{name} at {}: {mean:.2} levels",
                theirs.size()
            );
        }
    }
}
