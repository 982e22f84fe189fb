//! Turns a test function into an entry of the harness's registry.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Attribute, Error, Expr, GenericParam, Meta, MetaNameValue, Result, ReturnType, Signature, Token,
    Visibility,
    parse::{Parse, ParseStream},
    punctuated::Punctuated,
    spanned::Spanned,
};

/// The body stays as tokens: the compiler reports its mistakes better, and knows newer syntax.
struct Function {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: TokenStream,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        // `#[tokio::test]` above ours leaves the compiler's attribute, which would remove the function.
        attributes.retain(|attribute| !marks_test(attribute));
        let visibility = input.parse()?;
        let signature =
            input.parse().map_err(|error| Error::new(error.span(), "only a function can be a test"))?;
        Ok(Self { attributes, visibility, signature, body: input.parse()? })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature #body));
    }
}

pub fn for_stock_harness(item: TokenStream) -> TokenStream {
    let item = syn::parse2::<Function>(item.clone()).map_or(item, Function::into_token_stream);
    quote!(#[::core::prelude::v1::test] #item)
}

pub fn register(item: TokenStream) -> Result<TokenStream> {
    let function: Function = syn::parse2(item)?;
    check(&function.signature)?;
    let ignored = optional(function.attribute("ignore").map(ignore_reason));
    let should_panic = optional(function.attribute("should_panic").map(expected_message));
    let serial = function.is_serial();
    let name = &function.signature.ident;
    let text = name.to_string();
    let span = name.span().unwrap();
    let (file, line, column) = (span.file(), span.line() as u32, span.column() as u32);
    let returned = match &function.signature.output {
        ReturnType::Default => name.span(),
        ReturnType::Type(_, returned) => returned.span(),
    };
    let call = quote_spanned!(returned=> #name());
    Ok(quote! {
        #function
        ::mutest::__private::register! {
            Test {
                module: ::core::module_path!(),
                function: #text,
                place: (#file, #line, #column),
                ignored: #ignored,
                should_panic: #should_panic,
                serial: #serial,
                body: || ::mutest::__private::Termination::report(#call),
            }
        }
    })
}

impl Function {
    /// It stays on the function, where the compiler checks its form.
    fn attribute(&self, name: &str) -> Option<Meta> {
        let mut metas = self.attributes.iter().map(|attribute| &attribute.meta);
        metas.find(|meta| meta.path().is_ident(name)).cloned()
    }

    /// serial_test's attribute is either still to expand, or has wrapped the body in a call.
    fn is_serial(&self) -> bool {
        let mut names = self.attributes.iter().filter_map(|attribute| attribute.path().segments.last());
        names.any(|name| name.ident == "serial" || name.ident == "file_serial") || locks(self.body.clone())
    }
}

fn locks(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => name.to_string().contains("_serial_core"),
        TokenTree::Group(group) => locks(group.stream()),
        _ => false,
    })
}

fn marks_test(attribute: &Attribute) -> bool {
    let names: Vec<_> = attribute.path().segments.iter().map(|segment| segment.ident.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    matches!(names[..], ["test"] | ["mutest", "test"] | ["core" | "std", "prelude", _, "test"])
}

fn check(signature: &Signature) -> Result<()> {
    let name = &signature.ident;
    let mut generics = signature.generics.params.iter();
    if let Some(keyword) = signature.asyncness {
        let remedy = "give it a runtime's attribute, such as `#[tokio::test]`, in place of `#[test]`";
        Err(Error::new_spanned(keyword, format!("the test `{name}` is async: {remedy}")))
    } else if !signature.inputs.is_empty() {
        Err(Error::new_spanned(&signature.inputs, format!("the test `{name}` cannot take arguments")))
    } else if let Some(parameter) = generics.find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)))
    {
        Err(Error::new_spanned(parameter, format!("the test `{name}` cannot be generic")))
    } else {
        Ok(())
    }
}

fn ignore_reason(meta: Meta) -> Option<Expr> {
    // The compiler only warns of `#[ignore(…)]`, and ignores the test.
    if let Meta::NameValue(pair) = meta { Some(pair.value) } else { None }
}

fn expected_message(meta: Meta) -> Option<Expr> {
    match meta {
        Meta::Path(_) => None,
        Meta::NameValue(pair) => Some(pair.value),
        Meta::List(list) => {
            let pairs = list.parse_args_with(Punctuated::<MetaNameValue, Token![,]>::parse_terminated);
            pairs.ok()?.into_iter().next().map(|pair| pair.value)
        }
    }
}

/// An attribute that is absent, bare or has a text. A bare one has the empty text.
fn optional(attribute: Option<Option<Expr>>) -> TokenStream {
    match attribute {
        None => quote!(::core::option::Option::None),
        Some(None) => quote!(::core::option::Option::Some("")),
        Some(Some(text)) => quote!(::core::option::Option::Some(#text)),
    }
}
