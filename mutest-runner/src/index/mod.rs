//! One version of a workspace's source: its crates, their modules and items, and what names what.
//! Each part is read when it is first asked for.

mod code;
pub mod doctests;
mod documentation;
mod expansion;
mod graph;
mod item;
mod names;
mod scan;
pub mod syntax;
mod target;
pub mod tree;

pub use code::Code;
pub use graph::{Graph, ItemId, Part};
pub use item::{Item, ItemKind, Visibility};
pub use scan::type_name;
pub use target::{Kind, Target};

use cargo_metadata::{DependencyKind, Package};
use mutest_core::{
    paths,
    source::modules::{Module, read_crate},
};
use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

pub struct Index {
    pub crates: Vec<Crate>,
    graph: OnceLock<Graph>,
}

pub struct Crate {
    /// An index into the workspace's members.
    pub member: usize,
    pub package: String,
    pub target: cargo_metadata::Target,
    /// It is a build script or a procedural macro, or one of those uses it.
    pub runs_in_compiler: bool,
    /// cargo-fuzz makes programs of them, but they only check other code.
    is_fuzz_target: bool,
    files: Arc<Files>,
    modules: OnceLock<Vec<Module>>,
}

struct Files {
    root: PathBuf,
    /// These stand in place of what is on disk. One without a text does not exist.
    overlay: HashMap<PathBuf, Option<String>>,
}

impl Index {
    pub fn of(members: &[Package], root: &Path) -> Self {
        let files = Arc::new(Files { root: root.into(), overlay: HashMap::new() });
        let used_by_compiler = used_by_the_compiler(members);
        let mut crates = Vec::new();
        for (member, package) in members.iter().enumerate() {
            for target in &package.targets {
                let is_used = Kind::of(target) == Some(Kind::Lib) && used_by_compiler.contains(&package);
                crates.push(Crate {
                    member,
                    package: package.name.to_string(),
                    target: target.clone(),
                    runs_in_compiler: is_used || target.is_custom_build() || target.is_proc_macro(),
                    is_fuzz_target: package.metadata["cargo-fuzz"] == true,
                    files: Arc::clone(&files),
                    modules: OnceLock::new(),
                });
            }
        }
        Self { crates, graph: OnceLock::new() }
    }

    /// The same crates with other texts in these files, which are named from the workspace root.
    pub fn with_texts<'a>(&self, texts: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Self {
        let root = self.crates.first().map(|it| it.files.root.clone()).unwrap_or_default();
        let entry =
            |(name, text): (&str, Option<&str>)| (paths::normalize(&root.join(name)), text.map(Into::into));
        let files = Arc::new(Files { overlay: texts.into_iter().map(entry).collect(), root });
        let other = |krate: &Crate| Crate {
            member: krate.member,
            package: krate.package.clone(),
            target: krate.target.clone(),
            runs_in_compiler: krate.runs_in_compiler,
            is_fuzz_target: krate.is_fuzz_target,
            files: Arc::clone(&files),
            modules: OnceLock::new(),
        };
        Self { crates: self.crates.iter().map(other).collect(), graph: OnceLock::new() }
    }

    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::of_crates(&self.crates))
    }

    /// The text of each file that some crate holds, by its name.
    pub fn texts(&self) -> HashMap<String, &str> {
        let files = self.crates.iter().flat_map(|krate| krate.modules().iter().map(move |it| (krate, it)));
        files.map(|(krate, module)| (krate.name_of(&module.file), &*module.text)).collect()
    }

    /// A build script may take a file of the library as a module of its own.
    pub fn runs_in_build(&self, file: &Path) -> bool {
        let crates = self.crates.iter().filter(|krate| krate.runs_in_compiler);
        crates.flat_map(Crate::modules).any(|module| module.file == file)
    }

    /// Those of these files that production code may build by `include!`, or as modules that a macro declares.
    pub fn files_behind_macros<'a>(&self, files: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
        let (graph, modules) = (self.graph(), self.texts());
        let production = self.crates.iter().flat_map(Crate::production_modules);
        let lines = production.flat_map(|module| module.text.lines());
        let including = Vec::from_iter(lines.filter(|line| line.contains("include!")));
        let calls = graph.ids().map(|id| &graph[id]).filter(|it| it.kind == ItemKind::MacroCall);
        let arguments = calls.filter(|it| !it.scope.is_test_code).flat_map(Item::words);
        let arguments: HashSet<_> = arguments.map(String::as_str).collect();
        let is_behind_macro = |file: &&str| {
            let quoted = format!("{}\"", file.rsplit('/').next().unwrap_or_default());
            let is_undeclared = file.ends_with(".rs") && !modules.contains_key(*file);
            let mut below_src = file.trim_end_matches(".rs").split('/').skip_while(|it| *it != "src").skip(1);
            including.iter().any(|line| line.contains(&quoted))
                || is_undeclared && below_src.any(|name| arguments.contains(name))
        };
        files.filter(is_behind_macro).collect()
    }
}

impl Crate {
    /// Those that have a file of their own. The root comes first.
    pub fn modules(&self) -> &[Module] {
        let (read, name) = (|file: &Path| self.read(file), |file: &Path| self.name_of(file));
        self.modules.get_or_init(|| read_crate(self.target.src_path.as_ref(), &read, &name))
    }

    fn read(&self, file: &Path) -> Option<String> {
        match self.files.overlay.get(file) {
            Some(text) => text.clone(),
            None => fs::read_to_string(file).ok(),
        }
    }

    /// A path that a macro puts together may start at the package, so the folders above the module are tried too.
    fn read_included(&self, module: &Module, path: &str) -> Option<String> {
        let mut folders = module.file.ancestors().skip(1);
        folders.find_map(|folder| self.read(&paths::normalize(&folder.join(path.trim_start_matches('/')))))
    }

    pub fn production_modules(&self) -> impl Iterator<Item = &Module> {
        let modules = if self.is_production() { self.modules() } else { &[] };
        modules.iter().filter(|module| !module.attributes.test_only)
    }

    /// The `cfg` predicates under which this module of it is built.
    pub fn conditions_of(&self, module: &Module) -> Vec<String> {
        let features = self.target.required_features.iter().map(|feature| format!("feature = {feature:?}"));
        features.chain(module.attributes.conditions.clone()).collect()
    }

    pub fn is_production(&self) -> bool {
        matches!(Kind::of(&self.target), Some(Kind::Lib | Kind::Bin(_))) && !self.is_fuzz_target
    }

    /// As a report names the target of its tests.
    pub fn label(&self) -> String {
        match Kind::of(&self.target) {
            Some(kind) => Target { package: self.package.clone(), kind }.to_string(),
            None => format!("{} build", self.package),
        }
    }

    /// A path from the workspace root, with `..` for a file outside it.
    pub fn name_of(&self, file: &Path) -> String {
        paths::relative(file, &self.files.root)
    }
}

/// The members that a procedural macro or a build script depends on.
fn used_by_the_compiler(members: &[Package]) -> Vec<&Package> {
    let mut found: Vec<&Package> = Vec::new();
    loop {
        let is_needed = |member: &&Package| {
            members.iter().any(|user| {
                let runs = user.targets.iter().any(|target| target.is_proc_macro()) || found.contains(&user);
                let mut uses = user.dependencies.iter().filter(|it| it.name == *member.name);
                uses.any(|it| it.kind == DependencyKind::Build || (runs && it.kind == DependencyKind::Normal))
            })
        };
        match members.iter().filter(|member| !found.contains(member)).find(is_needed) {
            Some(member) => found.push(member),
            None => return found,
        }
    }
}
