//! `#[derive(Portable)]` and `#[derive(Argument)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Generics, parse_quote};

use crate::options::parameter_names;
use crate::record;

pub fn portable(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let Data::Struct(data) = &input.data else {
        let advice = "only a struct can be `Portable`: a kernel could write a value that is no \
                      variant. Store a `u32`, or use `#[derive(Argument)]` to pass an enum to a kernel";
        return Err(Error::new(name.span(), advice));
    };
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let advice = "a `Portable` struct is plain data and borrows nothing. For a struct of \
                      views, use `#[derive(Argument)]`";
        return Err(Error::new(lifetime.span(), advice));
    }

    let mut checks = TokenStream::new();
    for (index, (field, member)) in data.fields.iter().zip(data.fields.members()).enumerate() {
        let (ty, member) = (&field.ty, member.to_token_stream());
        let advice = format!(
            "`{name}` has hidden padding before `{member}`: put a field such as `_pad: u32` \
             before it, or order the fields from largest to smallest"
        );
        checks.extend(
            quote_spanned!(ty.span()=> ::warpix_kernel::layout::require_portable::<#ty>();),
        );
        checks.extend(quote!(assert!(layout.is_tight_before(#index), #advice);));
    }
    let advice =
        format!("`{name}` has hidden padding at its end: add a last field such as `_pad: u32`");
    checks.extend(quote!(assert!(layout.is_tight_at_end(), #advice);));

    let generics = bounded(&input.generics, &quote!(::warpix_kernel::Portable));
    let (parameters, arguments, clause) = generics.split_for_impl();
    let argument = implement_argument(input, &generics, &checks)?;
    Ok(quote! {
        #argument
        unsafe impl #parameters ::warpix_kernel::Plain for #name #arguments #clause {
            const PROOF: () = { let _ = <Self as ::warpix_kernel::Argument>::LAYOUT; };
        }
        unsafe impl #parameters ::warpix_kernel::Portable for #name #arguments #clause {}
    })
}

pub fn argument(input: &DeriveInput) -> syn::Result<TokenStream> {
    let generics = bounded(&input.generics, &quote!(::warpix_kernel::Portable));
    let advice = format!(
        "`{}` is aligned to more than 16 bytes, which an argument can't be",
        input.ident
    );
    implement_argument(
        input,
        &generics,
        &quote!(assert!(layout.is_passable(), #advice);),
    )
}

fn bounded(generics: &Generics, bound: &TokenStream) -> Generics {
    let mut generics = generics.clone();
    generics
        .type_params_mut()
        .for_each(|parameter| parameter.bounds.push(parse_quote!(#bound)));
    generics
}

/// What the comparison looks at: a struct's fields, or an enum's variants.
#[derive(Default)]
struct Parts {
    names: Vec<String>,
    fields: Vec<TokenStream>,
    visits: TokenStream,
}

fn parts(input: &DeriveInput) -> syn::Result<Parts> {
    let mut parts = Parts::default();
    match &input.data {
        Data::Struct(data) => {
            require_repr(input, &["C", "transparent"])?;
            for (field, member) in data.fields.iter().zip(data.fields.members()) {
                let (ty, name) = (&field.ty, member.to_token_stream().to_string());
                let argument = quote_spanned!(ty.span()=> <#ty as ::warpix_kernel::Argument>);
                parts.fields.push(quote! {
                    ::warpix_kernel::layout::Field::new(#name, ::core::mem::offset_of!(Self, #member), #argument::LAYOUT)
                });
                parts
                    .visits
                    .extend(quote!(#argument::visit_views(&mut self.#member, visit);));
                parts.names.push(record::label(&member, ty));
            }
        }
        Data::Enum(data) => {
            require_repr(input, &["u32", "i32", "u16", "u8"])?;
            for variant in &data.variants {
                if !variant.fields.is_empty() {
                    let advice =
                        "a kernel takes only enums without fields: pass the data beside it";
                    return Err(Error::new(variant.span(), advice));
                }
                let (variant, name) = (&variant.ident, variant.ident.to_string());
                parts.fields.push(
                    quote!(::warpix_kernel::layout::Field::variant(#name, Self::#variant as u32)),
                );
                parts.names.push(name);
            }
        }
        Data::Union(_) => {
            return Err(Error::new(
                input.ident.span(),
                "a kernel can't take a union",
            ));
        }
    }
    Ok(parts)
}

fn require_repr(input: &DeriveInput, allowed: &[&str]) -> syn::Result<()> {
    let reprs = input
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("repr"));
    let words: Vec<String> = reprs
        .filter_map(|attribute| attribute.meta.require_list().ok())
        .flat_map(|list| {
            list.tokens
                .clone()
                .into_iter()
                .map(|token| token.to_string())
        })
        .collect();
    let name = &input.ident;
    let advice = if words.iter().any(|word| word == "packed") {
        format!("`{name}` can't be packed: a GPU reads only aligned fields")
    } else if !words.iter().any(|word| allowed.contains(&word.as_str())) {
        format!(
            "add `#[repr({})]` to `{name}`: without it, each compiler picks its own layout",
            allowed[0]
        )
    } else {
        return Ok(());
    };
    Err(Error::new(name.span(), advice))
}

fn implement_argument(
    input: &DeriveInput,
    generics: &Generics,
    checks: &TokenStream,
) -> syn::Result<TokenStream> {
    let Parts {
        names,
        fields,
        visits,
    } = parts(input)?;
    let (name, text) = (&input.ident, input.ident.to_string());
    let (parameters, arguments, clause) = generics.split_for_impl();
    let constants = generics.const_params().map(|parameter| &parameter.ident);
    // A generic type has no one layout. It is compared as part of each kernel that takes it.
    let published = parameter_names(generics).next().is_none().then(|| {
        record::publish(
            &text,
            "",
            &names,
            &quote!(<#name as ::warpix_kernel::Argument>::LAYOUT),
        )
    });
    Ok(quote! {
        unsafe impl #parameters ::warpix_kernel::Argument for #name #arguments #clause {
            const LAYOUT: ::warpix_kernel::layout::Layout = {
                let layout = ::warpix_kernel::layout::Layout::of::<Self>(
                    concat!(module_path!(), "::", #text),
                    const { &[#(#fields),*] },
                )#(.with_constant(#constants as u64))*;
                #checks
                layout
            };

            #[inline(always)]
            fn visit_views(&mut self, visit: &mut impl FnMut(*mut ::warpix_kernel::Tag)) {
                let _ = &visit;
                #visits
            }
        }
        #published
    })
}
