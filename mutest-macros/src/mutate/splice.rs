//! Builds instrumented bodies from the user's own tokens, which keep their lines, hygiene and edition.

use super::{group_at, source::Source};
use mutest_core::instrument::{Body, Piece};
use proc_macro::{Delimiter, Group, Punct, Spacing, Span, TokenStream, TokenTree};
use std::{ops::Range, slice, vec};

/// Stands for the next [`Hole`] in generated code.
const HOLE: &str = "__mutest_hole";

/// Replaces each function body in `tokens` that is just as the file has it, and lists where they are.
pub fn bodies(tokens: TokenStream, source: &Source, rewritten: &mut Vec<Range<usize>>) -> TokenStream {
    let mut replace = |group: Group| {
        if let Some(body) = source.offset(group.span()).and_then(|offset| source.body_at(offset))
            && group.delimiter() == Delimiter::Brace
            && let Some(instrumented) = instrumented(&group, body, source)
        {
            source.note_rewritten(body.bytes.start);
            rewritten.push(body.bytes.clone());
            return instrumented;
        }
        let before = rewritten.len();
        let inside = bodies(group.stream(), source, rewritten);
        let group =
            if rewritten.len() == before { group } else { group_at(group.span(), group.delimiter(), inside) };
        TokenTree::Group(group).into()
    };
    let replaced = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group) => replace(group),
        other => other.into(),
    });
    replaced.collect()
}

fn instrumented(group: &Group, body: &Body, source: &Source) -> Option<TokenStream> {
    let mut reader = Reader { source, last: body.bytes.start..body.bytes.start };
    let node = reader.node(group.clone().into()).filter(|node| node.bytes == body.bytes)?;
    let mut template = Template::default();
    for piece in &body.pieces {
        match piece {
            Piece::Code(code) => template.text.extend([" ", code]),
            // Such as the return type.
            Piece::Copy(bytes) if !body.bytes.contains(&bytes.start) => {
                let code = source.catalog.source[bytes.clone()].replace("\r\n", "\n");
                template.text.extend([" ", &code, "\n"]);
            }
            Piece::Source(bytes) | Piece::Copy(bytes) => template.add(slice::from_ref(&node), bytes),
        }
    }
    let tokens = template.text.parse().expect("instrumented code is made of balanced tokens");
    Some(fill(tokens, &mut template.holes.into_iter(), group.span()))
}

/// A token and its place in the file.
struct Node {
    token: TokenTree,
    bytes: Range<usize>,
    children: Vec<Node>,
}

struct Reader<'a> {
    source: &'a Source,
    /// The latest token or delimiter.
    last: Range<usize>,
}

impl Reader<'_> {
    /// `None` if a macro made, moved or dropped a token.
    fn node(&mut self, token: TokenTree) -> Option<Node> {
        let bytes = self.source.offset(token.span())?..self.source.offset(token.span().end())?;
        let text = self.source.catalog.source.get(bytes.clone())?;
        let mut children = Vec::new();
        match &token {
            // The tokens of a lifetime, or of a doc comment, share one span.
            _ if bytes == self.last && text.starts_with(['\'', '/']) && text.len() > 1 => {}
            _ if text.starts_with("//") || text.starts_with("/*") => self.step(bytes.clone())?,
            TokenTree::Group(group) if text.starts_with(delimiters(group.delimiter())?[0]) => {
                self.step(bytes.start..bytes.start + 1)?;
                children = group.stream().into_iter().map(|token| self.node(token)).collect::<Option<_>>()?;
                self.step(bytes.end - 1..bytes.end)?;
            }
            TokenTree::Punct(mark) if text.starts_with(mark.as_char()) => self.step(bytes.clone())?,
            // The compiler normalizes non-ASCII names and the line ends in literals.
            TokenTree::Ident(_) | TokenTree::Literal(_)
                if !text.is_ascii() || text.contains('\r') || token.to_string() == text =>
            {
                self.step(bytes.clone())?;
            }
            _ => return None,
        }
        Some(Node { token, bytes, children })
    }

    fn step(&mut self, next: Range<usize>) -> Option<()> {
        let gap = self.source.catalog.source.get(self.last.end..next.start)?.trim_start();
        self.last = next;
        (gap.is_empty() || gap.starts_with("//") || gap.starts_with("/*")).then_some(())
    }
}

fn delimiters(delimiter: Delimiter) -> Option<[char; 2]> {
    match delimiter {
        Delimiter::Parenthesis => Some(['(', ')']),
        Delimiter::Brace => Some(['{', '}']),
        Delimiter::Bracket => Some(['[', ']']),
        Delimiter::None => None,
    }
}

/// Generated code with holes for the user's tokens. Only a whole body balances, so it is parsed at once.
#[derive(Default)]
struct Template {
    text: String,
    holes: Vec<Hole>,
}

enum Hole {
    Tokens(Vec<TokenTree>),
    /// The group that has just opened is the user's.
    Opened(Span),
}

impl Template {
    fn add(&mut self, nodes: &[Node], bytes: &Range<usize>) {
        let nodes = &nodes[nodes.partition_point(|node| node.bytes.end <= bytes.start)..];
        let mut run = Vec::new();
        for node in nodes.iter().take_while(|node| node.bytes.start < bytes.end) {
            let (opens, closes) = (bytes.start <= node.bytes.start, node.bytes.end <= bytes.end);
            match &node.token {
                TokenTree::Group(group) if !(opens && closes) => {
                    let [open, close] = delimiters(group.delimiter()).unwrap_or([' '; 2]);
                    self.add_run(std::mem::take(&mut run));
                    if opens {
                        self.text.push(open);
                        self.add_hole(Hole::Opened(group.span()));
                    }
                    self.add(&node.children, bytes);
                    self.text.extend(closes.then_some(close));
                }
                token => run.extend(opens.then(|| token.clone())),
            }
        }
        self.add_run(run);
    }

    fn add_run(&mut self, mut run: Vec<TokenTree>) {
        // The `=` of `x=-1` must not join whatever is generated after it.
        if let Some(TokenTree::Punct(last)) = run.last_mut() {
            let span = last.span();
            *last = Punct::new(last.as_char(), Spacing::Alone);
            last.set_span(span);
        }
        if !run.is_empty() {
            self.add_hole(Hole::Tokens(run));
        }
    }

    fn add_hole(&mut self, hole: Hole) {
        self.text.extend([" ", HOLE, " "]);
        self.holes.push(hole);
    }
}

/// Generated tokens take the span of the user's next token, and with it the user's edition.
fn fill(template: TokenStream, holes: &mut vec::IntoIter<Hole>, last: Span) -> TokenStream {
    let mut filled = Vec::new();
    let mut follows_unsafe = false;
    for mut token in template {
        let is_unsafe = matches!(&token, TokenTree::Ident(word) if word.to_string() == "unsafe");
        let is_in_unsafe_block = std::mem::replace(&mut follows_unsafe, is_unsafe) || is_unsafe;
        let span = match holes.as_slice().first() {
            // `forbid(unsafe_code)` passes over what comes from a macro.
            _ if is_in_unsafe_block => Span::call_site(),
            Some(Hole::Tokens(run)) => run[0].span(),
            Some(Hole::Opened(span)) => *span,
            None => last,
        };
        match token {
            TokenTree::Ident(name) if name.to_string() == HOLE => {
                if let Some(Hole::Tokens(run)) = holes.next() {
                    filled.extend(run);
                }
            }
            TokenTree::Group(group) => {
                filled.push(group_at(span, group.delimiter(), fill(group.stream(), holes, last)).into());
            }
            _ => {
                token.set_span(span);
                filled.push(token);
            }
        }
    }
    filled.into_iter().collect()
}
