//! Which files may name a constant. It reads comments too, since doctests are written in them.

use super::syntax::is_name_character;
use crate::mutant::Digest;
use std::collections::HashMap;

/// Each word in capitals, with the text that holds it if there is just one.
#[derive(Debug, Default)]
pub struct Capitals(HashMap<String, Option<Digest>>);

impl Capitals {
    pub fn learn(&mut self, text: &str) {
        let file = Some(Digest::of([text]));
        let is_capitals = |it: &&str| it.starts_with(char::is_uppercase) && !it.contains(char::is_lowercase);
        for word in text.split(|it| !is_name_character(it)).filter(is_capitals) {
            self.0.entry(word.into()).or_insert(file).take_if(|known| Some(*known) != file);
        }
    }

    pub fn is_in_one_file(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Option::is_some)
    }
}
