use super::*;
use crate::change::Changeset;

struct Clone(tempfile::TempDir);

impl Clone {
    fn with(files: &[(&str, &str)]) -> Self {
        let clone = Self(tempfile::Builder::new().prefix("git tëst ").tempdir().unwrap());
        clone.git(&["init", "--initial-branch=main"]);
        clone.commit(files);
        clone
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        output(git(self.0.path()).args(identity).args(arguments)).unwrap();
    }

    fn write(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
            fs::write(self.path(path), text).unwrap();
        }
    }

    fn commit(&self, files: &[(&str, &str)]) {
        self.write(files);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Change"]);
    }

    fn open(&self, folder: &str) -> Repository {
        Repository::open(&self.path(folder)).unwrap()
    }
}

#[test]
fn changes_start_at_the_merge_base_and_take_in_the_working_tree() {
    let moved = "one\ntwo\nthree\nfour\n";
    let clone = Clone::with(&[("app/a", "1\n"), ("app/gone", "x"), ("app/old", moved), ("app/same", "s")]);
    clone.git(&["branch", "topic"]);
    clone.commit(&[("app/upstream", "u")]);
    clone.git(&["switch", "topic"]);
    clone.commit(&[("app/a", "2\n"), ("elsewhere", "e")]);
    clone.write(&[("app/a", "\u{feff}3\r\n"), ("app/-n \"é\"\n*", "new"), ("app/same", "s")]);
    clone.write(&[("app/target/CACHEDIR.TAG", "created by cargo"), ("app/target/debug/out", "")]);
    fs::rename(clone.path("app/old"), clone.path("app/renamed")).unwrap();
    fs::remove_file(clone.path("app/gone")).unwrap();
    let index = fs::read(clone.path(".git/index")).unwrap();

    let changes = Changeset::at("main", &clone.path("app")).unwrap().files;
    let found =
        changes.iter().map(|c| (&*c.old_path, &*c.path, c.old_text.as_deref(), c.new_text.as_deref()));
    let expected = [
        ("-n \"é\"\n*", "-n \"é\"\n*", None, Some("new")),
        ("a", "a", Some("1\n"), Some("3\n")),
        ("gone", "gone", Some("x"), None),
        ("old", "renamed", Some(moved), Some(moved)),
        ("../elsewhere", "../elsewhere", None, Some("e")),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert_eq!(fs::read(clone.path(".git/index")).unwrap(), index);
}

#[test]
fn an_export_holds_the_commit_and_what_git_ignores() {
    let clone = Clone::with(&[("app/a", "old"), ("common", "old"), (".gitignore", "generated\ntarget")]);
    clone.commit(&[("app/a", "new"), ("app/b", "new"), ("app/member/src/c", "new"), ("common", "new")]);
    clone.write(&[("app/generated", "ignored")]);
    let export = |revision| {
        let changeset = Changeset::at(revision, &clone.path("app")).unwrap();
        changeset.export_base(&clone.path("target"), &clone.path("target/base")).unwrap()
    };
    export("HEAD");
    let export = export("HEAD~1");
    let read = |path| fs::read_to_string(export.join(path)).unwrap_or_default();
    assert_eq!(["a", "../common", "b", "generated"].map(read), ["old", "old", "", "ignored"]);
    assert!(!export.join("member").exists());
    assert_eq!(["app/a", "common"].map(|path| fs::read_to_string(clone.path(path)).unwrap()), ["new"; 2]);
}

#[test]
fn no_lfs_object_is_downloaded_and_one_that_is_here_is_used() {
    let pointer = |name: &str| format!("version https://git-lfs.github.com/spec/v1\noid sha256:{name}\n");
    let (here, away) = (pointer("abcdef"), pointer("123456"));
    let clone = Clone::with(&[(".gitattributes", "*.bin filter=lfs"), ("a.bin", &here), ("b.bin", &away)]);
    clone.write(&[("a.bin", "new"), ("b.bin", "new"), (".git/lfs/objects/ab/cd/abcdef", "old")]);
    for (key, value) in [("smudge", "false"), ("clean", "cat"), ("required", "true")] {
        clone.git(&["config", &format!("filter.lfs.{key}"), value]);
    }
    let files = Changeset::at("main", clone.0.path()).unwrap().files;
    assert_eq!(Vec::from_iter(files.iter().flat_map(|file| &file.old_text)), ["old", &away]);
}

#[test]
fn a_submodule_counts_even_if_git_is_told_to_ignore_it() {
    let (part, clone) = (Clone::with(&[("a", "old")]), Clone::with(&[]));
    clone.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        &part.path("").to_string_lossy(),
        "part",
    ]);
    let paths =
        || Vec::from_iter(Changeset::at("main", clone.0.path()).unwrap().files.into_iter().map(|it| it.path));
    assert_eq!(paths(), [".gitmodules", "part/a"]);
    clone.commit(&[]);
    clone.git(&["config", "submodule.part.ignore", "all"]);
    clone.write(&[("part/a", "new"), ("part/b", "new")]);
    assert_eq!(paths(), ["part/a", "part/b"]);
}

#[test]
fn a_bad_revision_gets_its_remedy() {
    let clone = Clone::with(&[]);
    clone.commit(&[]);
    let message = |folder, revision| clone.open(folder).merge_base(revision).unwrap_err().to_string();
    for revision in ["nowhere", "--all", "^HEAD", "HEAD~1..HEAD", "HEAD^{tree}", ""] {
        assert!(message("", revision).starts_with(&format!("unknown revision `{revision}`")));
    }
    clone.git(&["clone", "--depth=1", &format!("file://{}", clone.path("").display()), "shallow"]);
    assert!(message("shallow", "HEAD~1").contains("git fetch --unshallow"));

    clone.git(&["switch", "--create", "topic"]);
    clone.commit(&[("own", "1")]);
    let url = format!("file://{}", clone.path("").display());
    for (folder, flag) in [("one-commit", "--depth=1"), ("one-branch", "--single-branch")] {
        clone.git(&["clone", flag, "--branch=topic", &url, folder]);
        let advice = message(folder, "origin/main");
        let command = advice.split('`').find_map(|it| it.strip_prefix("git ")).unwrap();
        clone.git(&Vec::from_iter(["-C", folder].into_iter().chain(command.split(' '))));
        assert!(clone.open(folder).merge_base("origin/main").is_ok(), "{advice}");
    }
}

#[test]
fn what_a_merge_under_way_brings_is_no_change() {
    let clone = Clone::with(&[("old", "1")]);
    clone.git(&["branch", "topic"]);
    clone.commit(&[("upstream", "2")]);
    clone.git(&["switch", "topic"]);
    clone.commit(&[("own", "3")]);
    clone.git(&["merge", "--no-commit", "main"]);
    let files = Changeset::at("main", &clone.path("")).unwrap().files;
    assert_eq!(Vec::from_iter(files.iter().map(|file| &file.path)), ["own"]);
}

#[test]
fn the_base_names_its_files_from_the_root_that_it_had() {
    let clone = Clone::with(&[("rust/Cargo.toml", "[workspace]"), ("rust/a/src/lib.rs", "")]);
    fs::remove_file(clone.path("rust/Cargo.toml")).unwrap();
    clone.write(&[("Cargo.toml", "workspace.members = ['rust/a']")]);
    let changeset = Changeset::at("main", &clone.path("")).unwrap();
    assert_eq!(changeset.present_name("a/src/lib.rs".into()), "rust/a/src/lib.rs");
}
