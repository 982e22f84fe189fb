//! Tests that end up with the compiler's own `#[test]`, which `harness = false` removes without a word.
//!
//! tokio, test-case and others emit `#[::core::prelude::v1::test]`. For them the compilation restarts
//! with a `core` that is the real one but for that attribute. Any other such test is an error.

use crate::{
    compiler::Compiler,
    survey::{Survey, TestFunction},
};
use mutest_core::paths;
use proc_macro2::TokenStream;
use quote::quote;
use std::{convert::Infallible, ffi::OsString, fs, io};

/// Returns an error for each test that would be lost.
pub fn catch(compiler: &Compiler) -> TokenStream {
    let survey = Survey::of(compiler);
    let strays =
        || survey.tests.iter().filter(|test| !test.attributes.iter().any(|name| name == "mutest::test"));
    let has_shim = compiler.values("--extern").any(|library| library.starts_with("core="));
    let wants_shim = survey.generates_tests || strays().any(|test| !test.is_plain());
    let failure = (wants_shim && !has_shim).then(|| restart_with_shim(compiler).unwrap_err());
    let error = |test: &TestFunction| {
        let remedy = remedy(test, survey, failure.as_ref())?;
        let (name, line) = (&test.place.name, test.place.line);
        let file = paths::relative(&test.place.file, &compiler.workspace);
        let message = format!("the harness cannot register the test `{name}` ({file}:{line}): {remedy}");
        let conditions = test.conditions.iter().filter_map(|condition| condition.parse::<TokenStream>().ok());
        Some(quote!(#(#[cfg(#conditions)])* ::core::compile_error!(#message);))
    };
    strays().filter_map(error).collect()
}

fn remedy(test: &TestFunction, survey: &Survey, failure: Option<&io::Error>) -> Option<String> {
    if test.attributes.iter().any(|name| name.starts_with("std::prelude::")) {
        Some("write `#[mutest::test]` in place of the prelude's attribute".into())
    } else if !test.is_plain() {
        failure.map(|failure| format!("put `#[mutest::test]` below its test attribute ({failure})"))
    } else if survey.shadows_test || survey.importing_test.contains(&test.place.file) {
        None
    } else {
        Some("add `#[macro_use] extern crate mutest;` to the crate root, or mark it `#[mutest::test]`".into())
    }
}

fn restart_with_shim(compiler: &Compiler) -> io::Result<Infallible> {
    let folder = compiler.scratch("core");
    let (source, library) = (folder.join("shim.rs"), folder.join("libmutest_shim.rlib"));
    fs::create_dir_all(&folder)?;
    fs::write(&source, shim())?;
    let mut build = compiler.command();
    build.args(["--crate-name=mutest_shim", "--crate-type=rlib", "--edition=2021", "--cap-lints=allow"]);
    for option in ["-L", "--target", "--sysroot"] {
        build.args(compiler.values(option).flat_map(|value| [option, value]));
    }
    let facade = compiler.values("--extern").filter(|library| library.starts_with("mutest="));
    build.args(facade.flat_map(|library| ["--extern", library]));
    let output = build.arg(&source).arg("-o").arg(&library).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    let mut argument = OsString::from("--extern=core=");
    argument.push(library);
    Err(compiler.restart_with([argument]))
}

fn shim() -> String {
    let preludes = ["v1", "rust_2015", "rust_2018", "rust_2021", "rust_2024"].map(|name| {
        format!("pub mod {name} {{ pub use ::core::prelude::{name}::*; pub use ::mutest::test; }}")
    });
    format!("pub use ::core::*;\npub mod prelude {{\n{}\n}}\n", preludes.join("\n"))
}
