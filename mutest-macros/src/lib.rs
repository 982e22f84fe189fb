//! The attributes and macros of mutest. Use them through the `mutest` crate.

mod compiler;
mod file_module;
mod harness;
mod mutate;
mod rollback;
mod survey;

use proc_macro::TokenStream;

/// Compiles every mutant of an inline module, an impl, a trait or a function into the build.
///
/// Write it as `#[cfg_attr(test, mutest::mutate)]`, above the item's other attribute macros.
/// Annotations may nest. For a module that has its own file, use [`mutate_file!`].
#[proc_macro_attribute]
pub fn mutate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    rollback::supervise();
    mutate::expand(arguments.into(), item.clone()).unwrap_or_else(|error| beside(error, item))
}

/// Declares a file module with every mutant of it, and of its submodules, compiled in.
///
/// It takes the declaration as it is usually written: `mutest::mutate_file!(pub mod orders;);`.
#[proc_macro]
pub fn mutate_file(declaration: TokenStream) -> TokenStream {
    rollback::supervise();
    file_module::expand(declaration.into()).into()
}

/// Exempts an item from mutation. Its mutants are reported as ignored.
///
/// Write it as `#[cfg_attr(test, mutest::skip)]`, or as `#[cfg_attr(any(), mutest::skip)]`, which
/// needs no dependency and is also allowed on statements and on `mod name;`.
#[proc_macro_attribute]
pub fn skip(arguments: TokenStream, item: TokenStream) -> TokenStream {
    match refuse_arguments("#[mutest::skip]", arguments.into()) {
        Ok(()) => item,
        Err(error) => beside(error, item),
    }
}

/// Registers a test with the harness. `#[ignore]` and `#[should_panic]` work as usual.
///
/// After `#[macro_use] extern crate mutest;` every bare `#[test]` in the crate means this.
#[proc_macro_attribute]
pub fn test(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::test(arguments.into(), item.into()).into()
}

/// Defines the `main` of a test target that has `harness = false`.
///
/// It runs the target's tests, and then the mutation run as one more test, named `mutants`.
#[proc_macro]
pub fn main(arguments: TokenStream) -> TokenStream {
    harness::main(arguments.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn copied_item(_: TokenStream, item: TokenStream) -> TokenStream {
    mutate::copied_item(item)
}

#[doc(hidden)]
#[proc_macro]
pub fn copied_file(_: TokenStream) -> TokenStream {
    mutate::copied_file()
}

fn refuse_arguments(name: &str, arguments: proc_macro2::TokenStream) -> syn::Result<()> {
    if arguments.is_empty() {
        return Ok(());
    }
    Err(syn::Error::new_spanned(arguments, format!("`{name}` takes no arguments")))
}

/// Keeps the item, so that its users raise no errors of their own.
fn beside(error: syn::Error, mut item: TokenStream) -> TokenStream {
    item.extend(TokenStream::from(error.into_compile_error()));
    item
}
