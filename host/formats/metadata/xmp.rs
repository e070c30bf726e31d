//! XMP: properties in RDF/XML. Those that are kept are copied, as text, into a new packet.

use std::collections::HashSet;

use memchr::memmem;
use roxmltree::{Document, Node};

use super::Credit;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const XML: &str = "http://www.w3.org/XML/1998/namespace";
const DUBLIN_CORE: &str = "http://purl.org/dc/elements/1.1/";
const NOTE: &str = "http://ns.adobe.com/xmp/note/";

/// A property's namespace and local name.
type Name<'a> = (&'a str, &'a str);

/// One `x:xmpmeta` element with the properties of `packets` that an output keeps, and those of
/// `credits` that they lack. A packet that isn't well-formed can't be checked, and is dropped.
pub(super) fn keep(
    packets: &[Vec<u8>],
    safe: bool,
    credits: &[(Credit, String)],
) -> Option<String> {
    let documents: Vec<_> = packets.iter().filter_map(|packet| parse(packet)).collect();
    let (mut body, mut seen) = (String::new(), HashSet::new());
    for document in &documents {
        let Some(rdf) = document
            .descendants()
            .find(|node| node.has_tag_name((RDF, "RDF")))
        else {
            continue;
        };
        for description in rdf.children().filter(Node::is_element) {
            body += &copy_description(description, safe, &mut seen);
        }
    }
    for (credit, text) in credits {
        let (name, list, language) = match credit {
            Credit::Author => ("creator", "Seq", ""),
            Credit::Copyright => ("rights", "Alt", r#" xml:lang="x-default""#),
            Credit::Caption => ("description", "Alt", r#" xml:lang="x-default""#),
        };
        if seen.insert((DUBLIN_CORE, name)) {
            let item = format!(
                "<rdf:{list}><rdf:li{language}>{}</rdf:li></rdf:{list}>",
                escape(text)
            );
            body += &description(
                &format!(r#" xmlns:dc="{DUBLIN_CORE}""#),
                &format!("<dc:{name}>{item}</dc:{name}>"),
            );
        }
    }
    (!body.is_empty()).then(|| element(&body))
}

/// Makes an `x:xmpmeta` element into a packet, which readers can also find by scanning a file.
pub fn wrap(xmp: &str) -> String {
    format!(
        "<?xpacket begin=\"\u{FEFF}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>{xmp}<?xpacket end=\"w\"?>"
    )
}

/// The element that stands in a JPEG for the larger one whose digest is `digest`.
pub fn extended_packet(digest: &str) -> String {
    element(&description(
        &format!(r#" xmlns:xmpNote="{NOTE}" xmpNote:HasExtendedXMP="{digest}""#),
        "",
    ))
}

fn element(descriptions: &str) -> String {
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}">{descriptions}</rdf:RDF></x:xmpmeta>"#
    )
}

fn description(attributes: &str, elements: &str) -> String {
    format!(r#"<rdf:Description rdf:about=""{attributes}>{elements}</rdf:Description>"#)
}

fn parse(packet: &[u8]) -> Option<Document<'_>> {
    // Writers pad packets with all sorts of bytes.
    let end = memmem::rfind(packet, b"<?xpacket end").unwrap_or(packet.len());
    let xml = packet.get(memchr::memchr(b'<', packet)?..=memchr::memrchr(b'>', &packet[..end])?)?;
    Document::parse(str::from_utf8(xml).ok().filter(|xml| is_shallow(xml))?).ok()
}

/// The parser recurses, so endless nesting would overflow the stack and end a whole batch.
fn is_shallow(xml: &str) -> bool {
    const DEEPEST: usize = 100;
    let mut depth = 0;
    xml.split('<').skip(1).all(|tag| {
        if tag.starts_with('/') {
            depth -= usize::from(depth > 0);
        } else if !tag.starts_with(['?', '!']) && !tag.trim_end().ends_with("/>") {
            depth += 1;
        }
        depth <= DEEPEST
    })
}

/// A description with the properties of `source` that are kept and not yet `seen`, if any.
fn copy_description<'a>(source: Node<'a, 'a>, safe: bool, seen: &mut HashSet<Name<'a>>) -> String {
    let text = source.document().input_text();
    let mut keeps = |name: Name<'a>, xml: &str| {
        ![RDF, XML, ""].contains(&name.0)
            && !is_stale(name)
            && !holds_picture(xml)
            && (!safe || is_safe(name))
            && seen.insert(name)
    };
    let (mut attributes, mut elements) = (String::new(), String::new());
    for attribute in source.attributes() {
        let xml = &text[attribute.range()];
        if keeps((attribute.namespace().unwrap_or(""), attribute.name()), xml) {
            attributes.extend([" ", xml]);
        }
    }
    for property in source
        .children()
        .filter(|node| node.is_element() && (!safe || is_plain(*node)))
    {
        let (name, xml) = (property.tag_name(), &text[property.range()]);
        if keeps((name.namespace().unwrap_or(""), name.name()), xml) {
            elements += xml;
        }
    }
    if attributes.is_empty() && elements.is_empty() {
        return String::new();
    }
    let mut declarations = String::new();
    for space in source.namespaces() {
        let Some(prefix) = space.name().filter(|&prefix| prefix != "rdf") else {
            continue;
        };
        let used = format!("{prefix}:");
        if attributes.contains(&used) || elements.contains(&used) {
            declarations += &format!(r#" xmlns:{prefix}="{}""#, escape(space.uri()));
        }
    }
    if let Some(default) = source.default_namespace() {
        declarations += &format!(r#" xmlns="{}""#, escape(default));
    }
    description(&(declarations + &attributes), &elements)
}

/// Whether a property is only text or a list of text, with no structure that could hide more.
fn is_plain(property: Node) -> bool {
    property.descendants().all(|node| {
        let is_syntax = |space| matches!(space, Some(RDF | XML));
        let is_list = node == property || is_syntax(node.tag_name().namespace());
        node.is_text()
            || node.is_element()
                && is_list
                && node.attributes().all(|field| is_syntax(field.namespace()))
    })
}

/// Whether `xml` holds the start of a JPEG or a PNG in Base64.
fn holds_picture(xml: &str) -> bool {
    xml.len() > 200 && (xml.contains("/9j/") || xml.contains("iVBORw0KGgo"))
}

/// Whether a property describes the input's own pixels, previews or second pictures.
fn is_stale((space, name): Name) -> bool {
    match space {
        "http://ns.adobe.com/tiff/1.0/" => matches!(
            name,
            "Orientation" | "ImageWidth" | "ImageLength" | "BitsPerSample"
        ),
        "http://ns.adobe.com/exif/1.0/" => matches!(name, "PixelXDimension" | "PixelYDimension"),
        "http://ns.adobe.com/xap/1.0/" => name == "Thumbnails",
        "http://ns.google.com/photos/1.0/camera/" => {
            name.starts_with("MotionPhoto") || name.starts_with("MicroVideo")
        }
        "http://ns.google.com/photos/1.0/container/"
        | "http://ns.google.com/photos/1.0/image/"
        | "http://ns.google.com/photos/1.0/depthmap/"
        | "http://ns.adobe.com/hdr-gain-map/1.0/"
        | NOTE => true,
        _ => false,
    }
}

fn is_safe((space, name): Name) -> bool {
    let names = match space {
        DUBLIN_CORE => "creator contributor publisher rights description title date",
        "http://ns.adobe.com/xap/1.0/" => "CreateDate ModifyDate CreatorTool",
        "http://ns.adobe.com/xap/1.0/rights/" => "Marked Owner UsageTerms WebStatement Certificate",
        "http://creativecommons.org/ns#" => {
            "license attributionName attributionURL morePermissions"
        }
        "http://ns.adobe.com/photoshop/1.0/" => {
            "AuthorsPosition CaptionWriter Credit DateCreated Headline Source"
        }
        "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" => {
            "AltTextAccessibility ExtDescrAccessibility"
        }
        "http://iptc.org/std/Iptc4xmpExt/2008-02-29/" => "DigitalSourceType",
        "http://ns.useplus.org/ldf/xmp/1.0/" => "DataMining",
        "http://ns.adobe.com/tiff/1.0/" => "Artist Copyright DateTime ImageDescription Make Model",
        "http://ns.adobe.com/exif/1.0/aux/" => "Lens LensInfo",
        "http://cipa.jp/exif/1.0/" => {
            "LensMake LensModel LensSpecification PhotographicSensitivity"
        }
        "http://ns.adobe.com/exif/1.0/" => {
            "DateTimeOriginal DateTimeDigitized ExposureTime FNumber ExposureProgram ExposureMode \
             ISOSpeedRatings ShutterSpeedValue ApertureValue ExposureBiasValue MeteringMode \
             FocalLength FocalLengthIn35mmFilm WhiteBalance"
        }
        _ => "",
    };
    names.split_whitespace().any(|safe| safe == name)
}

fn escape(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    text.replace(is_forbidden, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
