//! Where metadata hides, and blocks that outgrow their format. The files are built by hand and
//! searched as bytes, so these tests need no other program.

use libtest_mimic::Trial;
use warpix::formats::{
    self, EncodeOptions, Format, MetadataPolicy, Orientation,
    jpeg::{Segment, marker},
};

use crate::{
    fixtures::*,
    needs::{for_each_format, trials},
};

pub fn trials() -> Vec<Trial> {
    let mut all = for_each_format(
        "metadata::nothing_hidden_survives",
        &[],
        nothing_hidden_survives,
    );
    all.extend(trials!([];
        a_maker_note_keeps_its_place, xmp_may_outgrow_a_jpeg_segment, damaged_blocks_leave_the_picture_readable,
    ));
    all
}

const XMP: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const MAKER_NOTE_OFFSET: usize = 200;

/// A JPEG with these application segments.
fn jpeg_with(segments: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let plain = file(Format::Jpeg);
    let mut file = plain[..2].to_vec();
    segments
        .iter()
        .for_each(|(marker, data)| Segment::write(&mut file, *marker, &[data]));
    [&file[..], &plain[2..], b"SECRET after the end"].concat()
}

/// A big-endian EXIF segment: turned, with a copyright, a position and a maker note with a preview.
fn exif() -> (u8, Vec<u8>) {
    let note = [
        b"SECRET note\xFF\xD8\xFF\xDB",
        &b"PREVIEW ".repeat(20)[..],
        b"\xFF\xD9",
    ]
    .concat();
    let table = |fields: &[(u16, u16, usize, usize)]| {
        let field = |&(tag, kind, count, value): &(u16, u16, usize, usize)| {
            [
                &tag.to_be_bytes()[..],
                &kind.to_be_bytes(),
                &(count as u32).to_be_bytes(),
                &(value as u32).to_be_bytes(),
            ]
            .concat()
        };
        [
            vec![0, fields.len() as u8],
            fields.iter().flat_map(field).collect(),
            vec![0; 4],
        ]
        .concat()
    };
    let parts = [
        (0, b"MM\0*\0\0\0\x08".to_vec()),
        (
            8,
            table(&[
                (270, 2, 17, 180),
                (274, 3, 1, 6 << 16),
                (33432, 2, 13, 120),
                (34665, 4, 1, 80),
                (34853, 4, 1, 100),
            ]),
        ),
        (80, table(&[(37500, 7, note.len(), MAKER_NOTE_OFFSET)])),
        (100, table(&[(18, 2, 13, 140)])),
        (120, b"Ada Lovelace\0".to_vec()),
        (140, b"SECRET datum\0".to_vec()),
        (160, b"PREVIEW in a gap".to_vec()),
        (180, b"{\"lat\":\"SECRET\"}\0".to_vec()),
        (MAKER_NOTE_OFFSET, note),
    ];
    let mut block = Vec::new();
    for (offset, part) in parts {
        block.resize(offset, 0);
        block.extend(part);
    }
    (marker::APP1, [b"Exif\0\0", &block[..]].concat())
}

fn xmp(attributes: &str, elements: &str) -> (u8, Vec<u8>) {
    let packet = format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <r:Description xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:e="http://ns.adobe.com/exif/1.0/"
        xmlns:new="urn:new" {attributes}>{elements}</r:Description></r:RDF></x:xmpmeta>"#
    );
    (marker::APP1, [XMP, packet.as_bytes(), b"\0"].concat())
}

fn convert(file: &[u8], format: Format, metadata: MetadataPolicy) -> Vec<u8> {
    formats::encode(
        decode(file),
        format,
        &EncodeOptions {
            metadata,
            ..Default::default()
        },
    )
    .unwrap()
}

fn holds(file: &[u8], text: &str) -> bool {
    position(file, text.as_bytes()).is_some()
}

fn nothing_hidden_survives(format: Format) {
    let elements = format!(
        "<d:creator><r:Seq><r:li>Grace &amp; co</r:li></r:Seq></d:creator><!-- SECRET -->\
         <d:title r:parseType='Resource'><e:GPSLatitude>SECRET</e:GPSLatitude></d:title>\
         <d:coverage>SECRET</d:coverage><new:Picture>/9j/{}</new:Picture>",
        "PREVIEW".repeat(40)
    );
    let source = jpeg_with(&[
        exif(),
        xmp(
            "e:GPSLongitude='SECRET' new:Latitude='SECRET field'",
            &elements,
        ),
        (marker::COM, b"SECRET comment".to_vec()),
        (marker::APP2, b"MPF\0PREVIEW".to_vec()),
    ]);
    assert_eq!(decode(&source).frames[0].orientation, Orientation::Rotate90);
    let [safe, all, none] = [
        MetadataPolicy::Safe,
        MetadataPolicy::All,
        MetadataPolicy::None,
    ]
    .map(|policy| convert(&source, format, policy));
    let has_metadata = !matches!(format, Format::Bmp | Format::Pnm | Format::Pam);
    for file in [&safe, &all] {
        assert_eq!(
            [holds(file, "Ada Lovelace"), holds(file, "Grace &amp; co")],
            [has_metadata; 2]
        );
        assert_eq!(
            decode(file).frames[0].orientation,
            Orientation::NoTransforms
        );
        assert!(!holds(file, "PREVIEW") && !holds(file, "after the end"));
    }
    assert!(!holds(&safe, "SECRET") && !holds(&safe, "urn:new"));
    assert_eq!(holds(&all, "SECRET field"), has_metadata);
    assert_eq!(
        holds(&all, "SECRET datum"),
        has_metadata && format != Format::Gif
    );
    assert!(none == encode(pixels(&source), format));
}

fn a_maker_note_keeps_its_place() {
    let file = convert(&jpeg_with(&[exif()]), Format::Jpeg, MetadataPolicy::All);
    assert_eq!(
        position(&file, b"SECRET note"),
        position(&file, b"MM\0*").map(|start| start + MAKER_NOTE_OFFSET)
    );
}

fn xmp_may_outgrow_a_jpeg_segment() {
    let texts = ["a", "b"].map(|letter| letter.repeat(50_000));
    let source = jpeg_with(&[
        xmp("", &format!("<d:title>{}</d:title>", texts[0])),
        xmp("", &format!("<d:rights>{}</d:rights>", texts[1])),
    ]);
    let png = convert(
        &convert(&source, Format::Jpeg, MetadataPolicy::Safe),
        Format::Png,
        MetadataPolicy::Safe,
    );
    assert!(texts.iter().all(|text| holds(&png, &format!(">{text}<"))));
}

fn damaged_blocks_leave_the_picture_readable() {
    let nested = xmp("", &"<a>".repeat(21_000));
    convert(&jpeg_with(&[nested]), Format::Jpeg, MetadataPolicy::Safe);

    for (marker, block) in [exif(), xmp("e:GPSLongitude='SECRET'", "")] {
        for length in (0..block.len()).step_by(5) {
            let file = convert(
                &jpeg_with(&[(marker, block[..length].to_vec())]),
                Format::Jpeg,
                MetadataPolicy::Safe,
            );
            assert!(!holds(&file, "SECRET"));
        }
    }
}
