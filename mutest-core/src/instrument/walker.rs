//! The walk over a file's items, and the record of mutants and rewrites that operators add to.

use super::{
    Options,
    expressions::Role,
    functions::FunctionState,
    render::{Part, Rewrite},
    source::Attributes,
    source::Source,
    syntax::last_name,
    types::{Declarations, Type},
};
use crate::{
    mutant::{Catalog, Digest, Mutant, Operator, Switching, Unmutated, Watch},
    switch::Code,
};
use std::{collections::HashMap, ops::Range};
use syn::{Expr, Item, spanned::Spanned, visit::Visit};

pub struct Walker<'a> {
    pub source: &'a Source<'a>,
    pub options: &'a Options<'a>,
    pub declarations: Declarations,
    /// The modules, impls and functions around this point.
    pub path: Vec<String>,
    /// What `Self` stands for.
    pub owner: Option<String>,
    pub function: FunctionState,
    pub context: Context,
    /// What each expression's parent has to tell it.
    pub roles: HashMap<*const Expr, Role>,
    /// Outer attributes by the offset of the token that follows each, with their own offset.
    attributes: HashMap<usize, (usize, syn::Attribute)>,
    attribute_ends: HashMap<usize, usize>,
    pub function_names: HashMap<String, usize>,
    pub catalog: Catalog,
    pub rewrites: Vec<Rewrite>,
}

/// What holds for a stretch of code and for all that is in it.
#[derive(Clone, Default)]
pub struct Context {
    /// Whether expressions here get mutants.
    pub mutable: bool,
    pub skipped: Option<String>,
    conditions: Vec<String>,
}

/// A mutant as an operator describes it.
pub struct Draft {
    pub site: u64,
    pub variant: u8,
    pub operator: Operator,
    /// The code that it is a mutant of, and a name for the edit. Its id comes from these.
    pub subject: (Range<usize>, String),
    pub edit: (Range<usize>, String),
    pub description: String,
    pub watch: Watch,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub only_changes_value: bool,
    pub probed: bool,
    pub observed_at: Option<(u64, u8)>,
}

impl Evidence {
    pub const VALUE: Self = Self { only_changes_value: true, probed: false, observed_at: None };
}

pub fn walk(source: &Source, file: &syn::File, options: &Options) -> (Catalog, Vec<Rewrite>) {
    let mut walker = Walker {
        source,
        options,
        declarations: Declarations::of(file),
        path: Vec::new(),
        owner: None,
        function: FunctionState::default(),
        context: Context { skipped: options.skipped.then(|| SKIPPED.into()), ..Context::default() },
        roles: HashMap::new(),
        attributes: HashMap::new(),
        attribute_ends: HashMap::new(),
        function_names: HashMap::new(),
        catalog: Catalog {
            file: options.file.into(),
            source: source.text.into(),
            conditions: vec!["all()".into()],
            ..Catalog::default()
        },
        rewrites: Vec::new(),
    };
    AttributeIndex(&mut walker).visit_file(file);
    walker.under(&file.attrs, |walker| file.items.iter().for_each(|item| walker.visit_item(item)));
    walker.catalog.mutants.sort_by_key(|mutant| mutant.location);
    (walker.catalog, walker.rewrites)
}

const SKIPPED: &str = "skipped by an attribute";

struct AttributeIndex<'w, 'a>(&'w mut Walker<'a>);

impl Visit<'_> for AttributeIndex<'_, '_> {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let bytes = attribute.span().byte_range();
        let next = self.0.source.next_token(bytes.end);
        if matches!(attribute.style, syn::AttrStyle::Outer) {
            self.0.attribute_ends.insert(bytes.start, next);
            if self.0.source.text[bytes.start..].starts_with('#') {
                self.0.attributes.insert(next, (bytes.start, attribute.clone()));
            }
        }
    }
}

impl Walker<'_> {
    /// An expression's bytes, without its attributes.
    pub fn bytes(&self, expr: &Expr) -> Range<usize> {
        // `Spanned` prints the whole expression, so chains are followed to their ends first.
        let (mut first, mut last) = (expr, expr);
        loop {
            first = match first {
                Expr::Binary(binary) => &binary.left,
                Expr::MethodCall(call) => &call.receiver,
                Expr::Call(call) => &call.func,
                _ => break,
            };
        }
        while let Expr::Binary(binary) = last {
            last = &binary.right;
        }
        let end = match last {
            Expr::MethodCall(syn::ExprMethodCall { paren_token, .. })
            | Expr::Call(syn::ExprCall { paren_token, .. })
            | Expr::Paren(syn::ExprParen { paren_token, .. }) => paren_token.span.close(),
            other => other.span(),
        };
        self.after_attributes(first.span().byte_range().start..end.byte_range().end)
    }

    pub fn after_attributes(&self, mut bytes: Range<usize>) -> Range<usize> {
        while let Some(&next) = self.attribute_ends.get(&bytes.start) {
            bytes.start = next;
        }
        bytes
    }

    /// The outer attributes of the code that starts at `offset`.
    pub fn attributes_before(&self, offset: usize) -> Vec<syn::Attribute> {
        let chain =
            std::iter::successors(self.attributes.get(&offset), |(start, _)| self.attributes.get(start));
        chain.map(|(_, attribute)| attribute.clone()).collect()
    }

    pub fn has_attributes(&self) -> bool {
        !self.attributes.is_empty()
    }

    pub fn quote(&self, expr: &Expr) -> String {
        self.source.quote(&self.bytes(expr))
    }

    pub fn text(&self, expr: &Expr) -> &str {
        &self.source.text[self.bytes(expr)]
    }

    /// Walks code that has these attributes, unless it is a test's.
    pub fn under(&mut self, attributes: &[syn::Attribute], walk: impl FnOnce(&mut Self)) {
        let attributes = Attributes::of(attributes);
        if attributes.test_only || attributes.opaque {
            return;
        }
        let mut context = self.context.clone();
        context.skipped = context.skipped.or(attributes.skipped.then(|| SKIPPED.into()));
        context.conditions.extend(attributes.conditions);
        self.within(context, walk);
    }

    pub fn within(&mut self, context: Context, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        walk(self);
        self.context = outer;
    }

    /// Walks code that gets no mutants, since it may still hold items that do.
    pub fn frozen(&mut self, walk: impl FnOnce(&mut Self)) {
        self.within(Context { mutable: false, ..self.context.clone() }, walk);
    }

    /// Shows code as not mutated, if it has anything that would otherwise be.
    pub fn leave(&mut self, bytes: Range<usize>, reason: &str) {
        let is_mutable = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_digit() || "+-*/%\"".contains(first))
                || matches!(word, "if" | "fn" | "true" | "false")
        };
        if self.source.words(&bytes).any(is_mutable) {
            self.catalog
                .unmutated
                .push(Unmutated { location: self.source.lines.location(bytes), reason: reason.into() });
        }
    }

    pub fn constant(&mut self, expr: &Expr) {
        self.leave(self.bytes(expr), "it is evaluated at compile time");
        self.frozen(|walker| walker.visit_expr(expr));
    }

    pub fn site(&mut self, code: Code) -> u64 {
        self.function.sites += 1;
        let parts = [self.options.file, &self.function.name, &self.function.sites.to_string()];
        Digest::of(parts).bits() << 8 | code as u64
    }

    fn is_withdrawn(&self, site: u64) -> bool {
        [site, self.function.site].iter().any(|site| self.options.withdrawn.contains(site))
    }

    pub fn add(&mut self, draft: Draft) {
        let Draft {
            site, variant, subject: (subject, label), edit: (bytes, mut replacement), evidence, ..
        } = draft;
        let text = self.source.text;
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let next = replacement.chars().chain(text[bytes.end..].chars()).next();
        if text[..bytes.start].ends_with(is_word) && next.is_some_and(is_word) {
            replacement.insert(0, ' ');
        }
        if !self.function.edits.insert((bytes.clone(), replacement.clone())) {
            return;
        }
        let tokens = Digest::of([self.source.digest(&subject).to_string(), label]);
        let occurrence = self.function.occurrences.entry(tokens).and_modify(|count| *count += 1).or_insert(0);
        let id = Digest::of([
            self.options.file,
            &self.function.name,
            &tokens.to_string(),
            &occurrence.to_string(),
        ]);
        let condition = format!("all({})", self.context.conditions.join(", "));
        let conditions = &mut self.catalog.conditions;
        let condition = conditions.iter().position(|known| *known == condition).unwrap_or_else(|| {
            conditions.push(condition);
            conditions.len() - 1
        });
        let observed_at = evidence.observed_at.unwrap_or((site, variant));
        self.catalog.mutants.push(Mutant {
            id,
            file: self.options.file.into(),
            function: self.function.name.clone(),
            operator: draft.operator,
            location: self.source.lines.location(bytes),
            replacement,
            description: draft.description,
            tokens,
            skipped: self.context.skipped.clone(),
            switching: Switching {
                site,
                variant,
                observed_at,
                only_changes_value: evidence.only_changes_value,
                probed: evidence.probed,
                ill_typed: false,
                withdrawn: self.is_withdrawn(site),
                unsafe_code: self.function.has_unsafe,
                condition,
                watch: draft.watch,
            },
        });
    }

    /// Puts `template` in the place of `bytes`. In it `$S` is the switch and `$K` the site's key;
    /// `$0` is the first of `holes`, instrumented, and `$p0` the same as it was written.
    pub fn rewrite(&mut self, site: u64, bytes: Range<usize>, template: &str, holes: &[Range<usize>]) {
        if self.context.skipped.is_some() || self.is_withdrawn(site) {
            return;
        }
        let template = template.replace("$S", self.options.switch).replace("$K", &format!("{site:#x}"));
        let mut sections = template.split('$');
        let mut parts = vec![Part::Code(sections.next().unwrap_or_default().into())];
        for section in sections {
            let numbered = section.trim_start_matches('p');
            let (number, code) =
                numbered.split_at(numbered.find(|c: char| !c.is_ascii_digit()).unwrap_or(numbered.len()));
            let hole = holes[number.parse::<usize>().expect("a template numbers its holes")].clone();
            parts.push(if section.starts_with('p') { Part::Plain(hole) } else { Part::Instrumented(hole) });
            parts.push(Part::Code(code.into()));
        }
        parts.retain(|part| !matches!(part, Part::Code(code) if code.is_empty()));
        self.rewrites.push(Rewrite { site, function: self.function.name.clone(), bytes, parts });
    }

    /// Passes an expression's value through a function of the switch.
    pub fn pass_through(&mut self, site: u64, function: &str, bytes: Range<usize>) {
        self.rewrite(site, bytes.clone(), &format!("$S::{function}($K, $0)"), &[bytes]);
    }

    fn named(&mut self, name: String, owner: Option<String>, walk: impl FnOnce(&mut Self)) {
        self.path.push(name);
        let outer = std::mem::replace(&mut self.owner, owner);
        walk(self);
        self.owner = outer;
        self.path.pop();
    }

    /// A type or path, spaced alike however it was formatted.
    fn name_of(&self, node: &impl Spanned) -> String {
        let mut name = String::new();
        for word in self.source.words(&node.span().byte_range()) {
            if word == ">" && name.ends_with(',') {
                name.pop();
            }
            let joins_words = name.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphabetic);
            name.extend((joins_words || name.ends_with(',')).then_some(" ").into_iter().chain([word]));
        }
        name
    }

    fn visit_impl(&mut self, block: &syn::ItemImpl) {
        let implemented = block.trait_.as_ref().map(|(path, _)| path);
        let name = match implemented {
            Some(path) => format!("<{} as {}>", self.name_of(&block.self_ty), self.name_of(path)),
            None => self.name_of(&block.self_ty),
        };
        let is_default = implemented.is_some_and(|path| last_name(path) == "Default");
        self.named(name, Type::written(&block.self_ty, None).name, |walker| {
            for member in &block.items {
                match member {
                    syn::ImplItem::Fn(method) => {
                        walker.visit_function(&method.attrs, &method.sig, &method.block, is_default)
                    }
                    syn::ImplItem::Const(item) => {
                        walker.under(&item.attrs, |walker| walker.constant(&item.expr))
                    }
                    _ => {}
                }
            }
        });
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Fn(function) => self.visit_function(&function.attrs, &function.sig, &function.block, false),
            Item::Impl(block) => self.under(&block.attrs, |walker| walker.visit_impl(block)),
            Item::Mod(syn::ItemMod { attrs, ident, content: Some((_, items)), .. }) => {
                self.under(attrs, |walker| {
                    walker.named(ident.to_string(), None, |walker| {
                        items.iter().for_each(|item| walker.visit_item(item))
                    });
                })
            }
            Item::Trait(definition) => self.under(&definition.attrs, |walker| {
                walker.named(definition.ident.to_string(), None, |walker| {
                    for member in &definition.items {
                        if let syn::TraitItem::Fn(syn::TraitItemFn {
                            attrs, sig, default: Some(body), ..
                        }) = member
                        {
                            walker.visit_function(attrs, sig, body, false);
                        }
                    }
                });
            }),
            Item::Const(syn::ItemConst { attrs, expr, .. })
            | Item::Static(syn::ItemStatic { attrs, expr, .. }) => {
                self.under(attrs, |walker| walker.constant(expr));
            }
            Item::Macro(call) => self.under(&call.attrs, |walker| {
                let reason =
                    if call.ident.is_some() { "it defines a macro" } else { "it is inside a macro call" };
                walker.leave(call.mac.span().byte_range(), reason);
            }),
            _ => {}
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.expression(expr);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.block(block, false);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macro_call(call);
    }

    // Expressions in these are constants.
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}
