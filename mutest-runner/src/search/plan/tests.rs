use super::{planner::VARIANTS, *};
use crate::{
    report::{Status, sample::Draft},
    search::{
        explore::shrink,
        sketch::Changes,
        source::{Calls, Function},
        value::{Shape, Value},
    },
};

fn function<'a>(source: &'a Source, name: &str) -> &'a Function {
    source.named(name).next().unwrap()
}

#[track_caller]
fn check(snippets: &[Snippet], expected: &str) {
    let all = Vec::from_iter(snippets.iter().map(Snippet::on_one_line));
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
        ("assert_eq!(place(1).total, 2);", "place(1)"),
        ("near!(ratio(1, 2), 0.5);", "ratio(1, 2)"),
        (r#"same("7", 7);"#, r#"parse("7")"#),
        ("for &(text, n) in ROWS.iter() { assert_eq!(parse(text), n); }", r#"let text = "b"; parse(text)"#),
        ("for i in 3..9 { assert!(f(i)); }", "let i = 3; f(i)"),
        (
            "match f(1) { Ok(x) => assert_eq!(x.size(), 2), Err(_) => panic!() }",
            "let x = f(1).unwrap(); x.size()",
        ),
        ("assert!(matches!(f(1), Err(E::A { .. })));", "f(1)"),
        (r#"bin().arg("x").assert().failure().code(2);"#, r#"bin().arg("x").assert()"#),
        (
            "let a = f(1); tokio::pin!(a); assert!(a.as_mut().poll(cx).is_pending()); a.as_mut().await;",
            "let a = f(1); tokio::pin!(a); a.as_mut().poll(cx).is_pending(); a.as_mut().await",
        ),
        ("match (&f(1), &2) { (left, right) => assert!(left == right) }", "f(1)"),
    ] {
        let index = Source::of_library(&format!("{helpers} #[test] fn it() {{ {body} }}"));
        let test = function(&index, "it");
        check(&slice::snippets(&test.body, &test.scope, &index), expected);
    }
}

#[test]
fn values_are_not_made_of_blocks_as_wide_as_a_pointer_and_a_hint_is_only_a_bound() {
    let source = Source::of_library(
        "pub type Block = usize; const BITS: usize = size_of::<Block>() * 8;
        pub struct Set(Vec<Block>); pub struct Ones(Set);
        impl Set {
            pub fn of<I: IntoIterator<Item = Block>>(blocks: I) -> Self {}
            pub fn with_bits(bits: usize) -> Self {}
            pub fn ones(self) -> Ones {}
        }
        impl Iterator for Ones { fn size_hint(&self) -> (usize, Option<usize>) {} }
        #[test] fn it() { let set = Set::of(vec![1, 2]); }",
    );
    let (api, hint) = (Api::new(&source, &[]), function(&source, "size_hint"));
    let all = Vec::from_iter((0..VARIANTS).flat_map(|variant| api.snippets(hint, &hint.scope, variant)));
    assert!(all.iter().all(|it| !it.on_one_line().contains("Set::of")));
    check(
        &all,
        "let ones = Set::with_bits(1).ones(); let (lower, upper) = ones.size_hint(); \
         (lower..=upper.unwrap()).contains(&ones.count())",
    );
}

#[test]
fn a_type_with_no_constructor_is_had_from_its_constants() {
    let source = Source::of_library(
        "pub struct Set(u8);
        pub const DIGITS: &Set = &Set(1);
        impl Set { pub const EMPTY: Self = Set(0); }
        pub fn size(set: &Set) -> u8 {}
        #[cfg(test)] mod tests { use super::*; #[test] fn size() {} }",
    );
    let (api, all) = (Api::new(&source, &[]), Vec::from_iter(source.named("size")));
    check(&api.snippets(all[0], &all[1].scope, 0), "super::size(DIGITS)");
    check(&api.snippets(all[0], &all[1].scope, 1), "super::size(&Set::EMPTY)");
}

#[test]
fn what_grows_from_an_async_example_runs_on_its_runtime() {
    let source = Source::of_library(
        r#"/// ```
        /// # #[tokio::main(flavor = "current_thread")] async fn main() {
        /// assert_eq!(fetch(1).await, 2);
        /// # }
        /// ```
        pub async fn fetch(id: u8) -> u8 { id + 1 }"#,
    );
    let origins = Places::of(&source, None).tests();
    assert_eq!(origins[0].place.runtime.as_deref(), Some(r#"#[tokio::test(flavor = "current_thread")]"#));
}

#[test]
fn a_hash_is_not_taken_from_a_helper() {
    let source = Source::of_library(
        "pub fn key(id: u8) -> u8 { id + 1 }
        #[cfg(test)] fn digest(key: u8) -> u64 { let mut hasher = DefaultHasher::new(); hasher.finish() }
        #[test] fn it() { assert_ne!(digest(key(1)), digest(key(2))); }",
    );
    let plan = Plan::new(&source, &[("src/lib.rs", 1)], None);
    let codes = (0..plan.sketches.len()).map(|sketch| plan.code(&Input { sketch, changes: Changes::new() }));
    let codes = Vec::from_iter(codes);
    assert!(!codes.is_empty() && codes.iter().all(|it| !it.contains("digest")), "{codes:?}");
}

#[test]
fn a_trait_that_is_not_in_the_prelude_is_imported_for_its_method() {
    let mut source = Source::of_library(
        "pub mod code {
            use core::{convert::TryFrom, fmt, iter::Iterator};
            #[derive(Debug, Default)] pub struct Code(pub u8);
            impl TryFrom<u8> for Code { fn try_from(n: u8) -> Result<Self, ()> {} }
            impl fmt::Write for Code { fn write_str(&mut self, text: &str) -> fmt::Result {} }
            impl Iterator for Code { fn next(&mut self) -> Option<u8> {} }
        }
        #[test] fn it() {}",
    );
    for (edition, name, expected) in [
        ("2018", "try_from", Some("use core::convert::TryFrom;")),
        ("2021", "try_from", None),
        ("2021", "write_str", Some("use std::fmt::Write;")),
        ("2021", "next", None),
    ] {
        source.crates[0].edition = edition;
        let api = Api::new(&source, &[]);
        let snippet = api.snippets(function(&source, name), &function(&source, "it").scope, 0).remove(0);
        let mut imports = snippet.setup.iter().map(|it| &*it.code).filter(|it| it.starts_with("use "));
        assert_eq!(imports.find(|it| !it.starts_with("use crate")), expected, "{name} in {edition}");
    }
}

#[test]
fn a_public_function_is_called_on_values_from_public_constructors() {
    let index = Source::of_library(
        "pub struct Bag<T>(Vec<T>);
        impl<T> Bag<T> {
            pub fn new() -> Self {}
            pub fn put(&mut self, item: T) {}
            pub fn count(&self) -> usize {}
            pub fn items(&self) -> Items<T> {}
            pub fn as_row(&self) -> &Row<T> {}
        }
        #[derive(Default)] pub struct Items<T>(Vec<T>);
        impl<T> Iterator for Items<T> { fn size_hint(&self) -> (usize, Option<usize>) {} }
        pub struct Row<T>([T]);
        impl<T> Row<T> { pub fn empty() -> &'static Self {} pub fn width(&self) -> usize {} }
        #[test] fn bag() {}
        #[derive(Debug, Default)] pub struct Stack<T>(Vec<T>);
        impl<T> Stack<T> { pub fn top(&self) -> Option<&T> {} }
        pub fn best_by<T>(order: impl Fn(&T, &T) -> Ordering) -> u8 {}
        pub fn best_by_key<T, K: Ord>(key: impl Fn(&T) -> K) -> u8 {}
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
    let mut api = Api::new(&index, &[]);
    api.shows_details = true;
    let home = &function(&index, "count").scope;
    for (name, expected) in [
        ("count", "let mut bag = Bag::<i32>::new(); for item in [1] { bag.put(item); } bag.count()"),
        (
            "size_hint",
            "let mut bag = Bag::<i32>::new(); for item in [1] { bag.put(item); } let items = bag.items(); items.size_hint()",
        ),
        (
            "width",
            "let mut bag = Bag::<i32>::new(); for item in [1] { bag.put(item); } let row = bag.as_row(); row.width()",
        ),
        ("best_by", "best_by(|a, b| a.cmp(b))"),
        ("best_by_key", "best_by_key(|item| *item)"),
        ("top", "let stack = Stack::<i32>::default(); stack.top()"),
        ("add", "Money(6) + 2u32"),
        ("add", "(Money(6) + 2u32).0"),
        ("fmt", "Error::Empty"),
        ("join", r#"join(vec!["a"], Some('a'))"#),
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
fn what_may_start_a_program_is_known_through_any_number_of_calls() {
    let source = Source::of_library(
        "fn wipe(path: &str) { Command::new(\"rm\").arg(path).status(); }
        fn tidy(name: &str) { wipe(name) }
        impl Purge for u8 { fn purge() { wipe(\"x\") } }
        struct Lock;
        impl Lock { fn new() -> Self {} }
        impl Drop for Lock { fn drop(&mut self) { wipe(\"y\") } }",
    );
    let calls = Calls::of(&source);
    let paths = ["{ ::tidy(a) }", "t::tidy(a)", "u8::purge()", "T::purge()", "<u8 as Purge>::purge()"];
    for code in ["tidy(\"a\")", "Lock::new()", "unsafe { f(1) }"].iter().chain(&paths) {
        assert!(calls.may_act_unwatched(code, 0), "{code}");
    }
    assert!(!calls.may_act_unwatched("Command::new(env!(\"CARGO_BIN_EXE_shop\")).arg(\"a\").output()", 0));
}

#[test]
fn a_test_that_enters_a_function_is_a_start_for_a_line_that_it_misses() {
    let mut draft = Draft::of("fn add() {\nreached();\nmissed();\n}\nfn other() { elsewhere() }");
    let test = draft.test("adds", None);
    draft.function("add", "fn add()");
    draft.mutant("reached();", "", Status::Killed).covered_by = vec![test];
    draft.mutant("missed();", "", Status::NoCoverage);
    draft.function("other", "fn other()");
    draft.mutant("elsewhere()", "", Status::NoCoverage);
    let report = draft.report();
    assert_eq!(tests_that_enter(&report, &[("src/lib.rs", 3)]), [test].into());
    assert_eq!(tests_that_enter(&report, &[("src/lib.rs", 5)]), [].into());
}

#[test]
fn a_program_is_also_tried_with_one_more_argument_and_with_input() {
    let source = Source::of_library("fn main() { read(io::stdin()) }");
    let longer = |subject: &str| {
        let outline = Outline::of(Snippet { subject: subject.into(), ..Snippet::default() }, true);
        Vec::from_iter(program::with_more_input(&outline, &source).iter().map(Outline::code))
    };
    assert_eq!(
        longer("bin().assert()"),
        [r#"bin().arg("a").assert() "#, r#"bin().write_stdin("a").assert() "#]
    );
    assert_eq!(longer("bin().output()"), [r#"bin().arg("a").output() "#]);
    assert!(longer("tokio::spawn(task())").is_empty());
}

const SERVICE: &str = r#"
    pub enum Coupon { Free, Fixed { cents: u32 } }
    pub struct Line { pub price: u32, pub quantity: u32 }
    #[derive(Clone, Copy)] pub struct Id(pub u32);
    pub struct Order { pub id: Id }
    pub struct Shop(Mutex<u8>);
    impl Shop {
        pub async fn place(&self, lines: Vec<Line>, coupon: Option<Coupon>) -> Result<Order, ()> {}
        pub async fn cancel(&self, id: Id) -> Result<u32, ()> {}
    }
    #[cfg(test)] mod tests {
        use super::*;
        fn shop() -> Shop { todo!() }
        fn line(price: u32) -> Line { Line { price, quantity: 1 } }
        #[tokio::test] async fn places() {
            let shop = shop();
            let order = shop.place(vec![line(7)], None).await.unwrap();
            assert_eq!(order.id.0, 1);
        }
    }"#;

/// What the sketches from tests become when one of their choices is made otherwise, each on a line.
fn with_one_choice_made(library: &str, lines: &[u32]) -> String {
    let lines = Vec::from_iter(lines.iter().map(|&line| ("src/lib.rs", line)));
    let (plan, mut found) = (Plan::new(&Source::of_library(library), &lines, None), String::new());
    for (sketch, written) in plan.sketches.iter().enumerate().filter(|(_, it)| it.is_from_test) {
        for (key, hole) in written.holes.iter().enumerate() {
            let ways = match hole.kind {
                sketch::HoleKind::Choice(ways) => ways,
                sketch::HoleKind::Optional => 2,
                sketch::HoleKind::Literal(_) => 0,
            };
            let input = |way| Input { sketch, changes: [(key, Value::Integer(way as i128))].into() };
            found.extend((0..ways).map(|way| plan.code(&input(way)) + "\n"));
        }
    }
    found
}

#[test]
fn what_a_task_sends_back_is_a_result() {
    let library = "pub async fn double(mut from: Receiver<u8>, to: Sender<u8>) {}
        #[tokio::test] async fn doubles() {
            let (tx, rx) = mpsc::channel(8);
            let (out, mut got) = mpsc::channel(8);
            tokio::spawn(double(rx, out));
            tx.send(1).await.unwrap();
            assert_eq!(got.recv().await, Some(2));
        }";
    let found = with_one_choice_made(library, &[1]);
    assert!(found.contains("tx.send(1).await.unwrap(); got.recv().await\n"), "{found}");
}

#[test]
fn times_builders_and_the_parts_of_a_fixture_are_varied() {
    let library = r#"pub struct Depot(Mutex<u8>); pub struct Rental { pub id: Uuid }
        impl Depot { pub async fn cancel(&self, id: Uuid) -> u8 {} pub fn set(&self, now: OffsetDateTime) {} }
        #[cfg(test)] mod tests {
            use super::*;
            use time::Duration;
            const START: OffsetDateTime = datetime!(2025-06-10 9:00 UTC);
            struct World { depot: Depot }
            fn world() -> World { todo!() }
            struct Booking(bool);
            fn booking() -> Booking { todo!() }
            impl Booking { fn gold(self) -> Self {} async fn make(self, w: &World) -> Rental { w.depot.cancel() } }
            #[tokio::test] async fn books() {
                let w = world();
                let rental = booking().make(&w).await;
                w.depot.set(START - Duration::days(2));
                assert!(rental.is_open());
            }
        }"#;
    let found = with_one_choice_made(library, &[2]);
    for expected in [
        "booking().gold().make(&w)",
        "w.depot.cancel(rental.id).await",
        "START + Duration::hours(1) - Duration::days(2)",
        "START - (Duration::days(2) + Duration::seconds(1))",
    ] {
        assert!(found.contains(expected), "{expected} is not in {found}");
    }
}

#[test]
fn a_fakes_failure_is_repeated_a_time_is_moved_to_another_zone_and_an_id_goes_by_its_name() {
    let library = r#"pub struct Desk(Mutex<u8>); pub struct Visit { pub guest_id: Uuid }
        impl Desk { pub fn fail_next(&self) {} pub fn book(&self, visit: Visit, at: DateTime<FixedOffset>) -> u8 {}
            pub fn count(&self, guest_id: Uuid, day: NaiveDate) -> u8 {} }
        #[cfg(test)] mod tests {
            use super::*;
            use chrono::NaiveDate;
            const GUEST: Uuid = Uuid::from_u128(7);
            fn desk() -> (Desk, Uuid) { todo!() }
            fn at(time: &str) -> DateTime<FixedOffset> { format!("2031-05-06T{time}Z").parse().unwrap() }
            #[rstest] #[case("09:00")] fn books(#[case] time: &str) {
                let (desk, id) = desk();
                desk.fail_next();
                assert_eq!(desk.book(Visit { guest_id: GUEST }, at(time)), 1);
            }
        }"#;
    let found = with_one_choice_made(library, &[2, 3]);
    for expected in [
        "for _ in 0..3 { desk.fail_next(); } desk.book(",
        "at(time).with_timezone(",
        "desk.count(GUEST, NaiveDate::from_ymd_opt(2031, 5, 6).unwrap())",
    ] {
        assert!(found.contains(expected), "{expected} is not in {found}");
    }
    assert!(!found.contains("{time}"), "{found}");
}

#[test]
fn a_tests_story_can_be_told_with_other_values_and_more_calls() {
    let found = with_one_choice_made(SERVICE, &[8, 9]);
    for expected in [
        "vec![Line { quantity: 1, ..line(7) }]",
        "vec![line(7), line(7)]",
        "Some(Coupon::Free)",
        "shop.cancel(order.id).await.unwrap(); shop",
        "; shop.cancel(order.id).await\n",
    ] {
        assert!(found.contains(expected), "{expected} is not in {found}");
    }
}

#[test]
fn a_fixtures_tuple_and_an_id_that_a_macro_defines_are_at_hand() {
    let source = Source::of_library(
        "impl Bank { pub async fn close(&self, id: AccountId) -> Result<(), E> {} }
        pub struct Bank(Mutex<u8>); id!(AccountId);
        impl Bank { pub async fn pay(&self, to: AccountId) -> u8 {} }
        #[cfg(test)] async fn setup() -> (Bank, AccountId, AccountId) {}
        #[tokio::test] async fn it() { let (bank, ann, bob) = setup().await; assert_eq!(bank.pay(ann).await, 1); }\n",
    );
    let plan = Plan::new(&source, &[("src/lib.rs", 1)], None);
    let functions = plan.sketches.iter().map(|it| sketch::Function::of(it, "", "", &HashSet::new()).text);
    let all = String::from_iter(functions);
    assert!(["bank.close(", "bank.pay(", "=> ann", "=> bob"].iter().all(|it| all.contains(it)), "{all}");
}

#[test]
fn shrinking_keeps_the_tests_values_but_for_the_one_that_matters() {
    let source = Source::of_library(
        "pub fn f(a: &str, b: u32) -> u8 {}\n#[test] fn it() { assert_eq!(f(\"DE\", 5), 1); }\n",
    );
    let plan = Plan::new(&source, &[("src/lib.rs", 1)], None);
    let holes = &plan.sketches[0].holes;
    let [text, number] = ["a", "b"].map(|label| holes.iter().position(|it| it.label == label).unwrap());
    holes[number].shape.set(Shape::named("u32").unwrap()).unwrap();
    let changes = [(text, Value::Text("x中y".into())), (number, Value::Integer(98_765))].into();
    let shows_it = |input: &Input| matches!(input.changes.get(&number), Some(Value::Integer(40..)));
    let smallest =
        shrink(&plan, Input { sketch: 0, changes }, |all| Ok(all.iter().position(shows_it))).unwrap();
    assert_eq!(plan.code(&smallest), "f(\"DE\", 40)");

    holes[text].shape.set(Shape::Text).unwrap();
    let changes = [(text, Value::Text("Dq".into()))].into();
    let has_lower_case = |input: &Input| matches!(input.changes.get(&text), Some(Value::Text(it)) if it.len() == 2 && it.contains(char::is_lowercase));
    let smallest = shrink(&plan, Input { sketch: 0, changes }, |all| Ok(all.iter().position(has_lower_case)));
    assert_eq!(plan.code(&smallest.unwrap()), "f(\"de\", 5)");
}

#[test]
fn what_rests_on_a_tests_own_constant_is_no_example_for_other_tests() {
    let source = Source::of_library(
        "pub struct Set(u8); impl Set { pub fn of(size: u8) -> Self {} }
        #[test] fn own() { const N: u8 = 3; let set = Set::of(N); }
        #[test] fn plain() { let set = Set::of(4); }",
    );
    let (habits, set) = (habits::Habits::of(&source), crate::search::source::Ty::new("Set", Vec::new()));
    assert_eq!(Vec::from_iter(habits.of_type(&set, &function(&source, "own").scope)), ["Set::of(4)"]);
}
