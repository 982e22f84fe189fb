//! Whether other code may rely on what a piece of code does to the compiler's picture: that it
//! never returns, that it moves a value, or that it settles a type.

use super::{
    Analysis, Branch, Class, Held,
    flow::BORROWING_METHODS,
    mentions::{Mention, Use},
    scope::Local,
    syntax::*,
};
use std::ops::Range;
use syn::{Expr, ExprMatch, spanned::Spanned};

/// More methods of std that take `&self` or `&mut self`, or a number.
const ALSO_BORROWING: &str = "any all find find_map position nth next_back write write_all write_str write_char \
    flush read read_exact read_line read_to_end read_to_string seek send recv set swap fill reverse \
    retain dedup append resize copy_from_slice sort_by sort_by_key sort_unstable sort_unstable_by pop_front \
    pop_back hash fmt field store notify_one notify_all eq cmp values keys lock borrow borrow_mut \
    kind swap_remove clone_into";

fn is_std_borrowing(method: &str) -> bool {
    [READING_METHODS, BORROWING_METHODS, ALSO_BORROWING].iter().any(|names| is_among(method, names))
        || ["is_", "saturating_", "checked_", "wrapping_"].iter().any(|start| method.starts_with(start))
}

impl Analysis<'_> {
    /// The mentions of a variable that may run after `end`.
    pub(super) fn later_uses(&self, local: &Local, end: usize) -> impl Iterator<Item = &Mention> {
        let later = self.mentions_of(&local.name, end).take_while(|it| it.offset < local.scope_end);
        later.filter(move |it| it.declared_at < end && self.can_follow(it))
    }

    /// The mentions after `end` of what a variable may borrow from, for as long as that lives.
    pub(super) fn later_uses_of_lenders(&self, local: &Local, end: usize) -> impl Iterator<Item = &Mention> {
        local
            .lenders
            .iter()
            .flat_map(move |name| self.mentions_of(name, end).take_while(|it| it.offset < local.scope_end))
    }

    fn is_used_later(&self, local: &Local, end: usize) -> bool {
        local.repeats < self.function.repeats || self.later_uses(local, end).next().is_some()
    }

    /// Whether it is a field, or a variable that later code names.
    pub fn may_be_needed_later(&self, place: &Expr) -> bool {
        let local = variable(unparenthesized(place)).and_then(|name| self.local(&name));
        local.is_none_or(|local| self.is_used_later(local, self.bytes(place).end))
    }

    /// Whether there is a sign that the call never returns.
    pub fn may_diverge(&self, call: &Expr) -> bool {
        let name = callee(call).unwrap_or_default();
        self.options.facts.may_diverge(&name, function_path(call).and_then(qualifier).as_deref())
            || (self.function.names_never && self.local(&name).is_some())
    }

    /// Whether nothing shows that the call at the end of this branch returns, and the code would
    /// not compile if it did.
    pub fn may_need_to_diverge(&self, call: &Expr, branch: Branch) -> bool {
        let returns = match call {
            Expr::MethodCall(it) => {
                let name = it.method.to_string();
                is_std_borrowing(&name)
                    || is_among(&name, "unwrap expect ok")
                    || self.has_std_method(&it.receiver, &name)
                    || (self.options.facts.defines(&name) && !self.has_foreign_type(&it.receiver))
            }
            _ => function_path(call).is_some_and(|path| self.is_known_function(path)),
        };
        let bytes = self.bytes(call);
        let lacks_value = |local: &&Local| {
            let own = |bytes| self.mentions_in(bytes).iter().filter(|mention| mention.place[0] == local.name);
            let is_unset =
                local.deferred && !own(branch.block_start..bytes.start).any(|it| it.used_as == Use::Assigned);
            let mut on_the_way =
                own(branch.start..bytes.start).filter(|_| !local.is_declared_in(branch.start..bytes.start));
            is_unset || (!local.declared_as.is_reusable() && on_the_way.any(|it| self.may_move_unseen(it)))
        };
        let mut lacking = self.function.locals.iter().filter(lacks_value);
        !returns && (branch.may_have_value || lacking.any(|local| self.is_used_later(local, bytes.end)))
    }

    fn may_move_unseen(&self, mention: &Mention) -> bool {
        self.may_move(mention)
            && !matches!(&mention.used_as, Use::Receiver(method) if is_std_borrowing(method))
    }

    /// Whether a method in `bytes` may or may not take its receiver, whose borrow later code may need ended.
    pub fn may_need_a_move(&self, bytes: &Range<usize>) -> bool {
        let certain = self.moves_relied_on(bytes);
        self.mentions_in(bytes.clone()).iter().any(|mention| {
            let Use::Receiver(method) = &mention.used_as else { return false };
            let Some(local) = self.local(&mention.place[0]) else { return false };
            let is_by_value =
                self.moves(mention) || is_among(method, CONSUMERS) || is_among(method, ADAPTERS);
            let is_foreign = self.may_meet_other_crates() && !self.options.facts.defines(method);
            let may_take = !is_std_borrowing(method) && (is_by_value || is_foreign);
            let ends_borrow =
                self.later_uses_of_lenders(local, bytes.end).any(|other| self.can_follow(other));
            let is_finished = local.repeats == self.function.repeats
                && self
                    .later_uses(local, bytes.end)
                    .all(|other| other.place.len() > 1 && other.place != mention.place);

            may_take
                && is_finished
                && (ends_borrow || self.leaves_future_in(local, bytes))
                && !local.declared_as.is_reusable()
                && !certain.contains(&local.name)
        })
    }

    /// Whether the statement may settle the type of a variable, in a function that looks at types.
    pub fn may_settle_a_type(&self, statement: &Range<usize>) -> bool {
        let is_open = |mention: &Mention| {
            self.local(&mention.place[0])
                .is_some_and(|it| !it.declared_as.declared && it.declared_as.path.is_empty())
        };
        self.function.inspects_types && self.mentions_in(statement.clone()).iter().any(is_open)
    }

    /// Whether a variable that starts as a bare number meets its first other variable in these bytes.
    /// Without them it may be an `i32` or an `f64`.
    pub fn may_settle_a_number(&self, bytes: &Range<usize>) -> bool {
        let own = self.mentions_in(bytes.clone());
        let is_open = |local: &Local| {
            let known = &local.declared_as;
            let mut all = self.mentions_of(&local.name, local.value_end);
            matches!(known.class, Class::Number | Class::Float)
                && !known.declared
                && all.next().is_some_and(|first| bytes.contains(&first.offset))
                && own.iter().any(|other| other.place[0] != local.name)
        };
        own.iter().filter_map(|mention| self.local(&mention.place[0])).any(is_open)
    }

    /// A guard makes an arm borrow before it is chosen. If the borrow outlives the arm, as a returned
    /// one does, it is then also held in the later arms and after the `match`.
    pub fn may_borrow_for_good(&self, choice: &ExprMatch, arm: &syn::Arm) -> bool {
        let (matched, end) = (unparenthesized(&choice.expr), arm.span().byte_range().end);
        let root = self.mentions_in(self.bytes(matched)).first().filter(|_| is_place(matched));
        let local = root.and_then(|root| self.local(&root.place[0]));
        let Some(local) = local.filter(|it| it.declared_as.held != Held::Shared) else { return false };
        let known = self.type_of(matched);
        let may_be_reference = known.held == Held::Mutably || known.path.is_empty() && known.name.is_none();
        let binds_a_name =
            bindings_in(&arm.pat).any(|it| !it.ident.to_string().starts_with(char::is_uppercase));
        let binds_reference = self.has_word(&arm.pat, &["ref"]) || (may_be_reference && binds_a_name);
        let is_kept = |mention: &Mention| {
            (mention.is_added_to() || mention.used_as == Use::Assigned)
                && self.local(&mention.place[0]).is_some_and(|it| !it.declared_as.is_scalar())
                && (mention.place.len() == 1 || mention.place[0] != local.name)
        };
        let may_outlive =
            self.function.may_return_borrow || self.mentions_in(self.bytes(&arm.body)).iter().any(is_kept);
        binds_reference && may_outlive && self.is_used_later(local, end)
    }
}
