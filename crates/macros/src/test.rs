//! `#[device_test]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, ItemFn, Meta};

pub fn expand(options: &[Meta], function: &ItemFn) -> syn::Result<TokenStream> {
    let (mut devices, mut can_run) = (Vec::new(), quote!(true));
    for option in options {
        match (option.path().to_token_stream().to_string().as_str(), option) {
            ("cpu", Meta::Path(_)) => devices.push(quote!(Cpu)),
            ("checked", Meta::Path(_)) => devices.push(quote!(Checked)),
            ("gpu", Meta::Path(_)) => devices.push(quote!(Gpu)),
            ("only_if", Meta::NameValue(pair)) => can_run = pair.value.to_token_stream(),
            _ => {
                let advice = "expected `cpu`, `checked`, `gpu` or `only_if = CONDITION`";
                return Err(Error::new_spanned(option, advice));
            }
        }
    }
    if devices.is_empty() {
        devices = vec![quote!(Cpu), quote!(Checked), quote!(Gpu)];
    }

    let mut function = function.clone();
    let mut take = |name| {
        function
            .attrs
            .extract_if(.., |attribute| attribute.path().is_ident(name))
            .next()
    };
    if let Some(attribute) = take("should_panic") {
        let advice =
            "a kernel's panic comes back as an error: assert that `stream.finish()` is one";
        return Err(Error::new_spanned(attribute, advice));
    }
    if take("ignore").is_some() {
        can_run = quote!(false);
    }

    let (name, verdict) = (
        &function.sig.ident,
        quote!(::warpix_testing::Outcome::verdict),
    );
    let bodies = match function.sig.inputs.len() {
        0 => vec![quote!(Host(|| #verdict(#name())))],
        1 => devices
            .iter()
            .map(|device| quote!(One(::warpix_testing::On::#device, |stream| #verdict(#name(stream)))))
            .collect(),
        2 => vec![quote!(CpuAndGpu(|cpu, gpu| #verdict(#name(cpu, gpu))))],
        _ => {
            let advice = "a test takes `stream: &Stream`, or `cpu: &Stream, gpu: &Stream`";
            return Err(Error::new(name.span(), advice));
        }
    };
    Ok(quote! {
        #function
        #(::warpix_testing::inventory::submit! {
            ::warpix_testing::Test {
                path: concat!(module_path!(), "::", stringify!(#name)),
                body: ::warpix_testing::Body::#bodies,
                can_run: || #can_run,
            }
        })*
    })
}
