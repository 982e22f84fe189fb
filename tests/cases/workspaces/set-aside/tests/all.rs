use std::{env, process::Command, sync::Once};

static READY: Once = Once::new();

fn check(is_adult: fn(u32) -> bool) {
    assert!(is_adult(18) && !is_adult(17));
}

#[test]
fn a_sets_up() {
    READY.call_once(|| ());
    check(ages::nothing);
}

#[test]
fn relies_on_the_set_up() {
    assert!((0..20).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(5));
        READY.is_completed()
    }));
    check(ages::own_process);
}

#[test]
fn knows_its_folder() {
    assert_eq!(env::var("CHECKOUT").unwrap(), env!("CARGO_MANIFEST_DIR"));
    check(ages::copy);
    assert_eq!(Command::new(env!("CARGO_BIN_EXE_ages")).output().unwrap().stdout, b"[true, false]");
}

#[test]
fn holds_the_source() {
    assert!(include_str!("../src/lib.rs").ends_with("}\n"));
    check(ages::instrumentation);
}

/// As trybuild does, it compares what the compiler quotes of the library.
#[test]
fn reads_the_compilers_error() {
    let said = Command::new(env!("CARGO")).arg("check").current_dir("guest").output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("| pub fn compiling(age: u32) -> bool {\n"));
    check(ages::compiling);
}

#[test]
#[ignore]
fn slow() {
    check(ages::ignored);
}
