//! The package that this binary tests: its settings, its targets and where its reports go.

use super::registry;
use crate::{
    error::{Context, Result},
    events::Frontend,
    metadata,
    settings::Settings,
};
use mutest_core::system::canonical;
use serde::Deserialize;
use std::{
    env,
    path::{Path, PathBuf},
};

pub struct Package {
    name: &'static str,
    crate_root: PathBuf,
    folder: PathBuf,
    pub workspace: PathBuf,
    pub settings: Settings,
}

pub struct Layout {
    /// Such as `shop lib` or `shop test/cli`, as `cargo mutest` names them.
    pub target: String,
    pub targets_left_out: Vec<String>,
    pub out: PathBuf,
    /// What makes `cargo test` build this program again, for `cargo mutest verify`.
    pub cargo_arguments: Vec<String>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<PackageMetadata>,
    target_directory: PathBuf,
    build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
struct PackageMetadata {
    name: String,
    targets: Vec<TargetMetadata>,
    features: Features,
}

#[derive(Deserialize)]
struct Features {
    default: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct TargetMetadata {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    test: bool,
    doctest: bool,
}

impl Package {
    pub fn load() -> Result<Self> {
        let target = registry::target();
        // The package may have moved since it was built, as with nextest's archives.
        let is_ours =
            target.is_none_or(|target| env::var("CARGO_PKG_NAME").is_ok_and(|name| name == target.package));
        let folder = env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_ours).map(PathBuf::from);
        let built_in = target.map(|target| PathBuf::from(target.folder)).filter(|folder| folder.is_dir());
        let folder = folder.or(built_in).unwrap_or_else(|| ".".into());
        let workspace = folder.join(target.map_or("", |target| target.to_workspace));
        let workspace =
            canonical(&workspace).context(format_args!("find the workspace {}", workspace.display()))?;
        Ok(Self {
            name: target.map_or("", |target| target.package),
            crate_root: folder.join(target.map_or("", |target| target.root)),
            settings: Settings::load(&folder, &workspace)?,
            folder,
            workspace,
        })
    }

    /// Why `mutants` is ignored unless it is asked for.
    pub fn opt_out(&self) -> Option<&'static str> {
        if env::var_os("NEXTEST").is_some() {
            Some("under nextest, run it with `--run-ignored all`")
        } else {
            self.settings.opt_in.then_some("opt_in is set; run it with `cargo test mutants -- --ignored`")
        }
    }

    pub fn is_serial(&self, test: &str) -> bool {
        self.settings.serial.iter().any(|glob| glob.matches_test(test))
    }

    pub fn layout(&self, frontend: &Frontend) -> Result<Layout> {
        let program = env::current_exe().context("find the test program")?;
        let metadata = self.metadata();
        metadata::warn_of_unseeded_proptest(&self.workspace, frontend);
        let mut packages = metadata.iter().flat_map(|metadata| &metadata.packages);
        let package = packages.find(|package| package.name == self.name);
        let targets = package.map_or(&[][..], |package| &package.targets);
        let own = targets.iter().find(|target| is_same_file(&target.src_path, &self.crate_root));
        let own = own.map_or_else(|| self.label_by_convention(), |target| target.label());
        let tested = targets.iter().filter(|target| target.test).map(|target| target.label());
        let documented = targets.iter().filter(|target| target.doctest).map(|_| "doc".into());
        let named = |label: String| format!("{} {label}", self.name);
        let mut targets_left_out: Vec<_> =
            tested.chain(documented).filter(|label| *label != own).map(named).collect();
        targets_left_out.sort();
        let target = named(own);
        let out = self.settings.out.clone().unwrap_or_else(|| {
            target_directory(&program, metadata.as_ref()).join("mutest").join(target.replace([' ', '/'], "-"))
        });
        let has_default = package.is_some_and(|package| package.features.default.is_some());
        Ok(Layout { target, targets_left_out, out, cargo_arguments: cargo_arguments(has_default, &program) })
    }

    /// `None` where the binary runs without cargo or without its sources.
    fn metadata(&self) -> Option<Metadata> {
        metadata::read(Some(&self.folder.join("Cargo.toml")), serde_json_wasm::from_slice).ok()
    }

    fn label_by_convention(&self) -> String {
        let stem = self.crate_root.file_stem().unwrap_or_default().display().to_string();
        if stem == "lib" { stem } else { format!("test/{stem}") }
    }
}

impl TargetMetadata {
    fn label(&self) -> String {
        match self.kind.first().map(String::as_str) {
            Some(kind @ ("bin" | "test" | "bench" | "example")) => format!("{kind}/{}", self.name),
            _ => "lib".into(),
        }
    }
}

fn cargo_arguments(has_default_features: bool, program: &Path) -> Vec<String> {
    let on = registry::target().map_or(&[][..], |target| target.features);
    let features = on.iter().filter(|&&name| name != "default").map(|name| format!("--features={name}"));
    let no_default =
        (has_default_features && !on.contains(&"default")).then(|| "--no-default-features".into());
    let profile = profile_folder(program).and_then(Path::file_name).filter(|&name| name != "debug");
    let profile = profile.map(|name| match name.to_string_lossy() {
        name if name == "release" => "--release".into(),
        name => format!("--profile={name}"),
    });
    features.chain(no_default).chain(profile).collect()
}

/// Cargo locks it, however it lays out what is below.
fn profile_folder(program: &Path) -> Option<&Path> {
    let is_locked =
        |folder: &&Path| [".cargo-lock", ".cargo-build-lock"].iter().any(|it| folder.join(it).exists());
    // An archive of test programs holds no lock.
    let above_deps = || program.parent().filter(|folder| folder.ends_with("deps"))?.parent();
    program.ancestors().find(is_locked).or_else(above_deps)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// `cargo metadata` does not know of a `--target-dir`, but then the program is below `DIR/PROFILE`.
fn target_directory<'a>(program: &'a Path, metadata: Option<&'a Metadata>) -> &'a Path {
    let built_there = |metadata: &&Metadata| {
        let folder = metadata.build_directory.as_ref().unwrap_or(&metadata.target_directory);
        canonical(folder).is_ok_and(|folder| program.starts_with(folder))
    };
    match metadata.filter(built_there) {
        Some(metadata) => &metadata.target_directory,
        None => profile_folder(program).and_then(Path::parent).unwrap_or(Path::new("target")),
    }
}
