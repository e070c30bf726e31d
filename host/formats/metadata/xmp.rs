//! XMP: properties in RDF/XML. Those that are kept are copied, as text, into a new packet.

use std::collections::HashSet;

use memchr::memmem;
use roxmltree::{Document, Node};

use super::text::{self, is_machine_data};

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const XML: &str = "http://www.w3.org/XML/1998/namespace";
pub(super) const DUBLIN_CORE: &str = "http://purl.org/dc/elements/1.1/";
pub(super) const PHOTOSHOP: &str = "http://ns.adobe.com/photoshop/1.0/";
const NOTE: &str = "http://ns.adobe.com/xmp/note/";

/// A property's namespace and local name.
type Name<'a> = (&'a str, &'a str);

/// A property that warpix writes itself.
#[derive(Clone, Copy)]
pub(super) struct Property {
    pub name: Name<'static>,
    pub shape: Shape,
}

/// How a property holds its text.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Text,
    List,
    Translated,
}

impl Property {
    /// A description that gives it `values`.
    fn describe(self, values: &[String]) -> String {
        let (space, name) = self.name;
        let prefix = if space == PHOTOSHOP {
            "photoshop"
        } else {
            "dc"
        };
        let values: Vec<_> = values.iter().map(|value| escape(value)).collect();
        let content = match self.shape {
            Shape::Text => values.join("; "),
            Shape::List => format!(
                "<rdf:Seq><rdf:li>{}</rdf:li></rdf:Seq>",
                values.join("</rdf:li><rdf:li>")
            ),
            Shape::Translated => format!(
                r#"<rdf:Alt><rdf:li xml:lang="x-default">{}</rdf:li></rdf:Alt>"#,
                values.join("; ")
            ),
        };
        description(
            &format!(r#" xmlns:{prefix}="{space}""#),
            &format!("<{prefix}:{name}>{content}</{prefix}:{name}>"),
        )
    }
}

/// One `x:xmpmeta` element with the properties of `packets` that an output keeps, and those of
/// `credits` that they lack. A packet that isn't well-formed can't be checked, and is dropped.
pub(super) fn keep(
    packets: &[Vec<u8>],
    safe: bool,
    credits: &[(Property, Vec<String>)],
) -> Option<String> {
    let texts: Vec<_> = packets.iter().filter_map(|packet| xml_in(packet)).collect();
    let documents: Vec<_> = texts.iter().flat_map(|xml| Document::parse(xml)).collect();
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
    for (property, values) in credits {
        if seen.insert(property.name) {
            body += &property.describe(values);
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

/// A packet's XML, mended so that one stray byte in a camera's field doesn't cost the copyright.
fn xml_in(packet: &[u8]) -> Option<String> {
    // Writers pad packets with all sorts of bytes.
    let end = memmem::rfind(packet, b"<?xpacket end").unwrap_or(packet.len());
    let xml = packet.get(memchr::memchr(b'<', packet)?..=memchr::memrchr(b'>', &packet[..end])?)?;
    Some(text::decode(xml).replace(is_forbidden, " ")).filter(|xml| is_shallow(xml))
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
        let name = (attribute.namespace().unwrap_or(""), attribute.name());
        if !(safe && is_machine_data(attribute.value().as_bytes())) && keeps(name, xml) {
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

/// Whether a property holds only text, lists and safe fields, and so hides nothing more.
fn is_plain(property: Node) -> bool {
    let is_known = |space: Option<&str>, name| {
        matches!(space, Some(RDF | XML)) || is_safe((space.unwrap_or(""), name))
    };
    property.descendants().all(|node| {
        if node.is_text() {
            return !is_machine_data(node.text().unwrap_or("").as_bytes());
        }
        node.is_element()
            && is_known(node.tag_name().namespace(), node.tag_name().name())
            && (node.attributes()).all(|field| is_known(field.namespace(), field.name()))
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
        PHOTOSHOP => "AuthorsPosition CaptionWriter Credit DateCreated Headline Source",
        "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" => {
            "AltTextAccessibility ExtDescrAccessibility"
        }
        "http://iptc.org/std/Iptc4xmpExt/2008-02-29/" => "DigitalSourceType",
        "http://ns.useplus.org/ldf/xmp/1.0/" => {
            "CopyrightOwner CopyrightOwnerName CopyrightOwnerID CopyrightStatus ImageCreator \
             ImageCreatorName ImageCreatorID Licensor LicensorName LicensorID LicensorURL DataMining"
        }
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

/// Whether XML has no place for `character`.
fn is_forbidden(character: char) -> bool {
    character < ' ' && !matches!(character, '\n' | '\r' | '\t')
}

fn escape(text: &str) -> String {
    text.replace(is_forbidden, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
