//! What the inputs so far leave in doubt about each changed function.

use super::{
    coverage::{Piece, Sites},
    explore::{Exploration, Unsteady},
    subject::{NEW, OLD},
};
use mutest_core::mutant::{Id, Mutant, Operator};
use std::collections::{BTreeSet, HashSet};

impl<'a> Exploration<'a> {
    /// A function that differs is no longer open, and yet another of its changed lines may not have run.
    pub fn is_conclusive(&self) -> bool {
        let has_run = |side: usize, site: u64| {
            self.evidence[side].reached.contains_key(&site)
                || self.differing.iter().any(|run| run.reached[side].contains(&site))
        };
        let is_all_run = |side: usize| {
            let mut sites = self.sites.iter().flat_map(|sites| &sites[side]);
            sites.all(|sites| sites.lines_not_run(|site| has_run(side, site)).is_empty())
        };
        !self.has_doubt() && is_all_run(OLD) && is_all_run(NEW)
    }

    pub fn has_doubt(&self) -> bool {
        let is_unrun = |at: usize| self.agreeing[at] + self.disagreeing[at] == 0;
        (0..self.subjects.len()).any(is_unrun) || !self.open_subjects().is_empty()
    }

    /// The subjects that may still hide a difference. A mutant of a changed line that no input tells apart
    /// marks such a place: most often it is a boundary on which no input has stood yet. One of a failure does
    /// not, as few inputs can make a database or a file fail.
    pub fn open_subjects(&self) -> Vec<usize> {
        let share =
            |at: &usize| self.disagreeing[*at] * 1000 / (self.disagreeing[*at] + self.agreeing[*at]).max(1);
        let mut explained = HashSet::new();
        for run in &self.differing {
            let (paired, helpers): (Vec<_>, Vec<_>) =
                run.entered.iter().partition(|&&at| self.subjects[at].is_on_both_sides());
            explained.extend(paired.into_iter().max_by_key(share).into_iter().chain(helpers));
        }
        let is_open = |&at: &usize| {
            let subject = &self.subjects[at];
            let can_run = subject.is_on_both_sides() || self.agreeing[at] > 0;
            let has_open_mutant = self.sites[at].iter().zip(&self.evidence).any(|(sites, evidence)| {
                let mut mutants = sites.iter().flat_map(Sites::on_changed_lines);
                mutants.any(|(it, id)| it.operator != Operator::Error && !evidence.detected.contains(id))
            });
            subject.is_edited
                && subject.obstacle.is_none()
                && can_run
                && self.is_traced(at)
                && !explained.contains(&at)
                && (has_open_mutant || !self.is_covered(at))
        };
        (0..self.subjects.len()).filter(is_open).collect()
    }

    /// Whether it could be compared, and only lacks the inputs for that.
    pub fn lacks_inputs(&self, subject: usize) -> bool {
        self.subjects[subject].obstacle.is_none()
            && self.is_traced(subject)
            && self.disagreeing[subject] == 0
            && !self.is_covered(subject)
    }

    pub fn is_covered(&self, subject: usize) -> bool {
        self.agreeing[subject] > 0
            && !self.is_unobserved(subject)
            && [OLD, NEW].iter().all(|&side| self.lines_not_run(subject, side).is_empty())
    }

    pub fn lines_not_run(&self, subject: usize, side: usize) -> BTreeSet<u32> {
        let has_run = |site| self.evidence[side].reached.contains_key(&site);
        self.sites[subject][side].iter().flat_map(|sites| sites.lines_not_run(has_run)).collect()
    }

    /// Those of the present version, if there is one.
    pub fn detected_and_all_mutants(&self, subject: usize) -> (usize, &[(&'a Mutant, Id)]) {
        let side = if self.sites[subject][NEW].is_some() { NEW } else { OLD };
        let mutants = self.sites[subject][side].as_ref().map_or(&[][..], |sites| &sites.mutants);
        (mutants.iter().filter(|(_, id)| self.evidence[side].detected.contains(id)).count(), mutants)
    }

    /// Whether it is changed, and no result would be another if it did nothing. Its effects may be outside.
    pub fn is_unobserved(&self, subject: usize) -> bool {
        let (detected, mutants) = self.detected_and_all_mutants(subject);
        detected == 0
            && mutants.iter().any(|(mutant, _)| mutant.operator != Operator::Error)
            && !self.subjects[subject].body().changed_words.is_empty()
    }

    /// The line of code that only this side has, and of which no result shows what it does.
    pub fn unseen_change(&self, subject: usize, side: usize) -> Option<u32> {
        let count = |side: usize, piece: &Piece| {
            let all = self.sites.iter().flat_map(|sites| &sites[side]).flat_map(|sites| &sites.pieces);
            all.filter(|other| other.words == piece.words).count()
        };
        let other_side = if side == OLD { NEW } else { OLD };
        let is_unseen = |piece: &&Piece| {
            piece.is_changed
                && !piece.mutants.iter().any(|id| self.evidence[side].detected.contains(id))
                && count(side, piece) > count(other_side, piece)
        };
        Some(self.sites[subject][side].as_ref()?.pieces.iter().find(is_unseen)?.line)
    }

    pub fn differs_unsteadily(&self, subject: usize) -> bool {
        let Unsteady { noisy, kept_by_old_code } = &self.unsteady[subject];
        !kept_by_old_code.is_subset(noisy)
    }

    pub fn is_traced(&self, subject: usize) -> bool {
        self.sites[subject].iter().flatten().all(Sites::is_traced)
    }
}
