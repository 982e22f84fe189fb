//! Code that the borrow checker accepts only as it is written.

struct Node { value: u32, next: Option<Box<Node>> }
struct Loan<'a>(&'a mut Vec<u32>);
impl Drop for Loan<'_> { fn drop(&mut self) { self.0.push(0) } }
#[derive(Default)]
struct Text(String);
impl std::ops::AddAssign<String> for Text { fn add_assign(&mut self, other: String) { self.0 += &other } }
struct View<'a>(&'a str);
impl Default for View<'static> { fn default() -> Self { View("") } }

fn moved_in_the_loop_head(mut cursor: Option<Box<Node>>) -> u32 {
    let mut total = 0;
    while let Some(node) = cursor {
        if node.value > 5 { break; }
        total += node.value;
        cursor = node.next;
    }
    total
}
fn moved_before_the_exit(mut text: String) -> usize {
    let mut all = Vec::new();
    loop {
        all.push(text);
        if all.len() > 1 { break; }
        text = String::new();
    }
    all.len()
}
fn lent_for_good_before_the_exit(slots: &mut [u32; 2]) -> usize {
    let mut kept = Vec::new();
    for index in 0..2 {
        if index == 1 { kept.push(&mut slots[index]); break; }
    }
    kept.len()
}
fn assignment_ends_a_borrow(mut items: Vec<u32>) -> u32 {
    let mut head = items.first();
    assert!(head.is_none());
    items.push(4);
    head = items.first();
    *head.unwrap()
}
fn dropped_and_lent_again(mut items: Vec<u32>) -> usize {
    let mut loan = Loan(&mut items);
    drop(loan);
    loan = Loan(&mut items);
    loan.0.len()
}
fn lent_by_assignment(mut items: Vec<u32>) -> usize {
    let loan;
    loan = Loan(&mut items);
    drop(loan);
    items.len()
}
fn returned_loan_ends_first() -> usize {
    let mut items = vec![1];
    let mut loans = Vec::new();
    loans.push(Loan(&mut items));
    drop(loans);
    items.len()
}
fn left_side_is_copied_first(stack: &mut Vec<(u32, u32)>) -> bool {
    let top = stack.last().unwrap();
    top.0 < stack.pop().unwrap().1
}
fn trimmed(text: &mut String) -> &str { text.trim() }
fn trimmed_inside(text: &mut Option<String>) -> &str { text.as_mut().unwrap().trim() }
fn head(items: &mut Vec<u32>) -> Option<&u32> { items.first() }
fn tail(items: &mut [u32]) -> Option<&u32> { items.last() }
fn right_side_moves_the_key(key: String) -> usize {
    let mut texts = std::collections::HashMap::<String, Text>::new();
    *texts.entry(key.clone()).or_default() += key;
    texts.len()
}
fn view(text: &str) -> View<'_> { View(text) }
fn views<'a>(text: &'a str) -> Vec<View<'a>> { vec![View(text)] }
async fn gives_away_what_is_not_send() {
    let shared = std::rc::Rc::new(1);
    drop(shared);
    std::future::ready(()).await;
}
fn diverges_through_a_variable(input: Option<u32>, give_up: fn() -> !) -> u32 {
    let value;
    match input {
        Some(found) => value = found,
        None => { give_up(); }
    }
    value
}
fn assigned_inside_an_operand(mut total: u32) -> u32 {
    let step;
    total += { step = 2; step };
    total + step
}
fn refilled_in_the_other_branch(mut text: String) -> usize {
    let mut all = Vec::new();
    loop {
        all.push(text);
        if all.len() < 2 { text = String::new(); } else { break; }
    }
    all.len()
}
fn borrowed_afresh_each_turn(items: &mut Vec<u32>) {
    let mut head = None;
    for _ in 0..2 {
        head = items.first();
        assert!(head.is_some());
        items.push(1);
    }
}
fn dropped_in_each_branch(items: &mut Vec<u32>) {
    let loan = Loan(items);
    if loan.0.is_empty() { drop(loan); items.push(1); } else { std::mem::drop(loan); }
    let loan = items.len();
    assert_eq!(loan, 2);
}
fn consumed_in_each_branch(items: &mut Vec<u32>, out: &mut Vec<u32>, way: u8) -> usize {
    let drained = items.drain(..);
    if way == 0 { out.extend(drained); return items.len(); }
    match way {
        1 => { out.extend(drained.map(|item| item + 1)); }
        2 if out.is_empty() => { drained.rev().for_each(drop); }
        _ => if way == 3 { out.extend(drained); } else { drained.count(); },
    }
    items.len()
}
fn reborrowed_operands(left: &mut [u32], right: &mut [u32]) -> bool { left.starts_with(right) && left <= right }
fn assigned_by_a_macro() -> u32 {
    macro_rules! set { ($name:ident) => { $name = 1 } }
    let value;
    if { set!(value); value > 0 } { value } else { 0 }
}
fn lends_through_a_hidden_lifetime(items: &mut Vec<u32>) -> std::vec::Drain<u32> {
    items.push(items.len() as u32);
    items.drain(1..)
}
fn moves_its_parameter_along(mut link: &mut Option<Box<Node>>) {
    while let Some(node) = link { link = &mut node.next; }
    *link = Some(Box::new(Node { value: 1, next: None }));
}
struct Slots<'a>(&'a mut [u32]);
impl<'a> Iterator for Slots<'a> {
    type Item = &'a mut u32;
    fn next(&mut self) -> Option<Self::Item> {
        let (first, rest) = std::mem::take(&mut self.0).split_first_mut()?;
        self.0 = rest;
        Some(first)
    }
}

struct Names { first: String, last: String }
fn field_refilled_through_a_box(mut names: Box<Names>) -> Box<Names> {
    drop(names.first);
    (*names).first = "a".to_owned();
    drop((*names).last);
    names.last = "b".to_owned();
    names
}
fn box_refilled_after_a_field(mut names: Box<Names>, other: Names) -> Box<Names> {
    drop(names.first);
    *names = other;
    names
}
fn field_refilled_after_a_pattern(mut names: Box<Names>) -> Box<Names> {
    let Names { first, .. } = *names;
    names.first = first.to_uppercase();
    names
}
fn sizes(left: usize, right: usize) -> usize { left - right }
fn consumed(names: Names) -> usize { names.first.len() }
fn read_before_the_box_is_emptied(names: Box<Names>) -> usize { sizes(names.last.len(), consumed(*names)) }

fn give<T>(_: T) {}
fn captured_before_a_return(name: String, is_early: bool) -> usize {
    if is_early { give(async move { name.len() }); return 0; }
    name.len()
}
fn captured_before_a_break(name: String) {
    for turn in 0..3 { if turn > 1 { give(move || println!("{name}")); break; } }
}
fn refilled_after_a_capture(mut name: String) -> usize {
    let length = move || name.len();
    name = String::new();
    length() + name.len()
}
fn looped_over_before_a_return(items: &mut Vec<u32>, is_early: bool) -> usize {
    if is_early { for item in items { *item += 1; } return 0; }
    items.len()
}
fn hidden_by_a_parameter(mut items: Vec<u32>) -> usize {
    let loan = Loan(&mut items);
    let kept = Some(loan);
    give(kept.map(|loan| give(loan)));
    items.len()
}
fn moved_in_a_macro(mut items: Vec<u32>) -> usize {
    let loan = Loan(&mut items);
    give(vec![loan]);
    items.len()
}
fn joined_in_a_macro(first: String, last: String) -> usize { give(format!("{}", last + "!")); first.len() }
fn shown_in_a_macro(first: String, last: String) -> usize { dbg!(last); first.len() }

struct Route(String);
impl Route {
    fn guarded<F: Fn(u32) -> bool>(self, _: F) -> Self { self }
    fn sum(&self) -> u32 { 0 }
}
fn built_before_a_return(route: Route, is_early: bool) -> Route {
    if is_early { let guarded = route.guarded(|_| true); return guarded; }
    route
}
fn summed_before_a_return(items: std::vec::IntoIter<usize>, is_early: bool) -> usize {
    if is_early { let total = items.sum(); return total; }
    items.len()
}
fn consumed_by_a_combinator(mut items: Vec<u32>) {
    let loan = Some(Loan(&mut items));
    if loan.is_some_and(|loan| loan.0.is_empty()) { items.push(1); }
}
async fn gives_away_in_each_branch(outcome: fn() -> Result<u32, Box<dyn std::error::Error>>) {
    let result = outcome();
    result.ok();
    let result = outcome();
    if outcome().is_ok() { give(result); } else { drop(result); }
    std::future::ready(()).await;
}

struct Tree { children: Vec<Tree>, visits: u32 }
fn walks_down(roots: &mut [Tree], path: &[usize]) {
    let mut node = roots.first_mut().unwrap();
    for index in path { let next = node.children.get_mut(*index).unwrap(); node = next; }
    for index in path { let next = &mut node.children[*index]; node = next; }
    node.visits += 1;
}
fn lent_to_a_closure() -> u32 {
    let mut calls = 0;
    let count: Box<dyn FnMut()> = Box::new(|| calls += 1);
    give(count);
    calls
}
fn loan_handed_to_a_list(mut items: Vec<u32>) -> usize {
    let loan = Loan(&mut items);
    let mut loans = Vec::new();
    loans.push(loan);
    drop(loans);
    items.len()
}
fn parse(items: &mut Vec<u32>) -> Loan<'_> { Loan(items) }
fn loan_parsed_and_cloned(mut items: Vec<u32>) -> usize {
    let loan = parse(&mut items);
    let first = std::rc::Rc::new(loan);
    let second = first.clone();
    drop(first);
    drop(second);
    items.len()
}
fn kept_before_a_break(mut text: String) -> usize {
    let mut last = "";
    for turn in 0..3 {
        text.push('a');
        if turn > 1 { last = &text; break; }
    }
    last.len()
}
fn kept_before_a_return<'a>(items: &'a mut Vec<u32>, kept: &mut Vec<&'a mut u32>, is_early: bool) {
    if is_early { kept.extend(items.first_mut()); return; }
    items.clear();
}
fn name_of(name: &String) -> &str { name }
async fn only_lent_before_an_await(names: &mut [String]) {
    let first = names.first_mut().unwrap();
    let name = name_of(first);
    name_of(first);
    std::future::ready(name).await;
}

fn longer<'a>(left: &'a str, right: &'a str) -> &'a str { if left.len() > right.len() { left } else { right } }
fn borrowed_through_a_temporary(number: u32, text: &std::cell::RefCell<String>) -> usize {
    longer(&*number.to_string(), "a").len() + (*text.borrow()).strip_prefix('a').map_or(0, str::len)
}
fn guard_lives_to_the_end(cell: &std::cell::RefCell<usize>) -> (usize, bool) {
    (sizes(*cell.borrow(), 1), cell.try_borrow_mut().is_err())
}
fn guard_of_a_field_lives_to_the_end(cell: &std::cell::RefCell<(usize,)>) -> (usize, bool) {
    (sizes(cell.borrow().0, 1), cell.try_borrow_mut().is_err())
}
fn peeked_before_a_change(items: &mut Vec<usize>) -> usize {
    let first = &items[0];
    sizes(*first, items.remove(0))
}
fn captures_two_lifetimes(text: &str, separator: &str) -> impl Iterator<Item = String> {
    text.split(separator).map(String::from)
}
#[derive(Default)]
struct Session { user: String, calls: u32 }
impl Drop for Session { fn drop(&mut self) {} }
impl Session { fn of(user: String) -> Self { Self { user, ..Default::default() } } }

fn guard_outlives_a_struct(cell: &std::cell::RefCell<usize>) -> (std::ops::Range<usize>, bool) {
    (std::ops::Range { end: *cell.borrow(), ..Default::default() }, cell.try_borrow_mut().is_err())
}

struct Counted<'a> { count: u8, _guard: std::cell::Ref<'a, u8> }
fn counted(cell: &std::cell::RefCell<u8>) -> Counted<'_> { Counted { count: 1, _guard: cell.borrow() } }
fn guard_outlives_a_comparison(cell: &std::cell::RefCell<u8>) -> (bool, bool) {
    (counted(cell).count < 2, cell.try_borrow_mut().is_err())
}

fn main() {
    assert_eq!(guard_outlives_a_comparison(&3.into()), (true, true));
    assert_eq!(guard_outlives_a_struct(&3.into()), (0..3, true));
    assert_eq!(guard_of_a_field_lives_to_the_end(&(3,).into()), (2, true));
    assert_eq!(guard_lives_to_the_end(&3.into()), (2, true));
    let names = || Box::new(Names { first: "x".into(), last: "yz".into() });
    assert_eq!(field_refilled_through_a_box(names()).last, "b");
    assert_eq!(box_refilled_after_a_field(names(), *names()).first, "x");
    assert_eq!(field_refilled_after_a_pattern(names()).first, "X");
    assert_eq!(read_before_the_box_is_emptied(names()), 1);
    assert!(lends_through_a_hidden_lifetime(&mut vec![7]).eq([1]));
    let mut list = None;
    (moves_its_parameter_along(&mut list), moves_its_parameter_along(&mut list));
    assert!(list.unwrap().next.is_some());
    assert_eq!(Slots(&mut [1, 2]).count(), 2);
    assert_eq!(assigned_by_a_macro(), 1);
    assert_eq!(refilled_in_the_other_branch(String::new()), 2);
    borrowed_afresh_each_turn(&mut vec![1]);
    dropped_in_each_branch(&mut Vec::new());
    assert_eq!(consumed_in_each_branch(&mut vec![1], &mut Vec::new(), 1), 0);
    assert!(reborrowed_operands(&mut [1], &mut [1]));
    fn is_send(_: impl Send) {}
    assert_eq!(moved_in_the_loop_head(Some(Box::new(Node { value: 2, next: None }))), 2);
    assert_eq!(moved_before_the_exit(String::new()), 2);
    assert_eq!(lent_for_good_before_the_exit(&mut [0, 0]), 1);
    assert_eq!(assignment_ends_a_borrow(Vec::new()), 4);
    assert_eq!((dropped_and_lent_again(Vec::new()), lent_by_assignment(Vec::new())), (1, 1));
    assert_eq!(returned_loan_ends_first(), 2);
    assert!(left_side_is_copied_first(&mut vec![(1, 2)]));
    assert_eq!((trimmed(&mut " a".into()), trimmed_inside(&mut Some("b ".into()))), ("a", "b"));
    assert_eq!((head(&mut vec![1, 2]), tail(&mut [1, 2])), (Some(&1), Some(&2)));
    assert_eq!(right_side_moves_the_key("a".into()), 1);
    assert_eq!((view("a").0, views("a").len()), ("a", 1));
    is_send(gives_away_what_is_not_send());
    is_send(gives_away_in_each_branch(|| Ok(1)));
    assert_eq!(diverges_through_a_variable(Some(1), || panic!()), 1);
    assert_eq!(assigned_inside_an_operand(1), 5);
}
