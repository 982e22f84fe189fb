//! Lets runs add files to the folders that they share, for as long as none could see another's.
//!
//! A run claims each entry that it adds, until that is gone again. The watch tells what every run looks at.
//! Whichever of a claim and a look at it comes second is refused, and its run is void.

use super::DirtyBuild;
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::SeqCst},
};

/// What a process is about to learn of the files.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "no other system tells of these"))]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Look {
    /// Whether it exists, or what it holds.
    At(PathBuf),
    /// The entries of this folder.
    Into(PathBuf),
    /// The watch cannot read the process.
    Anywhere,
}

impl Look {
    fn would_see(&self, added: &Path) -> bool {
        match self {
            Self::At(path) => path.starts_with(added),
            Self::Into(folder) => folder.starts_with(added) || added.parent() == Some(folder),
            Self::Anywhere => true,
        }
    }
}

#[derive(Default)]
pub(super) struct Claims {
    is_open: AtomicBool,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// By the folder of its sandbox.
    runs: HashMap<PathBuf, Account>,
    /// It stays until no run has a claim.
    dirty_build: Option<DirtyBuild>,
}

#[derive(Default)]
struct Account {
    /// Only the outermost.
    added: Vec<PathBuf>,
    /// They are kept, since the kernel may not have acted on one yet.
    looks: HashSet<Look>,
}

impl Ledger {
    fn others(&self, run: &Path) -> impl Iterator<Item = &Account> {
        self.runs.iter().filter(move |(other, _)| *other != run).map(|(_, account)| account)
    }
}

impl Claims {
    pub fn set_open(&self, is_open: bool) {
        self.is_open.store(is_open, SeqCst);
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(SeqCst)
    }

    /// Gives whether the run may look.
    pub fn look(&self, run: &Path, look: Look) -> bool {
        let mut ledger = self.ledger.lock();
        let is_clear = !ledger.others(run).flat_map(|other| &other.added).any(|added| look.would_see(added));
        if is_clear {
            ledger.runs.entry(run.into()).or_default().looks.insert(look);
        }
        is_clear
    }

    /// Gives whether the run may add an entry at this path, or change one that it has added.
    pub fn add(&self, run: &Path, path: &Path, build_output: Option<&Path>) -> io::Result<bool> {
        let mut ledger = self.ledger.lock();
        let holds_it = |account: &Account| account.added.iter().any(|added| path.starts_with(added));
        if ledger.runs.get(run).is_some_and(holds_it) {
            return Ok(true);
        }
        if ledger.others(run).any(|other| holds_it(other) || other.looks.iter().any(|it| it.would_see(path)))
        {
            return Ok(false);
        }
        if let Some(folder) = build_output.filter(|it| path.starts_with(it) && ledger.dirty_build.is_none()) {
            ledger.dirty_build = Some(DirtyBuild::mark(folder)?);
        }
        ledger.runs.entry(run.into()).or_default().added.push(path.into());
        Ok(true)
    }

    /// Call it once what the run added is gone.
    pub fn release(&self, run: &Path) -> io::Result<()> {
        let mut ledger = self.ledger.lock();
        ledger.runs.remove(run);
        let is_clean = ledger.runs.values().all(|account| account.added.is_empty());
        ledger.dirty_build.take_if(|_| is_clean).map_or(Ok(()), DirtyBuild::clear)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_run_sees_what_another_adds_whichever_comes_first() {
        let (one, other, added) = (Path::new("1"), Path::new("2"), Path::new("/shop/out"));
        for (look, is_clear) in [
            (Look::At("/shop/out".into()), false),
            (Look::At("/shop/out/a.txt".into()), false),
            (Look::Into("/shop".into()), false),
            (Look::Into("/shop/out/deep".into()), false),
            (Look::Anywhere, false),
            (Look::At("/shop".into()), true),
            (Look::At("/shop/output".into()), true),
            (Look::Into("/shop/src".into()), true),
        ] {
            let claims = Claims::default();
            assert!(claims.add(one, added, None).unwrap() && claims.look(one, look.clone()));
            assert_eq!(claims.look(other, look.clone()), is_clear, "{look:?}");
            assert!(!claims.add(other, &added.join("b.txt"), None).unwrap());
            claims.release(one).unwrap();
            assert!(claims.look(other, look.clone()));
            assert_eq!(claims.add(one, added, None).unwrap(), is_clear, "{look:?}");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn two_sandboxes_add_files_at_once_and_neither_finds_the_others() {
        use crate::process::{Access, Protection, Sandbox, Scratch, Terms};
        use std::{fs, process::Command, sync::Arc};
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("old"), "as built").unwrap();
        std::os::unix::fs::symlink("first", folder.path().join("link")).unwrap();
        let scratch = Scratch { folders: vec![folder.path().into()], build_output: None };
        let access = Arc::new(Access::new(&Default::default(), &scratch).unwrap());
        access.let_runs_add_files(true);
        let has_watch = Protection::of_system().watch;
        assert_eq!(access.lets_runs_add_files(), has_watch);
        if !has_watch {
            return;
        }
        let [one, other] = [(); 2].map(|()| Sandbox::new(&access).unwrap());
        let is_void = |sandbox: &Sandbox, script: &str| {
            sandbox.begin(Terms { is_mutated: true, ..Terms::default() });
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>/dev/null >&2; {script}")]).current_dir(folder.path());
            sandbox.start(shell).unwrap().child.wait().unwrap();
            sandbox.is_void()
        };
        assert!(!is_void(&one, "mkdir first && echo a >first/a && mv first/a first/b"));
        for (script, expected) in [
            ("cat old && echo b >second && cat second", false),
            ("cat first/b", true),
            ("cat link/b", true),
            ("test -e link", true),
            ("mkdir -p first", true),
            ("ls", true),
            ("echo b >old", true),
        ] {
            assert_eq!(is_void(&other, script), expected, "{script}");
            other.finish().unwrap();
        }
        assert!(folder.path().join("first/b").exists());
        one.finish().unwrap();
        assert!(!is_void(&other, "ls; cat first/b"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        assert_eq!(fs::read_to_string(folder.path().join("old")).unwrap(), "as built");
    }

    #[test]
    fn the_build_stays_marked_until_the_last_claim_ends() {
        let folder = tempfile::tempdir().unwrap();
        let (claims, build, runs) =
            (Claims::default(), folder.path().join("cargo"), ["1", "2"].map(Path::new));
        for run in runs {
            assert!(claims.add(run, &build.join(run), Some(&build)).unwrap());
        }
        let is_marked_after = |run| claims.release(run).map(|()| DirtyBuild::is_marked(&build)).unwrap();
        assert_eq!(runs.map(is_marked_after), [true, false]);
    }
}
