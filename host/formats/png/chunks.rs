//! The chunks that hold a PNG's profile and metadata, wherever in the file they stand.

use std::io::Read;

use crate::formats::{
    Error, Format, Metadata, Profile, Result,
    metadata::{self, Density, Exif, Text, decode_text},
};

pub(super) const XMP_KEYWORD: &str = "XML:com.adobe.xmp";
/// How ImageMagick, and ExifTool after it, name a block that is stored as hexadecimal text.
pub(super) const RAW_PROFILE: &str = "Raw profile type ";
/// The most that a file's compressed text and profile may inflate to, together.
const INFLATION_LIMIT: u64 = 64 << 20;

/// What the chunks beside the pixels say.
#[derive(Default)]
pub(super) struct Ancillary {
    pub metadata: Metadata,
    pub profile: Option<Profile>,
    has_code_points: bool,
    inflated: u64,
}

impl Ancillary {
    /// Walks every chunk, which also shows that the file is whole.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut found = Self::default();
        let mut rest = bytes.get(8..).unwrap_or_default();
        loop {
            let (name, data) = take_chunk(&mut rest).ok_or(Error::Truncated(Format::Png))?;
            if &name == b"IEND" {
                if found.profile.is_some() || found.has_code_points {
                    found.metadata.png_color = Default::default();
                }
                return Ok(found);
            }
            // A damaged chunk is passed over, as the picture is still good.
            found.note(name, data);
            if found.inflated > INFLATION_LIMIT {
                return Err(Error::unsupported(
                    Format::Png,
                    "over 64 MiB of compressed metadata",
                ));
            }
        }
    }

    fn note(&mut self, name: [u8; 4], data: &[u8]) -> Option<()> {
        match (&name, data) {
            (b"eXIf", _) => self.metadata.exif = Exif::read(data),
            (b"gAMA" | b"cHRM" | b"sRGB", _) if data.len() <= 32 => {
                self.metadata.png_color.push(name, data)
            }
            (b"cICP", &[primaries, transfer, ..]) if self.profile.is_none() => {
                self.has_code_points = true;
                self.profile = Profile::from_code_points(primaries, transfer);
            }
            (b"iCCP", _) => {
                self.profile = Profile::embedded(self.inflate(split_at_nul(data)?.1.get(1..)?)?)
            }
            (b"pHYs", [numbers @ .., 1]) => {
                let &[x, y] = numbers.as_chunks().0 else {
                    return None;
                };
                self.metadata.density = Density::new(
                    u32::from_be_bytes(x).into(),
                    u32::from_be_bytes(y).into(),
                    Density::METRE,
                );
            }
            (b"tEXt" | b"zTXt" | b"iTXt", _) => {
                let (keyword, rest) = split_at_nul(data)?;
                let text = match (&name, rest) {
                    (b"tEXt", _) => decode_text(rest),
                    (b"zTXt", [_, packed @ ..]) => decode_text(&self.inflate(packed)?),
                    (_, [packed, _, rest @ ..]) => {
                        let text = split_at_nul(split_at_nul(rest)?.1)?.1;
                        match packed {
                            0 => decode_text(text),
                            _ => decode_text(&self.inflate(text)?),
                        }
                    }
                    _ => return None,
                };
                self.note_text(keyword.iter().copied().map(char::from).collect(), text)?;
            }
            _ => {}
        }
        Some(())
    }

    fn note_text(&mut self, keyword: String, text: String) -> Option<()> {
        let found = &mut self.metadata;
        match keyword.strip_prefix(RAW_PROFILE) {
            Some("exif" | "APP1") if found.exif.root.is_empty() => {
                found.exif = Exif::read(&from_raw_profile(&text)?)
            }
            Some("xmp") => found.xmp.push(from_raw_profile(&text)?),
            Some("iptc" | "8bim") => {
                let block = from_raw_profile(&text)?;
                found.iptc = if block.starts_with(b"8BIM") {
                    metadata::iptc_from_photoshop(&block)?.to_vec()
                } else {
                    block
                };
            }
            Some(_) => {}
            None if keyword == XMP_KEYWORD => found.xmp.push(text.into_bytes()),
            None if (1..80).contains(&keyword.chars().count()) => {
                found.texts.push(Text { keyword, text })
            }
            None => {}
        }
        Some(())
    }

    fn inflate(&mut self, packed: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = flate2::bufread::ZlibDecoder::new(packed)
            .take(INFLATION_LIMIT + 1)
            .read_to_end(&mut bytes);
        self.inflated += bytes.len() as u64;
        read.ok().map(|_| bytes)
    }
}

fn take_chunk<'a>(rest: &mut &'a [u8]) -> Option<([u8; 4], &'a [u8])> {
    let &[length, name] = rest.split_off(..8)?.as_chunks().0 else {
        return None;
    };
    let data = rest.split_off(..u32::from_be_bytes(length) as usize)?;
    let _checksum = rest.split_off(..4)?;
    Some((name, data))
}

fn split_at_nul(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = memchr::memchr(0, bytes)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}

/// A raw profile is an empty line, a name, a length, and lines of hexadecimal digits.
fn from_raw_profile(text: &str) -> Option<Vec<u8>> {
    let digits = text
        .splitn(4, '\n')
        .nth(3)?
        .chars()
        .filter_map(|digit| digit.to_digit(16));
    Some(
        digits
            .collect::<Vec<_>>()
            .as_chunks()
            .0
            .iter()
            .map(|[high, low]| (high << 4 | low) as u8)
            .collect(),
    )
}

pub(super) fn to_raw_profile(name: &str, block: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        bytes
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .chain(["\n".into()])
            .collect::<String>()
    };
    format!(
        "\n{name}\n{:8}\n{}",
        block.len(),
        block.chunks(36).map(line).collect::<String>()
    )
}
