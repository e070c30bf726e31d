//! Profiles: kept, adapted, or converted as Little CMS converts them.

use libtest_mimic::Trial;
use warpix::{
    color::{MatrixSpace, convert},
    formats::{self, Document, EncodeOptions, Format, MetadataPolicy, Profile},
    raster::{Channels, Depth, PixelType, Raster, Samples, Size},
};

use crate::{
    fixtures::*,
    needs::{Need, trials},
    peers::Folder,
};

pub fn trials() -> Vec<Trial> {
    let mut all = trials!([];
        srgb_has_its_standard_matrix_and_curve, p3_red_is_outside_srgb, a_lost_profile_is_converted_from,
        grey_and_rgb_pixels_get_a_profile_of_their_kind, built_in_profiles_hold_no_clock,
    );
    all.extend(trials!([Need::Peers]; conversions_match_little_cms, a_pngs_gamma_and_primaries_reach_other_formats));
    all
}

fn tagged(raster: Raster, profile: Profile) -> Document {
    let mut document = Document::from(raster);
    document.frames[0].profile = Some(profile);
    document
}

fn srgb_has_its_standard_matrix_and_curve() {
    let space = Profile::srgb().matrix_space().unwrap();
    let standard = [
        0.4124, 0.3576, 0.1805, 0.2126, 0.7152, 0.0722, 0.0193, 0.1192, 0.9505,
    ];
    let matrix = space.to_xyz_d65();
    assert!(
        matrix
            .as_flattened()
            .iter()
            .zip(standard)
            .all(|(ours, standard)| (ours - standard).abs() < 5e-4),
        "{matrix:?}"
    );
    let curve = &MatrixSpace::srgb().curves[0];
    for (stored, linear) in [
        (0.02, 0.02 / 12.92),
        (0.5, 0.214_041),
        (-0.5, -0.214_041),
        (2.0, 4.953_846),
    ] {
        assert!(
            (curve.to_linear(stored) - linear).abs() < 1e-4
                && (curve.to_stored(linear) - stored).abs() < 1e-4,
            "{stored}"
        );
    }
    assert!(Profile::srgb().acts_as_srgb() && !Profile::display_p3().acts_as_srgb());
}

/// The expected values are those of CSS Color 4.
fn p3_red_is_outside_srgb() {
    let red = |depth| {
        paint(
            Size::new(1, 1),
            PixelType::new(Channels::Rgba, depth),
            |_, _, channel| [1.0, 0.0, 0.0, 0.2][channel],
        )
    };
    let in_srgb =
        |depth| levels(&convert(&red(depth), Some(&Profile::display_p3()), None).unwrap())[0];
    let unclamped = in_srgb(Depth::F32).map(|level| level / 255.0);
    assert!(
        unclamped
            .iter()
            .zip([1.0931, -0.2267, -0.1501, 0.2])
            .all(|(ours, css)| (ours - css).abs() < 2e-3),
        "{unclamped:?}"
    );
    assert_eq!(
        [in_srgb(Depth::U8), in_srgb(Depth::U16)],
        [[255.0, 0.0, 0.0, 51.0]; 2]
    );
}

fn a_lost_profile_is_converted_from() {
    let document = tagged(picture(RGB8), Profile::display_p3());
    let converted = convert(&picture(RGB8), Some(&Profile::display_p3()), None).unwrap();
    assert!(difference(&converted, &picture(RGB8)) > 3.0);
    for (format, metadata) in [
        (Format::Png, MetadataPolicy::None),
        (Format::Bmp, MetadataPolicy::All),
    ] {
        let read = decode(
            &formats::encode(
                document.clone(),
                format,
                &EncodeOptions {
                    metadata,
                    ..Default::default()
                },
            )
            .unwrap(),
        );
        assert!(read.frames[0].raster == converted && read.frames[0].profile.is_none());
    }
    assert_eq!(
        pixels(&encode(tagged(picture(RGB8), Profile::srgb()), Format::Bmp)),
        picture(RGB8)
    );
}

fn grey_and_rgb_pixels_get_a_profile_of_their_kind() {
    let gray = Raster::new(Size::new(2, 1), Channels::Gray, Samples::U8(vec![40, 200]));
    let as_png = decode(&encode(
        tagged(gray.clone(), Profile::display_p3()),
        Format::Png,
    ));
    assert!(
        as_png.frames[0].raster == gray && as_png.frames[0].profile.as_ref().unwrap().is_gray()
    );
    let as_webp = &decode(&encode_exactly(as_png, Format::WebP)).frames[0];
    let profile = as_webp.profile.as_ref().unwrap();
    assert!(!profile.is_gray() && profile.acts_as_srgb());
    assert_close(&as_webp.raster, &gray, 0.0, "grey as WebP");
}

fn built_in_profiles_hold_no_clock() {
    assert_eq!(
        Profile::display_p3().bytes()[24..36],
        [7, 233, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]
    );
    assert_eq!(
        Profile::display_p3().description().as_deref(),
        Some("Display P3")
    );
}

fn conversions_match_little_cms() {
    let folder = Folder::new();
    folder.write("rgb.png", &encode(picture(RGB8), Format::Png));
    folder.write(
        "p3.png",
        &encode(tagged(picture(RGB8), Profile::display_p3()), Format::Png),
    );
    folder.python(
        "import pyvips\n\
         read = pyvips.Image.new_from_file\n\
         inks = read('rgb.png').icc_transform('cmyk', input_profile='srgb')\n\
         inks.tiffsave('cmyk.tif'); inks.jpegsave('cmyk.jpg', Q=95)\n\
         read('rgb.png').icc_transform('p3', input_profile='srgb', depth=16).pngsave('deep.png')\n\
         for name in ['p3.png', 'deep.png', 'cmyk.tif', 'cmyk.jpg']:\n    \
             read(name).icc_transform('srgb', embedded=True).pngsave(name + '.srgb')",
    );
    for name in ["p3.png", "deep.png", "cmyk.tif", "cmyk.jpg"] {
        let frame = &decode(&folder.read(name)).frames[0];
        let ours = convert(&frame.raster, frame.profile.as_ref(), None).unwrap();
        assert_close(
            &ours,
            &pixels(&folder.read(format!("{name}.srgb"))),
            1.0,
            name,
        );
    }
}

fn a_pngs_gamma_and_primaries_reach_other_formats() {
    let p3 = [(0.3127, 0.329), (0.68, 0.32), (0.265, 0.69), (0.15, 0.06)];
    let [white, red, green, blue] = p3;
    let p3 = png::SourceChromaticities::new(white, red, green, blue);
    // Linear 55/255 is sRGB's 128, and CSS Color 4 gives this P3 colour for sRGB's 200, 0, 0.
    for (gamma, points, stored, shown) in [
        (1.0, None, [55, 55, 55], [128, 128, 128]),
        (0.45455, Some(p3), [183, 38, 25], [200, 0, 0]),
        (0.45455, None, [20, 90, 200], [20, 90, 200]),
    ] {
        let (folder, mut file) = (Folder::new(), Vec::new());
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_gamma(png::ScaledFloat::new(gamma));
        points.inspect(|&points| encoder.set_source_chromaticities(points));
        encoder
            .write_header()
            .unwrap()
            .write_image_data(&stored)
            .unwrap();
        let [png, tiff, bmp] =
            [Format::Png, Format::Tiff, Format::Bmp].map(|format| encode(decode(&file), format));
        assert!(
            [&png, &tiff, &bmp]
                .iter()
                .all(|file| pixels(file).bytes() == stored)
        );
        assert!(position(&png, b"gAMA").is_some() && position(&png, b"iCCP").is_none());
        folder.write("a.tif", &tiff);
        folder.python(
            "import pyvips\n\
             pyvips.Image.new_from_file('a.tif').icc_transform('srgb', embedded=True).pngsave('a.png')",
        );
        let seen = pixels(&folder.read("a.png"));
        let is_near = |(seen, shown): (&u8, u8)| seen.abs_diff(shown) <= 2;
        assert!(
            seen.bytes().iter().zip(shown).all(is_near),
            "{:?}",
            seen.bytes()
        );
    }
}
