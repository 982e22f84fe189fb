#[test]
fn staging_answers() {
    panic!("only the release job runs this");
}
