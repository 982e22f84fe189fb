//! The walk over one function: its variables, blocks and loops.

use super::{
    expressions::Role,
    flow::Local,
    mentions::{Mention, mentions},
    source::documentation,
    source::tokens_in,
    syntax::is_repeatable,
    types::{Held, Type},
    walker::Walker,
};
use crate::{
    mutant::{Digest, Function},
    switch::Code,
};
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};
use syn::{Expr, Pat, Stmt, spanned::Spanned, visit::Visit};

/// What generated code would otherwise set off in a build that denies warnings.
const ALLOWED_LINTS: &str = "#[allow(unused_parens, unused_braces, unused_qualifications, unused_results, \
    unreachable_code, unreachable_patterns, static_mut_refs, unfulfilled_lint_expectations, \
    tail_expr_drop_order, if_let_rescope, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]";

#[derive(Default)]
pub struct FunctionState {
    pub name: String,
    /// The site of its entry.
    pub site: u64,
    pub sites: usize,
    pub result: Type,
    pub records_returns: bool,
    pub has_unsafe: bool,
    /// Whether a closure or a function pointer in it may never return.
    pub names_never: bool,
    /// The offset of its last `await`, or zero.
    pub last_await: usize,
    pub mentions: Vec<Mention>,
    /// Those in scope, innermost last.
    pub locals: Vec<Local>,
    /// Code further down that cannot run after this point in the same turn of a loop.
    pub cannot_follow: Vec<Range<usize>>,
    pub loops: Vec<Loop>,
    /// How many loops and closures are around this point.
    pub repeats: usize,
    pub in_guard: bool,
    /// How many expressions are around this point.
    pub depth: usize,
    pub edits: HashSet<(Range<usize>, String)>,
    pub occurrences: HashMap<Digest, usize>,
}

pub struct Loop {
    pub label: Option<String>,
    /// Whether a `break` without a value is well typed in it.
    pub may_end: bool,
    pub repeats: usize,
    pub bytes: Range<usize>,
    /// The bytes of each statement of its body.
    pub statements: Vec<Range<usize>>,
}

impl Walker<'_> {
    pub fn visit_function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
        is_default: bool,
    ) {
        self.under(attributes, |walker| {
            walker.path.push(signature.ident.to_string());
            let mut name = walker.path.join("::");
            let namesakes =
                walker.function_names.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *namesakes > 1 {
                name += &format!("#{namesakes}");
            }
            let outer =
                std::mem::replace(&mut walker.function, FunctionState { name, ..FunctionState::default() });
            walker.function_body(attributes, signature, body, is_default);
            walker.function = outer;
            walker.path.pop();
        });
    }

    fn function_body(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
        is_default: bool,
    ) {
        let braces = body.brace_token.span.join().byte_range();
        let head = signature.span().byte_range();
        let whole = head.start..braces.end;
        self.function.site = self.site(Code::Other);
        if let Some(keyword) = signature.constness {
            if self.options.keep_const.is_none_or(|needed| needed.contains(&signature.ident.to_string())) {
                self.leave(whole, "it is a `const fn`");
                return self.frozen(|walker| walker.block(body, false));
            }
            self.rewrite(self.function.site, keyword.span.byte_range(), "", &[]);
        }
        self.catalog.functions.push(Function {
            name: self.function.name.clone(),
            location: self.source.lines.location(whole.clone()),
            tokens: self.source.digest(&whole),
            signature: self.source.text[head].split_whitespace().collect::<Vec<_>>().join(" "),
            docs: documentation(attributes),
        });
        self.function.has_unsafe = self.source.words(&whole).any(|word| word == "unsafe");
        let words: Vec<_> = self.source.words(&whole).collect();
        self.function.names_never = words.windows(3).any(|words| words == ["-", ">", "!"]);
        let last_await = tokens_in(&self.source.tokens, &braces)
            .iter()
            .rfind(|&token| &self.source.text[token.clone()] == "await");
        self.function.last_await = last_await.map_or(0, |token| token.start);
        self.function.mentions = mentions(body);
        self.declare_parameters(signature, braces.end);
        self.context.mutable = true;

        let start = self.after_inner_attributes(attributes, &braces);
        let mut holes = vec![braces.start..start, start..braces.end - 1];
        let code = self.mutate_body(signature, body, is_default, &mut holes);
        let template = match (self.options.plain_copy, self.can_be_emitted_twice(signature, body)) {
            (false, _) => format!("$0 {code} }}"),
            (true, false) => format!("$0 {ALLOWED_LINTS} {{ {code} }} }}"),
            (true, true) if self.can_run_in_a_closure(attributes, signature, &words) => {
                let result = match &signature.output {
                    syn::ReturnType::Default => "()".into(),
                    syn::ReturnType::Type(_, written) => {
                        holes.push(written.span().byte_range());
                        format!("$p{}", holes.len() - 1)
                    }
                };
                format!(
                    "$0 {ALLOWED_LINTS} if $S::awake() {{ return $S::apart(move || -> {result} {{ {code} }}); }} $p1 }}"
                )
            }
            (true, true) => format!("$0 {ALLOWED_LINTS} if $S::awake() {{ return {{ {code} }}; }} $p1 }}"),
        };
        self.rewrite(self.function.site, braces, &template, &holes);
        if let Some(Stmt::Expr(tail, None)) = body.stmts.last() {
            self.role(tail).peer = self.function.result.class;
        }
        self.block(body, matches!(signature.output, syn::ReturnType::Default));
    }

    fn after_inner_attributes(&self, attributes: &[syn::Attribute], braces: &Range<usize>) -> usize {
        let last = attributes.iter().rfind(|attribute| matches!(attribute.style, syn::AttrStyle::Inner(_)));
        let Some(bytes) = last.map(|attribute| attribute.span().byte_range()) else {
            return braces.start + 1;
        };
        // Code cannot follow an inner doc comment on its line.
        let is_line_comment = self.source.text[bytes.start..].starts_with("//");
        bytes.end + usize::from(is_line_comment) * (1 + self.source.text[bytes.end..].find('\n').unwrap_or(0))
    }

    fn can_be_emitted_twice(&self, signature: &syn::Signature, body: &syn::Block) -> bool {
        struct Obstacles<'a>(bool, &'a super::Facts);
        impl Visit<'_> for Obstacles<'_> {
            fn visit_item(&mut self, _: &syn::Item) {
                self.0 = true;
            }

            fn visit_macro(&mut self, call: &syn::Macro) {
                self.0 |= !is_repeatable(call) || self.1.defines_macro(&super::syntax::last_name(&call.path));
            }
        }
        let mut obstacles = Obstacles(false, self.options.facts);
        obstacles.visit_block(body);
        !obstacles.0 && !self.is_opaque(&signature.output)
    }

    /// Out of line, the instrumented body leaves the plain one small enough to inline. A closure
    /// changes nothing where it has nothing to drop, gives no borrow, and is not asked for its caller.
    fn can_run_in_a_closure(
        &self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        words: &[&str],
    ) -> bool {
        let owns_nothing = signature.inputs.iter().all(|input| match input {
            syn::FnArg::Typed(typed) => Type::written(&typed.ty, None).is_reusable(),
            syn::FnArg::Receiver(receiver) => matches!(receiver.kind, syn::ReceiverKind::Reference(..)),
        });
        let names = |node: Range<usize>, wanted: &[&str]| {
            self.source.words(&node).any(|word| wanted.iter().any(|start| word.starts_with(start)))
        };
        owns_nothing
            && signature.asyncness.is_none()
            // `Index` gives its methods `track_caller`.
            && signature.ident != "index"
            && !words.iter().any(|word| matches!(*word, "caller" | "ref" | "unsafe"))
            && !names(signature.output.span().byte_range(), &["&", "'", "!"])
            && !attributes
                .iter()
                .any(|attribute| names(attribute.span().byte_range(), &["track_caller", "target_feature"]))
    }

    /// Whether it holds an `impl Trait`, which stands for one type only.
    pub fn is_opaque(&self, written: &impl quote::ToTokens) -> bool {
        self.source.words(&written.span().byte_range()).any(|word| word == "impl")
    }

    fn declare_parameters(&mut self, signature: &syn::Signature, scope_end: usize) {
        let owner = self.owner.clone();
        if let syn::ReturnType::Type(_, written) = &signature.output {
            self.function.result = Type::written(written, owner.as_deref());
        }
        for input in &signature.inputs {
            match input {
                syn::FnArg::Typed(typed) => {
                    self.declare(&typed.pat, Type::written(&typed.ty, owner.as_deref()), &[], scope_end);
                }
                syn::FnArg::Receiver(receiver) => {
                    let (held, name) = match &receiver.kind {
                        syn::ReceiverKind::Reference(_, _, None) => (Held::Shared, owner.clone()),
                        syn::ReceiverKind::Reference(..) => (Held::Mutably, owner.clone()),
                        _ => (Held::Directly, owner.clone()),
                    };
                    self.declare_name(
                        "self".into(),
                        Type { held, name, declared: true, ..Type::default() },
                        &[],
                        scope_end,
                    );
                }
            }
        }
        self.function.locals.iter_mut().for_each(|local| local.is_parameter = true);
    }

    /// Brings a pattern's variables into scope. `whole` is the type of all that it matches.
    pub fn declare(&mut self, pattern: &Pat, whole: Type, lenders: &[String], scope_end: usize) {
        struct Names(Vec<String>);
        impl Visit<'_> for Names {
            fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
                self.0.push(binding.ident.to_string());
                syn::visit::visit_pat_ident(self, binding);
            }

            fn visit_expr(&mut self, _: &Expr) {}
        }
        match pattern {
            Pat::Type(typed) => {
                self.declare(&typed.pat, Type::written(&typed.ty, self.owner.as_deref()), lenders, scope_end)
            }
            Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, ident, .. }) => {
                self.declare_name(ident.to_string(), whole, lenders, scope_end);
            }
            _ => {
                let mut names = Names(Vec::new());
                names.visit_pat(pattern);
                names
                    .0
                    .into_iter()
                    .for_each(|name| self.declare_name(name, Type::default(), lenders, scope_end));
            }
        }
    }

    fn declare_name(&mut self, name: String, declared_as: Type, lenders: &[String], scope_end: usize) {
        let (lenders, repeats) = (lenders.to_vec(), self.function.repeats);
        let local = Local {
            name,
            declared_as,
            is_parameter: false,
            deferred: false,
            lenders,
            repeats,
            value_end: 0,
            scope_end,
        };
        self.function.locals.push(local);
    }

    pub fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let (locals, cannot_follow) = (self.function.locals.len(), self.function.cannot_follow.len());
        walk(self);
        self.function.locals.truncate(locals);
        self.function.cannot_follow.truncate(cannot_follow);
    }

    /// `is_unit` tells that nothing needs the block to have a value or to diverge.
    pub fn block(&mut self, block: &syn::Block, is_unit: bool) {
        let scope_end = block.brace_token.span.close().byte_range().end;
        let always_returns = matches!(block.stmts.last(), Some(Stmt::Expr(Expr::Return(_), _)))
            && !self
                .source
                .words(&block.brace_token.span.join().byte_range())
                .any(|word| matches!(word, "break" | "continue"));
        self.scoped(|walker| {
            walker.function.cannot_follow.extend(always_returns.then_some(scope_end..usize::MAX));
            for (index, statement) in block.stmts.iter().enumerate() {
                let may_fall_through = is_unit || index + 1 < block.stmts.len();
                match statement {
                    Stmt::Item(item) => walker.visit_item(item),
                    Stmt::Local(local) => {
                        walker.under(&local.attrs, |walker| walker.let_statement(local, scope_end))
                    }
                    Stmt::Macro(call) => walker.under(&call.attrs, |walker| {
                        walker.delete_macro_statement(call);
                        walker.macro_call(&call.mac);
                        walker.forget_what_a_macro_may_rebind(&call.mac, scope_end);
                    }),
                    Stmt::Expr(expr, semicolon) => {
                        let role = walker.role(expr);
                        (role.is_unit, role.semicolon) =
                            (may_fall_through, semicolon.map(|mark| mark.span.byte_range().end));
                        walker.visit_expr(expr);
                    }
                }
            }
        });
    }

    fn forget_what_a_macro_may_rebind(&mut self, call: &syn::Macro, scope_end: usize) {
        if !is_repeatable(call) {
            let names =
                self.mentions_in(call.span().byte_range()).iter().map(|mention| mention.place[0].clone());
            for name in names.collect::<Vec<_>>() {
                self.declare_name(name, Type::default(), &[], scope_end);
                self.function.locals.last_mut().into_iter().for_each(|local| local.deferred = true);
            }
        }
    }

    fn let_statement(&mut self, local: &syn::Local, scope_end: usize) {
        let (mut whole, mut lenders) = (Type::default(), Vec::new());
        if let Some(init) = &local.init {
            if let Pat::Type(typed) = &local.pat {
                *self.role(&init.expr) =
                    Role { peer: Type::written(&typed.ty, None).class, ..Role::default() };
            }
            self.keep_matched_promotable(&init.expr, &local.pat);
            self.visit_expr(&init.expr);
            init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            (whole, lenders) = (self.type_of(&init.expr), self.lenders_of(&init.expr));
        }
        let known = self.function.locals.len();
        self.declare(&local.pat, whole, &lenders, scope_end);
        for new in &mut self.function.locals[known..] {
            (new.deferred, new.value_end) = (local.init.is_none(), local.semi_token.span.byte_range().start);
        }
    }

    /// Walks a loop's body, which counts a step on each turn. `head` declares the loop's variables.
    pub fn loop_body(
        &mut self,
        whole: &Expr,
        label: Option<&syn::Label>,
        body: &syn::Block,
        head: impl FnOnce(&mut Self),
    ) {
        let braces = body.brace_token.span.join().byte_range();
        if self.context.mutable {
            let has_inner_attributes = self.source.words(&braces).skip(1).take(2).eq(["#", "!"]);
            let (bytes, template) = if has_inner_attributes {
                (braces, "{ $S::step(); $0 }")
            } else {
                (braces.start..braces.start + 1, "$0 $S::step();")
            };
            self.rewrite(self.function.site, bytes.clone(), template, &[bytes]);
        }
        let label = label.map(|label| label.name.to_string());
        self.function.loops.push(Loop {
            may_end: !matches!(whole, Expr::Loop(_)) || has_plain_break(body, label.as_deref()),
            label,
            repeats: self.function.repeats,
            bytes: self.bytes(whole),
            statements: body.stmts.iter().map(|statement| statement.span().byte_range()).collect(),
        });
        self.function.repeats += 1;
        self.scoped(|walker| {
            head(walker);
            walker.block(body, true);
        });
        self.function.repeats -= 1;
        self.function.loops.pop();
    }

    /// Walks a closure or an async block, which `return` and `break` cannot leave.
    pub fn deferred_code(&mut self, walk: impl FnOnce(&mut Self)) {
        let state = &mut self.function;
        let outer = (
            std::mem::take(&mut state.loops),
            std::mem::take(&mut state.records_returns),
            std::mem::take(&mut state.result),
        );
        state.repeats += 1;
        self.scoped(walk);
        let state = &mut self.function;
        state.repeats -= 1;
        (state.loops, state.records_returns, state.result) = outer;
    }
}

fn has_plain_break(body: &syn::Block, label: Option<&str>) -> bool {
    struct Search<'a> {
        label: Option<&'a str>,
        nested: bool,
        found: bool,
    }
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::Break(syn::ExprBreak { label, expr: None, .. }) = expr {
                self.found |=
                    label.as_ref().map_or(!self.nested, |label| Some(&*label.to_string()) == self.label);
            }
            let outer = self.nested;
            self.nested |= matches!(expr, Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_));
            syn::visit::visit_expr(self, expr);
            self.nested = outer;
        }
    }
    let mut search = Search { label, nested: false, found: false };
    search.visit_block(body);
    search.found
}
