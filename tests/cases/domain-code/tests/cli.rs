#[test]
fn starts() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_domain-code")).arg("21").output().unwrap();
    assert!(output.status.success());
}
