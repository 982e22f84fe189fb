//! The variables in scope, which a long function has by the thousand.

use super::scope::Local;
use std::{collections::HashMap, ops::Deref};

/// As a slice, they have the innermost last.
#[derive(Default)]
pub struct Locals {
    all: Vec<Local>,
    /// The positions of those that have each name.
    by_name: HashMap<String, Vec<usize>>,
}

impl Locals {
    /// Of the one that this name means.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name)?.last().copied()
    }

    /// Whether no later one has taken its name.
    pub fn is_visible(&self, local: &Local) -> bool {
        self.position(&local.name).is_some_and(|position| std::ptr::eq(&self.all[position], local))
    }

    pub fn push(&mut self, local: Local) {
        self.by_name.entry(local.name.clone()).or_default().push(self.all.len());
        self.all.push(local);
    }

    pub fn truncate(&mut self, length: usize) {
        for gone in self.all.drain(length..) {
            self.by_name.get_mut(&gone.name).map(Vec::pop);
        }
    }

    /// Their names must stay as they are.
    pub(super) fn starting_at(&mut self, position: usize) -> &mut [Local] {
        &mut self.all[position..]
    }
}

impl Deref for Locals {
    type Target = [Local];

    fn deref(&self) -> &[Local] {
        &self.all
    }
}
