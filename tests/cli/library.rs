//! The library gives what the command line gives.

use image::metadata::Cicp;
use image::{DynamicImage, RgbImage};
use warpix::color::Profile;
use warpix::device::Device;
use warpix::pipeline::Step;
use warpix::{Pipeline, Recipe};
use warpix_testing::device_test;

use crate::sandbox::{Sandbox, picture};

fn apply(recipe: &Recipe, image: &DynamicImage) -> warpix::Result<DynamicImage> {
    Pipeline::new(recipe, &Device::cpu())?.apply(image)
}

#[device_test]
fn a_recipe_gives_the_pixels_of_its_command_line() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox
        .run("a.png -o b.png --depth 16 --resize 25 --hue 30 --gamma 2")
        .exits(0);
    let flags = [
        ("depth", "16"),
        ("resize", "25"),
        ("hue", "30"),
        ("gamma", "2"),
    ];
    let recipe = flags
        .iter()
        .try_fold(Recipe::default(), |recipe, (flag, value)| {
            recipe.then_flag(flag, value)
        })
        .unwrap();
    assert_eq!(
        recipe.steps.len(),
        2,
        "the first two are joined, and so are the last"
    );
    assert_eq!(
        apply(&recipe, &picture(40, 30)).unwrap(),
        sandbox.image("b.png")
    );
}

#[device_test]
fn every_type_of_image_comes_back_as_it_went() {
    let source = picture(9, 4);
    let images: [DynamicImage; 10] = [
        source.to_luma8().into(),
        source.to_luma_alpha8().into(),
        source.to_rgb8().into(),
        source.to_rgba8().into(),
        source.to_luma16().into(),
        source.to_luma_alpha16().into(),
        source.to_rgb16().into(),
        source.to_rgba16().into(),
        source.to_rgb32f().into(),
        source.to_rgba32f().into(),
    ];
    for image in images {
        assert_eq!(apply(&Recipe::default(), &image).unwrap(), image);
    }
    assert!(apply(&Recipe::default(), &DynamicImage::new_rgb8(0, 3)).is_err());
}

#[device_test]
fn a_first_crop_keeps_its_rectangle() {
    let image = DynamicImage::from(picture(40, 30).to_rgba16());
    let crop = |value| apply(&Recipe::default().then_flag("crop", value)?, &image);
    assert_eq!(crop("7x9+33+21").unwrap(), image.crop_imm(33, 21, 7, 9));
    assert_eq!(crop("10x10").unwrap(), image.crop_imm(15, 10, 10, 10));
    let several = Recipe::default()
        .then_flag("crop", "7x9+33+21,5x4+2+3")
        .unwrap();
    let mut pipeline = Pipeline::new(&several, &Device::cpu()).unwrap();
    let expected = [image.crop_imm(33, 21, 7, 9), image.crop_imm(2, 3, 5, 4)];
    assert_eq!(pipeline.apply_all(&image).unwrap(), expected);
    let refusal = crop("7x9+33+22").unwrap_err().to_string();
    assert!(refusal.contains("within 40x30"), "{refusal}");
}

#[device_test]
fn display_p3_is_named_in_the_result() {
    let recipe = Recipe::default().then_step(Step::ToProfile(Profile::display_p3()));
    let red = apply(
        &recipe,
        &RgbImage::from_pixel(1, 1, [255, 0, 0].into()).into(),
    )
    .unwrap();
    assert_eq!(
        (red.color_space(), red.as_bytes()),
        (Cicp::DISPLAY_P3, &[234, 51, 35][..])
    );
    assert_eq!(apply(&recipe, &red).unwrap(), red);
}
