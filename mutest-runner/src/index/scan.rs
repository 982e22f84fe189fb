//! Cuts a file into items.

use super::{
    code::Code,
    documentation::{self, ReadIncluded},
    expansion::Expansion,
    item::{Effect, Item, ItemKind, Scope, Visibility},
    syntax::bytes,
};
use mutest_core::{
    mutant::{Digest, LineIndex, Location},
    source::{self, Attributes, is},
};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, ImplItem, TraitItem, UseTree};

/// With these, code runs or is linked although nothing names it.
const UNNAMED_USES: [&str; 8] = [
    "no_mangle",
    "export_name",
    "link_section",
    "used",
    "ctor",
    "global_allocator",
    "panic_handler",
    "distributed_slice",
];
/// The macros of std by which a test fails.
const ASSERTIONS: [&str; 5] = ["assert", "assert_eq", "assert_ne", "matches", "panic"];

/// `conditions` are those under which the file is built. Call it on a deep stack.
pub fn items(text: &str, scope: &Scope, conditions: &[String], read: ReadIncluded) -> Vec<Item> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut scan = Scan { lines: LineIndex::new(text), items: Vec::new() };
    let whole = scan.lines.location(0..text.len());
    match source::parse(text, &scope.file) {
        Ok(file) => {
            let attributes = &file.attrs;
            scan.module(scope, whole, quote!(#(#conditions)* #(#attributes)*), &file.items);
        }
        Err(_) => {
            let code = Code { digest: Digest::of(text.lines()), names_anything: true, ..Code::default() };
            let item = Item::new(ItemKind::Unknown, String::new(), scope, whole, code);
            scan.items.push(Item { effect: Effect::Everywhere, ..item });
        }
    }
    if !scope.is_test_code {
        scan.items.extend(documentation::doctests(text, scope, &scan.items, read));
    }
    scan.items
}

struct Scan<'a> {
    lines: LineIndex<'a>,
    items: Vec<Item>,
}

/// The `impl` or trait around a member.
struct Block {
    owner: String,
    header: TokenStream,
    /// The place of its own item, which only a trait and a trait's `impl` have.
    item: Option<usize>,
}

impl Scan<'_> {
    /// `attributes` are also those of the modules around it.
    fn module(&mut self, scope: &Scope, location: Location, attributes: TokenStream, items: &[syn::Item]) {
        self.items.push(Item::new(
            ItemKind::Module,
            String::new(),
            scope,
            location,
            Code::of(attributes.clone()),
        ));
        for item in items {
            let scope = within(scope, super::tree::attributes(item));
            let syn::Item::Mod(module) = item else {
                self.item(&scope, item);
                continue;
            };
            if let Some((_, items)) = &module.content {
                let scope = Scope { module: format!("{}{}::", scope.module, module.ident).into(), ..scope };
                let own = &module.attrs;
                self.module(&scope, self.lines.location(bytes(item)), quote!(#attributes #(#own)*), items);
            }
        }
    }

    fn item(&mut self, scope: &Scope, item: &syn::Item) {
        let (kind, name, visibility) = match item {
            syn::Item::Fn(it) => {
                return self.function(scope, None, &it.attrs, Some(&it.vis), &it.sig, Some(&it.block));
            }
            syn::Item::Impl(block) => return self.implementation(scope, block),
            syn::Item::Trait(block) => return self.trait_definition(scope, block),
            syn::Item::Use(import) => return self.imports(scope, import, &import.tree, &TokenStream::new()),
            syn::Item::Macro(call) => return self.macro_item(scope, call),
            syn::Item::Const(it) => (ItemKind::Constant, &it.ident, &it.vis),
            syn::Item::Static(it) => (ItemKind::Constant, &it.ident, &it.vis),
            syn::Item::Struct(it) => (ItemKind::Type, &it.ident, &it.vis),
            syn::Item::Enum(it) => (ItemKind::Type, &it.ident, &it.vis),
            syn::Item::Union(it) => (ItemKind::Type, &it.ident, &it.vis),
            syn::Item::Type(it) => (ItemKind::Alias, &it.ident, &it.vis),
            _ => {
                let brings_macros = matches!(item, syn::Item::ExternCrate(it) if !it.attrs.is_empty());
                let kind = if brings_macros { ItemKind::Macro } else { ItemKind::Unknown };
                let added = self.add(kind, "", scope, item);
                added.effect = Effect::Everywhere;
                added.other_names =
                    ASSERTIONS.iter().filter(|_| brings_macros).map(|&it| it.into()).collect();
                return;
            }
        };
        let added = self.add(kind, name, scope, item);
        added.visibility = visibility_of(visibility);
        added.other_names = implemented_types(item.to_token_stream());
    }

    fn add(&mut self, kind: ItemKind, name: impl ToString, scope: &Scope, code: &dyn ToTokens) -> &mut Item {
        let tokens = code.to_token_stream();
        let location = self.lines.location(bytes(&tokens));
        let name = name.to_string().trim_start_matches("r#").into();
        let mut item = Item::new(kind, name, scope, location, Code::of(tokens.clone()));
        if kind != ItemKind::Import && has_unnamed_use(tokens) {
            item.effect = Effect::Everywhere;
        }
        self.items.push_mut(item)
    }

    fn function(
        &mut self,
        scope: &Scope,
        block: Option<&Block>,
        attributes: &[Attribute],
        visibility: Option<&syn::Visibility>,
        signature: &syn::Signature,
        body: Option<&syn::Block>,
    ) {
        let scope = within(scope, attributes);
        let kind = if Attributes::of(attributes).is_test { ItemKind::Test } else { ItemKind::Function };
        let (header, body) = (quote!(#(#attributes)* #visibility #signature), body.to_token_stream());
        let implemented = implemented_types(body.clone());
        let around = block.map(|block| &block.header);
        let whole = quote!(#header #body);
        let mut item = Item::new(
            kind,
            signature.ident.to_string().trim_start_matches("r#").into(),
            &scope,
            self.lines.location(bytes(&whole)),
            Code::of(quote!(#around #header)),
        );
        item.body = Code::of_body(signature, body);
        item.visibility = visibility.map_or(Visibility::Public, visibility_of);
        // The body decides which type stands behind an `impl Trait`.
        let hides_type = words(signature.output.to_token_stream()).iter().any(|word| word == "impl");
        item.keeps_to_itself =
            signature.constness.is_none() && !hides_type && implemented.is_empty() && !scope.is_skipped;
        item.other_names = implemented;
        if has_unnamed_use(whole) {
            item.effect = Effect::Everywhere;
        }
        self.items.push(item);
        self.join(block);
    }

    /// Makes the last item a member of the block.
    fn join(&mut self, block: Option<&Block>) {
        let (Some(block), last) = (block, self.items.len() - 1) else { return };
        let member = &mut self.items[last];
        member.owner = Some(block.owner.clone());
        member.block_distance = block.item.map(|item| last - item);
        if block.item.is_some() {
            member.visibility = Visibility::Public;
        }
    }

    fn implementation(&mut self, scope: &Scope, it: &syn::ItemImpl) {
        let header = syn::ItemImpl { items: Vec::new(), ..it.clone() }.into_token_stream();
        let owner = type_name(&it.self_ty).unwrap_or_default();
        let block = Block { owner, header, item: it.trait_.is_some().then_some(self.items.len()) };
        if it.trait_.is_some() {
            self.add(ItemKind::TraitImpl, &block.owner, scope, &block.header);
        }
        for member in &it.items {
            let (kind, name) = match member {
                ImplItem::Fn(it) => {
                    self.function(scope, Some(&block), &it.attrs, Some(&it.vis), &it.sig, Some(&it.block));
                    continue;
                }
                ImplItem::Const(it) => (ItemKind::Constant, it.ident.to_string()),
                ImplItem::Type(it) => (ItemKind::Constant, it.ident.to_string()),
                _ => (ItemKind::MacroCall, String::new()),
            };
            let header = &block.header;
            let added = self.add(kind, name, scope, member);
            added.header = Code::of(quote!(#header #member));
            if kind == ItemKind::MacroCall {
                added.other_names = vec![block.owner.clone()];
            }
            self.join(Some(&block));
        }
    }

    fn trait_definition(&mut self, scope: &Scope, it: &syn::ItemTrait) {
        let others = it.items.iter().filter(|member| !matches!(member, TraitItem::Fn(_))).cloned();
        let header = syn::ItemTrait { items: others.collect(), ..it.clone() };
        let block =
            Block { owner: it.ident.to_string(), header: TokenStream::new(), item: Some(self.items.len()) };
        self.add(ItemKind::Trait, &it.ident, scope, &header).visibility = visibility_of(&it.vis);
        for member in &it.items {
            if let TraitItem::Fn(it) = member {
                self.function(scope, Some(&block), &it.attrs, None, &it.sig, it.default.as_ref());
            }
        }
    }

    /// An item for each name, so that adding a name to a list leaves the others as they were.
    fn imports(&mut self, scope: &Scope, import: &syn::ItemUse, tree: &UseTree, path: &TokenStream) {
        let (kind, name) = match tree {
            UseTree::Path(syn::UsePath { ident, tree, .. }) => {
                return self.imports(scope, import, tree, &quote!(#path #ident::));
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.imports(scope, import, it, path));
            }
            UseTree::Glob(_) => (ItemKind::Glob, String::new()),
            UseTree::Name(it) if it.ident == "self" => {
                (ItemKind::Import, words(path.clone()).pop().unwrap_or_default())
            }
            UseTree::Name(it) => (ItemKind::Import, it.ident.to_string()),
            UseTree::Rename(it) => (ItemKind::Alias, it.rename.to_string()),
        };
        let attributes = &import.attrs;
        let added = self.add(kind, name, scope, tree);
        added.header = Code::of(quote!(#(#attributes)* #path #tree));
        added.visibility = visibility_of(&import.vis);
        added.effect = match (kind, added.visibility) {
            (ItemKind::Glob, Visibility::Private) => Effect::Module,
            (ItemKind::Glob, _) => Effect::Everywhere,
            _ if added.name == "_" => Effect::Module,
            _ => Effect::None,
        };
    }

    fn macro_item(&mut self, scope: &Scope, call: &syn::ItemMacro) {
        let tokens = call.mac.tokens.clone();
        let all = words(tokens.clone());
        let declarations =
            all.windows(2).filter(|pair| ["fn", "static", "ref", "const", "struct"].contains(&&*pair[0]));
        let mut declared = Vec::from_iter(declarations.map(|pair| pair[1].clone()));
        if let Some(name) = &call.ident {
            let added = self.add(ItemKind::Macro, name, scope, call);
            added.other_names = declared;
            added.expansion = Expansion::of(call);
            return;
        }
        // A keyword is no name, and every function would rest on one that declared `fn`.
        let is_name = |tree: &TokenTree| syn::parse2::<syn::Ident>(tree.clone().into()).is_ok();
        let arguments = tokens.clone().into_iter().filter(is_name);
        declared.extend(arguments.map(|name| name.to_string()));
        let is_test_code = scope.is_test_code || tokens.to_string().contains("# [test]");
        let added = self.add(ItemKind::MacroCall, "", &Scope { is_test_code, ..scope.clone() }, call);
        added.other_names = declared;
        added.expansion = Expansion::of(call);
        if !is_test_code {
            added.effect = Effect::Everywhere;
        }
    }
}

fn within(scope: &Scope, attributes: &[Attribute]) -> Scope {
    let own = Attributes::of(attributes);
    Scope {
        is_test_code: scope.is_test_code || own.test_only,
        conditions: scope.conditions.iter().cloned().chain(own.conditions).collect(),
        is_skipped: scope.is_skipped || own.skipped,
        ..scope.clone()
    }
}

fn visibility_of(visibility: &syn::Visibility) -> Visibility {
    match visibility {
        syn::Visibility::Public(_) => Visibility::Public,
        syn::Visibility::Restricted(_) => Visibility::Restricted,
        syn::Visibility::Inherited => Visibility::Private,
    }
}

/// The `Cart` of `&shop::Cart<T>`.
pub fn type_name(written: &syn::Type) -> Option<String> {
    match written {
        syn::Type::Reference(reference) => type_name(&reference.elem),
        syn::Type::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

fn words(tokens: TokenStream) -> Vec<String> {
    let of_tree = |tree| match tree {
        TokenTree::Group(group) => words(group.stream()),
        TokenTree::Ident(word) => vec![word.to_string()],
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_tree).collect()
}

/// The words in the headers of the `impl` blocks that stand anywhere in this code.
fn implemented_types(tokens: TokenStream) -> Vec<String> {
    let trees = Vec::from_iter(tokens);
    let mut found = Vec::new();
    for (at, tree) in trees.iter().enumerate() {
        let starts_item = at == 0 || is(&trees[at - 1], ";") || matches!(trees[at - 1], TokenTree::Group(_));
        if let TokenTree::Group(group) = tree {
            found.extend(implemented_types(group.stream()));
        } else if is(tree, "impl") && starts_item {
            let header = trees[at..].iter().take_while(|tree| !matches!(tree, TokenTree::Group(_)));
            found.extend(header.map(ToString::to_string).filter(|word| word.starts_with(char::is_uppercase)));
        }
    }
    found
}

fn has_unnamed_use(tokens: TokenStream) -> bool {
    let is_sign = |word: &String| UNNAMED_USES.contains(&&**word);
    let trees = Vec::from_iter(tokens);
    trees.iter().enumerate().any(|(at, tree)| match tree {
        TokenTree::Group(group) if at > 0 && is(&trees[at - 1], "#") => {
            words(group.stream()).iter().take(2).any(is_sign)
        }
        TokenTree::Group(group) => has_unnamed_use(group.stream()),
        _ => is(tree, "submit") && trees.get(at + 1).is_some_and(|next| is(next, "!")),
    })
}
