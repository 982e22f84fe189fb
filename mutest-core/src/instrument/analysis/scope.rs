//! The variables and loops around one point of a function.

use super::{
    Analysis, Class, Held, Type,
    locals::Locals,
    mentions::{Mention, mentions},
    places::Written,
    syntax::*,
};
use crate::instrument::visit::{self, Visit};
use std::{collections::HashMap, ops::Range};
use syn::{Expr, Pat, spanned::Spanned};

#[derive(Default)]
pub struct Scope {
    pub name: String,
    /// The site of its entry.
    pub site: u64,
    pub result: Type,
    pub returns: Returns,
    pub is_async: bool,
    pub has_unsafe: bool,
    pub may_return_borrow: bool,
    /// Whether it can tell one type from another at run time.
    pub inspects_types: bool,
    /// Whether a closure or a function pointer in it may never return.
    pub names_never: bool,
    pub names_capacity: bool,
    /// The offset of its last `await`, or zero.
    pub last_await: usize,
    pub mentions: Vec<Mention>,
    /// The indices of the mentions of each name.
    pub mentions_by_name: HashMap<String, Vec<usize>>,
    pub written: Written,
    pub locals: Locals,
    /// Code further down that cannot run after this point in the same turn of a loop.
    pub cannot_follow: Vec<Range<usize>>,
    pub loops: Vec<Loop>,
    /// How many loops and closures are around this point.
    pub repeats: usize,
    pub in_guard: bool,
    /// How many expressions are around this point.
    pub depth: usize,
    /// Whether the compiler can be asked about its edits, and whether copies of it can hold them.
    pub can_be_checked: bool,
    pub can_be_copied: bool,
    pub is_const: bool,
    /// Those so far, by their starts.
    pub steps: Vec<Step>,
    /// The offset after the opening brace of each loop so far.
    pub loop_starts: Vec<usize>,
}

/// How the log of calls sees what a function returns.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Returns {
    #[default]
    Unseen,
    Named,
    /// As an `impl Trait`, whose type shows only in a value.
    Opaque,
}

/// A statement, or the body of an arm or a closure, before which code can be put.
pub struct Step {
    pub bytes: Range<usize>,
    pub is_expression: bool,
}

#[derive(Default)]
pub struct Local {
    pub name: String,
    pub declared_as: Type,
    pub is_parameter: bool,
    /// Declared without a value.
    pub deferred: bool,
    /// The variables that it may borrow from.
    pub lenders: Vec<String>,
    /// How many loops and closures are around its declaration.
    pub repeats: usize,
    /// Where its first value ends, if a `let` gives it one.
    pub value_end: usize,
    pub scope_end: usize,
    /// The first variable that its value names, and whether the value is nothing more.
    pub origin: Option<(String, bool)>,
}

impl Local {
    /// Whether it is declared by a `let` that may leave a part of its type to later code.
    pub fn has_open_type(&self) -> bool {
        let known = &self.declared_as;
        self.value_end > 0 && !known.declared && !known.is_primitive() && known.class != Class::Text
    }

    /// Whether a `let` in these bytes declares it.
    pub fn is_declared_in(&self, bytes: Range<usize>) -> bool {
        bytes.contains(&self.value_end)
    }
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

impl Analysis<'_> {
    pub fn local(&self, name: &str) -> Option<&Local> {
        Some(&self.function.locals[self.function.locals.position(name)?])
    }

    /// Those of one name, from an offset on.
    pub fn mentions_of(&self, name: &str, from: usize) -> impl Iterator<Item = &Mention> + use<'_> {
        let all = &self.function.mentions;
        let own = self.function.mentions_by_name.get(name).map_or(&[][..], Vec::as_slice);
        own[own.partition_point(|&index| all[index].offset < from)..].iter().map(|&index| &all[index])
    }

    pub fn mentions_in(&self, bytes: Range<usize>) -> &[Mention] {
        let all = &self.function.mentions;
        let rest = &all[all.partition_point(|mention| mention.offset < bytes.start)..];
        &rest[..rest.partition_point(|mention| mention.offset < bytes.end)]
    }

    pub fn enter_function(&mut self, signature: &syn::Signature, body: &syn::Block, whole: &Range<usize>) {
        let (source, owner) = (self.source, self.owner.clone());
        let words: Vec<_> = source.words(whole).collect();
        self.function.is_async = signature.asyncness.is_some();
        let inspections = "size_of_val align_of_val type_name_of_val type_id";
        self.function.inspects_types = words.iter().any(|word| is_among(word, inspections));
        let owned = "- > < ( ) , bool char String Option Result Vec Box Self Error";
        let is_owned = |word| is_among(word, owned) || Class::of_primitive(word).is_some();
        self.function.may_return_borrow = !source.words(&signature.output.span().byte_range()).all(is_owned);
        self.function.has_unsafe = words.contains(&"unsafe");
        self.function.names_never = words.windows(3).any(|words| words == ["-", ">", "!"]);
        self.function.names_capacity = words.contains(&"capacity");
        let awaits = source.placed_words(whole).filter(|(_, word)| *word == "await");
        self.function.last_await = awaits.last().map_or(0, |(offset, _)| offset);
        self.function.mentions = mentions(body);
        for (index, mention) in self.function.mentions.iter().enumerate() {
            self.function.mentions_by_name.entry(mention.place[0].clone()).or_default().push(index);
        }
        self.function.written = Written::of(self, signature, body);
        if let syn::ReturnType::Type(_, written) = &signature.output {
            self.function.result = Type::written(written, owner.as_deref());
        }
        for input in &signature.inputs {
            match input {
                syn::FnArg::Typed(typed) => {
                    self.declare(&typed.pat, Type::written(&typed.ty, owner.as_deref()), &[], whole.end);
                }
                syn::FnArg::Receiver(receiver) => {
                    let held = match &receiver.kind {
                        syn::ReceiverKind::Reference(_, _, mutability) => Held::by(*mutability),
                        _ => Held::Directly,
                    };
                    let own = Type { held, name: owner.clone(), declared: true, ..Type::default() };
                    self.declare_name("self".into(), own, &[], whole.end);
                }
            }
        }
        self.function.locals.starting_at(0).iter_mut().for_each(|local| local.is_parameter = true);
    }

    /// Brings a pattern's variables into scope. `whole` is the type of all that it matches.
    pub fn declare(&mut self, pattern: &Pat, whole: Type, lenders: &[String], scope_end: usize) {
        match pattern {
            Pat::Type(typed) => {
                self.declare(&typed.pat, Type::written(&typed.ty, self.owner.as_deref()), lenders, scope_end)
            }
            Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, ident, .. }) => {
                self.declare_name(ident.to_string(), whole, lenders, scope_end);
            }
            _ => {
                for binding in bindings_in(pattern) {
                    self.declare_name(binding.ident.to_string(), Type::default(), lenders, scope_end);
                }
            }
        }
    }

    pub fn declare_let(&mut self, local: &syn::Local, scope_end: usize) {
        let value = local.init.as_ref().map(|init| &*init.expr);
        let whole = value.map(|value| self.type_of(value)).unwrap_or_default();
        let lenders = value.map(|value| self.lenders_of(value)).unwrap_or_default();
        let origin = value.and_then(|value| self.origin_of(value));
        let known = self.function.locals.len();
        self.declare(&local.pat, whole, &lenders, scope_end);
        for new in self.function.locals.starting_at(known) {
            new.origin.clone_from(&origin);
            new.deferred = value.is_none();
            new.value_end = local.semi_token.span.byte_range().start;
        }
    }

    /// For a pattern that was read as an expression.
    pub fn declare_names_in(&mut self, pattern: &Expr) {
        for name in
            self.source.words(&self.bytes(pattern)).filter(|word| word.starts_with(char::is_lowercase))
        {
            self.declare_name(name.into(), Type::default(), &[], usize::MAX);
        }
    }

    fn origin_of(&self, value: &Expr) -> Option<(String, bool)> {
        let first =
            self.mentions_in(self.bytes(value)).iter().find(|it| self.local(&it.place[0]).is_some())?;
        let source = match value {
            Expr::MethodCall(call) if call.method == "clone" => &call.receiver,
            _ => value,
        };
        Some((first.place[0].clone(), variable(source).is_some()))
    }

    fn declare_name(&mut self, name: String, declared_as: Type, lenders: &[String], scope_end: usize) {
        let repeats = self.function.repeats;
        let local = Local { name, declared_as, repeats, scope_end, ..Local::default() };
        self.function.locals.push(Local { lenders: lenders.to_vec(), ..local });
    }

    pub fn forget_what_a_macro_may_rebind(&mut self, call: &syn::Macro, scope_end: usize) {
        let mentions = self.mentions_in(call.span().byte_range()).iter().filter(|_| !is_repeatable(call));
        let (names, repeats) = (mentions.map(|mention| mention.place[0].clone()), self.function.repeats);
        let rebound =
            names.map(|name| Local { name, deferred: true, repeats, scope_end, ..Local::default() });
        Vec::from_iter(rebound).into_iter().for_each(|local| self.function.locals.push(local));
    }

    pub fn loop_around(&self, whole: &Expr, body: &syn::Block) -> Loop {
        let label = match whole {
            Expr::Loop(it) => &it.label,
            Expr::While(it) => &it.label,
            Expr::ForLoop(it) => &it.label,
            _ => &None,
        };
        let label = label.as_ref().map(|label| label.name.to_string());
        Loop {
            may_end: !matches!(whole, Expr::Loop(_)) || has_break_without_value(body, label.as_deref()),
            label,
            repeats: self.function.repeats,
            bytes: self.bytes(whole),
            statements: body.stmts.iter().map(|statement| statement.span().byte_range()).collect(),
        }
    }
}

fn has_break_without_value(body: &syn::Block, label: Option<&str>) -> bool {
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
            visit::visit_expr(self, expr);
            self.nested = outer;
        }
    }
    let mut search = Search { label, nested: false, found: false };
    search.visit_block(body);
    search.found
}
