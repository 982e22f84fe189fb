use std::process::Command;

#[test]
fn runs() {
    let output = Command::new(env!("CARGO_BIN_EXE_shop")).arg("3").output().unwrap();
    assert!(output.status.success());
}
