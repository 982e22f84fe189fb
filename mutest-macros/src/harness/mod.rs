//! `#[test]` and `main!`.

mod function;
mod strays;

use crate::{compiler::Compiler, refuse_arguments};
use mutest_core::paths;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::sync::atomic::{AtomicBool, Ordering};

pub fn test(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Some(compiler) = Compiler::get().filter(|compiler| can_hold_harness(compiler)) else {
        return function::for_stock_harness(item);
    };
    let mut output = once_per_crate(compiler);
    let registered = refuse_arguments("#[test]", arguments).and_then(|()| function::register(item.clone()));
    output.extend(registered.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #[allow(unused)] #item)
    }));
    output
}

pub fn main(arguments: TokenStream) -> TokenStream {
    let setup = refuse_arguments("mutest::main!", arguments).and_then(|()| match Compiler::get() {
        Some(compiler) if compiler.uses_stock_harness() => Err(syn::Error::new(
            Span::call_site(),
            "`mutest::main!` needs `harness = false` in this target's section of Cargo.toml",
        )),
        compiler => Ok(compiler.map(once_per_crate)),
    });
    let setup = setup.unwrap_or_else(|error| Some(error.into_compile_error()));
    quote! {
        #setup
        fn main() -> ::mutest::__private::ExitCode {
            ::mutest::run().exit_code()
        }
    }
}

/// Whichever macro expands first does this, as a crate with its own `main` has no `main!`.
fn once_per_crate(compiler: &Compiler) -> TokenStream {
    static DONE: AtomicBool = AtomicBool::new(false);
    if DONE.swap(true, Ordering::Relaxed) {
        return TokenStream::new();
    }
    insist_on_a_program(compiler);
    let errors = strays::catch(compiler);
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let folder = compiler.package.display().to_string();
    let to_workspace = paths::relative(&compiler.workspace, &compiler.package);
    let root = paths::relative(&compiler.crate_root().unwrap_or_default(), &compiler.package);
    let features =
        compiler.values("--cfg").filter_map(|cfg| cfg.strip_prefix("feature=\"")?.strip_suffix('"'));
    quote! {
        #errors
        ::mutest::__private::register! {
            Target {
                package: #package,
                folder: #folder,
                to_workspace: #to_workspace,
                root: #root,
                features: &[#(#features),*],
                temporary_folder: ::core::option_env!("CARGO_TARGET_TMPDIR"),
            }
        }
    }
}

/// Cargo names no crate type for a test without the stock harness, so `#![crate_type = "lib"]` would decide.
fn insist_on_a_program(compiler: &Compiler) {
    let root = compiler.crate_root().and_then(|root| std::fs::read_to_string(root).ok()).unwrap_or_default();
    if compiler.links() && compiler.values("--crate-type").next().is_none() && root.contains("crate_type") {
        _ = compiler.restart_with(["--crate-type=bin".into()]);
    }
}

fn can_hold_harness(compiler: &Compiler) -> bool {
    !compiler.uses_stock_harness() && compiler.values("--crate-type").all(|kind| kind == "bin")
}
