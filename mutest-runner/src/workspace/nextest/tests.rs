use super::*;
use serde_json::json;

/// `app` depends on `rules`, and `tool` on nothing.
fn members() -> Vec<Package> {
    let target = |kind: &str, name: &str| json!({ "name": name, "kind": [kind], "crate_types": [], "src_path": "", "edition": "2021" });
    let package = |name: &str, uses: &[&str], targets: Vec<serde_json::Value>| {
        let dependency = |name| json!({ "name": name, "req": "*", "kind": null, "optional": false, "uses_default_features": true, "features": [] });
        let dependencies = Vec::from_iter(uses.iter().map(dependency));
        let fields = json!({ "name": name, "version": "1.0.0", "id": name, "dependencies": dependencies, "targets": targets, "features": {}, "manifest_path": "" });
        serde_json::from_value(fields).unwrap()
    };
    vec![
        package("rules", &[], vec![target("lib", "rules")]),
        package("app", &["rules"], vec![target("bin", "app"), target("test", "live")]),
        package("tool", &[], vec![target("proc-macro", "tool")]),
    ]
}

/// The targets in which a test called `db::saves` is chosen.
fn chosen(is_chosen: impl Fn(Subject) -> bool) -> String {
    let mut names = Vec::new();
    for member in members() {
        let targets = member.targets.iter();
        let targets =
            targets.filter(|target| is_chosen(Subject { package: &member.name, target, name: "db::saves" }));
        names.extend(targets.map(|target| target.name.clone()));
    }
    names.join(" ")
}

fn read(text: &str, profile: &str) -> Result<Nextest, String> {
    let is_platform = |platform: &Platform| platform.matches("own", &["unix".parse().unwrap()]);
    Nextest::parse(text, &Situation { profile, filters: &[], members: &members(), is_platform: &is_platform })
}

#[test]
fn filters_choose_what_nextest_documents() {
    for (filter, expected) in [
        ("not binary(live)", "rules app tool"),
        ("none() | test(save) & !kind(bin) - package(r*)", "live tool"),
        ("(binary_id(app::bin/app) + binary_id(=tool))\nand all()", "app tool"),
        ("test(=saves) or test(/^(db|x\\/\\))::\\w+$/) & kind(proc-macro)", "tool"),
        ("rdeps(rules) - binary_id(app::live)", "rules app"),
        ("deps(app) & test(#db::*)", "rules app live"),
        ("platform(host) | default()", "tool"),
    ] {
        let filterset = Filterset::parse(filter, &members(), &Filterset::Constant(false)).unwrap();
        assert_eq!(chosen(|test| filterset.holds(test)), expected, "{filter}");
    }
}

#[test]
fn no_damaged_filter_panics_or_passes_in_silence() {
    let parse = |text: &str| Filterset::parse(text, &[], &Filterset::Constant(true)).map(drop);
    for text in ["", "test(a", "test(/a)", "all() all()", "tests(a)", "all() &", &"(".repeat(9000)] {
        assert!(parse(text).is_err(), "{text}");
    }
    let mut random = fastrand::Rng::with_seed(5);
    let parts = ["test(", "(", ")", "/", "\\", "ö", "not ", "&", "all()", "#", "["];
    for _ in 0..2000 {
        _ = parse(&String::from_iter((0..6).map(|_| random.choice(parts).unwrap())));
    }
}

#[test]
fn a_profile_inherits_and_the_first_rule_for_this_platform_decides() {
    let text = r#"
        test-groups.db.max-threads = 1
        [profile.default]
        default-filter = "not binary(live)"
        overrides = [
            { platform = "cfg(windows)", default-filter = "none()" },
            { filter = "package(tool)", test-group = "@global" },
            { filter = "not kind(lib)", platform.host = "cfg(unix)", test-group = "db" },
        ]
        scripts = [{ filter = "rdeps(rules)", setup = ["seed", "migrate"] }]
        [profile.ci]
        overrides = [{ filter = "package(rules)", threads-required = "num-cpus" }]
        [scripts.setup.seed]
        command = """sh -c 'echo "a  b"' "\\"c\\d" e\\ f ''"""
        [scripts.setup.migrate]
        command = { command-line = ["debug/migrate"], relative-to = "target" }
    "#;
    let (usual, ci) = (read(text, "default").unwrap(), read(text, "ci").unwrap());
    assert_eq!(chosen(|test| ci.runs(test)), "rules app tool");
    assert_eq!(chosen(|test| usual.is_serial(test)), "app live");
    assert_eq!(chosen(|test| ci.is_serial(test)), "rules app live");
    assert_eq!(ci.scripts[0].words, ["sh", "-c", r#"echo "a  b""#, r#""c\d"#, "e f", ""]);
    assert_eq!(chosen(|test| ci.scripts[1].is_for(test)), "rules app live");
    assert!(read(text, "nightly").is_err_and(|problem| problem.contains("`nightly`")));
}
