//! Fills the model from the crates' files.

use super::{
    Crate, Definition, Function, Import, Owner, ReadyValue, Scope, Source, Ty, crates, imported, type_name,
};
use crate::{search::code, workspace::Workspace};
use mutest_core::source::{self, Attributes};
use syn::{Attribute, ImplItem, Item, Signature, Visibility, spanned::Spanned};

impl Source {
    pub fn of(workspace: &Workspace) -> Self {
        Self::of_crates(crates::of(workspace))
    }

    pub fn of_crates(crates: Vec<Crate>) -> Self {
        let mut index = Self::default();
        for (number, krate) in crates.iter().enumerate() {
            for file in &krate.files {
                let text = file.text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
                let Ok(syntax) = source::parse(&text, &file.name) else { continue };
                let test_only = file.test_only || krate.is_integration_test;
                let scope = Scope {
                    krate: number,
                    file: file.name.clone(),
                    module: file.module.clone(),
                    depth: 0,
                    test_only,
                };
                index.add(&syntax.items, &scope, &text);
            }
        }
        for (number, function) in index.functions.iter().enumerate() {
            index.by_name.entry(function.name.clone()).or_default().push(number);
            let Function { scope, body, is_test, conditions, .. } = function;
            if *is_test
                && conditions.is_empty()
                && !["use ", "struct ", "enum ", "type "].iter().any(|it| body.contains(it))
            {
                let words = code::words(body)
                    .into_iter()
                    .filter(|it| it.qualifier.is_none() && it.name.starts_with(char::is_uppercase));
                let module = index.modules.entry((scope.krate, scope.module.clone())).or_default();
                module.types_in_use.extend(words.map(|it| it.name.to_owned()));
            }
        }
        for definition in &mut index.types {
            definition.derived = derived(crate::index::tree::attributes(&definition.content));
        }
        Self { crates, ..index }
    }

    fn add(&mut self, items: &[Item], scope: &Scope, text: &str) {
        fn define<T>(
            scope: &Scope,
            name: impl ToString,
            visibility: &Visibility,
            content: T,
        ) -> Definition<T> {
            Definition {
                scope: scope.clone(),
                name: name.to_string(),
                is_public: is_public(visibility),
                content,
                derived: Vec::new(),
            }
        }
        let hidden = &Visibility::Inherited;
        for item in items {
            match item {
                Item::Fn(it) => {
                    self.add_function(scope, &it.attrs, &it.sig, &it.block, text).is_public =
                        is_public(&it.vis)
                }
                Item::Impl(block) => {
                    let implements = block.trait_.as_ref().map(|(path, _)| path.clone());
                    let self_type = (*block.self_ty).clone();
                    self.implementations.extend(
                        implements
                            .iter()
                            .map(|it| define(scope, code::name_of(it), hidden, self_type.clone())),
                    );
                    let owner = Owner { self_type, generics: block.generics.clone(), implements };
                    for member in &block.items {
                        if let (ImplItem::Const(it), Some(name)) = (member, type_name(&block.self_ty)) {
                            let ty = Ty::of(&it.ty).substituted("Self", &Ty::of(&block.self_ty));
                            let value = ReadyValue { code: format!("{name}::{}", it.ident), ty };
                            self.ready_values.push(define(scope, name, &it.vis, value));
                        }
                        let ImplItem::Fn(it) = member else { continue };
                        let function = self.add_function(
                            scope,
                            &[&*block.attrs, &it.attrs].concat(),
                            &it.sig,
                            &it.block,
                            text,
                        );
                        function.is_public = is_public(&it.vis) || owner.implements.is_some();
                        function.owner = Some(owner.clone());
                    }
                }
                Item::Trait(block) => {
                    self.types.push(define(scope, &block.ident, &block.vis, item.clone()));
                    let implements = Some(syn::Path::from(block.ident.clone()));
                    // A provided method is called on whatever implements the trait.
                    let owner = Owner {
                        self_type: syn::parse_quote!(impl #implements),
                        generics: block.generics.clone(),
                        implements,
                    };
                    for member in &block.items {
                        let syn::TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(body), .. }) =
                            member
                        else {
                            continue;
                        };
                        let function = self.add_function(scope, attrs, sig, body, text);
                        (function.is_public, function.owner) = (is_public(&block.vis), Some(owner.clone()));
                    }
                }
                Item::Mod(module) => {
                    let path = format!("{}{}::", scope.module, module.ident);
                    self.modules.entry((scope.krate, path.clone())).or_default().is_public =
                        is_public(&module.vis);
                    let test_only = scope.test_only || Attributes::of(&module.attrs).test_only;
                    let inner = Scope { module: path, depth: scope.depth + 1, test_only, ..scope.clone() };
                    module.content.iter().for_each(|(_, items)| self.add(items, &inner, text));
                }
                Item::Use(import) => {
                    let module = self.modules.entry((scope.krate, scope.module.clone())).or_default();
                    let is_public = is_public(&import.vis);
                    let all = imported(&import.tree, "").into_iter();
                    module.imports.extend(all.map(|(name, path)| Import { name, path, is_public }));
                    let end = import.semi_token.span;
                    if scope.test_only && ends_line(text, end) {
                        module.end_of_imports = Some(end.end().line as u32);
                    }
                }
                Item::Struct(it) => {
                    self.types.push(define(scope, &it.ident, &it.vis, item.clone()));
                    self.functions.extend(derived_default(it, scope));
                }
                Item::Enum(it) => self.types.push(define(scope, &it.ident, &it.vis, item.clone())),
                Item::Type(it) => self.types.push(define(scope, &it.ident, &it.vis, item.clone())),
                Item::Const(it) => {
                    let value = ReadyValue { code: it.ident.to_string(), ty: Ty::of(&it.ty) };
                    self.ready_values.push(define(scope, &it.ident, &it.vis, value));
                    self.constants.push(define(scope, &it.ident, &it.vis, code::of(&it.expr, text).into()))
                }
                Item::Static(it) => {
                    let declaration =
                        &text[it.static_token.span.byte_range().start..it.eq_token.span.byte_range().start];
                    self.statics.push(define(scope, &it.ident, &it.vis, declaration.into()));
                    self.constants.push(define(scope, &it.ident, &it.vis, code::of(&it.expr, text).into()))
                }
                Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                    self.macros.push(define(scope, name, hidden, code::of(&mac.tokens, text).into()));
                }
                _ => {}
            }
        }
    }

    fn add_function(
        &mut self,
        scope: &Scope,
        attributes: &[Attribute],
        signature: &Signature,
        body: &syn::Block,
        text: &str,
    ) -> &mut Function {
        let (start, end) = (signature.ident.span(), body.brace_token.span.close());
        let Attributes { test_only, conditions, is_test, .. } = Attributes::of(attributes);
        let is_one_of = |it: &Attribute, names: &[&str]| names.iter().any(|name| it.path().is_ident(name));
        let others =
            attributes.iter().filter(|it| !is_one_of(it, &["doc", "cfg", "allow", "expect", "deny"]));
        let docs = attributes.iter().filter(|it| is_one_of(it, &["doc"]));
        let of_parameter = |input: &syn::FnArg| match input {
            syn::FnArg::Typed(it) => it.attrs.iter().map(|it| code::of(it, text).into()).collect(),
            syn::FnArg::Receiver(_) => Vec::new(),
        };
        self.functions.push_mut(Function {
            scope: Scope { test_only: scope.test_only || test_only, ..scope.clone() },
            name: signature.ident.to_string(),
            is_public: false,
            is_deprecated: attributes.iter().any(|attribute| attribute.path().is_ident("deprecated")),
            is_test,
            attributes: others.map(|it| code::of(it, text).into()).collect(),
            parameter_attributes: signature.inputs.iter().map(of_parameter).collect(),
            docs: docs.map(|it| quote::ToTokens::to_token_stream(it).to_string()).collect(),
            body_line: body.brace_token.span.open().start().line as u32,
            signature: signature.clone(),
            owner: None,
            conditions,
            body: text[body.brace_token.span.span().byte_range()].into(),
            lines: start.start().line as u32..=end.end().line as u32,
            ends_its_line: ends_line(text, end),
        })
    }
}

/// Whether nothing but a comment follows.
pub fn ends_line(text: &str, last: proc_macro2::Span) -> bool {
    let rest = text[last.byte_range().end..].lines().next().unwrap_or_default().trim();
    rest.is_empty() || rest.starts_with("//")
}

fn derived(attributes: &[Attribute]) -> Vec<String> {
    let lists = attributes
        .iter()
        .filter(|it| it.path().is_ident("derive"))
        .filter_map(|it| it.meta.require_list().ok());
    lists.flat_map(|list| list.tokens.clone()).map(|it| it.to_string()).collect()
}

/// It is often a type's only constructor. It stands on no line, so it holds no mutant.
fn derived_default(item: &syn::ItemStruct, scope: &Scope) -> Option<Function> {
    let (name, generics) = (&item.ident, item.generics.clone());
    derived(&item.attrs).iter().any(|it| it == "Default").then(|| Function {
        name: "default".into(),
        owner: Some(Owner {
            self_type: syn::parse_quote!(#name),
            generics,
            implements: Some(syn::parse_quote!(Default)),
        }),
        ..Function::blank(scope)
    })
}

pub(super) fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}
