//! The sandbox, with a shell in the part of a test.

use super::*;
use crate::settings::{Address, Service, Settings};
use mutest_core::system::link;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

const ALONE: Terms =
    Terms { rights: Rights::Usual, is_mutated: true, is_alone: true, slot: None, has_short_temporary: false };

/// A workspace, a copy that tests may change, and a folder beside them.
struct Disk {
    top: TemporaryFolder,
    access: Arc<Access>,
    sandbox: Sandbox,
}

fn scratch(top: &Path) -> Scratch {
    Scratch { folders: vec![top.join("copy")], build_output: None }
}

impl Disk {
    fn new(change: impl FnOnce(&mut Settings)) -> Self {
        let top = TemporaryFolder::new().unwrap();
        for file in ["real/a", "real/out/old", "beside/a", "copy/a", "copy/d/b", "copy/d/e/c"] {
            let path = top.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, file).unwrap();
        }
        link(&top.path().join("beside"), &top.path().join("copy/linked")).unwrap();
        let mut settings = Settings { workspace: top.path().join("real"), ..Settings::default() };
        change(&mut settings);
        let access = Arc::new(Access::new(&settings, &scratch(top.path())).unwrap());
        Self { sandbox: Sandbox::new(&access).unwrap(), access, top }
    }

    fn start(&self, terms: Terms, script: &str) -> Process {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(self.top.path().join("copy"))
            .stderr(std::process::Stdio::null());
        self.sandbox.begin(terms);
        self.sandbox.start(shell).unwrap()
    }

    fn run(&self, terms: Terms, script: &str) -> (bool, Effects) {
        let passed = self.start(terms, script).child.wait().unwrap().success();
        (passed, self.sandbox.finish().unwrap())
    }

    fn files(&self) -> BTreeMap<PathBuf, (fs::Permissions, Option<Vec<u8>>)> {
        let describe = |path: &Path| (path.symlink_metadata().unwrap().permissions(), fs::read(path).ok());
        let entries = walkdir::WalkDir::new(self.top.path()).into_iter().map(Result::unwrap);
        entries.map(|entry| (entry.path().into(), describe(entry.path()))).collect()
    }
}

#[test]
fn a_write_outside_is_refused_and_named() {
    let disk = Disk::new(|_| {});
    let before = disk.files();
    for (script, wanted) in [
        ("echo x > ../real/a", "real/a"),
        ("rm -r linked/", "beside/a"),
        ("mkdir ../real/new", "real/new"),
        ("chmod 0 ../real/a", "real/a"),
        ("mv a linked/b", "beside/b"),
        ("ln ../real/a stolen", "real/a"),
    ] {
        let (passed, writes) = disk.run(ALONE, script);
        assert_eq!(
            (passed, writes.refused[0].path()),
            (false, Some(&*disk.top.path().join(wanted))),
            "{script}"
        );
        assert_eq!(disk.files(), before, "{script}");
    }
}

#[test]
fn a_write_leaves_a_files_other_links_intact() {
    for script in ["mv d/b n; echo x > n", "echo x > d/b; rm d/b", "mv d n; echo x >> n/b; chmod 0 n/b"] {
        let disk = Disk::new(|_| {});
        fs::hard_link(disk.top.path().join("copy/d/b"), disk.top.path().join("real/b")).unwrap();
        let before = disk.files();
        assert!(disk.run(ALONE, script).0);
        assert_eq!(disk.files(), before, "{script}");
    }
}

#[test]
fn a_path_through_proc_is_no_way_out() {
    let disk = Disk::new(|_| {});
    assert!(!disk.run(ALONE, "echo x > /proc/self/cwd/../real/a").0);
    assert_eq!(fs::read_to_string(disk.top.path().join("real/a")).unwrap(), "real/a");
}

#[test]
fn only_a_run_that_is_alone_may_change_the_copy() {
    let (disk, shared) = (Disk::new(|_| {}), Terms { is_alone: false, ..ALONE });
    let outcome = |terms, script| {
        let (passed, writes) = disk.run(terms, script);
        (passed, writes.touched_shared)
    };
    assert_eq!(outcome(shared, "cat a > $TMPDIR/a; echo > /dev/null; mkdir -p d; rm -f none"), (true, false));
    assert_eq!(outcome(shared, "echo x > a"), (false, true));
    assert_eq!(outcome(ALONE, "echo x > a"), (true, true));
}

#[test]
fn any_series_of_changes_is_undone_by_the_journal_and_by_a_snapshot() {
    let (disk, mut random) = (Disk::new(|_| {}), fastrand::Rng::with_seed(7));
    let (before, snapshot) = (disk.files(), Snapshot::take(&scratch(disk.top.path())).unwrap());
    let paths = ["a", "d", "d/b", "d/e", "d/e/c", "n", "n/b", "d/n"];
    let actions =
        ["echo x >> A", "rm -r A", "mkdir A", "mv -T A B", "ln -T A B", "ln -sT nowhere A", "chmod 500 A"];
    for _ in 0..30 {
        let mut step = |_| {
            let [from, to] = [(); 2].map(|()| random.choice(paths).unwrap());
            random.choice(actions).unwrap().replace('A', from).replace('B', to) + " || :;"
        };
        let script: String = (0..8).map(&mut step).collect();
        disk.run(ALONE, &script);
        assert_eq!(disk.files(), before, "{script}");
        Command::new("sh").args(["-c", &script]).current_dir(disk.top.path().join("copy")).output().unwrap();
        snapshot.restore().unwrap();
        assert_eq!((disk.files(), snapshot.is_changed()), (before.clone(), false), "{script}");
    }
}

#[test]
fn a_writable_path_is_restored_only_inside_the_workspace() {
    let disk = Disk::new(|settings| settings.writable = vec!["out".into(), "../beside".into()]);
    assert!(disk.run(ALONE, "rm ../real/out/old; touch ../beside/new").0);
    assert!(["real/out/old", "beside/new"].iter().all(|path| disk.top.path().join(path).exists()));
}

#[test]
fn a_mutant_gets_of_the_system_temporary_folder_only_new_entries_and_what_its_test_replaces() {
    // Nothing is written there. It only stands for a workspace outside the temporary folder.
    let disk = Disk::new(|settings| settings.workspace = "/usr".into());
    let rights = Rights::SystemTemporary;
    let passes = |terms, script| disk.run(terms, script).0;
    let (mutated, unmutated) = (Terms { rights, ..ALONE }, Terms { rights, is_mutated: false, ..ALONE });
    let before = disk.files();
    assert!(!passes(ALONE, "echo x > ../beside/new") && passes(mutated, "echo x > ../beside/new"));
    assert!(!passes(mutated, "echo x > ../beside/a") && !passes(mutated, "rm -r ../beside"));
    assert_eq!(disk.files(), before);

    assert!(passes(unmutated, "echo own > ../beside/a") && passes(mutated, "echo mutant > ../beside/a"));
    assert_eq!(fs::read_to_string(disk.top.path().join("beside/a")).unwrap(), "own\n");
    let below = Disk::new(|_| {});
    assert!(!below.access.is_system_temporary(&below.top.path().join("beside/a")));
}

#[test]
fn a_process_reaches_an_outside_listener_only_if_it_is_allowed_and_has_a_slot() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let script = format!("bash -c ': > /dev/tcp/127.0.0.1/{}'", address.port());
    let with_slot = Terms { slot: Some(Slot(0)), ..ALONE };

    let (passed, effects) = Disk::new(|_| {}).run(with_slot, &script);
    assert_eq!((passed, effects.refused), (false, vec![Request::Connection(Address::Inet(address))]));

    let allowing = Disk::new(|settings| settings.connect = vec![Service::Host(address.to_string())]);
    let (passed, effects) = allowing.run(ALONE, &script);
    assert!(!passed && effects.is_void(ALONE));
    let (passed, effects) = allowing.run(with_slot, &script);
    assert!(passed && effects.used_service && !effects.is_void(with_slot));
}

#[test]
fn a_signal_reaches_only_what_the_run_has_started() {
    let mut outsider = Process::start(Command::new("sleep").arg("600")).unwrap();
    let (disk, id) = (Disk::new(|_| {}), outsider.child.id());
    for target in [format!("{id}"), format!("-{id}")] {
        let (passed, effects) = disk.run(ALONE, &format!("kill -s KILL -- {target}"));
        assert_eq!((passed, effects.refused), (false, vec![Request::Signal(effects::Recipient::Group(id))]));
    }
    assert_eq!(outsider.try_wait().unwrap(), None);

    let to_child = "sleep 600 & kill $!";
    let from_session = "trap 'exit 0' USR1; setsid sh -c \"kill -s USR1 $$\"; exit 1";
    let to_session = "cd $TMPDIR; setsid sh -c 'touch ready; exec sleep 600' & \
        until [ -e ready ]; do sleep 0.01; done; kill $!";
    for script in [to_child, from_session, to_session] {
        let (passed, effects) = disk.run(ALONE, script);
        assert_eq!((passed, effects.refused), (true, vec![]), "{script}");
    }
}

#[test]
fn a_child_in_a_session_of_its_own_ends_with_the_run() {
    let disk = Disk::new(|_| {});
    let script = "cd $TMPDIR; setsid flock held sh -c 'touch ready; sleep 600' & until [ -e ready ]; do sleep 0.01; done";
    assert!(disk.run(ALONE, script).0);
    // The lock is free again only when its holder is gone.
    fs::File::open(disk.sandbox.folder().join("tmp/held")).unwrap().lock().unwrap();
    assert!(disk.sandbox.folder().join("tmp/ready").exists());
}

#[test]
fn what_cargo_compiles_for_a_test_stays_only_with_no_mutant_on() {
    let disk = Disk::new(|_| {});
    let script =
        "mkdir -p t/debug/deps; touch t/debug/.cargo-lock t/debug/deps/a.rlib t/debug/program t/other";
    let left = |terms| {
        assert!(disk.run(terms, script).1.ran_cargo);
        ["debug/deps/a.rlib", "debug/program", "other"]
            .map(|it| disk.top.path().join("copy/t").join(it).exists())
    };
    assert_eq!(left(ALONE), [false; 3]);
    assert_eq!(left(Terms { is_mutated: false, ..ALONE }), [true, false, false]);
}

#[test]
fn a_snapshot_looks_into_bulky_folders_only_on_request_until_one_has_changed() {
    let top = TemporaryFolder::new().unwrap();
    let file = top.path().join("copy/node_modules/left-pad/index.js");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, "pad").unwrap();
    let snapshot = Snapshot::take(&scratch(top.path())).unwrap();
    assert!(!snapshot.restore_bulky_folders().unwrap());
    fs::remove_file(&file).unwrap();
    assert!(!snapshot.is_changed() && snapshot.restore_bulky_folders().unwrap());
    assert_eq!(fs::read(&file).unwrap(), b"pad");
    fs::remove_file(&file).unwrap();
    assert!(snapshot.is_changed());
}
