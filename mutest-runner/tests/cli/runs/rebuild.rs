//! `--rebuild`, for the code that no switch reaches.

use super::{projects::member, *};

#[test]
fn constants_macros_and_procedural_macros_are_judged_by_rebuilding() {
    let source = "pub static LIMIT: u32 = half(20) - LEAST;\nconst LEAST: u32 = 3;\n\
        const fn half(n: u32) -> u32 { n >> 1 }\n\
        macro_rules! lowered { ($x:expr) => { $x ^ 32 } }\n\
        #[test]\nfn all() { assert!(LIMIT < 8 && lowered!(97) == 65); derive::double!(4); }\n";
    let project = Project::library(source);
    append(&project, "Cargo.toml", "[dependencies]\nderive.path = 'derive'\n[workspace]\n");
    let derive = "use proc_macro::TokenStream;\nfn doubled(n: u32) -> u32 { n * 2 }\n#[proc_macro]\n\
        pub fn double(input: TokenStream) -> TokenStream {
            doubled(input.to_string().parse().unwrap()).to_string().parse().unwrap()
        }\n#[test]\nfn zero() { assert_eq!(doubled(0), 0) }\n";
    member(&project, "derive", "[lib]\nproc-macro = true\n", derive);
    append(&project, LIBRARY, "pub fn negated(it: bool) -> bool { !it }\n");
    let flags = ["--workspace", "--no-doctests", "--operators=arithmetic"];
    project.mutest(&flags).exits(0).says("1 proc-macro crate").says("Not judged: 7 more");
    assert_eq!(project.report().mutants().len(), 1);

    let before = project.files();
    project.mutest(&[&flags[..], &["--rebuild"]].concat()).exits(0).says("Rebuilt: 7 mutants");
    assert_eq!(project.files(), before);
    let report = project.report();
    for (old, new, status) in [
        ("- LEAST", "+ LEAST", "Killed"),
        ("- LEAST", "/ LEAST", "Survived"),
        ("n >> 1", "n << 1", "Killed"),
        ("$x ^ 32", "$x | 32", "Killed"),
        ("n * 2", "n + 2", "Killed"),
        ("n * 2", "n / 2", "Survived"),
    ] {
        let mutant = report.mutant(old, new);
        assert_eq!((&*mutant.status, &mutant.json["rebuilt"]), (status, &true.into()), "{new}");
    }
    assert_eq!(report.mutant("$x ^ 32", "$x | 32").json["killedHow"], "assertion");

    let survivor = report.mutant("- LEAST", "/ LEAST").id;
    project.mutest(&["tasks"]).exits(0).says(&survivor);
    project.replace(LIBRARY, "LIMIT < 8", "LIMIT == 7");
    project.mutest(&["--mutant", &survivor, "--no-doctests"]).exits(0).says("killed");
}
