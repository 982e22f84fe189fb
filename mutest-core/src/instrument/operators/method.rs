//! Methods swapped for their opposites, and dropped from chains.

use super::while_hot;
use crate::{
    instrument::{
        expressions::Role,
        syntax::*,
        types::{Class, Held},
        walker::{Draft, Evidence, Walker},
    },
    mutant::{Operator, Watch},
    switch::{Code, variant::*},
};
use syn::{Expr, ExprMethodCall as Call};

const COMPUTED: [(&str, Code); 10] = [
    ("min", Code::Min),
    ("max", Code::Max),
    ("checked_add", Code::CheckedAdd),
    ("checked_sub", Code::CheckedSub),
    ("saturating_add", Code::SaturatingAdd),
    ("saturating_sub", Code::SaturatingSub),
    ("wrapping_add", Code::WrappingAdd),
    ("wrapping_sub", Code::WrappingSub),
    ("floor", Code::Floor),
    ("ceil", Code::Ceil),
];
const OPPOSITES: [[&str; 2]; 11] = [
    ["min", "max"],
    ["checked_add", "checked_sub"],
    ["saturating_add", "saturating_sub"],
    ["wrapping_add", "wrapping_sub"],
    ["floor", "ceil"],
    ["any", "all"],
    ["first", "last"],
    ["starts_with", "ends_with"],
    ["is_some", "is_none"],
    ["is_ok", "is_err"],
    ["sum", "max"],
];
const ADAPTERS: [&str; 20] = [
    "map",
    "filter",
    "filter_map",
    "flat_map",
    "flatten",
    "copied",
    "cloned",
    "enumerate",
    "zip",
    "chain",
    "rev",
    "skip",
    "take",
    "skip_while",
    "take_while",
    "map_while",
    "step_by",
    "inspect",
    "scan",
    "peekable",
];
const CONSUMERS: [&str; 18] = [
    "collect",
    "sum",
    "product",
    "count",
    "fold",
    "try_fold",
    "for_each",
    "try_for_each",
    "find",
    "find_map",
    "position",
    "any",
    "all",
    "next",
    "nth",
    "last",
    "min",
    "max",
];

impl Walker<'_> {
    pub(super) fn mutate_method(&mut self, whole: &Expr, call: &Call, role: &Role) {
        let name = call.method.to_string();
        let is_adapter = ADAPTERS.contains(&&*name);
        let is_consumed = CONSUMERS.contains(&&*name) || (is_adapter && role.is_consumed);
        let receiver = self.role(&call.receiver);
        (receiver.is_consumed, receiver.takes_any_range) = (is_consumed, is_consumed || name == "contains");
        let on_iterator = self.is_iterator(&call.receiver);
        let receiver_type = self.type_of(&call.receiver);
        // A method of the package's own may take `self` in any way, and have no opposite.
        let is_std = on_iterator || receiver_type.class != Class::Other || !self.options.facts.defines(&name);
        let arguments: Vec<_> = call.args.iter().collect();
        match (&*name, &arguments[..]) {
            ("contains", [item]) => self.observe_range_test(whole, &call.receiver, item),
            ("min" | "max", [argument]) if self.may_coerce_inside(argument) => {}
            _ if !is_std || role.semicolon.is_some() => {}
            ("min" | "max", []) if on_iterator => {
                let site = self.swap_method(
                    whole,
                    call,
                    computed(&name),
                    ONLY,
                    Watch::Outcome { code: self.quote(whole) },
                    Evidence::default(),
                );
                self.rewrite(site, self.bytes(whole), "$S::extreme($K, $0)", &[self.bytes(&call.receiver)]);
            }
            ("floor" | "ceil", []) => self.mutate_computed_method(whole, call, None),
            (_, [argument]) if computed(&name) != Code::Other && !matches!(argument, Expr::Reference(_)) => {
                self.mutate_computed_method(whole, call, Some(argument));
            }
            ("sum", []) if on_iterator => self.mutate_sum(whole, call),
            ("is_some" | "is_none" | "is_ok" | "is_err", []) => {
                let watch = Watch::Value { code: self.quote(whole), becomes: "its opposite".into() };
                let site = self.swap_method(whole, call, Code::Other, ONLY, watch, Evidence::default());
                self.pass_through(site, "flip", self.bytes(whole));
            }
            ("any" | "all", [predicate]) if self.can_wrap(predicate, on_iterator) => {
                // `all(p)` is `!any(!p)`, down to where it stops.
                let site = self.swap_outcome(whole, call);
                self.pass_through(site, "flip", self.bytes(whole));
                self.wrap_predicate(site, predicate, "$S::invert($K, _)");
            }
            ("starts_with" | "ends_with", [_]) => self.swap_by_name(whole, call),
            ("first", []) if is_calm(&call.receiver) => self.swap_by_name(whole, call),
            ("last", []) if is_calm(&call.receiver) && receiver_type.class == Class::Slice => {
                self.swap_by_name(whole, call)
            }
            ("rev", []) if on_iterator && role.is_consumed => {
                let site = self.drop_method(
                    whole,
                    call,
                    ONLY,
                    Watch::Items { code: self.quote(whole) },
                    None,
                    Evidence::default(),
                );
                self.rewrite(site, self.bytes(whole), "$S::reversed($K, $0)", &[self.bytes(&call.receiver)]);
            }
            ("filter", [predicate])
                if self.can_wrap(predicate, on_iterator) && (on_iterator || self.is_boolean(predicate)) =>
            {
                let watch = Watch::Condition { code: self.quote(predicate), forced: true };
                let site = self.drop_method(whole, call, TRUE, watch, None, Evidence::default());
                self.wrap_predicate(site, predicate, "$S::test($K, $S::runs($K) && (_))");
            }
            ("trim" | "trim_start" | "trim_end", []) if !self.may_be_fresh_mutable_borrow(&call.receiver) => {
                let keeps_type = role.is_receiver
                    || (receiver_type.class, receiver_type.held) == (Class::Text, Held::Shared);
                let as_str = (!keeps_type).then(|| format!("(&{}[..])", self.text(&call.receiver)));
                let watch = Watch::Unary { code: self.quote(whole), operand: self.quote(&call.receiver) };
                let site = self.drop_method(whole, call, ONLY, watch, as_str, Evidence::VALUE);
                // Through a borrow of a variable that holds a `&mut`, the result could not outlive it.
                let template = if self.is_local_place(&call.receiver) {
                    format!("$S::untrimmed($K, &($p0), $0.{name}())")
                } else {
                    format!("(match &($0) {{ __text => $S::untrimmed($K, __text, __text.{name}()) }})")
                };
                self.rewrite(site, self.bytes(whole), &template, &[self.bytes(&call.receiver)]);
            }
            _ => {}
        }
    }

    fn mutate_computed_method(&mut self, whole: &Expr, call: &Call, argument: Option<&Expr>) {
        let (name, receiver) = (call.method.to_string(), &*call.receiver);
        let code = computed(&name);
        // A variable of unknown type stays where it is, since the method may only borrow it.
        let stays = self.is_local_place(receiver) && !self.type_of(receiver).is_scalar();
        if stays && argument.is_some_and(|argument| self.disturbs(argument, receiver)) {
            return;
        }
        let (quoted, left) = (self.quote(whole), self.quote(receiver));
        let watch = match argument {
            Some(argument) => Watch::Binary { code: quoted, left, right: self.quote(argument) },
            None => Watch::Unary { code: quoted, operand: left },
        };
        let site =
            self.swap_method(whole, call, code, code.alternatives()[0] as u8, watch.clone(), Evidence::VALUE);
        let mut holes = vec![self.bytes(receiver)];
        if let Some(argument) = argument {
            self.observe_operands(site, whole, [receiver, argument], &watch);
            holes.push(self.bytes(argument));
        }
        let (bound, left) = if stays { ("()", "($p0)") } else { ("$0", "__left") };
        let (second, passed) = if argument.is_some() { ("$1", "__right") } else { ("()", "") };
        let decision = while_hot(format!("$S::operate($K, &raw const {left}, &__right)"), stays);
        let template = format!(
            "(match ({bound}, {second}) {{ (__left, __right) => match {decision} {{ 0 => {left}.{name}({passed}), _ => $S::take() }} }})"
        );
        self.rewrite(site, self.bytes(whole), &template, &holes);
    }

    /// `min(a, b)` and `max(a, b)`, by any path.
    pub(super) fn mutate_function_call(&mut self, whole: &Expr, call: &syn::ExprCall) {
        let (Expr::Path(path), Some(name)) = (&*call.func, callee(whole)) else { return };
        let arguments: Vec<_> = call.args.iter().collect();
        let ([left, right], "min" | "max") = (&arguments[..], &*name) else { return };
        if self.may_coerce_inside(right) {
            return;
        }
        let is_bare = path.path.segments.len() == 1;
        let qualifier = path.path.segments.iter().nth_back(1).map(|segment| segment.ident.to_string());
        let is_std = qualifier
            .map_or(!self.options.facts.defines(&name) && self.local(&name).is_none(), |qualifier| {
                qualifier == "cmp" || qualifier == "Ord" || Class::of_primitive(&qualifier).is_some()
            });
        let Some(last) = path.path.segments.last().filter(|last| is_std && last.arguments.is_none()) else {
            return;
        };
        let (code, to) = (computed(&name), opposite(&name));
        let site = self.site(code);
        let watch =
            Watch::Binary { code: self.quote(whole), left: self.quote(left), right: self.quote(right) };
        self.observe_operands(site, whole, [left, right], &watch);
        self.add(Draft {
            site,
            variant: code.alternatives()[0] as u8,
            operator: Operator::Method,
            subject: (self.bytes(whole), to.into()),
            edit: (last.ident.span().byte_range(), if is_bare { format!("Ord::{to}") } else { to.into() }),
            description: self.describe_swap(whole, &name, to),
            watch,
            evidence: Evidence::VALUE,
        });
        let template = "(match ($1, $2) { (__left, __right) => match $S::operate($K, &__left, &__right) \
            { 0 => $p0(__left, __right), _ => $S::take() } })";
        self.rewrite(
            site,
            self.bytes(whole),
            template,
            &[self.bytes(&call.func), self.bytes(left), self.bytes(right)],
        );
    }

    fn mutate_sum(&mut self, whole: &Expr, call: &Call) {
        let watch = Watch::Items { code: self.quote(whole) };
        let mut draft = self.method_draft(
            whole,
            call,
            Code::Other,
            ONLY,
            watch,
            Evidence { probed: true, ..Evidence::VALUE },
        );
        // Summing the one greatest item keeps the result's type, whatever the items are.
        draft.edit.1 = "max().into_iter().sum".into();
        let site = draft.site;
        self.add(draft);
        self.pass_through(site, "summed", self.bytes(&call.receiver));
    }

    /// For pairs that take `&self` and have the same types.
    fn swap_by_name(&mut self, whole: &Expr, call: &Call) {
        let site = self.swap_outcome(whole, call);
        let (from, to) = (&call.method, opposite(&call.method.to_string()));
        let holes: Vec<_> =
            [&*call.receiver].into_iter().chain(&call.args).map(|part| self.bytes(part)).collect();
        let (second, passed) = match call.args.first() {
            None => ("()", ""),
            // Binding a `&mut` would move it.
            Some(argument) if self.is_local_place(argument) => ("()", "$p1"),
            Some(_) => ("$1", "__right"),
        };
        let stays = call.args.is_empty() && self.is_local_place(&call.receiver);
        let (bound, left) = if stays { ("()", "$p0") } else { ("&($0)", "__left") };
        let template = format!(
            "(match ({bound}, {second}) {{ (__left, __right) => \
            $S::seen($K, if !$S::on($K) {{ {left}.{from}({passed}) }} else {{ {left}.{to}({passed}) }}) }})"
        );
        self.rewrite(site, self.bytes(whole), &template, &holes);
    }

    fn swap_outcome(&mut self, whole: &Expr, call: &Call) -> u64 {
        self.swap_method(
            whole,
            call,
            Code::Other,
            ONLY,
            Watch::Outcome { code: self.quote(whole) },
            Evidence::default(),
        )
    }

    fn swap_method(
        &mut self,
        whole: &Expr,
        call: &Call,
        code: Code,
        variant: u8,
        watch: Watch,
        evidence: Evidence,
    ) -> u64 {
        let draft = self.method_draft(whole, call, code, variant, watch, evidence);
        let site = draft.site;
        self.add(draft);
        site
    }

    fn drop_method(
        &mut self,
        whole: &Expr,
        call: &Call,
        variant: u8,
        watch: Watch,
        instead: Option<String>,
        evidence: Evidence,
    ) -> u64 {
        let mut draft = self.method_draft(whole, call, Code::Other, variant, watch, evidence);
        let bytes = self.bytes(whole);
        draft.edit = instead
            .map_or((call.dot_token.span.byte_range().start..bytes.end, String::new()), |text| (bytes, text));
        draft.description = format!("drop `{}` from `{}`", call.method, self.quote(whole));
        let site = draft.site;
        self.add(draft);
        site
    }

    fn method_draft(
        &mut self,
        whole: &Expr,
        call: &Call,
        code: Code,
        variant: u8,
        watch: Watch,
        evidence: Evidence,
    ) -> Draft {
        let name = call.method.to_string();
        Draft {
            site: self.site(code),
            variant,
            operator: Operator::Method,
            subject: (self.bytes(whole), opposite(&name).into()),
            edit: (call.method.span().byte_range(), opposite(&name).into()),
            description: self.describe_swap(whole, &name, opposite(&name)),
            watch,
            evidence,
        }
    }

    fn may_be_fresh_mutable_borrow(&self, receiver: &Expr) -> bool {
        !is_place(receiver) && self.source.words(&self.bytes(receiver)).any(|word| word.ends_with("mut"))
    }

    fn can_wrap(&self, predicate: &Expr, on_iterator: bool) -> bool {
        match predicate {
            Expr::Closure(closure) => {
                let leaves_early = runs_any(&closure.body, |inner| matches!(inner, Expr::Try(_)));
                closure.asyncness.is_none() && !steers_flow(&closure.body) && !leaves_early
            }
            Expr::Path(_) => {
                on_iterator && variable(predicate).is_none_or(|name| self.local(&name).is_none())
            }
            _ => false,
        }
    }

    /// `template` has a `_` where the predicate's verdict goes.
    fn wrap_predicate(&mut self, site: u64, predicate: &Expr, template: &str) {
        let (bytes, template) = match predicate {
            Expr::Closure(closure) => {
                (self.bytes(&closure.body), format!("{{ {} }}", template.replace('_', "$0")))
            }
            _ => (self.bytes(predicate), format!("|__item| {}", template.replace('_', "$0(__item)"))),
        };
        self.rewrite(site, bytes.clone(), &template, &[bytes]);
    }

    fn is_boolean(&self, predicate: &Expr) -> bool {
        matches!(predicate, Expr::Closure(closure) if self.type_of(&closure.body).class == Class::Bool)
    }

    /// Streams and parallel iterators have the same method names, so the chain must start plainly.
    fn is_iterator(&self, expr: &Expr) -> bool {
        let call = match unparenthesized(expr) {
            Expr::MethodCall(call) => call,
            other => return matches!(other, Expr::Range(_)),
        };
        match &*call.method.to_string() {
            "iter" | "iter_mut" | "into_iter" | "chars" | "char_indices" | "split_whitespace" => true,
            "bytes" | "lines" | "split" => self.type_of(&call.receiver).class == Class::Text,
            name @ ("values" | "keys" | "into_values" | "windows" | "chunks_exact" | "drain") => {
                !self.options.facts.defines(name)
            }
            "chunks" => self.type_of(&call.receiver).class == Class::Slice,
            name => ADAPTERS.contains(&name) && self.is_iterator(&call.receiver),
        }
    }
}

fn computed(name: &str) -> Code {
    COMPUTED.iter().find(|(known, _)| *known == name).map_or(Code::Other, |&(_, code)| code)
}

/// Empty for a method that is dropped.
fn opposite(name: &str) -> &'static str {
    let other = |&[one, another]: &[&'static str; 2]| {
        (one == name).then_some(another).or((another == name).then_some(one))
    };
    OPPOSITES.iter().find_map(other).unwrap_or("")
}
