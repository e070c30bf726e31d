//! IPTC: the newsroom's numbered datasets, and the Photoshop resource that carries them.

use super::text::{self, is_machine_data};

const RESOURCE: &[u8] = b"8BIM";
const IPTC_RESOURCE: [u8; 2] = [4, 4];

struct Dataset<'a> {
    /// The record and the number within it.
    id: (u8, u8),
    data: &'a [u8],
    /// The data with its header.
    whole: &'a [u8],
}

fn datasets(mut rest: &[u8]) -> impl Iterator<Item = Dataset<'_>> {
    std::iter::from_fn(move || {
        let &[0x1C, record, number, high, low, ..] = rest else {
            return None;
        };
        let (mut start, mut length) = (5, usize::from(u16::from_be_bytes([high, low])));
        if length >= 0x8000 {
            // A long dataset gives the length of its length.
            start += length - 0x8000;
            length = rest
                .get(5..start)?
                .iter()
                .fold(0, |high, &byte| high << 8 | usize::from(byte));
        }
        let whole = rest.split_off(..length.checked_add(start)?)?;
        Some(Dataset {
            id: (record, number),
            data: &whole[start..],
            whole,
        })
    })
}

/// The datasets that an output keeps.
pub(super) fn keep(iptc: &[u8], safe: bool) -> Vec<u8> {
    let is_framing = |set: &Dataset| matches!(set.id, (1, 0 | 90) | (2, 0));
    let keeps = |set: &Dataset| match set.id {
        (2, 200..=202) | (7.., _) => false, // previews
        _ if safe && is_machine_data(set.data) => false,
        // Name; dates; by-line and title; headline, credit, source, copyright; caption, writer.
        (2, 5 | 55 | 60 | 62 | 63 | 80 | 85 | 105 | 110 | 115 | 116 | 120 | 122) => true,
        _ => !safe || is_framing(set),
    };
    let kept: Vec<_> = datasets(iptc).filter(keeps).collect();
    if kept.iter().all(is_framing) {
        return Vec::new();
    }
    kept.iter().flat_map(|set| set.whole).copied().collect()
}

/// The text of each dataset with this `number` in the second record.
pub(super) fn texts(iptc: &[u8], number: u8) -> Vec<String> {
    let found = datasets(iptc).filter(|set| set.id == (2, number));
    found.map(|set| text::decode(set.data)).collect()
}

/// The datasets among Photoshop's image resources. The others, thumbnails among them, are left.
pub fn from_photoshop(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        let (&[_, _, _, _, high, low, name_length], _) = rest.split_first_chunk()?;
        let after_name = rest.get(6 + (1 + usize::from(name_length)).next_multiple_of(2)..)?;
        let (length, data) = after_name.split_first_chunk()?;
        let length = u32::from_be_bytes(*length) as usize;
        if rest.starts_with(RESOURCE) && [high, low] == IPTC_RESOURCE {
            return data.get(..length);
        }
        rest = data.get(length.checked_next_multiple_of(2)?..)?;
    }
}

/// Image resources that hold only `iptc`.
pub fn to_photoshop(iptc: &[u8]) -> Vec<u8> {
    let (no_name, padding) = (&[0, 0], &[0][..iptc.len() % 2]);
    [
        RESOURCE,
        &IPTC_RESOURCE,
        no_name,
        &(iptc.len() as u32).to_be_bytes(),
        iptc,
        padding,
    ]
    .concat()
}
