//! The attributes and derives of `warpix-kernel`. Use them through its prelude.

mod derive;
mod inline;
mod kernel;
mod options;
mod record;
mod test;

use proc_macro::TokenStream;
use syn::{parse_macro_input, punctuated::Punctuated, visit_mut::VisitMut};

/// Makes a function a kernel: a PTX entry, a CPU entry and a typed launcher, from one signature.
///
/// The first parameter is an `Index`, for a kernel that handles one item, or a `&mut Block`, for
/// one written as phases. The others are `Argument`s. On the host, the function's name takes those
/// arguments and returns what `Stream::launch` runs.
///
/// | Option | Meaning |
/// | --- | --- |
/// | `shared = BYTES` | Shared memory that each block gets, besides what a launch adds |
/// | `min_blocks = N` | Limits registers so that `N` blocks fit on one multiprocessor |
/// | `T in [A, B]` | The types or constants that a generic parameter takes, one entry for each |
/// | `(T, N) in [(A, 1), (B, 2)]` | The same, for chosen combinations only |
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let options = parse_macro_input!(options as options::Options);
    let function = parse_macro_input!(item as syn::ItemFn);
    finish(kernel::expand(&options, function))
}

/// Marks a function or an `impl` block as code that kernels call.
///
/// It inlines every function and closure inside, which is what lets a kernel keep its values in
/// registers on the GPU, and use vector instructions chosen at run time on the CPU.
#[proc_macro_attribute]
pub fn device(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut item = parse_macro_input!(item as syn::Item);
    inline::Inliner.visit_item_mut(&mut item);
    quote::quote!(#item).into()
}

/// Lets a `#[repr(C)]` struct of plain data be a buffer's element or a kernel's argument.
#[proc_macro_derive(Portable)]
pub fn derive_portable(item: TokenStream) -> TokenStream {
    finish(derive::portable(&parse_macro_input!(item)))
}

/// Lets a `#[repr(C)]` struct that holds views, or a `#[repr(u32)]` enum, be a kernel's argument.
#[proc_macro_derive(Argument)]
pub fn derive_argument(item: TokenStream) -> TokenStream {
    finish(derive::argument(&parse_macro_input!(item)))
}

/// Registers a test with `warpix-testing`. Its parameters say where it runs.
///
/// | Parameters | It runs |
/// | --- | --- |
/// | `stream: &Stream` | On the CPU, in the checked mode and on the GPU, or where `#[device_test(cpu, gpu)]` says |
/// | `cpu: &Stream, gpu: &Stream` | Once, with both |
/// | none | Once, as an ordinary test |
///
/// It may return a `Result<()>`, and may be marked `#[ignore]`. With `only_if = CONDITION` in the
/// brackets, it shows as ignored wherever that expression is false.
#[proc_macro_attribute]
pub fn device_test(options: TokenStream, item: TokenStream) -> TokenStream {
    let options =
        parse_macro_input!(options with Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated);
    finish(test::expand(
        &Vec::from_iter(options),
        &parse_macro_input!(item),
    ))
}

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
