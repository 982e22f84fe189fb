//! Tests that start the package's own program.

use super::{Outline, examples::PLACEHOLDER};
use crate::search::source::{Scope, Source};

/// The methods of assert_cmd that check a program which has run, and give it back.
const CHECKS: [&str; 5] = ["success", "failure", "code", "stdout", "stderr"];
/// Each starts a `Command`.
const STARTS: [&str; 3] = [".assert()", ".output()", ".spawn()"];

pub fn is_check(call: &syn::ExprMethodCall, scope: &Scope, source: &Source) -> bool {
    let name = call.method.to_string();
    CHECKS.contains(&&*name)
        && !matches!(*call.receiver, syn::Expr::Field(_))
        && source.named(&name).next().is_none()
        && source.crates[scope.krate].dependencies.iter().any(|it| it == "assert_cmd")
}

/// The same with one more argument, and with something to read, which no literal of the test could give it.
pub fn with_more_input(outline: &Outline, source: &Source) -> Vec<Outline> {
    let code = outline.code();
    let Some(start) = STARTS.iter().find(|it| code.contains(**it)) else { return Vec::new() };
    let lacks_input = *start == ".assert()" && !code.contains("stdin(") && source.says("stdin");
    let with_call = |method: &str| {
        let mut longer = Outline { extends: None, ..outline.clone() };
        let steps = longer.setup.iter_mut().map(|it| &mut it.code);
        for code in steps.chain(longer.subjects.iter_mut().map(|it| &mut it.code)) {
            *code = code.replace(start, &format!(".{method}({PLACEHOLDER}){start}"));
        }
        longer
    };
    ["arg"].into_iter().chain(lacks_input.then_some("write_stdin")).map(with_call).collect()
}
