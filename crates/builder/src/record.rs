//! Reads the layouts that the device build wrote into the PTX. `Layout::record` in `warpix-kernel`
//! defines their format.

use crate::Error;
use crate::ptx::Ptx;

const MAGIC: &[u8] = b"warpix layout\n";

/// A shared type or a kernel, as the device compiler saw it.
pub struct Record {
    pub path: String,
    pub kind: Kind,
    pub fields: Vec<Field>,
}

pub enum Kind {
    Type {
        size: u64,
        align: u64,
    },
    Kernel {
        symbol: String,
        threads: u64,
        min_blocks: u64,
    },
}

pub struct Field {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
    pub digest: u64,
}

/// Every record, sorted by path.
pub fn read_all(ptx: &Ptx) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    for item in &ptx.items {
        if let Some(bytes) = item
            .bytes()
            .as_deref()
            .and_then(|bytes| bytes.strip_prefix(MAGIC))
        {
            records.push(
                read(bytes)
                    .ok_or_else(|| Error::Ptx(format!("a damaged layout in `{}`", item.name)))?,
            );
        }
    }
    records.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(records)
}

fn read(bytes: &[u8]) -> Option<Record> {
    let (text, numbers) = bytes.split_at(bytes.iter().position(|&byte| byte == 0)?);
    let mut lines = str::from_utf8(text).ok()?.split('\n');
    let (path, symbol, names) = (lines.next()?, lines.next()?, lines.next()?);
    let numbers: Vec<u64> = numbers[1..]
        .as_chunks()
        .0
        .iter()
        .map(|&word| u64::from_le_bytes(word))
        .collect();
    let (&[size, align, _], fields) = numbers.split_first_chunk()?;

    let fields = names.split_terminator('\t').zip(fields.as_chunks().0);
    let fields = fields.map(|(name, &[offset, size, align, digest])| Field {
        name: name.into(),
        offset,
        size,
        align,
        digest,
    });
    let kind = match symbol {
        "" => Kind::Type { size, align },
        _ => Kind::Kernel {
            symbol: symbol.into(),
            threads: size,
            min_blocks: align,
        },
    };
    Some(Record {
        path: path.into(),
        kind,
        fields: fields.collect(),
    })
}
