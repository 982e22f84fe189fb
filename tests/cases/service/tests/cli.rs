#[test]
fn prints_a_quote() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_quote")).arg("4").output().unwrap();
    assert_eq!(output.stdout, b"Total: 10.00\n");
}
