//! Instruments the mirror and builds it, until it compiles.

use super::{
    Workspace,
    additions::{self, Additions},
    bench_only::BenchOnly,
    doctests::{self, Collected, Fault, PutOff},
    fingerprints::{Body, Surroundings},
    invoke::{self, Invocation, Output, Purpose},
    optimised::Optimised,
    out_of_reach,
    rollback::Rollback,
    sources::{SourceFile, Sources},
    suite::Programs,
    switch,
    tools::{Kind, Launch},
};
use crate::{
    campaign::Suite,
    cargo::mirror::WorkspaceCopy,
    error::{Context, Error, Result},
    output::{log, progress},
    process::{DirtyBuild, give_back_free_memory},
    settings::Settings,
};
use cargo_metadata::diagnostic::Diagnostic;
use mutest_core::{
    instrument::Instrumented,
    mutant::{Catalog, Digest, Id},
};
use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
    path::PathBuf,
    time::Instant,
};

pub struct Build {
    pub catalogs: Vec<Catalog>,
    pub suite: Programs,
    pub rollbacks: u32,
    pub milliseconds: u64,
}

/// What the mirror holds in place of the sources, by path.
type Texts = BTreeMap<PathBuf, Vec<u8>>;

pub struct MirrorFile {
    pub catalog: Catalog,
    pub sites: Vec<(u64, Range<usize>)>,
    pub bodies: Vec<Body>,
}

impl Workspace {
    /// If interrupted, it gives the mutants with no tests, from which an incomplete report can be made.
    pub fn build(&self, settings: &Settings) -> Result<Build> {
        self.build_with(settings, &mut ())
    }

    pub fn build_with(&self, settings: &Settings, added: &mut dyn Additions) -> Result<Build> {
        self.build_keeping(settings, added, &|_| false)
    }

    /// Of the withheld mutants, its catalogs have those that are `wanted` and those that are worth a rebuild.
    pub fn build_keeping(
        &self,
        settings: &Settings,
        added: &mut dyn Additions,
        wanted: &(dyn Fn(Id) -> bool + Sync),
    ) -> Result<Build> {
        let started = Instant::now();
        self.peer_config.announce();
        DirtyBuild::discard_if_marked(&self.build_directory().join("cargo")).to("discard the last build")?;
        let mut sources = Sources::read(self, settings)?;
        let texts = sources.files.values().map(|file| &*file.text);
        let digest = Digest::of(texts.chain([env!("CARGO_PKG_VERSION")]));
        let mut rollback = Rollback::load(self, digest, &mut sources.compile_time);
        let mut plain_code_builds = false;
        let mut bench_only = rollback.builds_every_package.then(BenchOnly::default);
        let is_users_own = added.list().is_empty();
        let mut purpose =
            if settings.incremental && is_users_own { Purpose::CollectPuttingOff } else { Purpose::Collect };
        progress(
            "Building",
            format_args!("the mutants of {}", crate::report::count(sources.files.len(), "file")),
        );
        loop {
            let (mut files, mut texts) = instrumented(&sources, &rollback, wanted)?;
            additions::insert(&added.list(), &self.root, &mut texts)?;
            let mirror = self.mirror(&texts)?;
            drop(texts);
            give_back_free_memory();
            let bench_only = bench_only.get_or_insert_with(|| BenchOnly::find(self, &mirror));
            let without_std = &rollback.without_std;
            let cargo = Invocation { workspace: self, settings, mirror: &mirror, without_std, bench_only };
            let finish = |catalogs, suite, rollbacks| Build {
                catalogs,
                suite,
                rollbacks,
                milliseconds: started.elapsed().as_millis() as u64,
            };
            let mut output = match cargo.run(purpose) {
                Err(Error::Interrupted(_)) => {
                    return Ok(finish(
                        files.into_iter().map(|file| file.catalog).collect(),
                        Programs::default(),
                        0,
                    ));
                }
                output => output?,
            };
            if added.mend(&additions::remarks(&output)) {
                continue;
            }
            let (programs, doctests, put_off) = self.sort_launches(std::mem::take(&mut output.launches));
            let complaint = match doctests::collect(&output.doctest_log, doctests) {
                Ok(doctests) if output.built => {
                    let bodies =
                        files.iter_mut().map(|it| (it.catalog.file.clone(), std::mem::take(&mut it.bodies)));
                    let surroundings = Surroundings::of(self, &mirror, &output, bench_only, bodies.collect());
                    let catalogs = built_catalogs(files, &output);
                    let started = programs.iter().map(|launch| launch.program.clone()).collect();
                    let mut suite = Programs::new(self, &sources, &mirror, &output, programs)?;
                    let surroundings = is_users_own.then_some(&surroundings);
                    match complete(&mut suite, (doctests, put_off), surroundings, &catalogs, settings) {
                        Err(Error::Interrupted(_)) => return Ok(finish(catalogs, Programs::default(), 0)),
                        // An ordinary build mends what is wrong with the doctests, or says what it is.
                        Err(error)
                            if std::mem::replace(&mut purpose, Purpose::Collect) != Purpose::Collect =>
                        {
                            log(format_args!("to build every doctest now, as {error}"));
                            continue;
                        }
                        completed => completed?,
                    }
                    rollback.save(self).to("save what was withdrawn")?;
                    self.check_completeness(&sources, &catalogs, &mirror, &output, &started, settings)?;
                    let mut mutants = catalogs.iter().flat_map(|catalog| &catalog.mutants);
                    suite.overflow_checks = mutants.any(|mutant| !mutant.switching.overflow_wraps);
                    let optimiser = cargo.command(Purpose::Optimise);
                    let size = catalogs.iter().map(|catalog| catalog.mutants.len()).sum();
                    suite.optimised =
                        Some(Optimised::new(optimiser.to("prepare cargo")?, &output.artifacts, size));
                    return Ok(finish(catalogs, suite, rollback.rebuilds));
                }
                Ok(_) => output.complaint(),
                Err(Fault::Complaint(complaint)) => complaint,
                Err(lost) => return Err(lost.into_error()),
            };
            if rollback.restore_const(&complaint, &mut sources.compile_time)
                || rollback.keep_from_std(&output.clash_with_std)
            {
                continue;
            }
            if !bench_only.packages.is_empty() {
                (*bench_only, rollback.builds_every_package) = (BenchOnly::default(), true);
                continue;
            }
            if output.built {
                return Err(Fault::Complaint(complaint).into_error());
            }
            if !std::mem::replace(&mut plain_code_builds, true) {
                self.check_plain_code(settings, &rollback)?;
            }
            if !rollback.withdraw(&output.errors, &files, &mirror) {
                return Err(Error::Internal(format!("the instrumented code does not build:\n{complaint}")));
            }
        }
    }

    /// Into test programs, doctests by their notes, and calls of rustdoc.
    fn sort_launches(
        &self,
        launches: BTreeMap<String, Launch>,
    ) -> (Vec<Launch>, BTreeMap<String, Launch>, Vec<PutOff>) {
        let (mut programs, mut doctests, mut put_off) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (note, launch) in launches {
            match launch.kind.clone() {
                Kind::Program => programs.push(launch),
                Kind::Doctest => _ = doctests.insert(note, launch),
                Kind::Rustdoc(arguments) => {
                    let folder = self.build_directory().join(invoke::LAUNCHES);
                    put_off.push(PutOff { rustdoc: launch, arguments, folder })
                }
            }
        }
        (programs, doctests, put_off)
    }

    fn mirror(&self, texts: &Texts) -> Result<PathBuf> {
        Ok(WorkspaceCopy::sync(
            &self.root,
            &self.target_directory,
            &self.build_directory().join(super::MIRROR),
            texts,
        )?
        .root)
    }

    fn check_plain_code(&self, settings: &Settings, rollback: &Rollback) -> Result<()> {
        let (mirror, without_std) = (&self.mirror(&BTreeMap::new())?, &rollback.without_std);
        let cargo =
            Invocation { workspace: self, settings, mirror, without_std, bench_only: &BenchOnly::default() };
        let output = cargo.run(Purpose::Check)?;
        let (complaint, compiler_ran) = (output.complaint(), !output.errors.is_empty());
        let is_misuse = ["feature", "target named", "no library targets", "profile `", "can't mix"]
            .iter()
            .any(|sign| complaint.lines().next().is_some_and(|line| line.contains(sign)));
        match output.built {
            true => Ok(()),
            false if is_misuse && !compiler_ran => {
                Err(Error::Usage(complaint.trim_start_matches("error: ").into()))
            }
            false => {
                Err(Error::Unmutated(format!("the code does not build with no mutant in it:\n{complaint}")))
            }
        }
    }
}

/// Gives the suite its doctests, and its fingerprints before any test can write a file.
fn complete(
    suite: &mut Programs,
    (Collected { doctests, idle }, put_off): (Collected, Vec<PutOff>),
    surroundings: Option<&Surroundings>,
    catalogs: &[Catalog],
    settings: &Settings,
) -> Result<()> {
    suite.add_doctests(doctests, put_off)?;
    suite.fingerprints =
        surroundings.and_then(|it| it.fingerprints(catalogs, suite.tests(), &idle, settings));
    suite.build_untraced_doctests()
}

fn instrumented(
    sources: &Sources,
    rollback: &Rollback,
    wanted: &(dyn Fn(Id) -> bool + Sync),
) -> Result<(Vec<MirrorFile>, Texts)> {
    let keep = |source: &SourceFile, instrumented: Instrumented| {
        let rendered = instrumented.render();
        let Instrumented { mut catalog, bodies, .. } = instrumented;
        out_of_reach::forget_others(&mut catalog, wanted);
        let bodies = bodies.iter().map(Body::from).collect();
        let text = without_panic_handler(&rendered.text) + &markers(&catalog, &source.switch());
        let path = PathBuf::from(&catalog.file);
        (MirrorFile { catalog, sites: rendered.sites, bodies }, (path, text.into_bytes()))
    };
    Ok(sources.instrument(&sources.compile_time.needed(), &rollback.withdrawn, keep)?.into_iter().unzip())
}

/// The switch brings std's handler along. Every byte keeps its place.
fn without_panic_handler(text: &str) -> String {
    text.replace("#[panic_handler]", "#[allow(unused)]")
}

/// The number and condition of the marker that tells how a file was compiled. The wrapper sets the name.
const OVERFLOW_CHECKS: (usize, &str) = (u32::MAX as usize, "not(mutest_overflow_wraps)");

/// An item under each `cfg` condition, whose deprecation warning shows that the condition held.
fn markers(catalog: &Catalog, switch: &str) -> String {
    let file = Digest::of([&catalog.file]).bits();
    let marker = |(index, condition)| {
        format!("\n#[cfg({condition})] const _: () = {switch}::probe::built({file:#x}, {index});")
    };
    let conditions = catalog.conditions.iter().map(String::as_str).enumerate();
    conditions.chain([OVERFLOW_CHECKS]).map(marker).collect::<String>() + &switch::stamp()
}

/// Keeps what was compiled, and marks the mutants that the compiler found ill typed.
fn built_catalogs(files: Vec<MirrorFile>, output: &Output) -> Vec<Catalog> {
    let [built, ill_typed] = ["mutest: built", "mutest: ill typed"].map(|note| {
        let warnings = output.warnings.iter().filter(|warning| warning.message.ends_with(note));
        warnings.filter_map(first_arguments).collect::<HashSet<_>>()
    });
    let keep_built = |MirrorFile { mut catalog, .. }| {
        let file = Digest::of([&catalog.file]).bits();
        catalog.retain_built(|condition| built.contains(&(file, condition)));
        for switching in catalog.mutants.iter_mut().map(|mutant| &mut mutant.switching) {
            switching.ill_typed = ill_typed.contains(&(switching.site, switching.variant.into()));
            switching.overflow_wraps = !built.contains(&(file, OVERFLOW_CHECKS.0));
        }
        built.contains(&(file, 0)).then_some(catalog)
    };
    files.into_iter().filter_map(keep_built).collect()
}

/// The two numbers that the deprecated function is called with.
fn first_arguments(warning: &Diagnostic) -> Option<(u64, usize)> {
    let line = warning.spans.first()?.text.last()?;
    let call: String = line.text.chars().skip(line.highlight_end - 1).take(40).collect();
    let mut arguments = call.strip_prefix("(0x")?.split([',', ')']);
    Some((u64::from_str_radix(arguments.next()?, 16).ok()?, arguments.next()?.trim().parse().ok()?))
}
