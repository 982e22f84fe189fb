//! Whether a function's body can be written once more, and the code that then stands around it.

use crate::{
    instrument::{
        analysis::{Analysis, Step, syntax::*},
        emit::{Template, body, on_one_line, template},
        visit::{patterns_in, types_in},
    },
    mutant::{
        Mutant,
        questions::{COPY_CFG, QuestionedFunction},
    },
    source::{Source, editions, tokens_in},
};
use std::{mem::take, ops::Range};
use syn::{FnArg, ReturnType, spanned::Spanned};

/// A second one of these would clash with the first.
const DECLARED_ONCE: &str = "impl no_mangle export_name macro_export naked global_asm";
/// A copy is on one line, and in a closure.
const MIND_THEIR_PLACE: &str = "track_caller target_feature";

pub struct Copyable {
    pub(super) name: String,
    pub(super) site: u64,
    pub(super) is_needless: bool,
    /// With no edits or probes yet.
    pub(super) questioned: QuestionedFunction,
    /// Has a `$value` pass through the log of calls.
    returned: String,
    steps: Vec<Step>,
    loop_starts: Vec<usize>,
}

/// Whether the function can stand a second time, under another name.
pub fn can_be_checked(at: &Analysis, function: &FunctionSyntax) -> bool {
    let clashes = |bytes| at.source.words(&bytes).any(|word| is_among(word, DECLARED_ONCE));
    at.options.copies
        && !clashes(braces(function.body))
        && !function.attributes.iter().any(|it| clashes(it.span().byte_range()))
}

pub fn can_be_copied(at: &Analysis, function: &FunctionSyntax) -> bool {
    let FunctionSyntax { attributes, signature, body, .. } = function;
    let start = attributes.first().map_or(function.bytes(), |it| it.span().byte_range()).start;
    let words = Vec::from_iter(at.source.words(&(start.min(function.bytes().start)..function.bytes().end)));
    let minds_place = words.iter().any(|word| is_among(word, MIND_THEIR_PLACE))
        || words.array_windows().any(|pair| matches!(pair, ["line" | "column", "!"] | ["caller", "("]));
    // Each closure has a type of its own, and so has what stands in for an iterator.
    let has_unique_type = at.has_word(&signature.output, &["impl"])
        && (at.has_word(&signature.output, &["Iterator", "Future", "Fn", "FnMut", "FnOnce", "Stream"])
            || (signature.asyncness.is_none() && at.has_word(body, &["|", "async"])));
    // A value without a name cannot move into the copy, to be dropped in its turn.
    let has_unnamed_drop = signature.inputs.iter().any(|input| {
        let FnArg::Typed(typed) = input else { return false };
        patterns_in(&typed.pat).iter().any(|it| matches!(it, syn::Pat::Wild(_)))
            && !matches!(*typed.ty, syn::Type::Reference(_))
            && types_in(&typed.ty)
                .iter()
                .any(|it| matches!(it, syn::Type::Path(it) if at.has_own_drop(&it.path)))
    });
    at.function.can_be_checked
        && !has_unnamed_drop
        && signature.constness.is_none()
        && !signature.ident.to_string().starts_with("index")
        && !at.has_word(&signature.output, &["!"])
        && !at.has_word(&signature.inputs, &["#"])
        && !minds_place
        && !has_unique_type
}

impl Copyable {
    /// For the function that the walk has just been through.
    pub fn of(at: &mut Analysis, function: &FunctionSyntax) -> Self {
        let FunctionSyntax { attributes, signature, body: block, .. } = function;
        let (text, statements) = (at.source.text, body::statements(at, function));
        let is_outer =
            |it: &&syn::Attribute| matches!(it.style, syn::AttrStyle::Outer) && !it.path().is_ident("doc");
        let name = signature.ident.span().byte_range();
        let head = attributes.iter().filter(is_outer).map(|it| &text[it.span().byte_range()]);
        let head = Vec::from_iter(head.chain([&text[function.bytes().start..name.end]])).join("\n");
        let is_opaque = at.has_word(&signature.output, &["impl"]);
        let questioned = QuestionedFunction {
            head,
            signature: name.end..statements.start,
            statements,
            wrapping: if at.function.can_be_copied { wrapping(at, signature) } else { None },
            is_opaque,
            probes: Vec::new(),
            edits: Vec::new(),
        };
        let mut loop_starts = take(&mut at.function.loop_starts);
        loop_starts.sort_unstable();
        Self {
            name: at.function.name.clone(),
            site: at.function.site,
            is_needless: !is_opaque && signature.constness.is_none() && !at.has_word(block, &["fn"]),
            questioned,
            returned: body::returning(at).replace("$key", &format!("{:#x}", at.function.site)),
            steps: take(&mut at.function.steps),
            loop_starts,
        }
    }

    /// Also tells whether it is an expression, and no statement.
    pub(super) fn smallest_step_around(&self, edit: &Range<usize>) -> (Range<usize>, bool) {
        let begun = &self.steps[..self.steps.partition_point(|step| step.bytes.start <= edit.start)];
        let around = begun.iter().rfind(|step| edit.end <= step.bytes.end);
        let whole = self.questioned.statements.clone();
        around.map_or((whole, false), |step| (step.bytes.clone(), step.is_expression))
    }

    /// Code that a `cfg` leaves out must still parse, and an edit may change where a statement ends.
    pub(super) fn parses(&self, at: &Analysis, bytes: &Range<usize>, replacement: &str) -> bool {
        let (step, _) = self.smallest_step_around(bytes);
        let [before, after] = [step.start..bytes.start, bytes.end..step.end].map(|it| &at.source.text[it]);
        let code = format!("fn f() {{ {before}{replacement}{after}\n}}");
        code.parse().is_ok_and(|tokens| editions::parse(tokens, at.options.edition_2015).is_ok())
    }

    /// The statements with one edit, for one line. `None` if the function can have no copy.
    pub(super) fn edited(&self, source: &Source, bytes: &Range<usize>, new: &str) -> Option<Template> {
        let QuestionedFunction { statements, wrapping: Some(_), .. } = &self.questioned else { return None };
        // An edit may be of a part of a string.
        let all = tokens_in(&source.tokens, statements);
        let around = |offset: usize| {
            all.get(all.partition_point(|token| token.end <= offset)).filter(|token| token.start < offset)
        };
        let start = around(bytes.start).map_or(bytes.start, |token| token.start);
        let end = around(bytes.end).map_or(bytes.end, |token| token.end);
        let tokens = [&source.text[start..bytes.start], new, &source.text[bytes.end..end]].concat();
        let new = on_one_line(&tokens)?;
        let [before, after] = [statements.start..start, end..statements.end].map(|it| self.counting(it));
        Some(template!("$before $new $after", before, new, after))
    }

    fn counting(&self, code: Range<usize>) -> Template {
        let inside =
            self.loop_starts.iter().copied().filter(|start| code.start < *start && *start <= code.end);
        body::with_steps(code.clone(), inside)
    }

    pub(super) fn copy(&self, mutant: &Mutant, statements: Template) -> Template {
        let [before, after] = self.questioned.wrapping.clone().unwrap_or_default();
        let value = template!("$before $statements $after", before, statements, after);
        template!(
            "#[cfg($name = \"$id\")] if $switch::native::takes($site, $variant) { return $value; };",
            name = COPY_CFG,
            id = mutant.id.to_string(),
            site = format!("{:#x}", mutant.switching.site),
            variant = mutant.switching.variant,
            value = template!(&self.returned, value),
        )
    }
}

/// The parameters move into the copy in their order, so that they are dropped as the function would drop them.
fn wrapping(at: &Analysis, signature: &syn::Signature) -> Option<[String; 2]> {
    let mut bindings = String::new();
    for input in &signature.inputs {
        let FnArg::Typed(typed) = input else {
            bindings += "let _ = &self; ";
            continue;
        };
        for syn::PatIdent { ident, mutability, by_ref, .. } in bindings_in(&typed.pat) {
            let mutability = if mutability.is_some() && by_ref.is_none() { "mut" } else { "" };
            if !ident.to_string().starts_with(char::is_uppercase) {
                bindings += &format!("let {mutability} {ident} = {ident}; ");
            }
        }
    }
    let result = result_type(at, &signature.output)?;
    let native = format!("{}::native", at.options.switch);
    Some(match signature.asyncness {
        None => [format!("{native}::run(move || -> {result} {{ {bindings} return {{"), "}; })".into()],
        Some(_) => [
            format!(
                "{native}::run(move || {native}::boxed(async move {{ \
                if false {{ return {native}::never::<{result}>(); }} {bindings} return {{"
            ),
            "}; })).await".into(),
        ],
    })
}

/// With `_` for each `impl Trait`.
fn result_type(at: &Analysis, output: &ReturnType) -> Option<String> {
    let ReturnType::Type(_, written) = output else { return Some("()".into()) };
    let Range { mut start, end } = written.span().byte_range();
    let mut text = String::new();
    for part in types_in(written) {
        let bytes = part.span().byte_range();
        if matches!(part, syn::Type::ImplTrait(_)) && bytes.start >= start {
            text.extend([&at.source.text[start..bytes.start], "_"]);
            start = bytes.end;
        }
    }
    on_one_line(&(text + &at.source.text[start..end]))
}
