//! The code that a whole function body becomes: its entry, its step counts, what it returns, and
//! its plain and instrumented copies. `$key` is the function's own site throughout.

use super::{Template, call, plain, template};
use crate::instrument::{
    analysis::{Analysis, Returns, Type, syntax::*},
    site::Rewrite,
    visit::{self, Visit},
};
use crate::mutant::Digest;
use std::{mem::replace, ops::Range};
use syn::{Expr, ReturnType, spanned::Spanned};

/// What generated code would otherwise set off in a build that denies warnings.
const ALLOWED_LINTS: &str = "#[allow(unused_parens, unused_braces, unused_qualifications, unused_results, \
    unreachable_code, unreachable_patterns, static_mut_refs, unused_unsafe, unfulfilled_lint_expectations, \
    non_contiguous_range_endpoints, \
    tail_expr_drop_order, if_let_rescope, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]";

/// What can stand in for a body. Each value comes with its variant.
pub enum Replacements {
    None,
    Unit,
    Values(Vec<(u8, Template)>),
    /// An empty iterator as variant 1, and iterators of one of these items.
    Items(Vec<(u8, Template)>),
}

/// Takes the place of the body with its braces. `has_foreign_site` tells that another function's mutant changes it too.
pub fn function(
    at: &Analysis,
    function: &FunctionSyntax,
    replacements: Replacements,
    has_foreign_site: bool,
) -> Rewrite {
    let braces = braces(function.body);
    let statements = statements(at, function);
    let opening = braces.start..statements.start;
    let instrumented = instrumented(at, function, statements.clone().into(), replacements);
    let result = match &function.signature.output {
        ReturnType::Default => "()".into(),
        ReturnType::Type(_, written) => plain(written.span().byte_range()),
    };
    let text = match at.options.in_macro {
        false if has_foreign_site || !can_be_emitted_twice(at, function) => "$opening $instrumented }",
        false if can_run_in_a_closure(at, function) => {
            "$opening if $switch::wakes($key) { return $switch::beside(move || -> $result { $instrumented }); } $counting }"
        }
        false => "$opening if $switch::wakes($key) { return { $instrumented }; } $counting }",
        true if !can_be_emitted_twice(at, function) => "$opening $lints { $instrumented } }",
        // The copy that never runs is checked first, so the first error in a body is the user's own.
        true if can_run_in_a_closure(at, function) => {
            "$opening $lints if false { return { $plain }; } else if $switch::awake($key) { return $switch::apart(move || -> $result { $instrumented }); } $plain }"
        }
        true => {
            "$opening $lints if false { return { $plain }; } else if $switch::awake($key) { return { $instrumented }; } $plain }"
        }
    };
    let (counting, plain) = (counting_turns(at, function.body, statements.clone()), plain(statements));
    (braces, template!(text, opening, lints = ALLOWED_LINTS, instrumented, result, plain, counting))
}

/// All between the braces of its body, but for inner attributes.
pub fn statements(at: &Analysis, function: &FunctionSyntax) -> Range<usize> {
    let braces = braces(function.body);
    after_inner_attributes(at, function.attributes).unwrap_or(braces.start + 1)..braces.end - 1
}

/// The statements as they were written, but for a step on each turn of a loop.
fn counting_turns(at: &Analysis, body: &syn::Block, statements: Range<usize>) -> Template {
    struct Loops<'a>(Vec<usize>, &'a Analysis<'a>);
    impl Visit<'_> for Loops<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Const(_) => return,
                Expr::Repeat(array) => return self.visit_expr(&array.expr),
                Expr::Loop(syn::ExprLoop { body, .. })
                | Expr::While(syn::ExprWhile { body, .. })
                | Expr::ForLoop(syn::ExprForLoop { body, .. })
                    if !has_inner_attributes(self.1, body) =>
                {
                    self.0.push(body.brace_token.span.open().byte_range().end);
                }
                _ => {}
            }
            visit::visit_expr(self, expr);
        }

        // Expressions in these are constants.
        fn visit_item(&mut self, _: &syn::Item) {}
        fn visit_type(&mut self, _: &syn::Type) {}
        fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    }
    let mut loops = Loops(Vec::new(), at);
    loops.visit_block(body);
    loops.0.sort_unstable();
    with_steps(statements, loops.0.into_iter())
}

/// Code as it was written, with a step at each of these offsets.
pub fn with_steps(code: Range<usize>, offsets: impl Iterator<Item = usize>) -> Template {
    let mut start = code.start;
    let up_to_turn = |end| template!("$code $switch::step();", code = plain(replace(&mut start, end)..end));
    let counted: Template = offsets.map(up_to_turn).collect();
    [counted, plain(start..code.end)].into_iter().collect()
}

pub fn has_inner_attributes(at: &Analysis, block: &syn::Block) -> bool {
    at.source.words(&braces(block)).skip(1).take(2).eq(["#", "!"])
}

fn instrumented(
    at: &Analysis,
    function: &FunctionSyntax,
    statements: Template,
    replacements: Replacements,
) -> Template {
    let arms = |text: &str, values: Vec<(u8, Template)>| -> Template {
        values.into_iter().map(|(variant, value)| template!(text, variant, value)).collect()
    };
    let (entry, variant) = (call::entry(at, function), "__call.entry.variant");
    let original = returned(at, template!("{ $statements }", statements));
    match replacements {
        Replacements::None => template!("$entry $original", entry, original),
        Replacements::Unit => {
            template!("$entry if $variant != 0 { return; } $original", entry, variant, original)
        }
        Replacements::Values(values) => {
            let values = values.into_iter().map(|(variant, value)| (variant, returned(at, value))).collect();
            let arms = arms("$variant => return $value,", values);
            template!("$entry match $variant { $arms _ => {} } $original", entry, variant, arms, original)
        }
        // The original and its replacements must have the one type that `impl Iterator` hides.
        Replacements::Items(items) => template!(
            "$entry match $variant { 0 => $switch::Replaced::Original($original), $arms _ => $switch::Replaced::Empty }",
            arms = arms("$variant => $switch::Replaced::Once(|| $value),", items),
            entry,
            variant,
            original,
        ),
    }
}

fn returned(at: &Analysis, value: Template) -> Template {
    template!(returning(at), value)
}

/// A template that passes a function's `$value` on to its caller.
pub fn returning(at: &Analysis) -> &'static str {
    match at.function.returns {
        Returns::Unseen => "$value",
        Returns::Named => "__call.returned($key, $value)",
        Returns::Opaque => {
            "(match ($value) { __value => __call.entry.returned_as($key, $switch::show::of(&__value).show(), __value) })"
        }
    }
}

/// Notes that a `?` is about to leave the function, if it is.
pub fn early_exit(at: &Analysis, expr: &Expr) -> Option<Rewrite> {
    let Expr::Try(syn::ExprTry { expr: tried, .. }) = expr else { return None };
    let new = || template!("$switch::call_log::tried($tried, &__call.entry)", tried = at.bytes(tried));
    (at.function.returns == Returns::Named).then(|| (at.bytes(tried), new()))
}

/// Lets the log of calls see what a program prints.
pub fn printing(at: &Analysis, call: &syn::Macro) -> Option<Rewrite> {
    let brackets = call.delimiter.span().join().byte_range();
    let arguments = brackets.start + 1..brackets.end - 1;
    let prints = is_among(&last_name(&call.path), "print println") && !call.tokens.is_empty();
    let new = || template!("\"{}\", $switch::call_log::printed(::std::format_args!($arguments))", arguments);
    (prints && at.options.copies).then(|| (arguments.clone(), new()))
}

/// Records the value of a `return`.
pub fn early_return(at: &Analysis, expr: &Expr) -> Option<Rewrite> {
    let Expr::Return(syn::ExprReturn { expr: Some(value), .. }) = expr else { return None };
    (at.function.returns != Returns::Unseen).then(|| (at.bytes(value), returned(at, at.bytes(value).into())))
}

/// Counts a step on each turn of a loop.
pub fn turn(at: &Analysis, whole: &Expr, body: &syn::Block) -> Rewrite {
    let braces = braces(body);
    let opening = braces.start..braces.start + 1;
    let count = match whole {
        Expr::ForLoop(each) => template!("$switch::turn($loop_key);", loop_key = loop_key(at, each)),
        _ => template!("$switch::step();"),
    };
    match has_inner_attributes(at, body) {
        true => (braces.clone(), template!("{ $count $braces }", count, braces)),
        false => (opening.clone(), template!("$opening $count", opening, count)),
    }
}

/// Lets the switch ask a `for` loop how many turns it has.
pub fn loop_items(at: &Analysis, each: &syn::ExprForLoop) -> Rewrite {
    let (keyword, items) = (each.in_token.span.byte_range(), at.bytes(&each.expr));
    let bytes = keyword.start..items.end;
    let text = "$keyword $switch::begin_loop($loop_key, $items)";
    (bytes, template!(text, keyword, loop_key = loop_key(at, each), items))
}

/// It follows from the loop's head and its function, so an edit elsewhere leaves it as it is.
fn loop_key(at: &Analysis, each: &syn::ExprForLoop) -> Template {
    let head = each.for_token.span.byte_range().start..at.bytes(&each.expr).end;
    let key = at.function.site ^ Digest::of(at.source.words(&head)).bits() << 8;
    format!("{key:#x}").into()
}

fn after_inner_attributes(at: &Analysis, attributes: &[syn::Attribute]) -> Option<usize> {
    let last = attributes.iter().rfind(|attribute| matches!(attribute.style, syn::AttrStyle::Inner(_)))?;
    let (bytes, text) = (last.span().byte_range(), at.source.text);
    // Code cannot follow an inner doc comment on its line.
    let is_line_comment = text[bytes.start..].starts_with("//");
    Some(bytes.end + usize::from(is_line_comment) * (1 + text[bytes.end..].find('\n').unwrap_or(0)))
}

/// A type or a static would be declared twice, and an `impl Trait` stands for one type only.
fn can_be_emitted_twice(at: &Analysis, function: &FunctionSyntax) -> bool {
    struct Obstacles<'a>(bool, &'a Analysis<'a>);
    impl Visit<'_> for Obstacles<'_> {
        fn visit_item(&mut self, item: &syn::Item) {
            // A second copy of these can only set off a lint.
            self.0 |= self.1.options.in_macro || !matches!(item, syn::Item::Const(_) | syn::Item::Use(_));
            visit::visit_item(self, item);
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            self.0 |= !is_repeatable(call) || self.1.options.facts.defines_macro(&last_name(&call.path));
        }
    }
    let mut obstacles = Obstacles(false, at);
    obstacles.visit_block(function.body);
    !obstacles.0 && !at.has_word(&function.signature.output, &["impl"])
}

/// Out of line, the instrumented body leaves the plain one small enough to inline. A closure
/// changes nothing where it has nothing to drop, gives no borrow, and is not asked for its caller.
fn can_run_in_a_closure(at: &Analysis, function: &FunctionSyntax) -> bool {
    let FunctionSyntax { attributes, signature, .. } = function;
    let owns_nothing = signature.inputs.iter().all(|input| match input {
        syn::FnArg::Typed(typed) => Type::written(&typed.ty, None).is_reusable(),
        syn::FnArg::Receiver(receiver) => matches!(receiver.kind, syn::ReceiverKind::Reference(..)),
    });
    owns_nothing
        && signature.asyncness.is_none()
        // `Index` gives its methods `track_caller`.
        && signature.ident != "index"
        && !at.source.words(&function.bytes()).any(|word| matches!(word, "caller" | "ref" | "unsafe"))
        && !at.source.words(&signature.output.span().byte_range()).any(|word| word.starts_with(['&', '\'', '!']))
        && !attributes.iter().any(|attribute| at.has_word(attribute, &["track_caller", "target_feature"]))
}
