//! `cargo mutest init`: sets a package up for the `cargo test` harness.

mod annotate;
mod dependency;
mod manifest;

use crate::index::tree::SyntaxTree;
use crate::{
    error::{Context, Error, Result},
    index::Kind,
    settings, user_files, workspace,
};
use cargo_metadata::{Metadata, Package, Target};
use manifest::TomlFile;
use std::{
    env, fs,
    path::{Path, PathBuf},
};

pub struct SetUp {
    pub package: String,
    /// From the workspace root.
    pub changed_files: Vec<PathBuf>,
    /// The harness has no unit test to run or no function to mutate, so `opt_in` is set.
    pub is_idle: bool,
}

/// With no `modules`, which are files or folders, it annotates the whole target.
pub fn init(manifest_path: Option<&Path>, package: Option<&str>, modules: &[PathBuf]) -> Result<SetUp> {
    let found = |path: &PathBuf| path.canonicalize().input_context(format_args!("find {}", path.display()));
    let modules = modules.iter().map(found).collect::<Result<Vec<_>>>()?;
    let metadata = workspace::metadata(manifest_path)?;
    let package = choose_package(&metadata, manifest_path, package, modules.first())?;
    let mut manifest = TomlFile::read(package.manifest_path.as_ref())?;
    let mut files = Vec::new();
    let mut is_idle = false;
    let names = package.dependencies.iter().map(|it| it.rename.as_ref().unwrap_or(&it.name));
    let dependencies = Vec::from_iter(names.chain([&*package.name]).map(|name| name.replace('-', "_")));
    for (target, sources) in choose_targets(package, &modules)? {
        let has_harness = annotate::has_harness(&sources);
        if manifest.disable_harness(package, target) && !has_harness {
            let problem = format!("`{}` already has a test harness of its own", target.name);
            return Err(Error::Usage(format!("{problem}; `cargo mutest` can run on it as it is")));
        }
        if target.is_proc_macro() {
            let problem = format!("`{}` is a procedural macro, which cannot hold the harness", target.name);
            return Err(Error::Usage(format!("{problem}; `cargo mutest` can run on it as it is")));
        }
        let is_chosen = |file: &Path| modules.is_empty() || modules.iter().any(|it| holds(it, file));
        let krate =
            annotate::Crate { tree: &sources, is_binary: target.is_bin(), dependencies: &dependencies };
        let annotated = annotate::annotate(&krate, &is_chosen)?;
        is_idle |= !has_harness && (!sources.has_tests() || !annotated.has_annotations);
        files.extend(annotated.files);
    }
    manifest.depend(dependency::source)?;
    files.extend(manifest.changed());
    // A harness without tests or mutants is an error, and `cargo test` must go on passing.
    if is_idle {
        files.extend(opt_in(package, &metadata)?);
    }
    user_files::replace_all(&files)?;
    let changed_files =
        files.iter().map(|(path, _)| path.strip_prefix(&metadata.workspace_root).unwrap_or(path).into());
    Ok(SetUp { package: package.name.to_string(), changed_files: changed_files.collect(), is_idle })
}

fn choose_package<'a>(
    metadata: &'a Metadata,
    manifest: Option<&Path>,
    name: Option<&str>,
    module: Option<&PathBuf>,
) -> Result<&'a Package> {
    let packages = &metadata.packages;
    let found = if let Some(name) = name {
        packages.iter().find(|package| package.name == name)
    } else {
        let here =
            module.cloned().map_or_else(env::current_dir, Ok).input_context("find the current folder")?;
        let nearest = here.ancestors().map(|folder| folder.join("Cargo.toml")).find(|path| path.exists());
        let wanted = manifest.map(PathBuf::from).or(nearest).and_then(|path| path.canonicalize().ok());
        let found = packages.iter().find(|package| package.manifest_path.canonicalize().ok() == wanted);
        found.or(packages.first().filter(|_| packages.len() == 1))
    };
    found.ok_or_else(|| {
        let problem =
            name.map_or("this is a workspace".into(), |name| format!("there is no package `{name}`"));
        let names: Vec<_> = packages.iter().map(|package| package.name.as_str()).collect();
        Error::Usage(format!("{problem}; choose one with `-p`: {}", names.join(", ")))
    })
}

fn holds(module: &Path, file: &Path) -> bool {
    file.canonicalize().is_ok_and(|file| file.starts_with(module))
}

/// Of the targets that hold the modules: the library if it has unit tests, else the binaries that have,
/// else the main target.
fn choose_targets<'a>(package: &'a Package, modules: &[PathBuf]) -> Result<Vec<(&'a Target, SyntaxTree)>> {
    let is_in = |sources: &SyntaxTree, module: &PathBuf| sources.texts.keys().any(|file| holds(module, file));
    let mut targets = Vec::new();
    for target in package.targets.iter().filter(|target| target.test) {
        if matches!(Kind::of(target), Some(Kind::Lib | Kind::Bin(_))) {
            let root = target.src_path.as_std_path();
            fs::read_to_string(root).input_context(format_args!("read {}", root.display()))?;
            targets.push((target, SyntaxTree::load(root, &|path| fs::read_to_string(path).ok())?));
        }
    }
    targets.retain(|(_, sources)| modules.is_empty() || modules.iter().any(|module| is_in(sources, module)));
    targets.sort_by_key(|(target, _)| (target.is_bin(), package.name != target.name));
    if targets.iter().any(|(_, sources)| annotate::has_harness(sources)) {
        targets.retain(|(_, sources)| annotate::has_harness(sources));
    } else if targets.iter().any(|(_, sources)| sources.has_tests()) {
        targets.retain(|(_, sources)| sources.has_tests());
        targets.truncate(if targets[0].0.is_bin() { usize::MAX } else { 1 });
    } else {
        targets.truncate(1);
    }
    if let Some(module) = modules.iter().find(|it| !targets.iter().any(|(_, sources)| is_in(sources, it))) {
        let target = targets.first().map_or(&*package.name, |(target, _)| &target.name);
        return Err(Error::Usage(format!("{} holds no module of `{target}`", module.display())));
    }
    if targets.is_empty() {
        return Err(Error::Usage(format!("`{}` has no library or binary that cargo tests", package.name)));
    }
    Ok(targets)
}

fn opt_in(package: &Package, metadata: &Metadata) -> Result<Option<(PathBuf, String)>> {
    let own = PathBuf::from(package.manifest_path.with_file_name(settings::FILE_NAME));
    // The package's file takes the place of the workspace's, so it starts as a copy of that.
    let shared = PathBuf::from(metadata.workspace_root.join(settings::FILE_NAME));
    let mut file = TomlFile::read(if own.exists() { &own } else { &shared })?;
    file.document["opt_in"] = toml_edit::value(true);
    Ok(file.changed().map(|(_, text)| (own, text)))
}

/// What ends the first line.
fn line_end(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}
