//! Cuts Rust files into the functions that matter only to those who run them, and the rest.
//! What is in doubt stays in the rest, on which every verdict rests.

use super::{tokens::Tokens, vocabulary::Vocabulary};
use mutest_core::mutant::Digest;
use std::ops::Range;

/// No macro stands behind these, so none can make code of the doc comments beside them.
const INERT_ATTRIBUTES: [&str; 10] =
    ["inline", "cold", "must_use", "cfg", "allow", "expect", "deprecated", "track_caller", "doc", "rustfmt"];

pub struct Parts {
    /// In the order in which they were asked for. `None` for one that stays in the rest.
    pub bodies: Vec<Option<Digest>>,
    pub tests: Vec<Option<Digest>>,
    /// The doc comments of the functions that were cut out, which only doctests rest on.
    pub docs: Digest,
    pub rest: Digest,
}

/// `bodies` are the bytes of the braces that note their entry, and `tests` those of tests from `fn` on.
pub fn cut(file: &Tokens, bodies: &[Range<usize>], tests: &[Range<usize>], workspace: &Vocabulary) -> Parts {
    let mut cutter = Cutter { file, workspace, pieces: pieces(file, workspace), docs: Vec::new() };
    let bodies = bodies.iter().map(|bytes| cutter.body(file.within(bytes))).collect();
    let tests = tests.iter().map(|bytes| cutter.test(file.within(bytes))).collect();
    Parts { bodies, tests, docs: Digest::of(&cutter.docs), rest: digest(&cutter.pieces) }
}

/// All that one token means to the compiler. It is empty once it has been cut out.
#[derive(Default)]
struct Piece<'a> {
    /// What stands before it, if that holds a doc comment.
    docs: &'a str,
    text: &'a str,
    /// `&&` is not `& &`.
    is_joined: bool,
    /// Its line and column, if the program can learn them.
    place: Option<Box<str>>,
}

fn pieces<'a>(file: &'a Tokens, workspace: &Vocabulary) -> Vec<Piece<'a>> {
    let lines = mutest_core::mutant::LineIndex::new(&file.text);
    let is_operator = |text: &str| text.starts_with(|mark| "+-*/%^!&|<>=.:".contains(mark));
    let piece = |at: usize| {
        let (gap, text) = (file.gap_before(at), file.word(at));
        Piece {
            docs: if has_docs(gap) { gap.trim() } else { "" },
            text,
            is_joined: gap.is_empty() && is_operator(text) && is_operator(file.before(at, 1)),
            place: workspace
                .tells_its_place(file, at)
                .then(|| format!("{:?}", lines.position(file.start(at))).into()),
        }
    };
    // One more, for the comments that end the file.
    (0..=file.len()).map(piece).collect()
}

fn has_docs(gap: &str) -> bool {
    gap.contains('/') && ["///", "//!", "/**", "/*!"].iter().any(|start| gap.contains(start))
}

fn digest(pieces: &[Piece]) -> Digest {
    let parts = pieces.iter().flat_map(|Piece { docs, text, is_joined, place }| {
        [*docs, if *is_joined { "\0" } else { "" }, *text, place.as_deref().unwrap_or_default()]
    });
    Digest::of(parts.filter(|part| !part.is_empty()))
}

struct Cutter<'a> {
    file: &'a Tokens,
    workspace: &'a Vocabulary<'a>,
    pieces: Vec<Piece<'a>>,
    docs: Vec<&'a str>,
}

impl Cutter<'_> {
    fn body(&mut self, braces: Range<usize>) -> Option<Digest> {
        let file = self.file;
        let header = file.item_start(braces.start)..braces.start;
        // The body decides which type stands behind an `impl Trait`.
        let arrow = header.clone().find(|&at| file.word(at) == "-" && file.word(at + 1) == ">");
        let hides_type = arrow.is_some_and(|arrow| file.has(arrow..header.end, "impl"));
        let is_body = file.word(braces.start) == "{" && file.group_end(braces.start) == braces.end;
        if !is_body || !file.has(header.clone(), "fn") || hides_type || !self.keeps_to_itself(&braces) {
            return None;
        }
        let mut attributes = header.clone().filter(|&at| file.word(at) == "#").map(|at| file.word(at + 2));
        if attributes.all(|name| INERT_ATTRIBUTES.contains(&name)) && !self.follows_inner_docs(header.start) {
            let docs = self.pieces[header].iter_mut().map(|piece| std::mem::take(&mut piece.docs));
            self.docs.extend(docs.filter(|docs| !docs.is_empty()));
        }
        Some(self.take(braces.start + 1..braces.end - 1))
    }

    fn test(&mut self, function: Range<usize>) -> Option<Digest> {
        let file = self.file;
        let whole = file.item_start(function.start)..function.end;
        let is_function = file.word(function.start) == "fn" && file.before(function.end, 1) == "}";
        let is_public = file.has(whole.start..function.start, "pub");
        if !is_function
            || !self.keeps_to_itself(&(function.start + 1..function.end))
            || self.workspace.has_global_effect(file, whole.start..function.start)
            || self.workspace.may_be_called(file, function.start + 1, is_public)
            // It has been cut out already, or a part of it has.
            || self.pieces[whole.clone()].iter().any(|piece| piece.text.is_empty())
        {
            return None;
        }
        let before = std::mem::take(&mut self.pieces[whole.start].docs);
        let own = self.take(whole.clone());
        if self.follows_inner_docs(whole.start) {
            self.pieces[whole.start].docs = before;
        }
        Some(Digest::of([before, &own.to_string()]))
    }

    /// A doc comment inside may hold a doctest.
    fn keeps_to_itself(&self, code: &Range<usize>) -> bool {
        self.pieces[code.clone()].iter().all(|piece| piece.docs.is_empty())
            && !self.file.has(code.clone(), "$")
            && !self.workspace.has_global_effect(self.file, code.clone())
    }

    fn follows_inner_docs(&self, at: usize) -> bool {
        ["//!", "/*!"].iter().any(|start| self.file.gap_before(at).contains(start))
    }

    fn take(&mut self, tokens: Range<usize>) -> Digest {
        let taken = digest(&self.pieces[tokens.clone()]);
        self.pieces[tokens].fill_with(Piece::default);
        taken
    }
}
