//! `mutate_file!`: a macro is never handed a file's tokens, so the compiler is given a line-for-line
//! copy whose items carry an attribute, and is told to call the copy by the original's name.

mod items;
mod overlay;

pub use overlay::Overlay;

use crate::{compiler::Compiler, mutate::source::Source, survey};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::{env, io};
use syn::{Error, Ident, ItemMod};

const ITEM_ATTRIBUTE: &str = " #[::mutest::__private::copied_item] ";
const FILE_END: &str = "\n::mutest::__private::copied_file!();\n";

pub fn expand(declaration: TokenStream) -> TokenStream {
    const USAGE: &str = "`mutate_file!` takes the declaration of one file module, such as `pub mod orders;`";
    let module = match syn::parse2::<ItemMod>(declaration.clone()) {
        Ok(module) => module,
        Err(error) => return Error::new(error.span(), USAGE).into_compile_error(),
    };
    let expanded = match (&module.content, Compiler::mutating()) {
        (Some(_), _) => Err("this module is inline: put `#[mutest::mutate]` on it instead".into()),
        (None, None) => return declaration,
        (None, Some(compiler)) => declare_copy(compiler, &module.ident, &declaration)
            .map_err(|error| format!("`mutate_file!` could not copy the module `{}`: {error}", module.ident)),
    };
    expanded.unwrap_or_else(|message: String| {
        let mut output = Error::new(module.ident.span(), message).into_compile_error();
        declaration.to_tokens(&mut output);
        output
    })
}

fn declare_copy(
    compiler: &'static Compiler,
    name: &Ident,
    declaration: &TokenStream,
) -> io::Result<TokenStream> {
    let overlay = Overlay::of(compiler);
    let renaming = overlay.renaming();
    if !env::args_os().any(|argument| argument == renaming[0]) {
        overlay.clear()?;
        return Err(compiler.restart_with(renaming));
    }
    let span = name.span().unwrap();
    let file = overlay.original(&span.local_file().unwrap_or_default());
    let modules = survey::modules(compiler);
    let module = survey::declared_at(modules, &file, span.line(), &name.to_string())
        .ok_or_else(|| io::Error::other("write the call directly in a module, not through another macro"))?;
    let files = survey::production_files(modules, module);
    if files.is_empty() {
        // The compiler says where it looked for the file.
        return Ok(declaration.clone());
    }
    for source in files.iter().filter_map(|it| Source::load(compiler, &it.file, it.attributes.skipped)) {
        // The compiler reports a file that does not parse, and better without our additions.
        if let Some(offsets) = items::holding_bodies(&source).filter(|_| !source.is_copied()) {
            overlay.write(&source.path, &(source.copy(&offsets, ITEM_ATTRIBUTE) + FILE_END), &source.path)?;
        }
    }
    // An included file looks for modules beside itself, so the usual rules lead to the copies.
    let stub = module.folder.join(format!("mod {name} {}.rs", span.line()));
    let stub = overlay.write(&stub, &declaration.to_string(), &file)?.display().to_string();
    // Including a file is what makes cargo rebuild when it changes.
    let unlinked =
        overlay.unlinked.take().into_iter().filter_map(|path| path.into_os_string().into_string().ok());
    Ok(quote!(#(const _: &[u8] = ::core::include_bytes!(#unlinked);)* ::core::include!(#stub);))
}
