//! The functions that hand values to what the search does not look at, such as a mock or a channel.
//! That a mutant gives the same results through one of them says nothing of what it does.

use super::{Calls, Definition, Function, Source};
use crate::search::code;
use quote::{ToTokens, quote};
use syn::{Item, TraitItem};

const SENDING: [&str; 6] = [".await", " print!(", " println!(", ".send(", ".try_send(", ".execute("];
/// Through a parameter of these types, the caller is told more than the result.
const RECEIVING: [&str; 7] = ["Fn", "FnMut", "FnOnce", "Cell", "RefCell", "Mutex", "RwLock"];

impl Source {
    pub fn functions_with_effects(&self) -> Vec<&Function> {
        self.numbers_with_effects().map(|number| &self.functions[number]).collect()
    }

    /// With all that may call them.
    pub fn functions_leading_to_effects(&self) -> Vec<&Function> {
        let distances = Calls::of(self).distances(self.numbers_with_effects());
        self.functions.iter().zip(distances).filter_map(|(function, far)| far.map(|_| function)).collect()
    }

    fn numbers_with_effects(&self) -> impl Iterator<Item = usize> {
        let faked = Vec::from_iter(self.types.iter().flat_map(|it| faked_methods(it, self)));
        (0..self.functions.len()).filter(move |&number| has_effects(&self.functions[number], &faked))
    }
}

fn has_effects(function: &Function, faked: &[&syn::Ident]) -> bool {
    let syn::Signature { inputs, generics, .. } = &function.signature;
    let bounds = &generics.where_clause;
    let taken = quote!(#inputs #generics #bounds).to_string();
    let is_faked = |word: &code::Word| word.is_member && faked.iter().any(|method| *method == word.name);
    !function.scope.test_only
        && (SENDING.iter().any(|call| function.body.contains(call))
            || code::words(&taken).iter().any(|word| RECEIVING.contains(&word.name))
            || code::words(&function.body).iter().any(is_faked))
}

/// Those of a trait that the tests implement or mock.
fn faked_methods<'a>(definition: &'a Definition<Item>, source: &Source) -> Vec<&'a syn::Ident> {
    let Item::Trait(declared) = &definition.content else { return Vec::new() };
    let is_mocked = declared.attrs.iter().any(|it| it.to_token_stream().to_string().contains("mock"));
    let has_fake = source.implementations.iter().any(|it| it.name == definition.name && it.scope.test_only);
    let name = |member: &'a TraitItem| match member {
        TraitItem::Fn(method) if is_mocked || has_fake => Some(&method.sig.ident),
        _ => None,
    };
    declared.items.iter().filter_map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_has_effects_if_it_tells_a_fake_a_channel_or_a_closure() {
        let source = Source::of_library(
            "pub trait Mail { fn post(&self, to: &str); }
            pub trait Shape { fn area(&self) -> u8; }
            #[cfg_attr(test, mockall::automock)] pub trait Store { fn put(&self, n: u8); }
            pub fn mails(mail: &dyn Mail) { mail.post(\"a\") }
            pub fn stores(store: &dyn Store) { store.put(1) }
            pub fn queues(to: &Sender<u8>) { _ = to.send(1); }
            pub fn tells<F>(mut to: F) where F: FnMut(u8) { to(1) }
            pub fn sets(cell: &std::cell::Cell<u8>) { cell.set(1) }
            pub fn greets(mail: &dyn Mail) { mails(mail) }
            pub fn measures(shape: &dyn Shape) -> u8 { shape.area() }
            #[cfg(test)] mod tests { impl Mail for () { fn post(&self, _: &str) { println!() } } }",
        );
        let names = |all: Vec<&Function>| Vec::from_iter(all.iter().map(|it| it.name.clone())).join(" ");
        assert_eq!(names(source.functions_with_effects()), "mails stores queues tells sets");
        assert_eq!(names(source.functions_leading_to_effects()), "mails stores queues tells sets greets");
    }
}
