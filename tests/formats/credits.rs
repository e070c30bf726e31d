//! Authors, copyrights and captions as real programs write them, read back by ExifTool.

use libtest_mimic::Trial;
use warpix::formats::Format;

use crate::{
    fixtures::*,
    needs::{Need, trials},
    peers::{self, Folder},
};

pub fn trials() -> Vec<Trial> {
    trials!([Need::ExifTool, Need::Peers];
        iptc_moves_whole_beside_a_cameras_own_caption, text_is_read_in_either_encoding,
        structured_rights_are_kept_without_addresses, a_programs_record_is_no_caption,
    )
}

/// Checks that every format with metadata says all of `kept` after `script` and then ExifTool's
/// `fields` made the file `in`, and nothing that is marked as secret.
#[track_caller]
fn assert_kept(script: &str, fields: &[&str], kept: &[&str]) {
    const PRELUDE: &str = r#"
from PIL import Image, PngImagePlugin
image, chunks = Image.new('RGB', (8, 8)), PngImagePlugin.PngInfo()
xmp = b'''<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
  xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:camera="urn:x">%b</rdf:Description></rdf:RDF>'''
"#;
    let folder = Folder::new();
    folder.python(&format!("{PRELUDE}{script}"));
    if !fields.is_empty() {
        folder.exiftool(&[fields, &["in"]].concat());
    }
    let outputs = [
        Format::Jpeg,
        Format::Png,
        Format::WebP,
        Format::Gif,
        Format::Tiff,
    ]
    .map(|format| {
        let file = encode(decode(&folder.read("in")), format);
        folder.write(format!("out.{}", format.extension()), &file)
    });
    for (path, tags) in outputs.iter().zip(peers::tags(&outputs)) {
        let is_right = kept.iter().all(|text| tags.contains(text)) && !tags.contains("SECRET");
        assert!(is_right, "{path:?}:\n{tags}");
    }
}

const JPEG: &str = "image.save('in', 'JPEG')";

fn iptc_moves_whole_beside_a_cameras_own_caption() {
    let fields = [
        "-EXIF:ImageDescription=DIGITAL CAMERA",
        "-IPTC:Caption-Abstract=“Café”",
        "-IPTC:By-line=Ada",
        "-IPTC:By-line=Grace",
        "-IPTC:ObjectName=Dawn",
        "-IPTC:Headline=Sun rises",
        "-IPTC:Credit=Agency",
    ];
    let kept = ["“Café”", "Ada, Grace", "Dawn", "Sun rises", "Agency"];
    assert_kept(JPEG, &fields, &kept);
}

fn text_is_read_in_either_encoding() {
    for script in [
        r"chunks.add(b'tEXt', 'copyright\0© Zoë'.encode()); image.save('in', 'PNG', pnginfo=chunks)",
        r"chunks.add_text('Title', '© Zoë'); image.save('in', 'PNG', pnginfo=chunks)",
        r"image.save('in', 'JPEG', xmp=xmp % b'<dc:rights>\xa9 Zo\xeb</dc:rights>')",
        r"image.save('in', 'JPEG', xmp=xmp % '<dc:rights>© Zoë</dc:rights><camera:a>\0</camera:a>'.encode())",
    ] {
        assert_kept(script, &[], &["© Zoë"]);
    }
}

fn structured_rights_are_kept_without_addresses() {
    let fields = [
        "-XMP-plus:CopyrightOwnerName=Ada",
        "-XMP-plus:LicensorName=Grace",
        "-XMP-plus:LicensorCity=SECRET",
    ];
    assert_kept(JPEG, &fields, &["Ada"]);
}

fn a_programs_record_is_no_caption() {
    let fields = [
        r#"-XMP:Description={"latitude":"SECRET"}"#,
        r#"-IPTC:Caption-Abstract={ "latitude":"SECRET"}"#,
        r#"-PNG:Description={"latitude":"SECRET"}"#,
        "-XMP:Title={braces} and words",
    ];
    assert_kept("image.save('in', 'PNG')", &fields, &["{braces} and words"]);
}
