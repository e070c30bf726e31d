//! What `-o` and `--format` make of an input: the name and the format of each output.

use std::path::{Path, PathBuf, is_separator};

use super::template::{Field, Template, Values};
use super::{Input, PlanError};
use crate::formats::Format;
use crate::raster::Size;

/// Where the outputs go.
#[derive(Clone, Debug)]
pub struct Destination {
    template: Template,
    /// The format of every output. Without it, each input keeps its own.
    format: Option<Format>,
    is_stdout: bool,
}

impl Destination {
    /// Takes `output` as `-`, a folder, a template or a file.
    pub fn new(output: &Path, format: Option<Format>) -> Result<Self, PlanError> {
        let last_byte = output.as_os_str().as_encoded_bytes().last();
        let is_stdout = output.as_os_str() == "-";
        let (template, format) = if is_stdout {
            (Template::literal(output), format)
        } else if output.is_dir() {
            (Template::literal(output).mirrored(), format)
        } else if last_byte.is_some_and(|&byte| is_separator(byte.into())) {
            (Template::parse(output)?.mirrored(), format)
        } else {
            let template = Template::parse(output)?;
            let format = match (Format::from_path(output), format) {
                (Some(named), _) if !named.is_writable() => return Err(PlanError::ReadOnly(named)),
                (Some(named), Some(asked)) if named != asked => {
                    return Err(PlanError::TwoFormats { named, asked });
                }
                (None, None) if !template.has(Field::Ext) => {
                    return Err(PlanError::UnknownExtension(output.to_owned()));
                }
                (named, asked) => named.or(asked),
            };
            (template, format)
        };
        Ok(Self {
            template,
            format,
            is_stdout,
        })
    }

    /// Whether the one output goes to standard output.
    pub fn is_stdout(&self) -> bool {
        self.is_stdout
    }

    /// The deepest folder that holds every output.
    pub(super) fn root(&self) -> PathBuf {
        self.template.root()
    }

    /// Whether there is one name, whatever the input.
    pub(super) fn is_single(&self) -> bool {
        self.template.is_literal()
    }

    /// Whether a name holds the output's size.
    pub(super) fn names_size(&self) -> bool {
        self.template.has(Field::Width) || self.template.has(Field::Height)
    }

    /// The name of the output of `input`, if it doesn't depend on the file's content.
    pub(super) fn early_name(&self, input: &Input) -> Option<PathBuf> {
        let knows_extension =
            !self.template.has(Field::Ext) || self.format_by_name(input).is_some();
        (knows_extension && !self.names_size()).then(|| self.outline(input))
    }

    /// The name with stand-ins for whatever depends on the content.
    pub(super) fn outline(&self, input: &Input) -> PathBuf {
        self.name(input, Format::Png, None)
    }

    /// The name of an output of `size`, from an `input` that holds `content`.
    ///
    /// An input keeps its extension as it is spelt, so that whatever refers to it by name also
    /// finds the output.
    pub(super) fn name(&self, input: &Input, content: Format, size: Option<Size>) -> PathBuf {
        let format = self.format_by_name(input).unwrap_or(writable(content));
        let kept = self.format.is_none() && Format::from_path(&input.path) == Some(format);
        let spelling = input.path.extension().and_then(|ext| ext.to_str());
        self.template.fill(Values {
            dir: &input.dir,
            stem: input.stem(),
            ext: spelling.filter(|_| kept).unwrap_or(format.extension()),
            size,
        })
    }

    /// A field that the template lacks, and in which two inputs differ. `{ext}` is never one: a
    /// template without it has one format, and so one extension.
    pub(super) fn field_apart(&self, a: &Input, b: &Input) -> Option<&'static str> {
        let fields = [
            (Field::Stem, "{stem}", a.stem() != b.stem()),
            (Field::Dir, "{dir}", a.dir != b.dir),
        ];
        let helps = |&(field, _, differs): &_| differs && !self.template.has(field);
        fields.into_iter().find(helps).map(|(_, name, _)| name)
    }

    /// The format of the outputs of an `input` that holds `content`.
    pub(super) fn format(&self, input: &Input, content: Format) -> Format {
        let named = Format::from_path(&input.path);
        let keeps = content.is_writable() && named.is_none_or(Format::is_writable);
        (self.format).unwrap_or(writable(named.filter(|_| !keeps).unwrap_or(content)))
    }

    fn format_by_name(&self, input: &Input) -> Option<Format> {
        (self.format).or_else(|| Format::from_path(&input.path).map(writable))
    }
}

/// `format`, or the one that takes its place if it is only read.
fn writable(format: Format) -> Format {
    match format {
        _ if format.is_writable() => format,
        Format::Heic => Format::Jpeg,
        _ => Format::Png,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_keeps_each_name_and_each_format_that_can_be_written() {
        use Format::{Heic, Jpeg, JpegXl, Png};
        let destination = Destination::new(Path::new("out/"), None).unwrap();
        for (name, content, output, format) in [
            ("a.JPEG", Jpeg, "out/a.JPEG", Jpeg),
            ("a.jpg", Png, "out/a.jpg", Png),
            ("a.jpg", Heic, "out/a.jpg", Jpeg),
            ("a.HEIC", Heic, "out/a.jpg", Jpeg),
            ("a.heic", Png, "out/a.jpg", Jpeg),
            ("a.jxl", JpegXl, "out/a.png", Png),
            ("scan.001", Png, "out/scan.001.png", Png),
        ] {
            let input = Input::from_bytes(name, Vec::new());
            assert_eq!(destination.name(&input, content, None), Path::new(output));
            assert_eq!(destination.format(&input, content), format, "{name}");
        }
    }
}
