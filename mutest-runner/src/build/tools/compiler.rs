//! The commands that take the place of cargo's calls to rustc and rustdoc.

use super::{COMPILER, NESTED_COMPILER, RUNNER, is_for_build_script, speed, variable};
use crate::build::{check, listing::filters, switch};
use mutest_core::rustc::Arguments;
use std::{
    env,
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// A file to compile in place of a crate's own.
struct EmptyRoot {
    name: &'static str,
    /// They decide which crates take it. Cargo builds a crate again when a variable that it read changes.
    variables: &'static [&'static str],
}

const FOR_PACKAGES: EmptyRoot = EmptyRoot { name: "empty.rs", variables: &[variable::EMPTY_PACKAGES] };
const FOR_MEMBERS: EmptyRoot =
    EmptyRoot { name: "unrelated.rs", variables: &[variable::UNTESTED_MEMBERS, variable::UNUSED_MEMBERS] };

/// Puts them beside the switch.
pub fn provide_empty_roots(switch_folder: &Path) -> io::Result<()> {
    for EmptyRoot { name, variables } in [FOR_PACKAGES, FOR_MEMBERS] {
        let reads = String::from_iter(variables.iter().map(|it| format!("option_env!({it:?}); ")));
        let (file, text) = (switch_folder.join(name), format!("fn main() {{ {reads}}}"));
        // To write it again would have cargo build those crates again.
        if !fs::read_to_string(&file).is_ok_and(|found| found == text) {
            fs::write(file, text)?;
        }
    }
    Ok(())
}

/// The user's own wrapper, such as sccache, sees an ordinary call of the compiler.
pub fn rustc(tool: &str, mut given: Vec<OsString>) -> io::Result<Command> {
    // The tool is also the workspace's wrapper, so for a member cargo has it wrap itself.
    let is_member = given.first().is_some_and(|first| Path::new(first).ends_with(tool));
    let given = given.split_off(is_member.into());
    let (tool, is_member) =
        if tool == COMPILER && is_for_build_script() { (NESTED_COMPILER, false) } else { (tool, is_member) };
    let (rustc, given) = given.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let wrappers = [Some(variable::WRAPPER), is_member.then_some(variable::WORKSPACE_WRAPPER)];
    let wrappers = wrappers.into_iter().flatten().flat_map(env::var_os);
    let mut programs = Vec::from_iter(wrappers.filter(|it| !it.is_empty() && tool != NESTED_COMPILER));
    let first_for_rustc = programs.len();
    programs.push(rustc.clone());
    let mut command = Command::new(&programs[0]);
    command.args(&programs[1..]);
    let arguments = Arguments::read(given.to_vec())?;
    // Cargo or a build script is only asking the compiler about itself.
    if !arguments.has("--error-format=json") {
        command.args(given);
        return Ok(command);
    }
    let changed = match tool {
        COMPILER if is_member && is_unrelated(&arguments) => Some(with_root(&FOR_MEMBERS, &arguments)?),
        COMPILER if is_member => without_hidden_crates(&arguments),
        COMPILER if is_only_for_benchmarks() => Some(with_root(&FOR_PACKAGES, &arguments)?),
        _ => None,
    };
    let given = changed.map_or_else(|| given.to_vec(), |it| it.0.into_iter().map(Into::into).collect());
    let needs_switch = match tool {
        COMPILER => is_member && (arguments.has("--test") || !is_without_std(&arguments, &mut command)),
        NESTED_COMPILER => is_instrumented(&arguments),
        _ => false,
    };
    if needs_switch && tool == COMPILER {
        // These come first, as nothing overrides a `--forbid` once it is given.
        let lints = env::var(variable::LINTS).unwrap_or_default();
        command
            .args(lints.split_terminator(',').chain(["deprecated"]).map(|it| format!("--force-warn={it}")));
    }
    // A test's own cargo keeps its lints, as the test may be about what the compiler says.
    command.args((needs_switch || is_member).then(|| lint_cap(&arguments)).flatten()).args(given);
    // A second pass over the optimised code would take as long as the first, for little gain.
    if is_member && env::var_os(variable::OPTIMISES).is_some() && arguments.has("embed-bitcode=no") {
        command.arg("-Clto=off");
    }
    if tool == COMPILER && is_member {
        speed::fix_address(&mut command, &arguments);
        speed::limit_codegen_units(&mut command, &arguments);
    }
    if tool != NESTED_COMPILER {
        speed::leave_out_debuginfo(&mut command, &arguments);
    }
    if matches!(tool, COMPILER | NESTED_COMPILER) {
        link_switch(&mut command, &arguments, needs_switch.then_some(rustc))?;
    }
    if needs_switch && tool == COMPILER {
        let given = Arguments::read(command.get_args().skip(first_for_rustc).map(OsString::from))?;
        check::extend(&mut command, rustc, given, &switch_folder()?.with_file_name(""))?;
    }
    Ok(command)
}

/// Merged doctests are built even to be listed, and a filter of the user's would not mix with ours.
pub fn is_deferred(rustdoc: &Arguments) -> bool {
    env::var_os(variable::DEFERS_DOCTESTS).is_some()
        && rustdoc.has("--test")
        && rustdoc.values("--edition").all(|edition| edition < "2024")
        && rustdoc.values("--test-args").next().is_none()
}

pub fn rustdoc(arguments: Arguments) -> io::Result<Command> {
    let mut arguments = without_hidden_crates(&arguments).unwrap_or(arguments);
    if env::var_os(variable::LAUNCHES).is_some() && is_unrelated(&arguments) {
        arguments = with_root(&FOR_MEMBERS, &arguments)?;
    }
    let mut command = Command::new(env::var_os(variable::RUSTDOC).unwrap_or("rustdoc".into()));
    if env::var_os(variable::LAUNCHES).is_some() && arguments.has("--test") {
        // Doctests are told apart by their captured output, and Cargo 1.88 gives rustdoc no runner.
        let for_tests = arguments.values("--test-args").flat_map(str::split_whitespace);
        let for_tests: Vec<_> = for_tests.map(String::from).collect();
        command.args(without(&arguments, &["--test-args", "--test-runtool"]));
        command.args(filters(&for_tests).iter().map(|word| format!("--test-args={word}")));
        let runner = PathBuf::from(env::args_os().next().unwrap_or_default()).with_file_name(RUNNER);
        command.arg("--test-runtool").arg(runner).env_remove("RUST_TEST_NOCAPTURE");
        speed::leave_out_debuginfo(&mut command, &arguments);
    } else {
        command.args(&arguments.0);
    }
    command.args(lint_cap(&arguments));
    let rustc = env::var_os(variable::RUSTC).filter(|_| !is_without_std(&arguments, &mut command));
    link_switch(&mut command, &arguments, rustc)?;
    Ok(command)
}

/// Any crate may depend on a member, and must then find the switch. With `rustc`, it can also name it.
fn link_switch(
    command: &mut Command,
    arguments: &Arguments,
    rustc: Option<impl AsRef<OsStr>>,
) -> io::Result<()> {
    let folder = switch_folder()?;
    command.arg("-L").arg(format!("dependency={}", folder.display()));
    if let Some(rustc) = rustc {
        let target = arguments.values("--target").last();
        let libraries = match env::var_os(variable::SHARES_SWITCH) {
            Some(_) => switch::provide_shared(rustc.as_ref(), target, &folder)?.into(),
            None => vec![switch::provide(rustc.as_ref(), target, &folder)?],
        };
        for library in libraries {
            command.arg("--extern").arg(format!("{}={}", switch::CRATE, library.display()));
        }
        command.args((!arguments.overflow_checks()).then_some("--cfg=mutest_overflow_wraps"));
    }
    Ok(())
}

fn is_only_for_benchmarks() -> bool {
    let [name, version] = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|it| env::var(it).unwrap_or_default());
    is_listed(variable::EMPTY_PACKAGES, &format!("{name}@{version}"))
}

/// Of a member's crate, or of its doctests.
fn is_unrelated(arguments: &Arguments) -> bool {
    let is_test = arguments.has("--test") || arguments.values("--cfg").any(|it| it == "test");
    let is_build_script = arguments.values("--crate-name").any(|it| it.starts_with("build_script_"));
    let members = if is_test { variable::UNTESTED_MEMBERS } else { variable::UNUSED_MEMBERS };
    !is_build_script && is_listed(members, &env::var("CARGO_PKG_NAME").unwrap_or_default())
}

/// It also leaves alone what the compiler has kept of the real crate.
fn with_root(empty: &EmptyRoot, arguments: &Arguments) -> io::Result<Arguments> {
    let (root, empty) = (root_of(arguments), switch_folder()?.join(empty.name).display().to_string());
    let (mut words, mut kept) = (arguments.0.iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        if word != "-C" || words.next_if(|it| it.starts_with("incremental=")).is_none() {
            kept.push(if Some(word) == root { &empty } else { word }.clone());
        }
    }
    Ok(Arguments(kept))
}

/// `None` if the crate has no such dependency.
fn without_hidden_crates(arguments: &Arguments) -> Option<Arguments> {
    let is_hidden = |value: &&String| {
        value.split_once('=').is_some_and(|(name, _)| is_listed(variable::HIDDEN_CRATES, name))
    };
    let (mut words, mut kept) = (arguments.0.iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        if word != "--extern" || words.next_if(is_hidden).is_none() {
            kept.push(word.clone());
        }
    }
    (kept.len() < arguments.0.len()).then_some(Arguments(kept))
}

fn is_listed(variable: &str, name: &str) -> bool {
    env::var(variable).is_ok_and(|list| list.split_terminator(',').any(|it| it == name))
}

fn root_of(arguments: &Arguments) -> Option<&String> {
    arguments.0.iter().find(|word| word.ends_with(".rs"))
}

fn switch_folder() -> io::Result<PathBuf> {
    Ok(env::var_os(variable::SWITCH).ok_or(io::ErrorKind::NotFound)?.into())
}

fn lint_cap(arguments: &Arguments) -> Option<&'static str> {
    arguments.values("--cap-lints").next().is_none().then_some("--cap-lints=allow")
}

/// Has such a crate compiled from its plain sources. No test can link it, so it needs no mutants.
fn is_without_std(arguments: &Arguments, command: &mut Command) -> bool {
    let is_without = arguments.values("--crate-name").any(|name| is_listed(variable::WITHOUT_STD, name));
    let workspace = env::var_os(variable::WORKSPACE).filter(|_| is_without);
    workspace.map(|root| command.current_dir(root)).is_some()
}

fn is_instrumented(arguments: &Arguments) -> bool {
    root_of(arguments)
        .and_then(|root| fs::read_to_string(root).ok())
        .is_some_and(|text| text.ends_with(&switch::stamp()))
}

/// Leaves out these options, which each take a value.
fn without<'a>(arguments: &'a Arguments, options: &[&str]) -> Vec<&'a String> {
    let (mut words, mut kept) = (arguments.0.iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((option, _)) if options.contains(&option) => {}
            None if options.contains(&&**word) => drop(words.next()),
            _ => kept.push(word),
        }
    }
    kept
}
