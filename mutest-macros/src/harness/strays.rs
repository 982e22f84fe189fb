//! Tests that end up with the compiler's own `#[test]`, which `harness = false` removes without a word.
//!
//! tokio, test-case and others emit `#[::core::prelude::v1::test]`, under any name and from any file. So the
//! compilation restarts with a `core` that is the real one but for that attribute. Any other such test is an error.

use crate::{compiler::Compiler, survey};
use mutest_core::{
    paths,
    source::{TestFunction, modules::Module},
};
use proc_macro2::TokenStream;
use quote::quote;
use std::{convert::Infallible, ffi::OsString, fs, io};

/// Returns an error for each test that would be lost.
pub fn catch(compiler: &Compiler) -> TokenStream {
    let modules = survey::modules(compiler);
    let tests = modules.iter().flat_map(|module| module.outline.tests.iter().map(move |test| (module, test)));
    let strays = tests.filter(|(_, test)| !test.attributes.names.iter().any(|name| name == "mutest::test"));
    let shadows_test = modules.iter().any(|module| module.outline.shadows_test);
    let imports_prelude = shadows_test && modules.iter().any(|module| module.outline.imports_prelude);
    // A prelude that is imported by hand must agree with the compiler's, or `#[test]` is ambiguous.
    let mut shims = if imports_prelude { vec!["core", "std"] } else { vec!["core"] };
    shims.retain(|&name| !compiler.values("--extern").any(|it| it.split('=').next() == Some(name)));
    let failure = (!shims.is_empty()).then(|| restart_with_shims(compiler, &shims).unwrap_err());
    let error = |(module, test): (&Module, &TestFunction)| {
        let has_prelude = !(module.attributes.lacks_prelude || test.attributes.lacks_prelude);
        let remedy = match has_prelude || module.outline.imports_test {
            true => remedy(test, shadows_test || module.outline.imports_test, failure.as_ref())?,
            false => "mark it `#[::mutest::test]`, as its module has no prelude".into(),
        };
        let (name, line) = (test.path.rsplit("::").next()?, test.location.start.line);
        let file = paths::relative(&module.file, &compiler.workspace);
        let message = format!("the harness cannot register the test `{name}` ({file}:{line}): {remedy}");
        let conditions = module.attributes.conditions.iter().chain(&test.attributes.conditions);
        let conditions = conditions.filter_map(|condition| condition.parse::<TokenStream>().ok());
        Some(quote!(#(#[cfg(#conditions)])* ::core::compile_error!(#message);))
    };
    strays.filter_map(error).collect()
}

/// `owns_test` tells that a bare `#[test]` in its file is mutest's.
fn remedy(test: &TestFunction, owns_test: bool, failure: Option<&io::Error>) -> Option<String> {
    let names = &test.attributes.names;
    if names.iter().any(|name| name.starts_with("std::prelude::")) {
        Some("write `#[mutest::test]` in place of the prelude's attribute".into())
    } else if test.is_async || names.iter().any(|name| may_generate_tests(name)) {
        failure.map(|failure| format!("put `#[mutest::test]` below its test attribute ({failure})"))
    } else if owns_test {
        None
    } else {
        Some("add `#[macro_use] extern crate mutest;` to the crate root, or mark it `#[mutest::test]`".into())
    }
}

/// Whether a macro or attribute, by its name, may make tests that have no bare `#[test]`.
fn may_generate_tests(path: &str) -> bool {
    let known = [
        "test",
        "mutest::test",
        "proptest",
        "rstest",
        "rstest::rstest",
        "quickcheck",
        "quickcheck_macros::quickcheck",
    ];
    let name = path.rsplit("::").next().unwrap_or(path);
    (name.contains("test") || name == "quickcheck") && !known.contains(&path)
}

fn restart_with_shims(compiler: &Compiler, crates: &[&str]) -> io::Result<Infallible> {
    let arguments = crates.iter().map(|name| build_shim(compiler, name)).collect::<io::Result<Vec<_>>>()?;
    Err(compiler.restart_with(arguments))
}

/// Gives the argument that puts it in the place of the crate `name`.
fn build_shim(compiler: &Compiler, name: &str) -> io::Result<OsString> {
    let folder = compiler.scratch(name);
    let (source, library) = (folder.join("shim.rs"), folder.join(format!("libmutest_{name}.rlib")));
    fs::create_dir_all(&folder)?;
    fs::write(&source, shim(name))?;
    let mut build = compiler.command();
    build.arg(format!("--crate-name=mutest_{name}"));
    build.args(["--crate-type=rlib", "--edition=2021", "--cap-lints=allow"]);
    for option in ["-L", "--target", "--sysroot"] {
        build.args(compiler.values(option).flat_map(|value| [option, value]));
    }
    let facade = compiler.values("--extern").filter(|library| library.starts_with("mutest="));
    build.args(facade.flat_map(|library| ["--extern", library]));
    let output = build.arg(&source).arg("-o").arg(&library).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    let mut argument = OsString::from(format!("--extern={name}="));
    argument.push(library);
    Ok(argument)
}

fn shim(of: &str) -> String {
    let preludes = ["v1", "rust_2015", "rust_2018", "rust_2021", "rust_2024"].map(|name| {
        format!("pub mod {name} {{ pub use ::{of}::prelude::{name}::*; pub use ::mutest::test; }}")
    });
    format!("pub use ::{of}::*;\npub mod prelude {{\n{}\n}}\n", preludes.join("\n"))
}
