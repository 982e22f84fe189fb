//! Keeps out of a name the variables that only a reader of the function's body would know.

use crate::search::{Source, code, source::Ty};
use mutest_core::mutant::Mutant;
use syn::visit::Visit;

/// The variables and private fields around a mutant that no signature, test or documentation speaks of.
#[derive(Default)]
pub struct PrivateWords(Vec<String>);

impl PrivateWords {
    pub fn around(mutant: &Mutant, source: &Source) -> Self {
        let mut found = Self::default();
        let Some(function) = source.function_at(&mutant.file, mutant.location.start.line) else {
            return found;
        };
        found.visit_signature(&function.signature);
        syn::parse_str(&function.body).iter().for_each(|body| found.visit_block(body));
        found.0.sort();
        found.0.dedup();
        found.0.retain(|name| !is_public(name, source));
        found
    }

    /// Whether these words of a name hold one.
    pub fn are_in(&self, words: &str) -> bool {
        self.0.iter().any(|name| format!("_{words}_").contains(&format!("_{name}_")))
    }
}

impl Visit<'_> for PrivateWords {
    fn visit_pat_ident(&mut self, variable: &syn::PatIdent) {
        // A shorter one, such as `is`, could be any word of a name.
        self.0.extend(Some(variable.ident.to_string()).filter(|it| it.len() > 2));
    }

    fn visit_member(&mut self, member: &syn::Member) {
        if let syn::Member::Named(field) = member {
            self.0.push(field.to_string());
        }
    }
}

fn is_public(name: &str, source: &Source) -> bool {
    let phrase = format!(" {} ", name.replace('_', " "));
    let is_documented = |docs: &str| {
        format!(" {} ", docs.to_lowercase().replace(|it: char| !it.is_alphanumeric(), " ")).contains(&phrase)
    };
    let is_in_function = source.functions.iter().any(|function| {
        let is_parameter = || function.parameters().iter().any(|(own, _)| own == name);
        let is_in_test = || function.body.contains(name) && code::free_names(&function.body).contains(name);
        is_documented(&function.docs)
            || function.is_public && (function.name == name || is_parameter())
            || function.is_test && is_in_test()
    });
    let mut fields =
        source.types.iter().filter(|it| it.is_public).flat_map(|it| it.fields("", &Ty::default()));
    is_in_function || fields.any(|field| field.is_public && field.name == name)
}
