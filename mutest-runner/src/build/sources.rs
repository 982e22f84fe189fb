//! The production files of the packages to mutate.

use super::{out_of_reach, switch};
use crate::{
    error::{Error, Result},
    events::Warning,
    index::Crate,
    parallel,
    settings::Settings,
    workspace::{Workspace, conditions::Conditions, folder_of, mirror::is_build_output},
};
use cargo_metadata::Edition;
use mutest_core::{
    instrument::{self, Capitals, CompileTime, Facts, Instrumented, Options},
    mutant::{Catalog, Digest},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

/// Each keeps the memory of the largest syntax tree that it held, which is 25 MB on regex-syntax.
const MOST_THREADS: usize = 2;

pub struct Sources<'a> {
    /// By name.
    pub files: BTreeMap<String, SourceFile<'a>>,
    pub compile_time: CompileTime,
    /// Whether copies of functions may hold mutants.
    pub copies: bool,
    capitals: Capitals,
    /// By member.
    facts: Vec<Facts>,
    workspace: &'a Workspace,
    settings: &'a Settings,
}

pub struct SourceFile<'a> {
    pub text: &'a str,
    /// An index into the workspace's members.
    pub package: usize,
    /// It is built if any of these holds.
    pub conditions: Vec<String>,
    /// The roots of the crates that hold it under no condition.
    pub always_in: Vec<String>,
    /// Of a procedural macro. It runs while its users compile, so no switch can reach it.
    pub runs_in_compiler: bool,
    /// A build script or a procedural macro uses its crate.
    also_runs_in_build: bool,
    edition_2015: bool,
    skipped: bool,
}

impl SourceFile<'_> {
    /// A leading `::` means the crate's root in 2015, and is what `no_implicit_prelude` needs later.
    pub fn switch(&self) -> String {
        format!("{}{}", if self.edition_2015 { "" } else { "::" }, switch::CRATE)
    }

    /// Without the mutants that a `cfg` leaves out. `None` if one leaves out the whole file.
    pub fn as_it_would_be_built(&self, mut catalog: Catalog, conditions: &Conditions) -> Option<Catalog> {
        let conditions = conditions.of_member(self.package, &[]);
        let holds = |predicate: &String| conditions.hold(predicate);
        let built = Vec::from_iter(catalog.conditions.iter().map(holds));
        catalog.retain_built(|condition| built[condition]);
        self.conditions.iter().any(holds).then_some(catalog)
    }
}

impl<'a> Sources<'a> {
    pub fn read(workspace: &'a Workspace, settings: &'a Settings) -> Result<Self> {
        let texts_in = |member, parts: &'static [&str]| {
            parts.iter().flat_map(move |part| rust_texts(&folder_of(member).join(part)))
        };
        let facts_of = |member| {
            let mut facts = Facts::default();
            texts_in(member, &["src"]).for_each(|text| facts.learn(&text));
            facts
        };
        let mut sources = Self {
            files: BTreeMap::new(),
            compile_time: CompileTime::default(),
            copies: true,
            capitals: Capitals::default(),
            facts: Vec::new(),
            workspace,
            settings,
        };
        let members = &workspace.members;
        std::thread::scope(|scope| {
            let facts = scope.spawn(|| members.iter().map(facts_of).collect());
            for member in members {
                for text in texts_in(member, &["src", "tests", "examples", "benches"]) {
                    sources.compile_time.learn(&text);
                    sources.capitals.learn(&text);
                }
                let roots = member.targets.iter().map(|target| target.src_path.clone());
                for text in roots.chain(member.readme()).filter_map(|file| std::fs::read_to_string(file).ok())
                {
                    sources.capitals.learn(&text);
                }
            }
            workspace.mutated_crates().try_for_each(|krate| sources.add_crate(krate))?;
            sources.facts = facts.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok(sources)
        })
    }

    /// Of the texts, and of the compiler that is to build them.
    pub fn digest(&self) -> Digest {
        let texts = self.files.values().map(|file| file.text);
        Digest::of(texts.chain([&*self.workspace.toolchain.description]))
    }

    fn add_crate(&mut self, krate: &'a Crate) -> Result<()> {
        let Crate { member: package, ref target, .. } = *krate;
        let name = |file: &Path| krate.name_of(file);
        for module in krate.production_modules() {
            if let Some(error) = module.error.clone() {
                self.pass_over(&name(&module.file), error)?;
                continue;
            }
            if !module.file.starts_with(folder_of(&self.workspace.members[package]).join("src")) {
                self.compile_time.learn(&module.text);
            }
            let file = self.files.entry(name(&module.file)).or_insert(SourceFile {
                text: &module.text,
                package,
                conditions: Vec::new(),
                always_in: Vec::new(),
                runs_in_compiler: target.is_proc_macro(),
                also_runs_in_build: self.workspace.index.runs_in_build(&module.file),
                edition_2015: target.edition == Edition::E2015,
                skipped: module.attributes.skipped,
            });
            file.always_in
                .extend(module.attributes.conditions.is_empty().then(|| name(target.src_path.as_ref())));
            file.conditions.push(format!("all({})", krate.conditions_of(module).join(", ")));
        }
        Ok(())
    }

    /// A file that does not parse may not be built at all. If it is, the compiler says what is wrong.
    fn pass_over(&self, file: &str, error: instrument::Error) -> Result<()> {
        match error {
            _ if self.settings.excludes_file(file) => {}
            instrument::Error::PastLimit { .. } => return Err(Error::Usage(error.to_string())),
            instrument::Error::Syntax { .. } => {
                self.workspace.frontend.tell(Warning::Unparsed(error.to_string()))
            }
        }
        Ok(())
    }

    /// Gives what is kept of each file. The rest of it is gone before its thread takes the next.
    pub fn instrument<'s, T: Send>(
        &'s self,
        withdrawn: &BTreeSet<u64>,
        keep: impl Fn(&'s SourceFile, Instrumented) -> T + Sync,
    ) -> Result<Vec<T>> {
        let keep_const = &self.compile_time.needed();
        let one = |(name, file): (&String, &'s SourceFile)| {
            let switch = file.switch();
            let options = Options {
                skip_calls: &self.settings.skip_calls,
                allowed_noise: &self.settings.allow_noise,
                edition_2015: file.edition_2015,
                skipped: file.skipped,
                keep_const: Some(keep_const),
                capitals: Some(&self.capitals),
                withdrawn,
                list_withheld: true,
                copies: self.copies && !file.runs_in_compiler,
                ..Options::new(name, &switch, &self.facts[file.package])
            };
            let mut done = instrument::instrument(file.text, &options)?;
            if file.runs_in_compiler {
                done.bodies.clear();
                out_of_reach::withhold_all(&mut done.catalog);
            }
            for mutant in &mut done.catalog.mutants {
                mutant.switching.function.may_run_in_build = file.also_runs_in_build;
            }
            if self.settings.rebuild {
                out_of_reach::admit(&mut done.catalog);
            }
            Ok(keep(file, done))
        };
        let threads = vec![(); self.settings.jobs().min(MOST_THREADS)];
        let results = parallel::map(&threads, &Vec::from_iter(&self.files), |(), &file| one(file), || ());
        let kept = self.files.keys().zip(results).filter_map(|(name, result)| match result {
            Ok(kept) => Some(Ok(kept)),
            Err(error) => self.pass_over(name, error).err().map(Err),
        });
        kept.collect()
    }
}

/// The mutants that a run would try, as far as that can be told without building.
pub fn list(workspace: &Workspace, settings: &Settings) -> Result<Vec<Catalog>> {
    let sources = Sources::read(workspace, settings)?;
    let conditions = Conditions::of(workspace)?;
    let mut catalogs = Vec::new();
    for (file, catalog) in sources.instrument(&BTreeSet::new(), |file, done| (file, done.catalog))? {
        catalogs.extend(file.as_it_would_be_built(catalog, &conditions));
    }
    catalogs.iter_mut().for_each(out_of_reach::withhold_guesses);
    Ok(catalogs)
}

pub fn rust_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    // The links around a copy of the workspace lead to the whole disk.
    let is_output =
        |it: &walkdir::DirEntry| it.depth() > 0 && it.file_type().is_dir() && is_build_output(it.path());
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(move |entry| !is_output(entry)).flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|it| it == "rs"))
}

pub fn rust_texts(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let is_small = |file: &PathBuf| file.metadata().is_ok_and(|it| it.len() <= instrument::MAX_BYTES as u64);
    rust_files(folder).filter(is_small).filter_map(|file| std::fs::read_to_string(file).ok())
}
