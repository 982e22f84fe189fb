//! The walk over a file. It keeps the analysis up to date, and emits what the operators offer.

mod constant;
mod expression;
mod function;
mod macro_call;

use super::{
    Options,
    analysis::{Analysis, ObservedAt, Type, syntax::*},
    emit::{Context, Output},
    noise,
    site::{Rewrite, Site},
    visit::Visit,
    withheld::{COMPILE_TIME, IN_MACRO_CALL, Withheld},
};
use crate::{
    mutant::Catalog,
    source::{Attributes, Source},
    switch::Code,
};
use syn::{Attribute, Expr, Item, spanned::Spanned};

const SKIPPED: &str = "skipped by an attribute";

struct Walker<'a> {
    at: Analysis<'a>,
    /// The modules, impls and functions around this point.
    path: Vec<String>,
    context: Context,
    output: Output,
    constants: constant::Constants,
}

pub fn walk<'a>(source: &'a Source, file: &syn::File, options: &'a Options) -> (Analysis<'a>, Output) {
    let context = Context { skipped: options.skipped.then(|| SKIPPED.into()), ..Context::default() };
    let at = Analysis::of(source, file, options);
    let constants = constant::Constants::of(file, &at);
    let mut walker = Walker { at, constants, path: Vec::new(), context, output: Output::default() };
    let (name, conditions) = (options.file.into(), vec!["all()".into()]);
    walker.output.catalog =
        Catalog { file: name, source: source.text.into(), conditions, ..Catalog::default() };
    walker.under(&file.attrs, |walker| file.items.iter().for_each(|item| walker.visit_item(item)));
    walker.constants.add_mutants(&mut walker.at, &mut walker.output);
    noise::withhold(&mut walker.output.catalog, file, &walker.at);
    walker.output.catalog.mutants.sort_by_key(|mutant| mutant.location);
    (walker.at, walker.output)
}

impl Walker<'_> {
    /// Walks code that has these attributes, unless it is a test's.
    fn under(&mut self, attributes: &[Attribute], walk: impl FnOnce(&mut Self)) {
        let attributes = Attributes::of(attributes);
        if attributes.test_only || attributes.opaque {
            return;
        }
        let outer = self.context.clone();
        self.context.skipped = outer.skipped.clone().or(attributes.skipped.then(|| SKIPPED.into()));
        self.context.conditions.extend(attributes.conditions);
        walk(self);
        self.context = outer;
    }

    /// Whether code here gets mutants. Code that gets none is walked too, as it may hold items that do.
    fn is_mutable(&self) -> bool {
        Withheld::first(&self.context.withheld, self.at.options).is_none()
    }

    fn asks_operators(&self) -> bool {
        self.is_mutable() || self.at.options.list_withheld
    }

    fn constant(&mut self, attributes: &[Attribute], name: &syn::Ident, value: &Expr) {
        self.under(attributes, |walker| {
            walker.output.leave(&walker.at, walker.at.bytes(value), COMPILE_TIME);
            walker.context.withheld = vec![COMPILE_TIME.into()];
            walker.in_scope_of(name, |walker| walker.visit_expr(value));
        });
    }

    fn item_macro(&mut self, attributes: &[Attribute], call: &syn::Macro, reason: &str) {
        self.under(attributes, |walker| walker.output.leave(&walker.at, call.span().byte_range(), reason));
    }

    fn emit(&mut self, site: Site) {
        let is_made = self.is_mutable() && Withheld::first(&site.withheld, self.at.options).is_none();
        let tag = site.code as u8 | if site.own_arms { Code::OWN_ARMS } else { 0 };
        let key = if is_made { self.output.key(&self.at, tag) } else { 0 };
        let is_copied = !is_made && site.withheld.iter().all(|it| it.allows_copy(self.at.options));
        let observer = site.observer.filter(|_| is_copied).and_then(|new| self.emit_observer(new));
        for mut edit in site.edits {
            edit.observed_at = observer.map(|key| (key, edit.variant)).or(edit.observed_at);
            edit.withheld.splice(..0, site.withheld.iter().copied());
            let attributes = std::mem::take(&mut edit.attributes);
            self.under(&attributes, |walker| walker.output.add(&walker.at, &walker.context, key, edit));
        }
        if is_made || site.withheld.iter().all(Withheld::keeps_its_number) {
            for (operand, observed) in site.observes {
                self.at.role(operand).observed_at = Some(ObservedAt { site: key, ..observed });
            }
        }
        if is_made {
            site.rewrites.into_iter().for_each(|new| self.output.rewrite(&self.at, &self.context, key, new));
        }
    }

    /// Gives its key, unless there are no copies here.
    fn emit_observer(&mut self, rewrite: Rewrite) -> Option<u64> {
        if !self.is_mutable() || !self.at.options.copies || !self.at.function.can_be_checked {
            return None;
        }
        let key = self.output.key(&self.at, Code::Other as u8);
        self.output.rewrite(&self.at, &self.context, key, rewrite);
        self.output.doubts.observers.insert(key);
        Some(key)
    }

    /// Emits code that belongs to the function's own site.
    fn emit_for_function(&mut self, rewrite: Rewrite) {
        if self.is_mutable() {
            self.output.rewrite(&self.at, &self.context, self.at.function.site, rewrite);
        }
    }

    /// Withholds all mutants from here to the end of the current attributes' reach.
    fn freeze(&mut self, expr: &Expr, why: Withheld) {
        if let (Withheld::OutOfReach(reason), true) = (why, self.is_mutable()) {
            self.output.leave(&self.at, self.at.bytes(expr), reason);
        }
        self.context.withheld.push(why);
    }

    fn named(&mut self, name: String, owner: Option<String>, walk: impl FnOnce(&mut Self)) {
        self.path.push(name);
        let outer = std::mem::replace(&mut self.at.owner, owner);
        walk(self);
        self.at.owner = outer;
        self.path.pop();
    }

    /// A type or path, spaced alike however it was formatted.
    fn name_of(&self, node: &impl Spanned) -> String {
        let mut name = String::new();
        for word in self.at.source.words(&node.span().byte_range()) {
            if word == ">" && name.ends_with(',') {
                name.pop();
            }
            let joins_words = name.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphabetic);
            if joins_words || name.ends_with(',') {
                name.push(' ');
            }
            name += word;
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
                    syn::ImplItem::Fn(it) => walker.function(&FunctionSyntax {
                        is_default,
                        ..FunctionSyntax::new(&it.attrs, &it.sig, &it.block)
                    }),
                    syn::ImplItem::Const(item) => walker.constant(&item.attrs, &item.ident, &item.expr),
                    syn::ImplItem::Macro(it) => walker.item_macro(&it.attrs, &it.mac, IN_MACRO_CALL),
                    _ => {}
                }
            }
        });
    }

    fn visit_trait(&mut self, definition: &syn::ItemTrait) {
        self.named(definition.ident.to_string(), None, |walker| {
            for member in &definition.items {
                match member {
                    syn::TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(body), .. }) => {
                        walker.function(&FunctionSyntax::new(attrs, sig, body))
                    }
                    syn::TraitItem::Const(it @ syn::TraitItemConst { default: Some((_, value)), .. }) => {
                        walker.constant(&it.attrs, &it.ident, value)
                    }
                    syn::TraitItem::Macro(it) => walker.item_macro(&it.attrs, &it.mac, IN_MACRO_CALL),
                    _ => {}
                }
            }
        });
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Fn(it) => self.function(&FunctionSyntax::new(&it.attrs, &it.sig, &it.block)),
            Item::Impl(block) => self.under(&block.attrs, |walker| walker.visit_impl(block)),
            Item::Trait(definition) => self.under(&definition.attrs, |walker| walker.visit_trait(definition)),
            Item::Mod(syn::ItemMod { attrs, ident, content: Some((_, items)), .. }) => {
                let members = |walker: &mut Self| items.iter().for_each(|item| walker.visit_item(item));
                self.under(attrs, |walker| walker.named(ident.to_string(), None, members))
            }
            Item::Const(syn::ItemConst { attrs, ident, expr, .. })
            | Item::Static(syn::ItemStatic { attrs, ident, expr, .. }) => self.constant(attrs, ident, expr),
            Item::Macro(it) if it.ident.is_some() => {
                self.item_macro(&it.attrs, &it.mac, "it defines a macro")
            }
            Item::Macro(it) => self.item_macro(&it.attrs, &it.mac, IN_MACRO_CALL),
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
    fn visit_attribute(&mut self, _: &Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}
