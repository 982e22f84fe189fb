//! Swaps of arithmetic and bit operators, and dropped `-` and `!`.

use super::{operands::*, *};
use syn::{ExprBinary, UnOp};

pub fn swap(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Binary(binary) = whole else { return None };
    let code = Some(code_of(binary.op)).filter(|code| code.is_arithmetic() && !assigns(binary.op))?;
    let probed = can_probe(at, binary);
    // The left side is read before the right one runs.
    let left = Operand::of(at, &binary.left, "__left", !probed && is_calm(&binary.right));
    let (right, operator) = (Operand::of(at, &binary.right, "__right", !probed), symbol(code));
    let types = "{ let __types = $switch::probe::types(&__left, &__right); $choice }";
    let (types, original, others) = match probed {
        true => (types, "__types.result($left $operator $right)", probe_arms(code, "", "__left".into())),
        false => ("$choice", "$left $operator $right", template!("_ => $switch::take()")),
    };
    let original = template!(original, left = left.value, operator, right = right.value);
    let text = "match $switch::operate($trusted, &$left, &$right) { 0 => $original, $others }";
    let choice =
        template!(types, choice = template!(text, left = left.place, right = right.place, original, others));
    let text = "(match ($left, $right) { (__left, __right) => $choice })";
    let new = template!(text, left = left.binding, right = right.binding, choice);
    Some(claiming(at, binary, swaps(at, whole, binary, role, new), probed, true))
}

pub fn swap_assignment(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Binary(binary @ ExprBinary { left, right, .. }) = whole else { return None };
    let code = assigns(binary.op).then(|| code_of(binary.op))?;
    let (target, value, operator) = (at.bytes(left), at.bytes(right), symbol(code));
    // Primitives evaluate the right side first and other types the left, which may not show.
    let in_any_order = simple_place(left).is_some() || (is_calm(left) && is_calm(right));
    let is_packed = at.may_be_packed(left);
    let probed = can_probe(at, binary)
        && !is_packed
        && simple_place(left).is_some_and(|place| place.len() == 1 || place[0] == "self");
    let address = template!("&raw mut ($target)", target);
    let source = Operand::of(at, right, "__right", !probed);
    let decision = decision("assign", address, template!("&$value", value = source.place), at.is_pure(left));
    let new = if probed {
        let target = plain(target);
        let text = "(match ($value) { __right => match $decision { 0 => $target $operator= __right, __variant => { \
            let __types = if false { $switch::probe::types::<_, _, ()>(&($target), &__right) } else { $switch::probe::Types::ANY }; \
            match __variant { $arms } } } })";
        let arms = probe_arms(code, "_assign", template!("&mut ($target)", target));
        template!(text, decision = decision.into_plain(), arms, value, target, operator)
    } else if in_any_order {
        let text = "(match ($value) { __right => if 0 == $decision { $target $operator= $read } })";
        template!(text, value = source.binding, read = source.value, decision, target, operator)
    } else {
        let Place { binding, access, .. } = place(at, left, "__left", "&mut");
        let text = "(if $switch::runs($key) { $whole } else { match ($value) { __right => match $binding { __left => \
            if $switch::assign($trusted, &raw mut $access, &__right) == 0 { $access $operator= __right } } } })";
        let (value, binding) = (plain(value), binding.into_plain());
        template!(text, whole = at.bytes(whole), value, binding, access, operator)
    };
    let is_moved = !in_any_order && at.moves_from_under(right, left);
    let site = claiming(at, binary, swaps(at, whole, binary, &Role::default(), new), probed, in_any_order);
    let site = site.unless(!in_any_order && is_packed, "its target may be in a packed struct");
    let site = site.unless(!in_any_order && at.drops_early_in_an_arm(whole, role), DROPS_EARLY);
    Some(site.unless(is_moved, "its value may move what its target borrows"))
}

/// How generated code gets at an operand that its operator takes by value.
struct Operand {
    /// It is evaluated once, and bound to the operand's name.
    binding: Template,
    place: Template,
    value: Template,
}

impl Operand {
    /// A variable stays where it is if it may. Binding a `&mut` would move it, where an operator only borrows it anew.
    fn of(at: &Analysis, operand: &Expr, name: &str, may_stay: bool) -> Self {
        let is_unknown = at.is_local_place(operand) && !at.type_of(operand).is_primitive();
        let is_readable = (at.is_pure(operand) || at.is_own_field(operand)) && !at.may_be_packed(operand);
        let bytes = at.bytes(operand);
        match may_stay && is_unknown && is_readable && at.may_be_needed_later(operand) {
            true => Self {
                binding: template!("{ let _ = $bytes; }", bytes),
                place: template!("($place)", place = plain(bytes.clone())),
                value: template!("($bytes)", bytes),
            },
            false => Self { binding: bytes.into(), place: name.into(), value: name.into() },
        }
    }
}

fn swaps(at: &Analysis, whole: &Expr, binary: &ExprBinary, role: &Role, new: Template) -> Site {
    let (code, operands) = (code_of(binary.op), [&*binary.left, &*binary.right]);
    let (from, watch) = (&at.source.text[binary.op.span().byte_range()], binary_watch(at, whole, operands));
    let edits = alternatives(code).map(|(variant, to)| {
        let is_equivalent = match (code, to) {
            (Code::Mul, Code::Div) | (Code::Div, Code::Mul) => is_integer(&binary.right, "1"),
            (Code::Add, Code::Sub) | (Code::Sub, Code::Add) | (Code::Shl | Code::Shr, _) => {
                is_integer(&binary.right, "0")
            }
            _ => false,
        };
        let spelt = from.replacen(symbol(code), symbol(to), 1);
        let change = swapped(at, whole, binary, to, role.precedence);
        let description = describe_swap(at, whole, from, &spelt);
        let edit = Edit { variant, ..Edit::new(Operator::Arithmetic, change, description, watch.clone()) };
        edit.named(at.bytes(whole), &spelt).unless(is_equivalent, Noise::Equivalent)
    });
    // Binding a `&mut` would move it, where the operator only borrows it anew.
    let is_lent = at.type_of(&binary.right).held == Held::Mutably && is_place(&binary.right);
    let site = Site::new(code, edits, (at.bytes(whole), new))
        .unless(is_lent, Unproven("its operand is a mutable borrow"));
    observing(site, at, whole, operands, &watch)
        .unless(joins_text(at, binary), Pointless("text has no other operator"))
}

fn claiming(at: &Analysis, binary: &ExprBinary, site: Site, probed: bool, only_changes_value: bool) -> Site {
    let edits = site.edits.into_iter().map(|edit| Edit { probed, only_changes_value, ..edit }).collect();
    let doubt = unless_primitive(at, &[&binary.left, &binary.right]).filter(|_| !probed);
    Site { own_arms: probed, edits, ..site }.doubting(doubt)
}

fn is_integer(expr: &Expr, digits: &str) -> bool {
    matches!(literal(unparenthesized(expr)), Some(syn::Lit::Int(number)) if number.base10_digits() == digits)
}

fn joins_text(at: &Analysis, binary: &ExprBinary) -> bool {
    let is_text = |operand: &Expr| at.type_of(operand).class == Class::Text;
    code_of(binary.op) == Code::Add
        && (is_text(&binary.left)
            || is_text(&binary.right)
            || matches!(&*binary.left, Expr::Binary(inner) if is_text(&inner.right)))
}

/// A probe guesses wrong while either type is open, and is wasted on primitives.
fn can_probe(at: &Analysis, binary: &ExprBinary) -> bool {
    let (left, right) = (at.type_of(&binary.left), at.type_of(&binary.right));
    left.declared && right.declared && !(left.is_primitive() && right.is_primitive())
}

fn probe_arms(code: Code, suffix: &str, left: Template) -> Template {
    let arm = |(variant, to): (u8, Code)| {
        let pattern = if Some(&to) == code.alternatives().last() { "_".into() } else { variant.to_string() };
        let method = format!("{to:?}{suffix}").to_lowercase();
        let text = "$pattern => __types.$method($key, $variant, $left, __right),";
        template!(text, pattern, method, variant, left)
    };
    alternatives(code).map(arm).collect()
}

pub fn drop_sign(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Unary(unary) = whole else { return None };
    let operand = unparenthesized(&unary.expr);
    let (code, operator) = match unary.op {
        UnOp::Neg(_) if !matches!(operand, Expr::Lit(_)) => (Code::Neg, "-"),
        UnOp::Not(_) => (Code::Not, "!"),
        _ => return None,
    };
    let description = format!("drop `{operator}` from `{}`", at.quote(whole));
    let watch = Watch::Unary { code: at.quote(whole), operand: at.quote(&unary.expr) };
    let edit =
        Edit::new(Operator::Arithmetic, (unary.op.span().byte_range(), String::new()), description, watch);
    let text = "(match ($operand) { __value => match $switch::operate($trusted, &__value, &()) \
        { 0 => $operator __value, _ => $switch::same($trusted, __value) } })";
    let new = template!(text, operand = at.bytes(&unary.expr), operator);
    let edit = edit.named(at.bytes(whole), "drop").of_value(true);
    let site = Site { own_arms: true, ..Site::new(code, [edit], (at.bytes(whole), new)) };
    let site = site.doubting(unless_primitive(at, &[operand]));
    let site =
        site.unless(needs_expected_type(operand), "its operand takes its type from what is expected of it");
    Some(site.unless(code == Code::Not && steers_flow(operand), STEERS_FLOW))
}

/// `!` and `-` hand the type that is expected of them to a block, whose value may have no other.
fn needs_expected_type(operand: &Expr) -> bool {
    const OPEN: &str = "into try_into parse default transmute sum product";
    matches!(operand, Expr::Block(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_))
        && runs_any(operand, |inner| calls(inner, OPEN))
}
