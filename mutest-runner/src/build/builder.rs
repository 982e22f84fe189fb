//! Instruments the mirror and builds it, until it compiles.

use super::{
    Build,
    additions::{self, Additions},
    bench_only::BenchOnly,
    check::{self, PlainFile},
    completeness,
    doctests::{self, Collected, DeferredRustdoc, Fault},
    fingerprints::{Body, BuildInputs, declarations},
    focus::{Focus, IsWanted},
    invoke::{self, Invocation, Output, Purpose},
    markers::{self, Markers},
    optimised::Optimised,
    out_of_reach,
    rollback::Rollback,
    sources::{SourceFile, Sources},
    suite::Programs,
    tools::{Kind, Launch},
    unrelated::{Needed, Unrelated},
};
use crate::{
    campaign::Suite,
    error::{Context, Error, Result},
    events::Step,
    index::Crate,
    output::log,
    process::{DirtyBuild, give_back_free_memory},
    settings::Settings,
    workspace::{
        MIRROR, Workspace,
        conditions::Conditions,
        mirror::{self, WorkspaceCopy},
    },
};
use mutest_core::{
    instrument::Instrumented,
    mutant::{Catalog, Id},
    paths::normalize,
    source,
};
use std::{
    collections::{BTreeMap, HashSet},
    io, mem,
    ops::Range,
    path::PathBuf,
    sync::Arc,
    thread,
    time::Instant,
};

/// What the mirror holds in place of the sources, by path.
type Texts = BTreeMap<PathBuf, Vec<u8>>;

pub struct MirrorFile {
    pub catalog: Catalog,
    pub sites: Vec<(u64, Range<usize>)>,
    pub bodies: Vec<Body>,
    plain: PlainFile,
}

pub struct Builder<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    /// Test code to build in. No other test is then sure to be built.
    additions: Option<&'a mut dyn Additions>,
    admitted: Option<&'a HashSet<Id>>,
    sources: Sources<'a>,
    focus: Focus<'a>,
    rollback: Rollback,
    bench_only: Option<BenchOnly>,
    unrelated: Unrelated,
    purpose: Purpose,
    plain_code_builds: bool,
    mirror: PathBuf,
    /// What stands for `/` around the mirror.
    mirror_top: PathBuf,
    started: Instant,
}

impl<'a> Builder<'a> {
    pub fn new(workspace: &'a Workspace, settings: &'a Settings, is_wanted: IsWanted<'a>) -> Result<Self> {
        let started = Instant::now();
        let mut sources = Sources::read(workspace, settings)?;
        let digest = sources.digest();
        let rollback = Rollback::load(workspace, digest, &mut sources.compile_time);
        Ok(Self {
            workspace,
            settings,
            additions: None,
            admitted: None,
            bench_only: rollback.builds_every_package.then(BenchOnly::default),
            focus: Focus::load(is_wanted, workspace, digest),
            sources,
            rollback,
            unrelated: Unrelated::default(),
            purpose: Purpose::Collect,
            plain_code_builds: false,
            mirror: PathBuf::new(),
            mirror_top: PathBuf::new(),
            started,
        })
    }

    /// These withheld mutants are made all the same, for a rebuild to judge.
    pub fn admitting(self, admitted: Option<&'a HashSet<Id>>) -> Self {
        Self { admitted, ..self }
    }

    pub fn with_additions(mut self, additions: &'a mut dyn Additions) -> Self {
        self.additions = Some(additions);
        // The crates are built again in any case.
        self.focus.earlier.clear();
        self
    }

    /// If it is cancelled, it gives the mutants with no tests, from which an incomplete report can be made.
    pub fn build(mut self) -> Result<Build> {
        let Self { workspace, settings, .. } = self;
        let folder = workspace.build_directory().join("cargo");
        workspace.peer_config.announce(&workspace.frontend);
        DirtyBuild::discard_if_marked(&folder, &workspace.frontend).context("discard the last build")?;
        workspace.frontend.tell(Step::Building { files: self.sources.files.len() });
        workspace.share_dependencies(&folder)?;
        workspace.make_room_for_sockets(&workspace.build_directory().join(MIRROR))?;
        if settings.incremental && self.additions.is_none() {
            self.purpose = Purpose::CollectDeferringRustdoc;
        }
        thread::scope(|scope| {
            scope.spawn(|| workspace.index.graph());
            loop {
                if let Some(build) = self.attempt()? {
                    return Ok(build);
                }
            }
        })
    }

    /// `None` if something was changed that calls for another.
    fn attempt(&mut self) -> Result<Option<Build>> {
        let files = self.write_mirror()?;
        let mut output = match self.cargo().run(self.purpose) {
            Err(Error::Cancelled(_)) => {
                return Ok(Some(
                    self.finish(files.into_iter().map(|file| file.catalog).collect(), Programs::default()),
                ));
            }
            output => output?,
        };
        if !output.built && mirror::detach(&self.workspace.build_directory().join(MIRROR), &output.refused)? {
            return Ok(None);
        }
        if self.additions.as_mut().is_some_and(|added| added.fix(&additions::diagnostics(&output))) {
            return Ok(None);
        }
        let (programs, doctests, deferred) = self.sort_launches(mem::take(&mut output.launches));
        let complaint = match doctests::collect(&output.doctest_log, doctests) {
            Ok(doctests) if output.built => {
                return self.collect(files, &output, programs, doctests, deferred);
            }
            Ok(_) => output.complaint(),
            Err(Fault::Complaint(complaint)) => complaint,
            Err(lost) => return Err(lost.into_error()),
        };
        self.retreat(&files, &output, complaint).map(|()| None)
    }

    fn write_mirror(&mut self) -> Result<Vec<MirrorFile>> {
        let (admitted, focus) = (self.admitted, &self.focus);
        let keep = |source: &SourceFile, instrumented: Instrumented| {
            let rendered = instrumented.render();
            let Instrumented { mut catalog, bodies, mut questions, .. } = instrumented;
            focus.narrow(&mut catalog, &mut questions);
            out_of_reach::narrow(&mut catalog, admitted);
            let bodies = bodies.iter().map(Body::from).collect();
            let plain = PlainFile {
                text: without_panic_handler(&catalog.source),
                switch: source.switch(),
                contexts: if questions.functions.is_empty() {
                    BTreeMap::new()
                } else {
                    check::contexts(&catalog)
                },
                questions,
            };
            let markers = markers::for_file(&catalog, &source.switch());
            let text = without_panic_handler(&rendered.text) + &plain.stamp() + &markers;
            let path = PathBuf::from(&catalog.file);
            (MirrorFile { catalog, sites: rendered.sites, bodies, plain }, (path, text.into_bytes()))
        };
        self.sources.copies = !self.rollback.without_copies;
        let (files, mut texts): (Vec<_>, _) =
            self.sources.instrument(&self.rollback.withdrawn, keep)?.into_iter().unzip();
        let added = self.additions.as_ref().map(|added| added.list());
        additions::insert(added.as_deref().unwrap_or_default(), &self.workspace.root, &mut texts)?;
        self.sync_mirror(texts)?;
        self.write_plans(&files).context("write the questions for the compiler")?;
        self.focus.save(files.iter().map(|file| &file.plain.questions), self.workspace);
        give_back_free_memory();
        self.bench_only.get_or_insert_with(|| BenchOnly::find(self.workspace, &self.mirror));
        let needed = match &added {
            Some(added) => Some(Needed::Within(added.iter().map(|it| &*it.file).collect())),
            None => self.focus.files(files.iter().map(|file| &file.catalog)).map(Needed::Reaching),
        };
        if let Some(needed) = needed.filter(|_| !self.rollback.builds_every_package) {
            self.unrelated = Unrelated::to(&needed, self.workspace);
        }
        Ok(files)
    }

    fn write_plans(&self, files: &[MirrorFile]) -> io::Result<()> {
        let by_name = BTreeMap::from_iter(files.iter().map(|file| (&file.catalog.file, &file.plain)));
        let files_of = |krate: &Crate| {
            let mut seen = HashSet::new();
            let names = krate.production_modules().map(|module| krate.name_of(&module.file));
            let names = names.filter(|name| seen.insert(name.clone()));
            let found = names.map(|name| Some((normalize(&self.mirror.join(&name)), *by_name.get(&name)?)));
            let files = Vec::from_iter(found);
            // Without its root, the compiler would find none of them.
            files.first()?.is_some().then(|| files.into_iter().flatten().collect())
        };
        let build = self.workspace.build_directory();
        let has_questions = files.iter().any(|file| !file.plain.questions.functions.is_empty());
        let declarations = has_questions.then(|| declarations(self.workspace, &self.mirror)).flatten();
        let kept = declarations.map(|it| check::folder_for(it, &self.workspace.answers_directory));
        check::write_plans(
            &build,
            &normalize(&self.mirror_top),
            kept.as_deref(),
            self.workspace.mutated_crates().filter_map(files_of),
        )
    }

    fn sync_mirror(&mut self, texts: Texts) -> Result<()> {
        let into = self.workspace.build_directory().join(MIRROR);
        let edits = texts.iter().map(|(path, bytes)| (&**path, Some(&**bytes)));
        let copy = WorkspaceCopy::sync_for_build(self.workspace, &into, edits.collect())?;
        (self.mirror, self.mirror_top) = (copy.root, copy.top);
        Ok(())
    }

    fn cargo(&self) -> Invocation<'_> {
        Invocation {
            workspace: self.workspace,
            settings: self.settings,
            mirror: &self.mirror,
            without_std: &self.rollback.without_std,
            bench_only: self.bench_only.as_ref().expect("it is known once the mirror is written"),
            unrelated: &self.unrelated,
            lints: self.additions.as_ref().map_or("", |added| added.lints()),
        }
    }

    /// Makes a suite of what was built.
    fn collect(
        &mut self,
        mut files: Vec<MirrorFile>,
        output: &Output,
        programs: Vec<Launch>,
        Collected { doctests, idle }: Collected,
        deferred: Vec<DeferredRustdoc>,
    ) -> Result<Option<Build>> {
        let bodies =
            files.iter_mut().map(|it| (it.catalog.file.clone(), mem::take(&mut it.bodies))).collect();
        let mut catalogs = self.built_catalogs(files, output)?;
        check::apply_answers(&mut catalogs, output);
        let started = programs.iter().map(|launch| launch.program.clone()).collect();
        let mut suite = Programs::new(self.cargo(), output, programs)?;
        // The fingerprints are taken before any test can write a file.
        let completed = suite.add_doctests(doctests, deferred).and_then(|()| {
            if self.additions.is_none() {
                suite.fingerprints =
                    BuildInputs::of(self.cargo(), output).fingerprints(&bodies, suite.tests(), &idle);
            }
            suite.build_untraced_doctests()
        });
        match completed {
            Err(Error::Cancelled(_)) => return Ok(Some(self.finish(catalogs, Programs::default()))),
            // An ordinary build fixes what is wrong with the doctests, or says what it is.
            Err(error) if self.purpose != Purpose::Collect => {
                log(format_args!("to build every doctest now, as {error}"));
                self.purpose = Purpose::Collect;
                return Ok(None);
            }
            completed => completed?,
        }
        self.rollback.save(self.workspace);
        completeness::check(self.cargo(), &self.sources, &catalogs, output, &started)?;
        if self.additions.is_none() {
            completeness::tell_of_unrelated(self.cargo(), output);
        }
        let mutants = || catalogs.iter().flat_map(|catalog| &catalog.mutants);
        suite.overflow_checks = mutants().any(|mutant| !mutant.switching.overflow_wraps);
        let optimiser = self.cargo().command(Purpose::Optimise).context("prepare cargo")?;
        let sandbox = self.workspace.build_sandbox(self.settings)?;
        let frontend = &self.workspace.frontend;
        suite.optimised =
            Some(Optimised::new(optimiser, sandbox, &output.artifacts, mutants().count(), frontend));
        Ok(Some(self.finish(catalogs, suite)))
    }

    /// The compiler does not tell what an unrelated member holds, and a report must list that as left out.
    fn built_catalogs(&self, files: Vec<MirrorFile>, output: &Output) -> Result<Vec<Catalog>> {
        let markers = Markers::of(output);
        let conditions = (!self.unrelated.is_empty()).then(|| Conditions::of(self.workspace)).transpose()?;
        let built = |MirrorFile { catalog, .. }| {
            let source = &self.sources.files[&catalog.file];
            let is_unrelated =
                self.unrelated.untested.contains(&*self.workspace.members[source.package].name);
            match conditions.as_ref().filter(|_| is_unrelated && !markers.has_file(&catalog)) {
                Some(conditions) => source.as_it_would_be_built(catalog, conditions).map(markers::unbuilt),
                None => markers.as_built(catalog),
            }
        };
        Ok(files.into_iter().filter_map(built).collect())
    }

    fn finish(&self, catalogs: Vec<Catalog>, suite: Programs) -> Build {
        let milliseconds = self.started.elapsed().as_millis() as u64;
        Build {
            catalogs: catalogs.into(),
            suite: Arc::new(suite),
            is_narrowed: !self.unrelated.is_empty(),
            rollbacks: self.rollback.rebuilds,
            milliseconds,
        }
    }

    /// Gives up the least that may make the next attempt compile.
    fn retreat(&mut self, files: &[MirrorFile], output: &Output, complaint: String) -> Result<()> {
        if self.rollback.restore_const(&complaint, &mut self.sources.compile_time) {
            return Ok(());
        }
        if self.rollback.keep_from_std(&output.clash_with_std) {
            return Ok(());
        }
        if !self.cargo().bench_only.packages.is_empty() || !self.unrelated.is_empty() {
            self.bench_only = Some(BenchOnly::default());
            self.unrelated = Unrelated::default();
            self.rollback.builds_every_package = true;
            return Ok(());
        }
        if output.built {
            return Err(Fault::Complaint(complaint).into_error());
        }
        if !self.plain_code_builds {
            self.check_plain_code()?;
            self.plain_code_builds = true;
        }
        if self.rollback.withdraw(&output.errors, files, &self.mirror, &self.workspace.frontend) {
            return Ok(());
        }
        if self.rollback.give_up_copies(&output.errors, &self.workspace.frontend) {
            return Ok(());
        }
        Err(Error::Internal(format!("the instrumented code does not build:\n{complaint}")))
    }

    /// Into test programs, doctests by their notes, and calls of rustdoc.
    fn sort_launches(
        &self,
        launches: BTreeMap<String, Launch>,
    ) -> (Vec<Launch>, BTreeMap<String, Launch>, Vec<DeferredRustdoc>) {
        let (mut programs, mut doctests, mut deferred) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (note, launch) in launches {
            match launch.kind.clone() {
                Kind::Program => programs.push(launch),
                Kind::Doctest => _ = doctests.insert(note, launch),
                Kind::Rustdoc(arguments) => deferred.push(DeferredRustdoc {
                    rustdoc: launch,
                    arguments,
                    folder: self.workspace.build_directory().join(invoke::LAUNCHES),
                    cancellation: self.workspace.frontend.cancellation.clone(),
                }),
            }
        }
        (programs, doctests, deferred)
    }

    fn check_plain_code(&mut self) -> Result<()> {
        const SIGNS_OF_MISUSE: [&str; 5] =
            ["feature", "target named", "no library targets", "profile `", "can't mix"];
        self.sync_mirror(Texts::new())?;
        let output = self.cargo().run(Purpose::Check)?;
        if output.built {
            return Ok(());
        }
        let complaint = output.complaint();
        let first_line = complaint.lines().next().unwrap_or_default();
        if output.errors.is_empty() && SIGNS_OF_MISUSE.iter().any(|sign| first_line.contains(sign)) {
            return Err(Error::Usage(complaint.trim_start_matches("error: ").into()));
        }
        Err(Error::Unbuildable(complaint))
    }
}

/// The switch brings std's handler along. Every byte keeps its place.
fn without_panic_handler(text: &str) -> String {
    source::replace_code(text, "#[panic_handler]", "#[allow(unused)]")
}
