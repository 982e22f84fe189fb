//! A sketch is a few statements and a last call, with a hole for each literal. It becomes a function
//! that the search runs with many inputs, and with one of them it becomes a test.

use super::{
    code,
    literal::{self, Form},
    value::{Shape, Value},
};
use mutest_core::switch::trial::View;
use std::{collections::BTreeMap, ops::Range};
use syn::{
    Expr, Pat, Stmt,
    spanned::Spanned,
    visit::{self, Visit},
};

const MOST_HOLES: usize = 32;
const MOST_UNROLLED: usize = 4;

/// Code on single lines, with its literals still in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Snippet {
    pub setup: Vec<Statement>,
    /// The expression whose value a test asserts.
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub code: String,
    /// The search may leave it out.
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sketch {
    /// Each with the hole that says whether it runs, if it is optional.
    setup: Vec<(Option<usize>, Template)>,
    subject: Template,
    pub holes: Vec<Hole>,
    /// The inputs that the sketch was written with.
    pub seeds: Vec<Vec<Value>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hole {
    pub form: Form,
    /// The function or method that takes it.
    pub callee: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Template {
    code: String,
    holes: Vec<(Range<usize>, usize)>,
}

impl Template {
    fn filled(&self, fill: impl Fn(usize) -> String) -> String {
        let edit = |(bytes, hole): &(Range<usize>, usize)| {
            let is_receiver =
                self.code[bytes.end..].starts_with('.') && !self.code[bytes.end..].starts_with("..");
            (bytes.clone(), if is_receiver { code::operand(&fill(*hole)) } else { fill(*hole) })
        };
        code::edited(&self.code, self.holes.iter().map(edit).collect())
    }
}

/// The names of the variants without fields, by enum.
pub type Enums = BTreeMap<String, Vec<String>>;

impl Sketch {
    /// `None` if the snippet is not valid Rust, or has too many literals to be read.
    pub fn of(snippet: &Snippet, enums: &Enums, arrays_grow: bool) -> Option<Self> {
        let mut finder =
            Finder { enums, arrays_grow, callee: String::new(), holes: vec![], seed: vec![], found: vec![] };
        let mut setup = Vec::new();
        for Statement { code, optional } in &snippet.setup {
            let switch = optional.then(|| {
                finder.add(Form::Scalar { example: "false", suffix: String::new() }, Value::Bool(true))
            });
            match syn::parse_str(code).ok()? {
                Stmt::Item(syn::Item::Const(constant)) => finder.visit_expr(&constant.expr),
                statement => finder.visit_stmt(&statement),
            }
            setup.push((switch, finder.template(code)));
        }
        finder.visit_expr(&syn::parse_str(&snippet.subject).ok()?);
        let subject = finder.template(&snippet.subject);
        (finder.holes.len() <= MOST_HOLES).then(|| Self {
            setup,
            subject,
            holes: finder.holes,
            seeds: vec![finder.seed],
        })
    }

    /// Of the code that is there whatever the input.
    pub fn length(&self) -> usize {
        self.setup.iter().filter(|(switch, _)| switch.is_none()).map(|(_, it)| it.code.len()).sum::<usize>()
            + self.subject.code.len()
    }

    /// The function that `switch::trial::serve` runs. Sketches that differ only in seeds give the same.
    pub fn function(&self, name: &str, preamble: &str) -> String {
        let variable = |hole: usize| format!("__input{hole}");
        let fill = |hole: usize| self.holes[hole].form.use_of(&variable(hole));
        let mut body = preamble.to_owned();
        for (index, hole) in self.holes.iter().enumerate() {
            body += &format!("let {} = __trial.input({}); ", variable(index), hole.form.example());
        }
        body += "if __trial.wants_only_types() { return; } ";
        for (switch, template) in &self.setup {
            let code = template.filled(fill);
            body += &match (switch, code.strip_prefix("const ").filter(|_| !template.holes.is_empty())) {
                (Some(switch), _) => format!("if {} {{ {code} }} ", variable(*switch)),
                (None, Some(constant)) => format!("let {constant} "),
                (None, None) => code + " ",
            };
        }
        let is_place = code::is_place(&self.subject.code);
        let subject = format!("{}{}", if is_place { "&" } else { "" }, self.subject.filled(fill));
        let arms = View::ALL
            .map(|view| format!("__mutest::trial::View::{view:?} => __it.{}(__trial),", view.method()));
        // Temporaries live to the end of a `match`.
        body += &format!(
            "match __mutest::trial::Subject::of({subject}) {{ mut __it => match __trial.view {{ {} }} }};",
            arms.concat()
        );
        format!("fn {name}(__trial: &mut __mutest::trial::Trial) {{ {body} }}\n")
    }

    /// With these values for its literals, and without the statements that then do nothing.
    pub fn filled(&self, input: &[Value], shapes: &[Shape]) -> Snippet {
        let fill = |hole: usize| self.holes[hole].form.write(&input[hole], &shapes[hole]);
        let subject = self.subject.filled(fill);
        let (mut needed, mut setup) = (code::free_names(&subject), Vec::new());
        for (switch, template) in self.setup.iter().rev() {
            let code = template.filled(fill);
            let is_empty = |(bytes, hole): &(Range<usize>, usize)| {
                template.code[..bytes.start].ends_with(" in ") && input[*hole] == Value::List(Vec::new())
            };
            let is_idle = switch.is_some_and(|switch| input[switch] == Value::Bool(false))
                || code.starts_with("for ") && template.holes.first().is_some_and(is_empty);
            let defined = syn::parse_str(&code).map(|statement| defined_by(&statement)).unwrap_or_default();
            if !is_idle && (defined.is_empty() || defined.iter().any(|name| needed.contains(name))) {
                needed.extend(code::free_names(&code));
                let steps = unrolled(&code).unwrap_or(vec![code]);
                setup.splice(0..0, steps.into_iter().map(|code| Statement { code, optional: false }));
            }
        }
        Snippet { setup, subject }
    }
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

/// The variables that a `let` binds, or the name of an item.
pub fn defined_by(statement: &Stmt) -> Vec<String> {
    use syn::Item::*;
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0.push(pattern.ident.to_string());
        }
    }
    let name = match statement {
        Stmt::Local(local) => {
            let mut names = Names(Vec::new());
            names.visit_pat(&local.pat);
            return names.0;
        }
        Stmt::Item(Const(item)) => &item.ident,
        Stmt::Item(Static(item)) => &item.ident,
        Stmt::Item(Fn(item)) => &item.sig.ident,
        Stmt::Item(Struct(item)) => &item.ident,
        Stmt::Item(Enum(item)) => &item.ident,
        Stmt::Item(Type(item)) => &item.ident,
        _ => return Vec::new(),
    };
    vec![name.to_string()]
}

struct Finder<'a> {
    enums: &'a Enums,
    arrays_grow: bool,
    callee: String,
    holes: Vec<Hole>,
    seed: Vec<Value>,
    found: Vec<(Range<usize>, usize)>,
}

impl Finder<'_> {
    fn add(&mut self, form: Form, value: Value) -> usize {
        self.holes.push(Hole { form, callee: self.callee.clone() });
        self.seed.push(value);
        self.holes.len() - 1
    }

    fn template(&mut self, code: &str) -> Template {
        Template { code: code.into(), holes: std::mem::take(&mut self.found) }
    }

    fn variant(&self, expression: &Expr) -> Option<(Form, Value)> {
        let Expr::Path(syn::ExprPath { path, .. }) = expression else { return None };
        let names = Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string()));
        let (variant, owner) = names.split_last()?;
        let variants = self.enums.get(owner.last()?).filter(|all| (2..=256).contains(&all.len()))?;
        let index = variants.iter().position(|it| it == variant)?;
        let paths = variants.iter().map(|variant| format!("{}::{variant}", owner.join("::")));
        Some((Form::Choice(paths.collect()), Value::Integer(index as i128)))
    }

    fn arguments<'a>(&mut self, callee: String, arguments: impl IntoIterator<Item = &'a Expr>) {
        let outer = std::mem::replace(&mut self.callee, callee);
        arguments.into_iter().for_each(|argument| self.visit_expr(argument));
        self.callee = outer;
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        if let Some((form, value)) =
            literal::read(expression, self.arrays_grow).or_else(|| self.variant(expression))
        {
            let hole = self.add(form, value);
            return self.found.push((expression.span().byte_range(), hole));
        }
        match expression {
            Expr::Repeat(array) => self.visit_expr(&array.expr),
            Expr::Const(_) => {}
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                let name =
                    if let Expr::Path(name) = &**func { code::name_of(&name.path) } else { String::new() };
                self.arguments(name, args);
            }
            Expr::MethodCall(call) => {
                self.arguments(call.method.to_string(), [&*call.receiver]);
                self.arguments(
                    call.method.to_string(),
                    call.args.iter().filter(|_| !call.method.to_string().starts_with("expect")),
                );
            }
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let fixed = match &*code::name_of(&call.path) {
            "vec" => 0,
            "format" => 1,
            "write" | "writeln" => 2,
            _ => return,
        };
        code::arguments(call).iter().skip(fixed).for_each(|argument| self.visit_expr(argument));
    }

    // The literals in these must be known when compiling.
    fn visit_item(&mut self, _: &syn::Item) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

#[cfg(test)]
mod tests {
    use super::*;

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
