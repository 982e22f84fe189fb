use super::*;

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

    let repository = clone.open("app");
    let changes = repository.changes(&repository.merge_base("main").unwrap()).unwrap();
    let found =
        changes.iter().map(|c| (&*c.old_path, &*c.path, c.old_text.as_deref(), c.new_text.as_deref()));
    let expected = [
        ("-n \"é\"\n*", "-n \"é\"\n*", None, Some("new")),
        ("a", "a", Some("1\n"), Some("3\n")),
        ("gone", "gone", Some("x"), None),
        ("old", "renamed", Some(moved), Some(moved)),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert_eq!(fs::read(clone.path(".git/index")).unwrap(), index);
}

#[test]
fn an_export_holds_the_commit_and_nothing_else() {
    let clone = Clone::with(&[("app/a", "old"), ("common", "old")]);
    let repository = clone.open("app");
    let first = repository.merge_base("HEAD").unwrap();
    clone.commit(&[("app/a", "new"), ("app/b", "new")]);
    repository.export(&repository.merge_base("HEAD").unwrap(), &clone.path("target")).unwrap();
    let export = repository.export(&first, &clone.path("target")).unwrap();
    let read = |path| fs::read_to_string(export.join(path)).ok();
    assert_eq!(["a", "../common", "b"].map(read), [Some("old".into()), Some("old".into()), None]);
    assert_eq!(fs::read_to_string(clone.path("app/a")).unwrap(), "new");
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
}
