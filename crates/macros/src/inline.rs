//! Puts `#[inline(always)]` on every function and closure of a piece of code.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, parse_quote};

pub struct Inliner;

fn force(attributes: &mut Vec<Attribute>) {
    if !attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("inline"))
    {
        attributes.push(parse_quote!(#[inline(always)]));
    }
}

/// Stable Rust allows an attribute on a closure only where it is a call's argument.
fn force_arguments<'a>(arguments: impl Iterator<Item = &'a mut Expr>) {
    for argument in arguments {
        if let Expr::Closure(closure) = argument {
            force(&mut closure.attrs);
        }
    }
}

impl VisitMut for Inliner {
    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        force(&mut function.attrs);
        visit_mut::visit_item_fn_mut(self, function);
    }

    fn visit_impl_item_fn_mut(&mut self, function: &mut syn::ImplItemFn) {
        force(&mut function.attrs);
        visit_mut::visit_impl_item_fn_mut(self, function);
    }

    fn visit_trait_item_fn_mut(&mut self, function: &mut syn::TraitItemFn) {
        if function.default.is_some() {
            force(&mut function.attrs);
        }
        visit_mut::visit_trait_item_fn_mut(self, function);
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        if let Expr::Closure(closure) = &*init.expr {
            *init.expr = parse_quote!(::core::convert::identity(#closure));
        }
        visit_mut::visit_local_init_mut(self, init);
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        force_arguments(call.args.iter_mut());
        visit_mut::visit_expr_call_mut(self, call);
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        force_arguments(call.args.iter_mut());
        visit_mut::visit_expr_method_call_mut(self, call);
    }
}
