//! Publishes a layout: the device build writes it into the PTX, and the host build makes it
//! reachable by name, so that the builder's assertions can compare the two.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

/// How a message names a field or a parameter. With its type, it names a generic struct too, which
/// has no record of its own.
pub fn label(name: &impl ToTokens, ty: &Type) -> String {
    let ty = ty.to_token_stream().to_string().replace([' ', '\n'], "");
    format!("{}: {ty}", name.to_token_stream())
}

/// `symbol` is a kernel's PTX entry, or empty for a type. `layout` is a `Layout` expression.
pub fn publish(name: &str, symbol: &str, fields: &[String], layout: &TokenStream) -> TokenStream {
    let rest = format!("\n{symbol}\n{}", fields.join("\t"));
    quote! {
        const _: () = {
            use ::warpix_kernel::layout as __layout;
            const __LAYOUT: __layout::Layout = #layout;

            #[cfg(target_arch = "nvptx64")]
            const __TEXT: &str = concat!(module_path!(), "::", #name, #rest);
            #[cfg(target_arch = "nvptx64")]
            #[used]
            static __RECORD: [u8; __LAYOUT.record_len(__TEXT)] = __LAYOUT.record(__TEXT);

            #[cfg(not(target_arch = "nvptx64"))]
            pub struct __Witness;
            #[cfg(not(target_arch = "nvptx64"))]
            impl __layout::Published<__Witness>
                for __layout::Name<{ __layout::key(concat!(module_path!(), "::", #name)) }>
            {
                const LAYOUT: __layout::Layout = __LAYOUT;
            }
        };
    }
}
