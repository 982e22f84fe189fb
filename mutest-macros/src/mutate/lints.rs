//! Generated code allows the lints that it sets off, and under a `forbid` that `allow` is an error.

use crate::{compiler::Compiler, survey};
use mutest_core::instrument::Facts;
use std::fs;

/// Starts the compilation over with lints capped, if a `forbid` could reject generated code.
/// Checks and builds without `cfg(test)` see the plain code, and still enforce it.
pub fn cap_if_forbidden(compiler: &Compiler, in_src: &Facts) {
    if compiler.values("--cap-lints").next().is_some() {
        return;
    }
    let mut elsewhere = Facts::default();
    let src = compiler.package.join("src");
    if compiler.crate_root().is_some_and(|root| !root.starts_with(&src)) {
        let files = survey::modules(compiler).iter().flat_map(|module| fs::read_to_string(&module.file));
        files.for_each(|text| elsewhere.learn(&text));
    }
    let by_flag = ["-F", "--forbid"].into_iter().flat_map(|option| compiler.values(option));
    if by_flag.chain(in_src.forbidden_lints()).chain(elsewhere.forbidden_lints()).any(may_object) {
        // If this fails, the compiler names the `forbid`.
        _ = compiler.restart_with(["--cap-lints=warn".into()]);
    }
}

/// Tools' lints do not run in such a build, and generated code is neither unsafe nor public.
fn may_object(lint: &str) -> bool {
    !(lint.contains("::") || lint.starts_with("missing") || lint.replace('-', "_") == "unsafe_code")
}
