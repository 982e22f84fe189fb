//! Whether code can be skipped or rerouted without upsetting the borrow checker.

use super::{
    Analysis, Held,
    mentions::{Mention, Use},
    scope::Local,
    syntax::*,
};
use std::ops::Range;
use syn::Expr;

/// Methods of std that borrow their receiver, beyond those that only read it.
pub const BORROWING_METHODS: &str = "push push_str push_back push_front pop insert remove extend \
    extend_from_slice clear truncate iter iter_mut next peek clone to_string to_owned chars entry \
    get_mut sort write_fmt";
const CONSUMING_METHODS: &str = "finish commit rollback close unlock release end expect for_each count map rev \
    filter collect chain zip fold sum cloned copied ok err ok_or ok_or_else map_err map_or map_or_else and_then \
    or_else is_some_and is_none_or is_ok_and is_err_and";

impl Analysis<'_> {
    /// The variables that the value of `expr` may borrow from.
    pub fn lenders_of(&self, expr: &Expr) -> Vec<String> {
        if calls(expr, "to_string to_owned to_vec to_path_buf len") {
            return Vec::new();
        }
        // A clone borrows only what its original does.
        let is_detached = matches!(expr, Expr::MethodCall(_)) && calls(expr, "clone parse");
        let written = &self.function.written;
        let mut lenders = Vec::new();
        for mention in self.mentions_in(self.bytes(expr)) {
            let Some(local) = self.local(&mention.place[0]) else { continue };
            let is_captured = written.is_deferred(mention.offset) && written.is_mutable(&local.name);
            let is_borrowed = is_captured || matches!(mention.used_as, Use::Borrowed { .. });
            if !is_detached && (is_borrowed || !local.declared_as.is_copied()) {
                lenders.push(local.name.clone());
            }
            lenders.extend(local.lenders.iter().cloned());
        }
        lenders.sort();
        lenders.dedup();
        lenders
    }

    /// Notes that the variable in `holder` may from now on keep what `value` borrows.
    pub fn note_stored_borrows(&mut self, holder: &Expr, value: &Expr) {
        let Some(place) = simple_place(holder) else { return };
        let lenders = self.lenders_of(value);
        if let Some(position) = self.function.locals.position(&place[0]) {
            let local = &mut self.function.locals.starting_at(position)[0];
            local.lenders.extend(lenders.into_iter().filter(|lender| *lender != place[0]));
            local.lenders.sort();
            local.lenders.dedup();
        }
    }

    /// Whether it cannot stand while a shared borrow of its variable lives.
    pub fn may_change(&self, mention: &Mention) -> bool {
        match &mention.used_as {
            Use::Read | Use::Matched => false,
            Use::Borrowed { mutably } => *mutably,
            Use::Receiver(method) => {
                !is_among(method, READING_METHODS) && !is_among(method, "iter clone chars")
            }
            Use::Value | Use::Moved | Use::Assigned | Use::Unknown => true,
        }
    }

    /// Whether it is seen to take its place by value.
    pub(super) fn moves(&self, mention: &Mention) -> bool {
        let Use::Receiver(method) = &mention.used_as else { return mention.used_as == Use::Value };
        method.starts_with("into")
            || method.starts_with("unwrap")
            || is_among(method, CONSUMING_METHODS)
            || self.options.facts.has_consuming(method)
    }

    pub(super) fn may_move(&self, mention: &Mention) -> bool {
        match &mention.used_as {
            Use::Read | Use::Borrowed { .. } | Use::Assigned => false,
            Use::Receiver(method) => {
                let is_std = is_among(method, READING_METHODS) || is_among(method, BORROWING_METHODS);
                self.moves(mention) || !(is_std || self.options.facts.defines(method))
            }
            Use::Value | Use::Moved | Use::Matched | Use::Unknown => true,
        }
    }

    /// Whether it names a variable that a use by value may take away.
    fn is_owned(&self, mention: &Mention) -> bool {
        let Some(known) = self.local(&mention.place[0]).map(|local| &local.declared_as) else { return false };
        !known.is_reusable() || (mention.used_as == Use::Moved && !known.is_copied())
    }

    /// A value that was never borrowed, and is gone before an `await`, need not be `Send`.
    pub(super) fn leaves_future_in(&self, local: &Local, bytes: &Range<usize>) -> bool {
        let mut earlier =
            self.mentions_of(&local.name, local.value_end).take_while(|it| it.offset < bytes.start);
        // What looks like a move of a `&mut` may only lend it.
        let is_lent = || self.function.locals.iter().any(|other| other.lenders.contains(&local.name));
        self.function.last_await > bytes.end
            && !local.is_parameter
            && earlier.all(|it| self.moves(it) && !is_lent())
    }

    pub(super) fn can_follow(&self, later: &Mention) -> bool {
        !self.function.cannot_follow.iter().any(|bytes| bytes.contains(&later.offset))
    }

    /// The variables whose move in `bytes` may end a borrow that later code needs ended.
    pub fn moves_relied_on(&self, bytes: &Range<usize>) -> Vec<String> {
        let mut names = Vec::new();
        for mention in self.mentions_in(bytes.clone()).iter().filter(|_| !self.function.in_guard) {
            let ([name], Some(local)) = (&mention.place[..], self.local(&mention.place[0])) else { continue };
            if !self.moves(mention) || local.declared_as.is_reusable() || mention.declared_at > bytes.start {
                continue;
            }
            // Any call but `drop` may only reborrow it, and then later code can still use it.
            let words = self.source.words(bytes).filter(|word| !is_among(word, "std core mem :"));
            let is_dropped = words.take(3).eq(["drop", "(", name]);
            let is_finished = is_dropped
                || (local.repeats == self.function.repeats
                    && self.later_uses(local, bytes.end).next().is_none());
            let ends_borrow = self.later_uses_of_lenders(local, bytes.end).next().is_some();
            if is_finished && (ends_borrow || self.leaves_future_in(local, bytes)) && !names.contains(&name) {
                names.push(name);
            }
        }
        names.into_iter().cloned().collect()
    }

    /// Whether an assignment to `target`, which stands at `statement`, only ever overwrites a live value.
    pub fn only_overwrites(&self, target: &Expr, statement: &Range<usize>) -> bool {
        let place = match unparenthesized(target) {
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                return elems.iter().all(|part| self.only_overwrites(part, statement));
            }
            Expr::Struct(_) | Expr::Call(_) | Expr::Macro(_) => return false,
            other => simple_place(other),
        };
        // Nothing can move out of an indexed element, or out of what a call lends.
        let Some(place) = place else { return true };
        let Some(local) = self.local(&place[0]) else { return false };
        let held = local.declared_as.held;
        if local.deferred {
            return false;
        }
        if self.type_of(target).is_scalar() || (place.len() > 1 && held != Held::Directly) {
            return true;
        }
        if place.len() == 1 && held != Held::Directly {
            return held == Held::Shared && local.is_parameter;
        }
        let takes_from_it = |mention: &Mention| {
            let takes_apart = mention.used_as == Use::Matched && lies_in(&place, &mention.place);
            let in_macro = mention.used_as == Use::Unknown && mention.place[0] == place[0];
            !statement.contains(&mention.offset)
                && (takes_apart || in_macro || (lies_in(&mention.place, &place) && self.may_move(mention)))
        };
        // A new value for a mere part of a variable ends none of its borrows.
        let ends_borrow = place.len() == 1
            && (self.source.words(statement).any(|word| word == "&")
                || self.steps_on(local, statement)
                || self.is_stale(local, statement));
        !ends_borrow && !self.mentions_of(&place[0], 0).any(takes_from_it)
    }

    /// Whether a cursor may be given a mutable borrow from itself, which only this assignment lets it outlive.
    fn steps_on(&self, cursor: &Local, assignment: &Range<usize>) -> bool {
        let is_from_cursor =
            |local: &Local| local.name != cursor.name && local.lenders.contains(&cursor.name);
        self.mentions_in(assignment.clone())
            .iter()
            .any(|it| self.local(&it.place[0]).is_some_and(is_from_cursor))
            && self.mentions_of(&cursor.name, 0).any(|it| self.may_lend(it) && self.may_change(it))
    }

    /// Whether, without this assignment, its old value would have to outlive a change to its lenders.
    fn is_stale(&self, local: &Local, assignment: &Range<usize>) -> bool {
        let own = self.mentions_in(assignment.clone());
        let is_other = |mention: &&Mention| mention.place[0] != local.name;
        if own.len() - own.iter().filter(is_other).count() > 1 {
            return false;
        }
        let earlier = self.mentions_in(local.value_end.min(assignment.start)..assignment.start);
        let mut since_last_use = earlier.iter().rev().take_while(is_other);
        if since_last_use.any(|mention| local.lenders.contains(&mention.place[0]) && self.may_change(mention))
        {
            return true;
        }
        // In a loop, the old value may be the last turn's.
        let Some(turn) = self.function.loops.last().filter(|turn| turn.repeats >= local.repeats) else {
            return false;
        };
        let may_lend = |name: &String| {
            own.iter().any(|mention| mention.place[0] == *name && mention.used_as != Use::Value)
                && self.local(name).is_some_and(|lender| !lender.declared_as.is_copied())
        };
        let names_it = |bytes| self.mentions_in(bytes).iter().any(|it| it.place[0] == local.name);
        let lives_on =
            names_it(turn.bytes.start..assignment.start) || names_it(turn.bytes.end..local.scope_end);
        let mut others = self.mentions_in(turn.bytes.clone()).iter().filter(is_other);
        !lives_on
            && others.any(|mention| {
                !assignment.contains(&mention.offset)
                    && may_lend(&mention.place[0])
                    && self.may_change(mention)
            })
    }

    /// Whether the code in `bytes`, in a loop that `repeats` others enclose, can run on into another
    /// turn or out of the loop alike.
    pub fn can_repeat(&self, bytes: Range<usize>, repeats: usize) -> bool {
        let borrows_mutably = self.source.words(&bytes).any(|word| word == "mut" || word.ends_with("_mut"));
        let is_obstacle = |mention: &Mention| {
            let is_outer = self.local(&mention.place[0]).is_some_and(|local| local.repeats <= repeats);
            let keeps_borrow = mention.used_as == Use::Assigned && borrows_mutably;
            let is_lost = (self.may_move(mention) || keeps_borrow) && self.is_owned(mention);
            is_outer && (is_lost || (mention.is_added_to() && borrows_mutably))
        };
        self.function.locals.iter().all(|local| !local.deferred || local.repeats > repeats)
            && !self.mentions_in(bytes).iter().any(is_obstacle)
    }

    /// Whether a variable that may be moved in `before` gets a new value in `after`.
    pub fn is_refilled(&self, before: Range<usize>, after: Range<usize>) -> bool {
        let earlier = self.mentions_in(before);
        let assigned = self.mentions_in(after).iter().filter(|it| it.used_as == Use::Assigned);
        assigned
            .filter(|target| self.is_owned(target))
            .any(|target| earlier.iter().any(|it| it.place[0] == target.place[0] && self.may_move(it)))
    }

    /// Whether `value` may move a variable that `target` has borrowed by then.
    pub fn moves_from_under(&self, value: &Expr, target: &Expr) -> bool {
        let in_target = self.mentions_in(self.bytes(target));
        let moved = self.mentions_in(self.bytes(value)).iter().filter(|it| it.used_as == Use::Value);
        moved
            .filter(|moved| self.is_owned(moved))
            .any(|moved| in_target.iter().any(|it| it.overlaps(moved) && it.used_as != Use::Value))
    }

    /// Whether the struct implements `Drop`, so that no field can move out of it.
    pub fn has_own_drop(&self, path: &syn::Path) -> bool {
        let name = self.owner.clone().filter(|_| path.is_ident("Self")).unwrap_or_else(|| last_name(path));
        self.options.facts.with_drop.contains(&name)
    }

    /// Whether the place may lie in a packed struct, so that nothing can borrow it.
    pub fn may_be_packed(&self, place: &Expr) -> bool {
        match unparenthesized(place) {
            Expr::Field(field) => {
                self.options.facts.may_be_packed(&member_name(&field.member))
                    || self.may_be_packed(&field.base)
            }
            Expr::Index(index) => self.may_be_packed(&index.expr),
            _ => false,
        }
    }

    /// Whether it is a variable or a field path from one. A constant may look the same, and has no address.
    pub fn is_local_place(&self, expr: &Expr) -> bool {
        simple_place(expr).is_some_and(|place| self.local(&place[0]).is_some())
    }

    /// Whether evaluating `later` may change the place `earlier`, or clash with a borrow of it.
    pub fn disturbs(&self, later: &Expr, earlier: &Expr) -> bool {
        if is_calm(later) || !is_place(earlier) {
            return false;
        }
        let exposed = self.mentions_in(self.bytes(earlier)).iter().map(|mention| &mention.place[0]);
        let locals = exposed.clone().filter_map(|name| self.local(name));
        let lenders = locals.filter(|_| variable(earlier).is_none()).flat_map(|local| &local.lenders);
        let exposed: Vec<_> = exposed
            .filter(|name| self.local(name).is_none_or(|local| local.declared_as.held != Held::Shared))
            .chain(lenders)
            .collect();
        self.function.has_unsafe
            || runs_any(later, |inner| matches!(inner, Expr::Await(_)))
            || self.mentions_in(self.bytes(later)).iter().any(|mention| exposed.contains(&&mention.place[0]))
    }
}
