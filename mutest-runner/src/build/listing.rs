//! Finds out which tests a built program has, and where they are written.

use crate::{
    campaign::Test,
    error::{Context, Error, Result},
    index::{Crate, Kind},
    process::{BuildSandbox, temporary_file},
    reading,
};
use cargo_metadata::{Package, Target};
use std::{
    io,
    path::Path,
    process::{Command, Stdio},
};

/// The test arguments that choose tests, without those that change how they run and print.
pub fn filters(arguments: &[String]) -> Vec<&str> {
    let mut words = arguments.iter().map(String::as_str);
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word.split('=').next() {
            Some("--nocapture" | "--no-capture" | "--show-output" | "--quiet" | "-q") => {}
            Some("--format" | "--color" | "--test-threads") => {
                _ = word.contains('=') || words.next().is_some()
            }
            _ => kept.push(word),
        }
    }
    kept
}

/// `variable` is the value that tests get for `RUST_TEST_THREADS`.
pub fn has_one_thread(arguments: &[String], variable: Option<&str>) -> bool {
    let words = Vec::from_iter(arguments.iter().flat_map(|argument| argument.splitn(2, '=')));
    let flag = words.windows(2).rfind(|pair| pair[0] == "--test-threads").map(|pair| pair[1]);
    flag.or(variable) == Some("1")
}

/// A harness may do anything before it lists its tests.
pub fn list(sandbox: &BuildSandbox, mut program: Command, arguments: &[&str]) -> Result<Vec<String>> {
    program.args(["--list", "--format", "terse"]).args(arguments).stdin(Stdio::null());
    crate::output::log_command(&program);
    let doing = format!("start {}", program.get_program().display());
    let run = || {
        let (stdout, stderr) = (temporary_file()?, temporary_file()?);
        program.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let status = sandbox.start(program)?.child.wait()?;
        io::Result::Ok((status, reading::printed(stdout, u64::MAX)?, reading::printed(stderr, u64::MAX)?))
    };
    let (status, listing, said) = run().input_context(&doing)?;
    if !status.success() {
        return Err(Error::Usage(format!("a test program would not list its tests: {}", said.trim())));
    }
    let names =
        listing.lines().filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
    // libtest-mimic puts a test's kind before its name.
    Ok(names
        .map(|name| {
            name.strip_prefix('[')
                .and_then(|rest| rest.split_once("] "))
                .map_or(name, |(_, name)| name)
                .into()
        })
        .collect())
}

/// Any other harness counts as one test. `cargo metadata` does not tell which a target has.
pub fn speaks_libtest(package: &Package, target: &Target) -> bool {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let manifest: toml::Table = read(package.manifest_path.as_ref()).parse().unwrap_or_default();
    let kind = Kind::of(target).unwrap_or(Kind::Lib).to_string();
    let table = match kind.split('/').next().and_then(|table| manifest.get(table)) {
        Some(toml::Value::Array(all)) => {
            all.iter().find(|it| it.get("name").and_then(toml::Value::as_str) == Some(&target.name))
        }
        library => library,
    };
    let has_own = table.and_then(|table| table.get("harness")?.as_bool()) == Some(false);
    !has_own
        || ["mutest::main!", "libtest_mimic::run", "datatest_stable"]
            .iter()
            .any(|sign| read(target.src_path.as_ref()).contains(sign))
}

/// Gives a test the file of its module and, unless a macro made it, the place of its function.
pub fn located(test: Test, krate: &Crate) -> Test {
    let enclosing = krate.modules().iter().filter(|module| test.name.starts_with(&module.prefix));
    let Some(module) = enclosing.max_by_key(|module| module.prefix.len()) else { return test };
    let path = &test.name[module.prefix.len()..];
    let function =
        module.outline.tests.iter().find(|it| {
            path.strip_prefix(&it.path).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        });
    Test {
        file: krate.name_of(&module.file),
        location: function.map(|function| function.location),
        serial: test.serial || function.is_some_and(|function| function.serial),
        ..test
    }
}
