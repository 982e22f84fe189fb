//! Some statements and a last call, as a person would write them.

use crate::search::{code, literal};
use std::collections::BTreeSet;
use syn::{Expr, Pat, Stmt};

const LONGEST_INLINED: usize = 64;
const MOST_UNROLLED: usize = 4;
/// So many equal calls in a row become a loop.
const LEAST_LOOPED: usize = 3;

/// Code on single lines, with its literals in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snippet {
    pub setup: Vec<Statement>,
    /// The expression whose value a test asserts.
    pub subject: String,
    /// What a test does after its last assertion.
    pub cleanup: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    pub code: String,
    /// The search may leave it out.
    pub optional: bool,
    /// It is a `let` whose value does more than fill the variable.
    pub has_effect: bool,
}

impl Statement {
    pub fn fixed(code: String) -> Self {
        Self { code, ..Self::default() }
    }
}

impl Snippet {
    pub fn on_one_line(&self) -> String {
        String::from_iter(self.setup.iter().flat_map(|statement| [&statement.code, " "])) + &self.subject
    }

    /// Without the statements and variables that the subject does not need.
    pub fn tidied(self) -> Self {
        let (mut needed, mut setup) = (code::free_names(&self.subject), Vec::new());
        for Statement { code, has_effect, .. } in self.setup.into_iter().rev() {
            let Some(code) = needed_part(code, has_effect, &mut needed) else { continue };
            // What was a loop's first turn may have left a sum that adds nothing.
            let code = if code.contains('"') { code } else { code.replace("(0 + ", "(") };
            let steps = unrolled(&code).unwrap_or(vec![code]);
            setup.splice(0..0, steps.into_iter().map(Statement::fixed));
        }
        setup.dedup_by(|later, earlier| take_in_assignment(&mut earlier.code, &later.code));
        let defined = BTreeSet::from_iter(setup.iter().flat_map(|it| defined_in(&it.code)));
        let cleanup = self.cleanup.into_iter().filter(|it| !code::free_names(it).is_disjoint(&defined));
        let looped = |run: &[Statement]| match run.len() {
            count @ LEAST_LOOPED.. => {
                vec![Statement::fixed(format!("for _ in 0..{count} {{ {} }}", run[0].code))]
            }
            _ => run.to_vec(),
        };
        let setup = setup.chunk_by(|one, other| one == other).flat_map(looped).collect();
        Self { setup, cleanup: cleanup.collect(), subject: self.subject }
    }

    /// Without the variables that only hand a literal to one place, or are the subject.
    pub fn inlined(mut self) -> Self {
        if !self.cleanup.is_empty() {
            return self;
        }
        for at in (0..self.setup.len()).rev() {
            let code = self.setup[at].code.clone();
            let Ok(Stmt::Local(syn::Local { pat: Pat::Ident(name), init: Some(init), .. })) =
                syn::parse_str(&code)
            else {
                continue;
            };
            let (is_fixed, name) = (name.mutability.is_none(), name.ident.to_string());
            let value = code::of(&init.expr, &code);
            if at + 1 == self.setup.len() && self.subject == name && value.len() <= LONGEST_INLINED {
                self.subject = value.into();
                self.setup.pop();
                continue;
            }
            let later = self.setup[at + 1..].iter_mut().map(|it| &mut it.code).chain([&mut self.subject]);
            let mut users = Vec::from_iter(later.filter(|it| code::free_names(it).contains(&name)));
            let sum = format!("({name} + ");
            if let [user] = &mut users[..]
                && value == "0"
                && is_fixed
                && user.matches(&name).count() == 1
                && user.contains(&sum)
            {
                **user = user.replace(&sum, "(");
                self.setup.remove(at);
                continue;
            }
            let is_use =
                |word: &&code::Word| word.name == name && !word.is_member && word.qualifier.is_none();
            let is_scalar = matches!(*init.expr, Expr::Lit(_)) || value.parse::<f64>().is_ok();
            // Left as it is, it would hide the helper from any statement that follows.
            let hides_helper = value.starts_with(&format!("{name}(\""));
            let is_passed_fixture =
                value == format!("{name}()") && users.iter().all(|it| it.contains(&format!("({name})")));
            if let [user] = &mut users[..]
                && is_fixed
                && (is_scalar || hides_helper || is_passed_fixture)
                && code::words(user).iter().filter(is_use).count() == 1
                && (!user.contains(['{', '!']) || user.starts_with("format!(\"{:"))
                && !defined_in(user).contains(&name)
                && !is_pointless_in(user, value)
            {
                **user = code::substituted(user, &[(name, value.into())]);
                self.setup.remove(at);
            }
        }
        self
    }
}

/// Clippy refuses `0 + n` and `n * 1`, and a name explains them.
fn is_pointless_in(code: &str, value: &str) -> bool {
    ["0", "1"].contains(&value)
        && [" + ", " - ", " * ", " / ", " << ", " >> "].iter().any(|it| code.contains(it))
}

/// Gives whether a statement now sets the value that would at once have replaced its own.
fn take_in_assignment(statement: &mut String, next: &str) -> bool {
    let Some((place, value)) = next.split_once(" = ").filter(|_| !next.starts_with("let ")) else {
        return false;
    };
    let keyword = if statement.starts_with("let mut ") { "let mut " } else { "" };
    let replaces = statement.starts_with(&format!("{keyword}{place} = "))
        && code::free_names(value).is_disjoint(&code::free_names(place));
    if replaces {
        *statement = format!("{keyword}{next}");
    }
    replaces
}

fn defined_in(statement: &str) -> Vec<String> {
    syn::parse_str(statement).map(|statement| code::defined_by(&statement)).unwrap_or_default()
}

/// Adds the names that it needs in turn.
fn needed_part(statement: String, has_effect: bool, needed: &mut BTreeSet<String>) -> Option<String> {
    let defined = defined_in(&statement);
    // A guard is kept for what it does when it is dropped.
    let is_named = defined.is_empty() || defined.iter().any(|it| needed.contains(it) || it.starts_with('_'));
    let (part, read) = match syn::parse_str(&statement) {
        Ok(Stmt::Local(syn::Local { init: Some(init), pat, .. })) => {
            let value = code::of(&init.expr, &statement).to_owned();
            let read = format!(
                "{value} {}",
                if let Pat::Type(it) = &pat { code::of(&it.ty, &statement) } else { "" }
            );
            match is_named {
                true => (without_unused_names(&statement, &pat, needed), read),
                false if !has_effect => return None,
                // Only its type may tell what the call is to give.
                false if let Pat::Type(it) = &pat => {
                    (format!("let _: {} = {value};", code::of(&it.ty, &statement)), read)
                }
                false => (value + ";", read),
            }
        }
        Ok(Stmt::Expr(Expr::ForLoop(turns), _)) if is_empty_list(code::of(&turns.expr, &statement)) => {
            return None;
        }
        _ => (is_named.then(|| statement.clone())?, statement),
    };
    needed.retain(|name| !defined.contains(name));
    needed.extend(code::free_names(&read));
    Some(part)
}

fn is_empty_list(code: &str) -> bool {
    code == "[]" || code.ends_with("; 0]")
}

fn without_unused_names(statement: &str, pattern: &Pat, needed: &BTreeSet<String>) -> String {
    use syn::spanned::Spanned;
    let Pat::Tuple(names) = pattern else { return statement.into() };
    let is_unused = |it: &&Pat| matches!(it, Pat::Ident(it) if !needed.contains(&it.ident.to_string()));
    let unused = names.elems.iter().filter(is_unused);
    code::edited(statement, unused.map(|it| (it.span().byte_range(), "_".into())).collect())
}

/// The calls that a loop over a few literals makes, which are easier to read than the loop.
fn unrolled(statement: &str) -> Option<Vec<String>> {
    let Ok(Expr::ForLoop(turns)) = syn::parse_str(statement) else { return None };
    let (Expr::Array(rows), [step @ Stmt::Expr(Expr::MethodCall(_), Some(_))]) =
        (&*turns.expr, &turns.body.stmts[..])
    else {
        return None;
    };
    let names = match &*turns.pat {
        Pat::Tuple(names) => names.elems.iter().collect(),
        name => vec![name],
    };
    let call = |row: &Expr| {
        let values = match row {
            Expr::Tuple(columns) if matches!(*turns.pat, Pat::Tuple(_)) => columns.elems.iter().collect(),
            value => vec![value],
        };
        let pair = |(name, value): (&&Pat, &Expr)| {
            matches!(name, Pat::Ident(_))
                .then(|| (code::of(name, statement).into(), code::of(value, statement).into()))
        };
        let arguments = names.iter().zip(values).map(pair).collect::<Option<Vec<_>>>()?;
        literal::read(row, false).map(|_| code::substituted(code::of(step, statement), &arguments))
    };
    (rows.elems.len() <= MOST_UNROLLED).then(|| rows.elems.iter().map(call).collect())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_subject_needs_is_kept() {
        let step =
            |code: &str| Statement { code: code.into(), optional: false, has_effect: code.contains("put") };
        let steps = ["let mut a = f();", "let b = g();", "let c = a.put(1);", "a.put(1);", "a.put(1);"];
        let snippet =
            Snippet { setup: steps.map(step).into(), subject: "a.len()".into(), cleanup: Vec::new() };
        assert_eq!(snippet.tidied().on_one_line(), "let mut a = f(); for _ in 0..3 { a.put(1); } a.len()");
    }

    #[test]
    fn a_literal_goes_to_its_one_use_and_a_call_keeps_its_type() {
        let step =
            |code: &str| Statement { code: code.into(), optional: false, has_effect: code.contains("read") };
        let steps =
            ["let hours = 2;", "let twice = 3;", "let old: Value = read(twice);", "let a = T::hours(hours);"];
        let snippet =
            Snippet { setup: steps.map(step).into(), subject: "f(a, twice)".into(), cleanup: Vec::new() };
        let expected = "let twice = 3; let _: Value = read(twice); let a = T::hours(2); f(a, twice)";
        assert_eq!(snippet.tidied().inlined().on_one_line(), expected);

        let sum =
            Snippet { setup: vec![step("let start = 0;")], subject: "f(start + 7)".into(), cleanup: vec![] };
        assert_eq!(sum.inlined().on_one_line(), "f(7)");
    }

    #[test]
    fn a_value_that_is_replaced_at_once_is_left_out() {
        let setup = ["let mut a = f(1);", "a = f(2);", "a = g(a);", "a.x = 1;", "a.x = 2;"]
            .map(|it| Statement::fixed(it.into()));
        let snippet = Snippet { setup: setup.into(), subject: "a.len()".into(), cleanup: Vec::new() };
        assert_eq!(snippet.tidied().on_one_line(), "let mut a = f(2); a = g(a); a.x = 2; a.len()");
    }

    #[test]
    fn a_short_loop_over_literals_becomes_its_calls() {
        assert_eq!(unrolled("for item in [1, -2] { a.put(item); }").unwrap(), ["a.put(1);", "a.put(-2);"]);
        assert_eq!(unrolled("for (a, b) in [(1, 'x')] { m.set(a, b); }").unwrap(), ["m.set(1, 'x');"]);
        for kept in
            ["for i in [1, 2, 3, 4, 5] { a.put(i); }", "for i in [f()] { a.put(i + i); }", "a.put(1);"]
        {
            assert_eq!(unrolled(kept), None);
        }
    }
}
