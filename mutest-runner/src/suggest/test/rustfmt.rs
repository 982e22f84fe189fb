//! Formats a test as `cargo fmt` would where it is to stand.

use crate::{events::Frontend, output, search::source::Scope, suggest::SuggestEvent};
use std::{
    cell::Cell,
    env,
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};

pub struct Formatter<'a> {
    root: &'a Path,
    frontend: &'a Frontend,
    has_warned: Cell<bool>,
}

impl<'a> Formatter<'a> {
    pub fn new(root: &'a Path, frontend: &'a Frontend) -> Self {
        Self { root, frontend, has_warned: false.into() }
    }

    /// The function without the indentation of its modules, and that indentation.
    pub fn function(&self, function: &str, scope: &Scope, edition: &str) -> (String, String) {
        self.format(function, "mod m {\n".repeat(scope.depth), &scope.file, edition)
    }

    /// The same for statements in a function.
    pub fn statements(&self, lines: &[String], scope: &Scope, edition: &str) -> (String, String) {
        let opening = "mod m {\n".repeat(scope.depth) + "fn f() {\n";
        self.format(&(lines.join("\n") + "\n"), opening, &scope.file, edition)
    }

    /// Each line of `opening` opens a block.
    fn format(&self, code: &str, opening: String, file: &str, edition: &str) -> (String, String) {
        let depth = opening.lines().count();
        let nested = format!("{opening}{code}{}", "}\n".repeat(depth));
        let formatted = self.run(&nested, &self.root.join(file), edition).unwrap_or_else(|error| {
            if !self.has_warned.replace(true) {
                self.frontend.tell(SuggestEvent::NotFormatted(error.to_string()));
            }
            String::new()
        });
        let lines = Vec::from_iter(formatted.lines());
        let Some(end) = lines.len().checked_sub(depth).filter(|end| *end > depth) else {
            return (code.into(), "    ".repeat(depth));
        };
        let margin = &lines[depth][..lines[depth].len() - lines[depth].trim_start().len()];
        let lines =
            lines[depth..end].iter().map(|line| line.strip_prefix(margin).unwrap_or(line).to_owned() + "\n");
        (lines.collect(), margin.into())
    }

    /// In the file's folder, from where rustfmt finds its configuration.
    fn run(&self, code: &str, file: &Path, edition: &str) -> io::Result<String> {
        let mut command = Command::new(env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
        command.args(["--edition", edition]).current_dir(file.parent().unwrap_or(self.root));
        output::log_command(&command);
        let mut rustfmt =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        rustfmt.stdin.take().map_or(Ok(()), |mut input| input.write_all(code.as_bytes()))?;
        let output = rustfmt.wait_with_output()?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
        }
    }
}

#[cfg(test)]
mod tools {
    use super::*;

    #[test]
    #[ignore = "needs rustfmt"]
    fn a_test_follows_the_projects_style_at_its_depth() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("rustfmt.toml"), "hard_tabs = true\nnewline_style = \"Windows\"")
            .unwrap();
        let formatted = Formatter::new(root.path(), &Frontend::new(drop)).format(
            "#[test] fn t() { f( 1 ); }\n",
            "mod m {\n".repeat(2),
            "lib.rs",
            "2015",
        );
        assert_eq!(formatted, ("#[test]\nfn t() {\n\tf(1);\n}\n".into(), "\t\t".into()));
    }
}
