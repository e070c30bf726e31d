//! What stands between the brackets of `#[kernel(...)]`.

use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, GenericArgument, Generics, Ident, Token};

#[derive(Default)]
pub struct Options {
    pub shared: Option<Expr>,
    pub min_blocks: Option<Expr>,
    lists: Vec<Vec<Vec<Binding>>>,
}

/// The value of one generic parameter.
#[derive(Clone)]
struct Binding {
    parameter: Ident,
    value: GenericArgument,
}

/// `a` or `(a, b)`.
fn one_or_tuple<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    if !input.peek(syn::token::Paren) {
        return Ok(vec![input.parse()?]);
    }
    let inside;
    syn::parenthesized!(inside in input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&inside)?
        .into_iter()
        .collect())
}

fn parse_list(input: ParseStream) -> syn::Result<Vec<Vec<Binding>>> {
    let parameters: Vec<Ident> = one_or_tuple(input)?;
    input.parse::<Token![in]>()?;
    let inside;
    syn::bracketed!(inside in input);
    let choices = inside.parse_terminated(one_or_tuple::<GenericArgument>, Token![,])?;
    let bind = |values: Vec<GenericArgument>| {
        let pairs = parameters.iter().cloned().zip(values);
        pairs
            .map(|(parameter, value)| Binding { parameter, value })
            .collect()
    };
    Ok(choices.into_iter().map(bind).collect())
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            if input.peek2(Token![=]) {
                let name: Ident = input.parse()?;
                input.parse::<Token![=]>()?;
                let option = match name.to_string().as_str() {
                    "shared" => &mut options.shared,
                    "min_blocks" => &mut options.min_blocks,
                    _ => {
                        return Err(syn::Error::new(
                            name.span(),
                            "expected `shared` or `min_blocks`",
                        ));
                    }
                };
                *option = Some(input.parse()?);
            } else {
                options.lists.push(parse_list(input)?);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

impl Options {
    /// The generic arguments of each entry, in the order that `generics` declares them.
    pub fn instances(&self, generics: &Generics) -> syn::Result<Vec<Vec<GenericArgument>>> {
        let mut combinations: Vec<Vec<Binding>> = vec![vec![]];
        for list in &self.lists {
            combinations = combinations
                .iter()
                .flat_map(|known| list.iter().map(move |more| [&known[..], more].concat()))
                .collect();
        }
        let value_of = |name: &Ident, bindings: &[Binding]| {
            let binding = bindings.iter().find(|binding| binding.parameter == *name);
            binding.map(|binding| binding.value.clone()).ok_or_else(|| {
                let advice =
                    format!("list the values that `{name}` takes: `#[kernel({name} in [...])]`");
                syn::Error::new(name.span(), advice)
            })
        };
        combinations
            .iter()
            .map(|bindings| {
                parameter_names(generics)
                    .map(|name| value_of(name, bindings))
                    .collect()
            })
            .collect()
    }
}

/// The type and const parameters of `generics`.
pub fn parameter_names(generics: &Generics) -> impl Iterator<Item = &Ident> {
    generics
        .params
        .iter()
        .filter_map(|parameter| match parameter {
            syn::GenericParam::Type(parameter) => Some(&parameter.ident),
            syn::GenericParam::Const(parameter) => Some(&parameter.ident),
            syn::GenericParam::Lifetime(_) => None,
        })
}
