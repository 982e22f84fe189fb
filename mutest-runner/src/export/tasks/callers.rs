//! The public functions through which a test can reach a private one. It goes by names and by coverage.

use crate::{
    index::{Graph, Item, ItemId, ItemKind, Visibility},
    report::{Report, TestId},
};
use mutest_core::mutant::Function;
use std::collections::{BTreeMap, HashSet, VecDeque};

const MOST_NAMED: usize = 3;

pub struct Callers<'a>(BTreeMap<ItemId, Node<'a>>);

struct Node<'a> {
    file: &'a str,
    function: &'a Function,
    is_public: bool,
    tests: HashSet<TestId>,
    callers: Vec<ItemId>,
}

impl<'a> Callers<'a> {
    pub fn of(report: &'a Report) -> Self {
        let graph = Graph::of_files(report.files.iter().map(|(path, file)| (&**path, &*file.source)));
        let is_private_type =
            |item: &&Item| item.kind == ItemKind::Type && item.visibility != Visibility::Public;
        let private_types: HashSet<_> =
            graph.ids().map(|id| &graph[id]).filter(is_private_type).map(|it| &it.name).collect();
        let mut nodes = BTreeMap::new();
        for (path, file) in &report.files {
            for function in &file.functions {
                let Some(id) = graph.at(path, function.location).next() else { continue };
                let Item { name, owner, visibility, .. } = &graph[id];
                let is_visible = *visibility == Visibility::Public || name == "main";
                let is_public =
                    is_visible && owner.as_ref().is_none_or(|owner| !private_types.contains(owner));
                let mutants = file.mutants.iter().filter(|mutant| mutant.function == function.name);
                let tests = mutants.flat_map(|mutant| mutant.covered_by.iter().copied()).collect();
                nodes.entry(id).or_insert(Node {
                    file: path,
                    function,
                    is_public,
                    tests,
                    callers: Vec::new(),
                });
            }
        }
        for caller in Vec::from_iter(nodes.keys().copied()) {
            for called in graph.called_by(caller) {
                nodes.entry(called).and_modify(|node| node.callers.push(caller));
            }
        }
        Self(nodes)
    }

    /// The nearest, with their files. None if the function is public itself.
    pub fn public(&self, file: &str, function: &str) -> Vec<(&'a str, &'a Function)> {
        let is_start = |node: &Node| node.file == file && node.function.name == function && !node.is_public;
        let mut queue =
            VecDeque::from_iter(self.0.iter().filter(|(_, node)| is_start(node)).map(|(&id, _)| id));
        let mut seen = HashSet::<_>::from_iter(queue.clone());
        let mut found = Vec::new();
        while let Some(callee) = queue.pop_front().map(|id| &self.0[&id]) {
            if callee.is_public {
                found.push((callee.file, callee.function));
                continue;
            }
            let may_call = |caller: &Node| {
                callee.tests.is_empty() || caller.tests.is_empty() || !callee.tests.is_disjoint(&caller.tests)
            };
            queue.extend(callee.callers.iter().filter(|&id| may_call(&self.0[id]) && seen.insert(*id)));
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
            ("Table::get", "pub fn get(&self) -> u8 { 1 }", "x"),
            ("rate", "pub(crate) fn rate() -> u8 { Table.get() + 2 }", "x"),
            ("price", "pub fn price() -> u8 { rate() + 3 }", "x"),
            ("other", "pub fn other(map: Map) -> u8 { map.get() + 4 }", "y"),
        ];
        let [method, others @ ..] = functions.map(|(_, code, _)| code);
        let mut draft =
            Draft::of(&format!("struct Table;\nimpl Table {{ {method} }}\n{}", others.join("\n")));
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
