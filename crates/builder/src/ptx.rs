//! Reads PTX as a header and a list of declarations.

use crate::Error;

pub struct Ptx {
    /// The `.version`, `.target` and `.address_size` lines.
    pub header: String,
    pub address_bits: u32,
    pub items: Vec<Item>,
}

/// A variable, a function or a function's prototype.
pub struct Item {
    pub name: String,
    pub text: String,
}

/// One `.param` of an entry.
#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub size: u32,
    pub align: u32,
}

/// Names, directives and numbers.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$.%".contains(c))
        .filter(|word| !word.is_empty())
}

impl Ptx {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (mut header, mut items, mut item, mut depth) =
            (String::new(), Vec::new(), String::new(), 0);
        for line in text
            .lines()
            .map(|line| line.split("//").next().unwrap_or(line).trim_end())
        {
            if [".version", ".target", ".address_size"]
                .iter()
                .any(|directive| line.starts_with(directive))
            {
                header += &format!("{line}\n");
            } else if !line.is_empty() {
                item += &format!("{line}\n");
                depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
                if depth == 0 && line.ends_with([';', '}']) {
                    items.push(Item::new(std::mem::take(&mut item))?);
                }
            }
        }
        let address_bits = words(&header)
            .skip_while(|word| *word != ".address_size")
            .nth(1);
        let address_bits = address_bits.and_then(|bits| bits.parse().ok());
        let address_bits = address_bits.ok_or_else(|| Error::Ptx("no `.address_size`".into()))?;
        Ok(Self {
            header,
            address_bits,
            items,
        })
    }

    pub fn entry(&self, name: &str) -> Result<&Item, Error> {
        let found = self
            .items
            .iter()
            .find(|item| item.name == name && item.text.contains('{'));
        found.ok_or_else(|| Error::Ptx(format!("no entry `{name}`")))
    }
}

impl Item {
    fn new(text: String) -> Result<Self, Error> {
        let is_name = |word: &&str| !word.starts_with(|c: char| c == '.' || c.is_ascii_digit());
        let name = words(&text)
            .filter(is_name)
            .find(|word| !word.starts_with("func_retval"));
        let name = name
            .ok_or_else(|| Error::Ptx(format!("a declaration with no name: {text}")))?
            .to_owned();
        Ok(Self { name, text })
    }

    /// The contents of a variable that is an array of bytes.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let (declaration, values) = self.text.split_once("= {")?;
        declaration
            .contains(".b8")
            .then(|| words(values).map(|value| value.parse().ok()).collect())?
    }

    /// An entry's parameters: `.param .u32 NAME`, or `.param .align 8 .b8 NAME[16]`.
    pub fn parameters(&self) -> Result<Vec<Parameter>, Error> {
        let signature = self.text.split(')').next().unwrap_or_default();
        let parse = |declaration: &str| match words(declaration).collect::<Vec<_>>()[..] {
            [".align", align, ".b8", _, size] => Some(Parameter {
                size: size.parse().ok()?,
                align: align.parse().ok()?,
            }),
            [scalar, ..] => {
                let size = scalar.get(2..)?.parse::<u32>().ok()? / 8;
                Some(Parameter { size, align: size })
            }
            [] => None,
        };
        let parameters: Option<_> = signature.split(".param").skip(1).map(parse).collect();
        parameters.ok_or_else(|| Error::Ptx(format!("unreadable parameters: {signature}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "\
.version 6.5
.target sm_75 // a comment with { a brace
.address_size 64
.func (.param .b32 func_retval0) helper
(
    .param .b32 helper_param_0
)
;
.global .align 1 .b8 table[4] = {1, 2, 255};
.visible .entry main(
    .param .align 16 .b8 main_param_0[48],
    .param .u16 main_param_1
)
{
    { .reg .b64 inner;
    }
    ret;
}
";

    #[test]
    fn finds_each_declaration() {
        let ptx = Ptx::parse(SAMPLE).unwrap();
        let names: Vec<_> = ptx.items.iter().map(|item| item.name.as_str()).collect();
        assert_eq!(
            (names, ptx.address_bits),
            (vec!["helper", "table", "main"], 64)
        );
        assert_eq!(ptx.items[1].bytes(), Some(vec![1, 2, 255]));
    }

    #[test]
    fn reads_both_forms_of_parameter() {
        let parameters = Ptx::parse(SAMPLE)
            .unwrap()
            .entry("main")
            .unwrap()
            .parameters()
            .unwrap();
        assert_eq!(
            parameters,
            [
                Parameter {
                    size: 48,
                    align: 16
                },
                Parameter { size: 2, align: 2 }
            ]
        );
    }
}
