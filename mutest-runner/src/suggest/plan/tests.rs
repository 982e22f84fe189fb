use super::*;
use crate::suggest::crates::CrateFile;

fn library(text: &str) -> [Crate; 1] {
    let file =
        CrateFile { name: "src/lib.rs".into(), module: String::new(), text: text.into(), test_only: false };
    let (target, package, name) = ("shop lib".into(), "shop".into(), "shop".into());
    [Crate {
        target,
        package,
        name,
        is_library: true,
        is_integration_test: false,
        edition: "2021",
        files: vec![file],
    }]
}

fn function<'a>(index: &'a Index, name: &str) -> &'a index::Function {
    index.functions.iter().find(|function| function.name == name).unwrap()
}

#[track_caller]
fn check(snippets: &[Snippet], expected: &str) {
    let all = Vec::from_iter(snippets.iter().map(whole));
    assert!(all.iter().any(|code| code == expected), "{expected} is not among {all:#?}");
}

#[test]
fn a_test_is_cut_down_to_what_each_call_needs() {
    let helpers = r#"
        macro_rules! near { ($a:expr, $b:expr) => { assert!(($a - $b).abs() < 0.1) }; }
        #[cfg(test)] fn same(text: &str, expected: u8) { assert_eq!(parse(text).unwrap(), expected); }
        struct Order { total: u8, status: Status }
        const ROWS: &[(&str, u8)] = &[("a", 1), ("b", 2)];"#;
    for (body, expected) in [
        ("let a = f(1); let b = g(2); assert!(!h(&a));", "let a = f(1); h(&a)"),
        (
            "let mut s = S::new(); s.put(1); assert!(s.pop()); assert_eq!(0, s.len());",
            "let mut s = S::new(); s.put(1); s.pop(); s.len()",
        ),
        (
            "let x = f(1)?; let x = g(x); assert!(x.is_big());",
            "let x = f(1).unwrap(); let x = g(x); x.is_big()",
        ),
        ("assert_eq!(place(1).total, 2);", "place(1).status"),
        ("near!(ratio(1, 2), 0.5);", "ratio(1, 2)"),
        (r#"same("7", 7);"#, r#"parse("7")"#),
        ("for &(text, n) in ROWS.iter() { assert_eq!(parse(text), n); }", r#"let text = "b"; parse(text)"#),
        ("for i in 3..9 { assert!(f(i)); }", "let i = 3; f(i)"),
        (
            "match f(1) { Ok(x) => assert_eq!(x.size(), 2), Err(_) => panic!() }",
            "let x = f(1).unwrap(); x.size()",
        ),
        ("assert!(matches!(f(1), Err(E::A { .. })));", "f(1)"),
    ] {
        let index = Index::of(&library(&format!("{helpers} #[test] fn it() {{ {body} }}")));
        let test = function(&index, "it");
        check(&slice::snippets(&test.body, &test.scope, &index), expected);
    }
}

#[test]
fn a_public_function_is_called_on_values_from_public_constructors() {
    let crates = library(
        "pub struct Bag<T>(Vec<T>);
        impl<T> Bag<T> {
            pub fn new() -> Self {}
            pub fn put(&mut self, item: T) {}
            pub fn count(&self) -> usize {}
        }
        #[derive(Debug, Default)] pub struct Stack<T>(Vec<T>);
        impl<T> Stack<T> { pub fn top(&self) -> Option<&T> {} }
        pub struct Money(pub u64);
        impl Add<u32> for Money { fn add(self, other: u32) -> Money {} }
        pub fn weigh(all: &[Money]) -> u8 {}
        #[derive(Default)] pub struct Mail(bool);
        impl Mail { pub fn urgent(self, is: bool) -> Self {} pub fn send(self) -> u8 {} }
        pub enum Error { Empty }
        impl Display for Error { fn fmt(&self, out: &mut Formatter) -> Result {} }
        mod hidden { pub fn join<I: IntoIterator<Item = impl AsRef<str>>>(words: I, with: Option<char>) -> String {} }
        mod private { pub fn unexported() -> u8 {} }
        pub unsafe fn unchecked() -> u8 {}
        pub use hidden::join;",
    );
    let index = Index::of(&crates);
    let api = Api::new(&index, &crates, &[]);
    let home = &function(&index, "count").scope;
    for (name, expected) in [
        ("count", "let mut bag = Bag::<i32>::new(); for item in [1] { bag.put(item); } bag.count()"),
        ("top", "let stack = Stack::<i32>::default(); stack.top()"),
        ("add", "Money(1) + 1u32"),
        ("add", "(Money(1) + 1u32).0"),
        ("fmt", "Error::Empty"),
        ("join", r#"use crate::join; join(vec!["a"], Some('a'))"#),
    ] {
        check(&api.snippets(function(&index, name), home, 0), expected);
    }
    for (name, variant, expected) in [
        (
            "weigh",
            2,
            "let money = Money(1); let other = Money(1); let money2 = Money(1); weigh(&[money, other, money2])",
        ),
        ("send", 1, "Mail::default().urgent(true).send()"),
    ] {
        check(&api.snippets(function(&index, name), home, variant), expected);
    }
    assert!(!api.public.iter().any(|function| function.name.starts_with("un")));
}

#[test]
fn what_may_act_on_the_world_is_known_through_any_number_of_calls() {
    let index = Index::of(&library(
        "fn wipe(path: &str) { std::fs::remove_dir_all(path); }
        fn tidy(name: &str) { wipe(name) }
        struct Cache;
        impl Cache { fn clear(&self) { tidy(\"x\") } }
        struct Lock;
        impl Lock { fn new() -> Self {} }
        impl Drop for Lock { fn drop(&mut self) { wipe(\"y\") } }
        #[derive(Default)] struct Door { lock: Lock }
        #[cfg(test)] fn hashed(n: u8) -> u64 { DefaultHasher::new().finish() }
        fn process(fs: u8) -> u8 { fs }",
    ));
    let calls = Calls::of(&index);
    for code in [
        "tidy(\"a\")",
        "cache.clear()",
        "Lock::new()",
        "Door::default()",
        "f(SystemTime::now())",
        "Command::new(\"a\").status()",
    ] {
        assert!(calls.touches_the_world(code, 0), "{code}");
    }
    assert!(!calls.touches_the_world("process(1) + Vec::new().len()", 0));
    assert!(calls.touches_the_world("hashed(1)", 0) && !calls.touches_the_world("hashed(1)", 1));
}
