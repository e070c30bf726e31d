//! EXIF, XMP and IPTC: reading them, filtering them and writing them again.

use warpix::formats::jpeg::{Markers, Segment, marker};
use warpix::formats::{self, Document, EncodeOptions, Format, Frame, MetadataPolicy};

const EXIF: &[u8] = b"Exif\0\0";
const XMP: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const PHOTOSHOP: &[u8] = b"Photoshop 3.0\0";
/// The frame header of one grey pixel, and the start of its scan.
const ONE_PIXEL: &[u8] =
    b"\xFF\xC0\0\x0B\x08\0\x01\0\x01\x01\x01\x11\0\xFF\xDA\0\x08\x01\x01\0\0\x3F\0";

/// The data is taken for each kind of block at once. Whatever it holds, a picture that carries it
/// can be written and read back, its XMP is well-formed, and by default it has no GPS directory.
pub fn check(block: &[u8]) {
    if block.len() > Segment::MAX_LENGTH - XMP.len() {
        return;
    }
    let mut carrier = vec![0xFF, marker::SOI];
    Segment::write(&mut carrier, marker::APP1, &[EXIF, block]);
    Segment::write(&mut carrier, marker::APP1, &[XMP, block]);
    Segment::write(&mut carrier, marker::APP13, &[PHOTOSHOP, block]);
    carrier.extend(ONE_PIXEL);
    let metadata = Markers::read(&carrier).unwrap().metadata();
    let document = Document::still(Frame::new(crate::tiny_picture()), metadata);

    let other = [Format::Tiff, Format::Png, Format::Gif][block.len() % 3];
    for policy in [MetadataPolicy::Safe, MetadataPolicy::All] {
        let options = EncodeOptions {
            metadata: policy,
            ..EncodeOptions::default()
        };
        let write = |format| formats::encode(document.clone(), format, &options).unwrap();
        check_jpeg(&write(Format::Jpeg), policy);
        let read_back = formats::decode(write(other), &crate::SMALL).unwrap();
        assert!(read_back.frames[0].raster == document.frames[0].raster);
    }
}

fn check_jpeg(file: &[u8], policy: MetadataPolicy) {
    let markers = Markers::read(file).unwrap();
    let (header, _) = markers.describe().unwrap();
    assert_eq!(header.orientation, formats::Orientation::NoTransforms);
    for packet in markers.signed(marker::APP1, XMP) {
        let xml = str::from_utf8(packet).unwrap();
        if let Err(error) = roxmltree::Document::parse(xml) {
            panic!("{error} in {xml}");
        }
    }
    if policy == MetadataPolicy::Safe {
        assert!(!markers.signed(marker::APP1, EXIF).any(has_gps));
    }
}

/// Looks through the first directory, without the reader under test.
fn has_gps(exif: &[u8]) -> bool {
    let number = |at: usize, len: usize| {
        let (bytes, join) = (exif[at..][..len].iter(), |high, &low| {
            high << 8 | usize::from(low)
        });
        match exif[0] {
            b'M' => bytes.fold(0, join),
            _ => bytes.rfold(0, join),
        }
    };
    let first = number(4, 4);
    (0..number(first, 2)).any(|field| number(first + 2 + 12 * field, 2) == 0x8825)
}
