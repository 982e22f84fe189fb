//! The `cargo mutest` command: flags in, text out.

mod arguments;
mod compare;
mod completions;
mod gate;
mod hook;
mod init;
mod list;
mod merge;
mod options;
mod red;
mod rerun;
mod results;
mod run;
mod selection;
mod suggest;
mod verify;

use crate::{
    build::tools::act_as_tool,
    engine::{Engine, current_folder},
    error::{Error, Result},
    events::{Event, Frontend, Level},
    output,
    policy::accepted::{Acceptance, FILE_NAME},
    report::terminal::escape_control,
    workspace::Selection,
};
use arguments::{Arguments, Command, LastReport};
use clap::{
    Parser, Subcommand,
    error::{ContextKind, ContextValue},
};
use mutest_core::source::on_deep_stack;
use parking_lot::Mutex;
use selection::SelectionFlags;
use std::{collections::HashSet, env, panic, path::Path, process::ExitCode};

/// Runs the command that this process was started for.
pub fn main() -> ExitCode {
    if let Some(code) = act_as_tool() {
        return code;
    }
    let mut words: Vec<_> = env::args_os().collect();
    // Cargo passes the name of the subcommand on.
    if words.get(1).is_some_and(|word| word == "mutest") {
        words.remove(1);
    }
    // A flag before the name of a command would make that name a file to mutate.
    if let [_, flag, name, ..] = &mut words[..]
        && (flag == "-v" || flag == "--verbose")
        && name.to_str().is_some_and(Command::has_subcommand)
    {
        std::mem::swap(flag, name);
    }
    let (first_file, command) = match Arguments::try_parse_from(words) {
        Ok(arguments) => {
            if arguments.verbose {
                output::be_verbose();
            }
            (
                arguments.run.filter.files.first().cloned(),
                arguments.command.unwrap_or(Command::Run(arguments.run)),
            )
        }
        Err(refusal) => {
            // There is nobody to tell if the stream is closed.
            let _ = refusal.print();
            return ExitCode::from(u8::from(refusal.use_stderr()));
        }
    };
    let panicked = |_| Err(Error::Internal("mutest panicked, with the message above.".into()));
    match panic::catch_unwind(panic::AssertUnwindSafe(|| on_deep_stack(|| execute(command))))
        .unwrap_or_else(panicked)
    {
        Ok(code) => code,
        Err(mut error) => {
            if let Error::NoSuchFile(word) = &error
                && first_file.as_ref() == Some(word)
                && word.extension().is_none()
            {
                error = Error::Usage(format!("{error}{}", command_hint(&word.to_string_lossy())));
            }
            output::error(&error);
            ExitCode::from(error.exit_code())
        }
    }
}

/// For a word that was taken for a file, but may be meant as a command.
fn command_hint(word: &str) -> String {
    if Command::has_subcommand(word) {
        return "; a command comes before any flag".into();
    }
    let commands = Command::augment_subcommands(clap::Command::new("mutest"));
    let refusal = commands.try_get_matches_from(["mutest", word]).err();
    match refusal.as_ref().and_then(|it| it.get(ContextKind::SuggestedSubcommand)) {
        // The most alike comes last.
        Some(ContextValue::Strings(names)) if let Some(name) = names.last() => {
            format!("; did you mean `cargo mutest {name}`?")
        }
        _ => "; --help lists the commands".into(),
    }
}

fn execute(command: Command) -> Result<ExitCode> {
    let done = match command {
        Command::Compare(options) => return compare::compare(&options),
        Command::Run(options) if options.survivors || !options.mutants.is_empty() => rerun::run(&options),
        Command::Run(options) => run::run(&options),
        Command::Audit(options) => run::audit(&options),
        Command::List(options) => list::list(&options),
        Command::Results { last, formats } => results::results(&last, &formats),
        Command::Show { id, last } => results::show(&last, &id),
        Command::Tasks { json, blind, last } => results::tasks(&last, json, blind),
        Command::Suggest(options) => suggest::suggest(&options),
        Command::Accept { ids, reason, last } => accept(&ids, &reason, &last),
        Command::Gate(options) => gate::gate(&options),
        Command::Hook(options) => hook::hook(&options),
        Command::Merge(options) => merge::merge(&options),
        Command::Verify { sample, last } => verify::verify(&last, sample),
        Command::Red { since, filters, selection } => red::red(&since, &filters, &selection.to_selection()),
        Command::Completions { shell } => completions::completions(shell),
        Command::Init { manifest_path, package, modules } => {
            crate::init::init(manifest_path.as_deref(), package.as_deref(), &modules).map(init::print)
        }
    };
    done.map(|()| ExitCode::SUCCESS)
}

fn accept(ids: &[String], reason: &str, last: &LastReport) -> Result<()> {
    let engine = open_for_report(last)?;
    let path = last.report.clone().or_else(|| engine.report_path_with(ids.first()?));
    for Acceptance { id, mutant, .. } in engine.accept(ids, reason, &engine.last_report(path.as_deref())?)? {
        output::data(&escape_control(&format!("Accepted {id}: {mutant}.")))?;
    }
    output::data(&format!("Commit {FILE_NAME} for review."))
}

fn open(flags: &SelectionFlags) -> Result<Engine> {
    Engine::open(&flags.to_selection(), &output::terminal())
}

fn open_for_change(flags: &SelectionFlags) -> Result<Engine> {
    Engine::open(&flags.to_selection(), &without_repeats())
}

/// For a command that builds several times, and need not announce that or repeat each note as often.
fn without_repeats() -> Frontend {
    let (terminal, told) = (output::terminal(), Mutex::new(HashSet::new()));
    Frontend::new(move |event| {
        if let Event::Message(message) = &event
            && matches!(message.level(), Level::Step("Building") | Level::Note | Level::Warning)
        {
            let is_new = told.lock().insert(message.to_string());
            if !is_new {
                return;
            }
        }
        terminal.tell(event);
    })
}

fn open_at(manifest_path: Option<&Path>) -> Result<Engine> {
    let selection = Selection { manifest_path: manifest_path.map(Into::into), ..Selection::default() };
    Engine::open(&selection, &without_repeats())
}

/// For commands that also work on a report alone, outside any package.
fn open_if_in_package(manifest_path: Option<&Path>) -> Result<Option<Engine>> {
    let is_in_package = current_folder()?.ancestors().any(|folder| folder.join("Cargo.toml").is_file());
    (manifest_path.is_some() || is_in_package).then(|| open_at(manifest_path)).transpose()
}

fn open_for_report(last: &LastReport) -> Result<Engine> {
    let mut engine = open_at(last.manifest_path.as_deref())?;
    engine.settings.out = last.out.clone().or(engine.settings.out);
    Ok(engine)
}
