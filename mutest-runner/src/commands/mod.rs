//! The `cargo mutest` command.

mod accept;
mod arguments;
mod asked;
mod base;
mod gate;
mod init;
mod list;
mod merge;
mod modules;
mod place;
mod project;
mod rebuilt;
mod red;
mod rerun;
mod results;
mod run;
mod suggest;
mod syntax;
mod verify;

use crate::{
    cargo,
    error::{Error, Result},
    output,
    report::{tasks, terminal},
};
use arguments::{Arguments, Command};
use clap::{Parser, Subcommand};
use project::Project;
use std::{env, panic, process::ExitCode};

/// Runs the command that this process was started for.
pub fn main() -> ExitCode {
    if let Some(code) = cargo::act_as_tool() {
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
    let command = match Arguments::try_parse_from(words) {
        Ok(arguments) => {
            if arguments.verbose {
                output::be_verbose();
            }
            arguments.command.unwrap_or(Command::Run(arguments.run))
        }
        Err(refusal) => {
            // There is nobody to tell if the stream is closed.
            let _ = refusal.print();
            return ExitCode::from(u8::from(refusal.use_stderr()));
        }
    };
    let panicked = |_| Err(Error::Internal("mutest panicked, with the message above.".into()));
    match panic::catch_unwind(panic::AssertUnwindSafe(|| execute(command))).unwrap_or_else(panicked) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&error);
            ExitCode::from(error.exit_code())
        }
    }
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Run(options) if options.survivors || !options.mutants.is_empty() => rerun::run(options),
        Command::Run(options) => run::run(&options),
        Command::Audit(options) => run::audit(&options),
        Command::List(options) => list::list(&options),
        Command::Results { last, formats } => results::results(&last, &formats),
        Command::Show { id, last } => {
            let report = project::read_last_with_acceptances(&last)?;
            let (file, mutant) = report.find(&id)?;
            output::styled(&terminal::mutant(&report, file, mutant))
        }
        Command::Tasks { json, blind, last } => {
            let render = if json { tasks::json } else { tasks::markdown };
            output::data(&render(&project::read_last_with_acceptances(&last)?, blind))
        }
        Command::Suggest(options) => suggest::suggest(&options),
        Command::Accept { ids, reason, last } => accept::accept(&ids, &reason, &last),
        Command::Gate(options) => gate::gate(&options),
        Command::Merge(options) => merge::merge(&options),
        Command::Verify { sample, last } => {
            let project = Project::of_report(&last)?;
            let report = project.last_report(last.report.as_deref())?;
            verify::verify(&project, &report, sample.map(Into::into))
        }
        Command::Red { since, mut filters, selection } => {
            if let Some(flag) = selection.test_arguments.iter().find(|word| word.starts_with('-')) {
                return Err(Error::Usage(format!("`red` takes test names after `--`, but not `{flag}`")));
            }
            filters.extend_from_slice(&selection.test_arguments);
            let workspace = cargo::Workspace::load(&selection)?;
            red::red(
                &workspace.root,
                &workspace.target_directory,
                &since,
                &filters,
                &workspace.selection.cargo_arguments(),
            )
        }
        Command::Init { manifest_path, package, modules } => {
            init::init(manifest_path.as_deref(), package.as_deref(), &modules)
        }
    }
}
