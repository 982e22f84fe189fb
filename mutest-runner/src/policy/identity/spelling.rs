//! Code with the names taken out that a refactoring may change.

use super::words::{Kind, Word, is_name_part, words};
use mutest_core::mutant::Digest;

/// Gives what stands for a word, if not the word itself.
pub type Naming<'n> = &'n dyn Fn(&Word) -> Option<String>;

/// What stands for any name that tells nothing.
pub const BLANK: &str = "$";

pub fn spell(word: &Word, naming: Naming) -> String {
    if word.kind != Kind::Literal {
        return naming(word).unwrap_or_else(|| word.text.into());
    }
    // A format string names variables too.
    let mut parts = word.text.split('{');
    let first = parts.next().unwrap_or_default().replace('\r', "");
    parts.fold(first, |spelled, part| {
        let (text, rest) = part.split_at(part.find(|next| !is_name_part(next)).unwrap_or(part.len()));
        let name = naming(&Word { text, kind: Kind::Variable, ..*word });
        format!("{spelled}{{{}{}", name.as_deref().unwrap_or(text), rest.replace('\r', ""))
    })
}

pub fn shape(words: &[Word], naming: Naming) -> Digest {
    Digest::of(words.iter().filter(|word| word.is_stable()).map(|word| spell(word, naming)))
}

pub fn stable_length(words: &[Word]) -> usize {
    words.iter().filter(|word| word.is_stable()).count()
}

/// The words of these kinds, each once, in the order in which they first occur.
pub fn names<'a>(words: &[Word<'a>], kinds: &[Kind]) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    words
        .iter()
        .filter(|word| kinds.contains(&word.kind) && seen.insert(word.text))
        .map(|word| word.text)
        .collect()
}

/// A variable's place among `variables`, which no renaming changes.
pub fn numbered(variables: &[&str], word: &Word) -> Option<String> {
    // Out of its context, as in a replacement, a variable can look like a function.
    let may_be_one = matches!(word.kind, Kind::Variable | Kind::Call);
    variables.iter().position(|name| may_be_one && *name == word.text).map(|index| format!("{BLANK}{index}"))
}

/// What a mutant takes out and what it puts in, without the words that it leaves at either end.
pub fn edit(original: &[Word], replacement: &str, naming: Naming) -> Digest {
    let replacement = words(replacement);
    let (mut old, mut new) = (original, &replacement[..]);
    while let ([one, old_rest @ ..], [other, new_rest @ ..]) = (old, new)
        && one.text == other.text
    {
        (old, new) = (old_rest, new_rest);
    }
    while let ([old_rest @ .., one], [new_rest @ .., other]) = (old, new)
        && one.text == other.text
    {
        (old, new) = (old_rest, new_rest);
    }
    joined([shape(old, naming), shape(new, naming)], 0)
}

pub fn joined<const N: usize>(digests: [Digest; N], number: usize) -> Digest {
    Digest::of(digests.iter().map(|digest| digest.bits()).chain([number as u64]).map(u64::to_le_bytes))
}
