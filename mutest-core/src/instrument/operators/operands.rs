//! What the operators with two operands share.

use super::*;
use syn::ExprBinary;

/// Each operator that `code` can become, with its variant.
pub fn alternatives(code: Code) -> impl Iterator<Item = (u8, Code)> {
    (1..).zip(code.alternatives().iter().copied())
}

/// Has the mutants of literal operands observed at this site.
pub fn observing(site: Site, at: &Analysis, whole: &Expr, [left, right]: [&Expr; 2], watch: &Watch) -> Site {
    let mirrored = match site.code {
        Code::Lt => Code::Gt,
        Code::Gt => Code::Lt,
        Code::Le => Code::Ge,
        Code::Ge => Code::Le,
        other => other,
    };
    let observed = |variants, threshold| {
        let threshold = site.code.compares().then_some(threshold);
        ObservedAt { site: 0, variants, subject: at.bytes(whole), watch: watch.clone(), threshold }
    };
    let on_left = (&raw const *left, observed([LEFT_UP, LEFT_DOWN], (mirrored, false)));
    let on_right = (&raw const *right, observed([RIGHT_UP, RIGHT_DOWN], (site.code, true)));
    Site { observes: vec![on_left, on_right], ..site }
}

pub fn binary_watch(at: &Analysis, whole: &Expr, [left, right]: [&Expr; 2]) -> Watch {
    Watch::Binary { code: at.quote(whole), left: at.quote(left), right: at.quote(right) }
}

/// The edit that swaps a binary operator and keeps the expression's grouping.
pub fn swapped(at: &Analysis, whole: &Expr, binary: &ExprBinary, to: Code, loosest: u8) -> Change {
    let (text, operator, assigns) = (at.source.text, binary.op.span().byte_range(), assigns(binary.op));
    let runs_together = text[operator.end..].starts_with(['*', '&', '|', '-', '<', '/']);
    let new = [symbol(to), if assigns { "=" } else { "" }, if runs_together { " " } else { "" }].concat();
    let binding = |operand: &Expr| match operand {
        Expr::Binary(inner) => precedence(code_of(inner.op)),
        _ => u8::MAX,
    };
    let opens_generics = matches!(to, Code::Lt | Code::Shl) && ends_with_cast(&binary.left);
    let wrap_left = !assigns && (binding(&binary.left) < precedence(to) || opens_generics);
    let wrap_right = !assigns && binding(&binary.right) <= precedence(to);
    let wrap_whole = precedence(to) < loosest;
    if !(wrap_left || wrap_right || wrap_whole) {
        return (operator, new);
    }
    let (left, right) = (at.bytes(&binary.left), at.bytes(&binary.right));
    let (before, after) = (&text[left.end..operator.start], &text[operator.end..right.start]);
    let swapped =
        [&*wrapped(&text[left], wrap_left), before, &new, after, &wrapped(&text[right], wrap_right)];
    (at.bytes(whole), wrapped(&swapped.concat(), wrap_whole))
}

fn ends_with_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => ends_with_cast(&binary.right),
        other => matches!(other, Expr::Cast(_)),
    }
}

/// An operand that generated code reads twice, once to observe it, without moving or borrowing a
/// field: that may be packed, or its neighbours may be borrowed.
pub struct Place {
    /// What to evaluate once, ahead of the operator. It is bound to the operand's name.
    pub binding: Template,
    /// How to reach the operand afterwards.
    pub access: Template,
    /// The same, with any sites that `access` leaves out.
    pub switched: Template,
    /// Whether reaching it may call a `Deref` impl, so that it is observed only while hot.
    pub is_field: bool,
}

pub fn place(at: &Analysis, operand: &Expr, name: &str, borrow: &str) -> Place {
    let operand = unparenthesized(operand);
    let (bytes, is_field) = (at.bytes(operand), matches!(operand, Expr::Field(_)));
    if at.is_local_place(operand) && (is_field || borrow == "&mut" || variable(operand).is_some()) {
        // The switch may do the operator's work itself, so the trace must meet any site in the operand ahead of it.
        let access = template!("($place)", place = plain(bytes.clone()));
        let (binding, switched) = match borrow == "&" && (at.is_pure(operand) || at.is_own_field(operand)) {
            true => (template!("{ let _ = $bytes; }", bytes), template!("($bytes)", bytes)),
            false => ("()".into(), access.clone()),
        };
        return Place { binding, access, switched, is_field };
    }
    let base = at.bytes(without_fields(operand));
    let fields = if is_field { plain(base.end..bytes.end) } else { Template::default() };
    let binding = template!("$borrow ($base)", borrow, base);
    let access = template!("(*$name)$fields", name, fields);
    Place { binding, switched: access.clone(), access, is_field }
}

/// Asks the switch what to do about two operands, while the site is hot. If reaching them may run
/// code, it is done here only where the switch will do all the work, so that it is never done twice.
pub fn decision(function: &str, left: Template, right: Template, is_pure: bool) -> Template {
    let text = match is_pure {
        true => "if $switch::hot($key) { $switch::$function($trusted, $left, $right) } else { 0 }",
        false => {
            "if $switch::hot($key) { let mut __places = $switch::Places::UNREAD; \
            if __places.are_wanted($key) { __places = $switch::Places::at($left, $right); } \
            __places.$function($trusted) } else { 0 }"
        }
    };
    template!(text, function, left, right)
}
