use super::*;
use std::fs::File;

fn hook(project: &Project, request: &str, flags: &[&str]) -> Outcome {
    project.write("target/request.json", request);
    let request = File::open(project.root.join("target/request.json")).unwrap();
    Outcome::of(project.mutest_command(&[&["hook", "--no-doctests"], flags].concat()).stdin(request))
}

#[test]
fn the_hook_blocks_once_on_a_finding_or_on_doubt_and_else_says_nothing() {
    let (project, stop) = (shop(), r#"{"hook_event_name": "Stop", "stop_hook_active": false}"#);
    assert_eq!(hook(&project, stop, &[]).exits(0).stdout, "");

    project.replace(
        LIBRARY,
        "pub fn larger",
        "pub fn fee(items: u32) -> u32 {\n    items * 3\n}\n\npub fn larger",
    );
    for (flags, cause) in [(&["--time", "0.01"][..], "did not finish"), (&[], "`fee`")] {
        let answer = json(&hook(&project, stop, flags).exits(0));
        assert_eq!(answer["decision"], "block");
        assert!(answer["reason"].as_str().unwrap().contains(cause), "{answer}");
    }
    project.write("mutest.toml", "no_such_key = 1\n");
    let answer = json(&hook(&project, stop, &[]).exits(0));
    assert!(answer["reason"].as_str().unwrap().contains("no_such_key"), "{answer}");
    assert_eq!(hook(&project, r#"{"stop_hook_active": true}"#, &[]).exits(0).stdout, "");
    hook(&project, "stop", &[]).exits(1).says("JSON");
}
