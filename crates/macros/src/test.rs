//! `#[device_test]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Ident, ItemFn};

pub fn expand(devices: &[Ident], function: &ItemFn) -> syn::Result<TokenStream> {
    let name = &function.sig.ident;
    let on = |device: &Ident| match device.to_string().as_str() {
        "cpu" => Ok(quote!(Cpu)),
        "checked" => Ok(quote!(Checked)),
        "gpu" => Ok(quote!(Gpu)),
        _ => Err(Error::new(
            device.span(),
            "expected `cpu`, `checked` or `gpu`",
        )),
    };
    let devices = match devices {
        [] => vec![quote!(Cpu), quote!(Checked), quote!(Gpu)],
        _ => devices.iter().map(on).collect::<syn::Result<_>>()?,
    };
    let bodies = match function.sig.inputs.len() {
        0 => vec![quote!(Host(#name))],
        1 => devices
            .iter()
            .map(|device| quote!(One(::warpix_testing::On::#device, #name)))
            .collect(),
        2 => vec![quote!(CpuAndGpu(#name))],
        _ => {
            return Err(Error::new(
                name.span(),
                "a test takes `stream: &Stream`, or `cpu: &Stream, gpu: &Stream`",
            ));
        }
    };
    Ok(quote! {
        #function
        #(::warpix_testing::inventory::submit! {
            ::warpix_testing::Test {
                path: concat!(module_path!(), "::", stringify!(#name)),
                body: ::warpix_testing::Body::#bodies,
            }
        })*
    })
}
