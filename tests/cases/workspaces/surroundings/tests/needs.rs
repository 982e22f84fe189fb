use std::{env, fs, os::unix::net::UnixListener, path::Path, process::Command};

fn check(is_adult: fn(u32) -> bool) {
    assert!(is_adult(18) && !is_adult(17));
}

#[test]
fn reserves_what_it_never_touches() {
    extern "C" {
        fn mmap(at: usize, bytes: usize, protection: i32, flags: i32, file: i32, offset: i64) -> isize;
    }
    check(ages::address_space);
    assert_ne!(unsafe { mmap(0, 4 << 30, 3, 0x4022, -1, 0) }, -1);
}

fn listen(path: &Path) {
    _ = fs::remove_file(path);
    UnixListener::bind(path).unwrap();
}

#[test]
fn listens_in_the_temporary_folder() {
    listen(&env::temp_dir().join("a-name-of-21-bytes.sk"));
    check(ages::temporary_socket);
}

#[test]
fn listens_in_the_package() {
    listen(&Path::new(env!("CARGO_MANIFEST_DIR")).join("target/test.sock"));
    check(ages::package_socket);
}

#[test]
fn leaves_the_terminal_raw() {
    let terminal = fs::File::open("/dev/tty").unwrap();
    assert!(Command::new("stty").arg("raw").stdin(terminal).status().unwrap().success());
    check(ages::terminal);
}

#[test]
fn finds_the_program_by_its_path() {
    let target = env::var("CARGO_TARGET_DIR").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/target").into());
    assert_eq!(Command::new(format!("{target}/debug/ages")).output().unwrap().stdout, b"[true, false]");
}

#[test]
fn keeps_the_lines_short() {
    assert!(fs::read_to_string("src/lib.rs").unwrap().lines().all(|line| line.len() <= 100));
    check(ages::sources);
}

#[test]
fn gets_a_literal_as_it_was_written() {
    assert_eq!(ages::attribute(), "#[panic_handler]");
}
