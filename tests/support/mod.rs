//! Temporary projects for end-to-end tests, and a reader of reports that shares no code with mutest.
#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod store;

use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

pub fn repository() -> &'static Path {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.find(|folder| folder.join("tests/cases").is_dir()).unwrap()
}

pub struct Project {
    pub root: PathBuf,
    folder: tempfile::TempDir,
}

impl Project {
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("mutest test ").tempdir().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), folder }
    }

    /// A package named `sample` with this `src/lib.rs`.
    pub fn library(source: &str) -> Self {
        let project = Self::empty();
        project
            .write("Cargo.toml", "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
        project.write(".gitignore", "target\n");
        project.write("src/lib.rs", source);
        project
    }

    /// A copy of a folder in `tests/cases`.
    pub fn case(name: &str) -> Self {
        let project = Self::empty();
        for (path, bytes) in files_in(&repository().join("tests/cases").join(name)) {
            project.write(path, bytes);
        }
        project
    }

    /// A copy of one case of a group, with the other cases around it.
    pub fn among(group: &str, case: &str) -> Self {
        let mut project = Self::case(group);
        project.root.push(case);
        project
    }

    /// Checks that `run` changes no file or folder, git's own included, here or around the project.
    #[track_caller]
    pub fn leaves_all_as_it_was<T>(&self, run: impl FnOnce() -> T) -> T {
        let tree = || -> BTreeMap<_, _> {
            let is_ours = |entry: &walkdir::DirEntry| {
                !["target", "Cargo.lock"].iter().any(|it| entry.file_name() == *it)
            };
            let entries = walkdir::WalkDir::new(self.folder.path()).into_iter().filter_entry(is_ours);
            entries
                .map(|entry| entry.unwrap().into_path())
                .map(|path| (path.clone(), fs::read(path).ok()))
                .collect()
        };
        let (before, result, after) = (tree(), run(), tree());
        let paths = before.keys().chain(after.keys());
        let changed: Vec<_> = paths.filter(|path| before.get(*path) != after.get(*path)).collect();
        assert!(changed.is_empty(), "changed: {changed:#?}");
        result
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not hold {old}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Every file but build output, `Cargo.lock` and git's own.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_in(&self.root)
    }

    /// A command that runs here, free of the settings of whoever runs these tests.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("NO_COLOR", "1");
        for (name, _) in std::env::vars() {
            if ["MUTEST_", "GITHUB_", "NEXTEST", "CARGO_TARGET_DIR"]
                .iter()
                .any(|start| name.starts_with(start))
            {
                command.env_remove(name);
            }
        }
        command
    }

    pub fn git(&self, arguments: &[&str]) -> Outcome {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        Outcome::of(self.command("git").args(identity).args(arguments)).exits(0)
    }

    /// Commits everything, starting a repository on branch `main` if there is none.
    pub fn commit(&self) {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Change"]);
    }

    /// The command's report in its default place.
    pub fn report(&self) -> Report {
        self.report_at("target/mutest/report.json")
    }

    pub fn report_at(&self, path: &str) -> Report {
        Report(serde_json::from_str(&self.read(path)).unwrap())
    }
}

fn files_in(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let is_generated = |name: &OsStr| ["target", ".git", "Cargo.lock"].iter().any(|other| name == *other);
    let entries =
        walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| !is_generated(entry.file_name()));
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().strip_prefix(root).unwrap().into(), fs::read(file.path()).unwrap()))
        .collect()
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.text().contains(part), "expected {part:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn never_says(self, part: &str) -> Self {
        assert!(!self.text().contains(part), "did not expect {part:?} in:\n{}", self.text());
        self
    }
}

pub const OVERFLOWS: &str = "
pub fn sum(a: u8, b: u8) -> u8 {
    let twice = a * 2;
    twice + b
}
#[test]
fn sums() {
    assert_eq!(sum(10, 220), 240);
}
pub fn rest(a: u8) -> u8 {
    let part = a / 2;
    a - part
}
#[test]
fn rests() {
    assert_eq!(rest(10), 5);
}
";

/// In the mutated operator itself, and in another one further on.
#[track_caller]
pub fn assert_overflows_are_panics(report: &Report) {
    let edits = [("twice + b", "twice - b"), ("a / 2", "a * 2"), ("a * 2", "a + 2")];
    assert_eq!(
        edits.map(|(old, new)| report.mutant(old, new).json["killedHow"].clone()),
        ["panic", "panic", "assertion"]
    );
}

pub struct Report(pub Value);

#[derive(Debug)]
pub struct Mutant {
    pub file: String,
    pub id: String,
    pub status: String,
    /// The lines that the edit touches, before and after it.
    pub before: String,
    pub after: String,
    pub json: Value,
}

impl Report {
    pub fn mutants(&self) -> Vec<Mutant> {
        let files = self.0["files"].as_object().unwrap();
        let in_file = |(path, file): (&String, &Value)| -> Vec<_> {
            let source = file["source"].as_str().unwrap();
            file["mutants"].as_array().unwrap().iter().map(|json| Mutant::read(path, source, json)).collect()
        };
        files.iter().flat_map(in_file).collect()
    }

    /// The first mutant whose edit turns `old` into `new`.
    #[track_caller]
    pub fn mutant(&self, old: &str, new: &str) -> Mutant {
        let is_it = |mutant: &Mutant| {
            mutant.before.contains(old) && mutant.before.replacen(old, new, 1) == mutant.after
        };
        self.mutants()
            .into_iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("no mutant turns `{old}` into `{new}`"))
    }

    /// The statuses of one function's mutants, each named once.
    pub fn statuses_in(&self, function: &str) -> Vec<String> {
        let mutants = self.mutants().into_iter().filter(|mutant| mutant.json["function"] == function);
        Vec::from_iter(BTreeSet::from_iter(mutants.map(|mutant| mutant.status)))
    }

    /// Each mutant's status, by its id.
    pub fn verdicts(&self) -> BTreeMap<String, String> {
        self.mutants().into_iter().map(|mutant| (mutant.id, mutant.status)).collect()
    }

    /// Test names by finding.
    pub fn tests_found(&self, finding: &str) -> Vec<&str> {
        let files = self.0["testFiles"].as_object().unwrap().values();
        let tests = files.flat_map(|file| file["tests"].as_array().unwrap());
        tests.filter(|test| test["finding"] == finding).map(|test| test["name"].as_str().unwrap()).collect()
    }
}

impl Mutant {
    fn read(file: &str, source: &str, json: &Value) -> Self {
        let lines: Vec<Vec<u16>> = source.split('\n').map(|line| line.encode_utf16().collect()).collect();
        let at = |end: &str, part: &str| json["location"][end][part].as_u64().unwrap() as usize - 1;
        let touched = &lines[at("start", "line")..=at("end", "line")];
        let head = String::from_utf16(&touched[0][..at("start", "column")]).unwrap();
        let tail = String::from_utf16(&touched[touched.len() - 1][at("end", "column")..]).unwrap();
        let text = |key: &str| json[key].as_str().unwrap().to_owned();
        Self {
            file: file.into(),
            id: text("id"),
            status: text("status"),
            before: String::from_utf16(&touched.join(&u16::from(b'\n'))).unwrap(),
            after: head + &text("replacement") + &tail,
            json: json.clone(),
        }
    }
}
