//! The public functions through which a test can reach a private one. It goes by names and by coverage.

use crate::report::{Report, TestId};
use mutest_core::mutant::{Function, LineIndex};
use std::collections::{HashMap, HashSet, VecDeque};

const MOST_NAMED: usize = 3;

pub struct Callers<'a> {
    nodes: Vec<Node<'a>>,
    /// By word, the functions whose code has it.
    mentions: HashMap<&'a str, Vec<usize>>,
}

struct Node<'a> {
    file: &'a str,
    source: &'a str,
    function: &'a Function,
    is_public: bool,
    tests: HashSet<TestId>,
}

/// The type and the last name of `tiers::<Cart<T> as Display>::fmt`.
fn names(function: &str) -> (Option<&str>, &str) {
    let (path, name) = function.rsplit_once("::").unwrap_or(("", function));
    (words(path).find(|word| word.starts_with(char::is_uppercase)), words(name).next().unwrap_or(name))
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

impl<'a> Callers<'a> {
    pub fn of(report: &'a Report) -> Self {
        let lines = report.files.values().flat_map(|file| file.source.lines()).map(str::trim_start);
        let unexported = lines.map(|line| {
            line.strip_prefix("pub(").and_then(|it| Some(it.split_once(") ")?.1)).unwrap_or(line)
        });
        let declared =
            unexported.filter_map(|line| line.strip_prefix("struct ").or(line.strip_prefix("enum ")));
        let private_types = HashSet::<_>::from_iter(declared.filter_map(|rest| words(rest).next()));
        let mut callers = Self { nodes: Vec::new(), mentions: HashMap::new() };
        for (path, file) in &report.files {
            let (source, index) = (&*file.source, LineIndex::new(&file.source));
            for function in &file.functions {
                let Some(bytes) = index.bytes(function.location) else { continue };
                let (owner, name) = names(&function.name);
                let keyword = bytes.start + source[bytes.clone()].find(&format!("fn {name}")).unwrap_or(0);
                let qualifiers = source[..keyword].rsplit(['\n', '}', ';']).next().unwrap_or_default();
                let is_visible =
                    qualifiers.contains("pub ") || function.name.contains(" as ") || name == "main";
                let code = source[keyword..bytes.end].lines().flat_map(|line| line.split("//").next());
                for word in HashSet::<_>::from_iter(code.flat_map(words)) {
                    callers.mentions.entry(word).or_default().push(callers.nodes.len());
                }
                let mutants = file.mutants.iter().filter(|mutant| mutant.function == function.name);
                callers.nodes.push(Node {
                    file: path,
                    source,
                    function,
                    is_public: is_visible && owner.is_none_or(|owner| !private_types.contains(owner)),
                    tests: mutants.flat_map(|mutant| mutant.covered_by.iter().copied()).collect(),
                });
            }
        }
        callers
    }

    /// The nearest, with their files. None if the function is public itself.
    pub fn public(&self, file: &str, function: &str) -> Vec<(&'a str, &'a Function)> {
        let start = self.nodes.iter().position(|node| node.file == file && node.function.name == function);
        let start = start.filter(|&start| !self.nodes[start].is_public);
        let (mut queue, mut seen, mut found) =
            (VecDeque::from_iter(start), HashSet::<_>::from_iter(start), Vec::new());
        while let Some(callee) = queue.pop_front().map(|at| &self.nodes[at]) {
            if callee.is_public {
                found.push((callee.file, callee.function));
                continue;
            }
            let (owner, name) = names(&callee.function.name);
            let may_call = |caller: &Node| {
                let is_contradicted = !callee.tests.is_empty()
                    && !caller.tests.is_empty()
                    && callee.tests.is_disjoint(&caller.tests);
                !is_contradicted && owner.is_none_or(|owner| caller.source.contains(owner))
            };
            let callers = self.mentions.get(name).into_iter().flatten().copied();
            queue.extend(callers.filter(|&at| may_call(&self.nodes[at]) && seen.insert(at)));
        }
        found.into_iter().take(MOST_NAMED).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Status, sample::Draft};

    #[test]
    fn a_private_function_is_reached_through_the_public_ones_that_share_its_tests() {
        let functions = [
            ("Table::get", "    pub fn get(&self) -> u8 { 1 }", "x"),
            ("rate", "pub(crate) fn rate() -> u8 { Table.get() + 2 }", "x"),
            ("price", "pub fn price() -> u8 { rate() + 3 }", "x"),
            ("other", "pub fn other(map: Map) -> u8 { map.get() + 4 }", "y"),
        ];
        let mut draft =
            Draft::of(&format!("struct Table;\n{}", functions.map(|(_, code, _)| code).join("\n")));
        for (number, (name, code, test)) in (1..).zip(functions) {
            draft.function(name, code);
            let test = draft.test(test, None);
            draft.mutant(&format!("{number} }}"), "0 }", Status::Survived).covered_by = vec![test];
        }
        let report = draft.report();
        let public = |name| {
            Vec::from_iter(Callers::of(&report).public("src/lib.rs", name).iter().map(|it| &*it.1.name))
        };
        assert_eq!(
            [public("Table::get"), public("rate"), public("price")],
            [vec!["price"], vec!["price"], vec![]]
        );
    }
}
