//! The production files of the packages to mutate.

use super::{
    Workspace,
    modules::{self, Module},
    out_of_reach, switch,
};
use crate::{
    error::{Error, Result},
    output::progress,
    parallel,
    settings::Settings,
};
use cargo_metadata::{Edition, Package, Target};
use mutest_core::{
    instrument::{self, Capitals, CompileTime, Facts, Instrumented, Options},
    paths,
};
use parking_lot::Mutex;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

/// Each keeps the memory of the largest syntax tree that it held, which is 25 MB on regex-syntax.
const MOST_THREADS: usize = 2;

pub struct Sources<'a> {
    /// By name.
    pub files: BTreeMap<String, SourceFile>,
    pub compile_time: CompileTime,
    capitals: Capitals,
    /// By member.
    facts: Vec<Facts>,
    /// By the root of a crate, so that each is read once.
    modules: Mutex<HashMap<PathBuf, Arc<[Module]>>>,
    settings: &'a Settings,
}

pub struct SourceFile {
    pub text: String,
    /// An index into the workspace's members.
    pub package: usize,
    /// It is built if any of these holds.
    pub conditions: Vec<String>,
    /// The roots of the crates that hold it under no condition.
    pub always_in: Vec<String>,
    /// Of a procedural macro. It runs while its users compile, so no switch can reach it.
    pub runs_in_compiler: bool,
    edition_2015: bool,
    skipped: bool,
}

impl SourceFile {
    /// A leading `::` means the crate's root in 2015, and is what `no_implicit_prelude` needs later.
    pub fn switch(&self) -> String {
        format!("{}{}", if self.edition_2015 { "" } else { "::" }, switch::CRATE)
    }
}

impl<'a> Sources<'a> {
    pub fn read(workspace: &Workspace, settings: &'a Settings) -> Result<Self> {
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
            capitals: Capitals::default(),
            facts: Vec::new(),
            modules: Mutex::default(),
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
            for (package, target) in workspace.production_targets() {
                sources.add_crate(workspace, package, target)?;
            }
            sources.facts = facts.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok(sources)
        })
    }

    pub fn modules(&self, workspace: &Workspace, target: &Target) -> Arc<[Module]> {
        let (mut known, root) = (self.modules.lock(), target.src_path.clone().into());
        Arc::clone(known.entry(root).or_insert_with(|| workspace.modules(target).into()))
    }

    fn add_crate(&mut self, workspace: &Workspace, package: usize, target: &Target) -> Result<()> {
        let name = |file: &Path| workspace.name_of(file);
        for module in self.modules(workspace, target).iter().filter(|module| !module.attributes.test_only) {
            if let Some(error) = module.error.clone() {
                self.pass_over(&name(&module.file), error)?;
                continue;
            }
            if !module.file.starts_with(folder_of(&workspace.members[package]).join("src")) {
                self.compile_time.learn(&module.text);
            }
            let file = self.files.entry(name(&module.file)).or_insert(SourceFile {
                text: module.text.clone(),
                package,
                conditions: Vec::new(),
                always_in: Vec::new(),
                runs_in_compiler: target.is_proc_macro(),
                edition_2015: target.edition == Edition::E2015,
                skipped: module.attributes.skipped,
            });
            file.always_in
                .extend(module.attributes.conditions.is_empty().then(|| name(target.src_path.as_ref())));
            let features = target.required_features.iter().map(|feature| format!("feature = {feature:?}"));
            file.conditions.push(format!(
                "all({})",
                Vec::from_iter(features.chain(module.attributes.conditions.clone())).join(", ")
            ));
        }
        Ok(())
    }

    /// A file that does not parse may not be built at all. If it is, the compiler says what is wrong.
    fn pass_over(&self, file: &str, error: instrument::Error) -> Result<()> {
        match error {
            _ if self.settings.excludes_file(file) => {}
            instrument::Error::PastLimit { .. } => return Err(Error::Usage(error.to_string())),
            instrument::Error::Syntax { .. } => {
                progress("Warning", format_args!("{error}; this file gets no mutants"))
            }
        }
        Ok(())
    }

    /// Gives what is kept of each file. The rest of it is gone before its thread takes the next.
    pub fn instrument<'s, T: Send>(
        &'s self,
        keep_const: &BTreeSet<String>,
        withdrawn: &BTreeSet<u64>,
        keep: impl Fn(&'s SourceFile, Instrumented) -> T + Sync,
    ) -> Result<Vec<T>> {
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
                ..Options::new(name, &switch, &self.facts[file.package])
            };
            let mut done = instrument::instrument(&file.text, &options)?;
            if file.runs_in_compiler {
                done.bodies.clear();
                out_of_reach::withhold_all(&mut done.catalog);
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

impl Workspace {
    /// Each with the index of its package.
    pub(super) fn production_targets(&self) -> impl Iterator<Item = (usize, &Target)> {
        let targets = |&package: &usize| self.members[package].targets.iter().map(move |it| (package, it));
        self.mutated.iter().flat_map(targets).filter(|(_, target)| is_production(target))
    }

    fn modules(&self, target: &Target) -> Vec<Module> {
        modules::of_crate(target.src_path.as_ref(), &|file| self.name_of(file))
    }

    pub(super) fn production_modules(&self, target: &Target) -> Vec<Module> {
        let mut modules = self.modules(target);
        modules.retain(|module| !module.attributes.test_only);
        modules
    }

    /// A path from the root, with `..` for a file outside it.
    pub(super) fn name_of(&self, file: &Path) -> String {
        paths::relative(file, &self.root)
    }
}

pub fn folder_of(package: &Package) -> &Path {
    paths::folder_of(package.manifest_path.as_ref())
}

fn is_production(target: &Target) -> bool {
    !(target.is_test() || target.is_bench() || target.is_example() || target.is_custom_build())
}

pub fn rust_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|it| it == "rs"))
}

pub fn rust_texts(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let is_small = |file: &PathBuf| file.metadata().is_ok_and(|it| it.len() <= instrument::MAX_BYTES as u64);
    rust_files(folder).filter(is_small).filter_map(|file| std::fs::read_to_string(file).ok())
}
