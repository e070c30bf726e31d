//! `#[kernel]`: the body, an entry for each device, and the launcher.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, FnArg, GenericArgument, GenericParam, Ident, ItemFn, Pat, Type};

use crate::inline::Inliner;
use crate::options::{Options, parameter_names};
use crate::record;

struct Kernel<'a> {
    options: &'a Options,
    function: &'a ItemFn,
    body: Ident,
    /// `Index` or `Block<N>`.
    worker: Type,
    /// `&mut` if the body borrows its worker.
    borrow: TokenStream,
    names: Vec<Ident>,
    types: Vec<Type>,
}

pub fn expand(options: &Options, function: ItemFn) -> syn::Result<TokenStream> {
    let kernel = Kernel::new(options, &function)?;
    let instances = options.instances(&function.sig.generics)?;
    let entries = instances
        .iter()
        .enumerate()
        .map(|(index, values)| kernel.entries(index, values));
    let launcher = kernel.launcher(&instances);

    let mut body = function.clone();
    body.sig.ident = kernel.body.clone();
    body.vis = syn::Visibility::Inherited;
    Inliner.visit_item_fn_mut(&mut body);
    Ok(quote!(#[allow(clippy::too_many_arguments)] #body #(#entries)* #launcher))
}

impl<'a> Kernel<'a> {
    fn new(options: &'a Options, function: &'a ItemFn) -> syn::Result<Self> {
        let signature = &function.sig;
        if let syn::ReturnType::Type(_, ty) = &signature.output {
            return Err(Error::new(
                ty.span(),
                "a kernel returns nothing: write results to an `Out`",
            ));
        }
        if let Some(lifetime) = signature.generics.lifetimes().next() {
            return Err(Error::new(
                lifetime.span(),
                "a kernel's lifetimes are implied: write `In<f32>`",
            ));
        }
        let mut parameters = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let Some(first) = parameters.next() else {
            let advice = "a kernel's first parameter is `i: Index` or `block: &mut Block`";
            return Err(Error::new(signature.span(), advice));
        };
        let (worker, borrow) = match &*first.ty {
            Type::Reference(reference) => ((*reference.elem).clone(), quote!(&mut)),
            other => (other.clone(), quote!()),
        };
        let (names, types) = parameters
            .enumerate()
            .map(|(index, typed)| match &*typed.pat {
                Pat::Ident(pattern) => (pattern.ident.clone(), (*typed.ty).clone()),
                _ => (format_ident!("argument_{index}"), (*typed.ty).clone()),
            })
            .unzip();
        let body = format_ident!("{}_body", signature.ident);
        Ok(Self {
            options,
            function,
            body,
            worker,
            borrow,
            names,
            types,
        })
    }

    fn grid(&self) -> TokenStream {
        if self.borrow.is_empty() {
            quote!(::warpix_kernel::Items)
        } else {
            quote!(::warpix_kernel::Blocks)
        }
    }

    /// The type that stands for one instance on the host.
    fn marker(&self, index: usize) -> Ident {
        format_ident!("__{}_{index}", self.function.sig.ident)
    }

    /// The entries of one instance. Its generic parameters become local aliases and constants.
    fn entries(&self, index: usize, values: &[GenericArgument]) -> TokenStream {
        let Self {
            body,
            worker,
            borrow,
            names,
            types,
            ..
        } = self;
        let signature = &self.function.sig;
        let aliases = signature
            .generics
            .params
            .iter()
            .zip(values)
            .map(|(parameter, value)| match parameter {
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    quote!(const #ident: #ty = #value;)
                }
                GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(type #ident = #value;),
                GenericParam::Lifetime(_) => quote!(),
            });
        // Borrowing from a local keeps a kernel from naming a longer life for its shared memory.
        let confine = (!borrow.is_empty()).then(|| quote!(let __life = (); let mut __worker = ::warpix_kernel::Block::confine(__worker, &__life);));
        let call = quote!({ #confine #body::<#(#values),*>(#borrow __worker, #(#names),*) });

        let mut name = signature.ident.to_string();
        if !values.is_empty() {
            let values: Vec<_> = values
                .iter()
                .map(|value| value.to_token_stream().to_string())
                .collect();
            name = format!("{name}<{}>", values.join(", "));
        }
        // PTX has one namespace. The builder renames each entry after its path.
        let mut hasher = DefaultHasher::new();
        let here = proc_macro::Span::call_site();
        (here.file(), here.line(), &name).hash(&mut hasher);
        let symbol = format!("warpix_entry_{:016x}", hasher.finish());

        let or_zero = |option: &Option<syn::Expr>| {
            option
                .as_ref()
                .map_or(quote!(0), |value| quote!(const { (#value) as u32 }))
        };
        let (shared, min_blocks) = (
            or_zero(&self.options.shared),
            or_zero(&self.options.min_blocks),
        );
        let labels: Vec<_> = names.iter().map(Ident::to_string).collect();
        let layout_of =
            |ty: &Type| quote_spanned!(ty.span()=> <#ty as ::warpix_kernel::Argument>::LAYOUT);
        let (layouts, passable) = (types.iter().map(layout_of), types.iter().map(layout_of));
        let typed = names.iter().zip(types);
        let typed = Vec::from_iter(typed.map(|(name, ty)| record::label(name, ty)));
        let advice = typed.iter().map(|label| {
            format!("`{label}` is aligned to more than 16 bytes, which an argument can't be: pass it in a buffer")
        });
        let grid = self.grid();
        let worker = quote_spanned!(worker.span()=> <#worker as ::warpix_kernel::Worker<#grid>>);
        let layout = quote! {
            __layout::Layout::kernel(#worker::THREADS, #min_blocks, &[#(__layout::Field::parameter(#labels, #layouts)),*])
        };
        let published = record::publish(&name, &symbol, &typed, &layout);
        let (marker, places) = (self.marker(index), 0..names.len());

        quote! {
            #[cfg(not(target_arch = "nvptx64"))]
            #[allow(non_camel_case_types)]
            struct #marker;

            #[allow(dead_code, clippy::too_many_arguments)]
            const _: () = {
                #(#aliases)*
                #(const _: () = assert!(#passable.is_passable(), "{}", #advice);)*
                #published

                #[cfg(target_arch = "nvptx64")]
                ::warpix_kernel::ptx_entry! {
                    #symbol, (__header, #(#names: #types),*) {
                        #worker::run(__header, #[inline(always)] |__worker| #call)
                    }
                }

                #[cfg(not(target_arch = "nvptx64"))]
                unsafe impl ::warpix_kernel::host::Entry for #marker {
                    fn kernel() -> &'static ::warpix_kernel::host::Kernel {
                        static KERNEL: ::warpix_kernel::host::Kernel = ::warpix_kernel::host::Kernel::new::<#marker>(
                            concat!(module_path!(), "::", #name), #worker::THREADS, #shared,
                        );
                        &KERNEL
                    }

                    #[inline(always)]
                    unsafe fn run(__task: ::warpix_kernel::host::Task) {
                        unsafe {
                            #(let #names: #types = __task.argument(#places);)*
                            #worker::run(__task, #[inline(always)] |__worker| #call)
                        }
                    }
                }
            };
        }
    }

    fn launcher(&self, instances: &[Vec<GenericArgument>]) -> TokenStream {
        let (Self { names, types, .. }, grid) = (self, self.grid());
        let ItemFn {
            attrs, vis, sig, ..
        } = self.function;
        let (name, generics, clause) = (&sig.ident, &sig.generics, &sig.generics.where_clause);
        let docs = attrs
            .iter()
            .filter(|attribute| attribute.path().is_ident("doc"));

        let tests = instances.iter().enumerate().map(|(index, values)| {
            let pairs = generics
                .params
                .iter()
                .zip(parameter_names(generics))
                .zip(values);
            let equal = pairs.map(|((parameter, name), value)| match parameter {
                GenericParam::Const(_) => quote!(#name == #value),
                _ => quote!(::warpix_kernel::layout::same::<#name, #value>()),
            });
            let marker = self.marker(index);
            quote!(if true #(&& #equal)* { <#marker as ::warpix_kernel::host::Entry>::kernel } else)
        });
        let unlisted = format!(
            "`{name}` has no entry for these generic arguments: add them to its `#[kernel]` attribute"
        );
        let list = names
            .iter()
            .rfold(quote!(()), |rest, name| quote!((#name, #rest)));

        quote! {
            #(#docs)*
            #[cfg(not(target_arch = "nvptx64"))]
            #[inline]
            #[must_use = "a kernel runs only when it is passed to `Stream::launch`"]
            #[allow(clippy::too_many_arguments)]
            #vis fn #name #generics (#(#names: #types),*)
                -> impl ::warpix_kernel::host::Launch<Grid = #grid> #clause
            {
                let __kernel: fn() -> &'static ::warpix_kernel::host::Kernel = const { #(#tests)* { panic!(#unlisted) } };
                unsafe { ::warpix_kernel::host::Call::new(__kernel(), #list) }
            }
        }
    }
}
