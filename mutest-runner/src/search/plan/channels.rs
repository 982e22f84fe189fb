//! Closes a test's channel. A send fails only once the receiver is gone, which no change of a value brings about.

use super::places::Origin;
use crate::search::{
    code,
    source::{Source, Variables},
};
use std::collections::BTreeSet;
use syn::Stmt;

/// The test with its first receiver dropped at once, and without the statements that rest on it.
pub fn with_receiver_gone<'a>(test: &Origin<'a>, source: &Source) -> Option<Origin<'a>> {
    let block: syn::Block = syn::parse_str(&test.body).ok()?;
    let (mut variables, mut gone) = (Variables::new(), BTreeSet::new());
    let mut kept = Vec::new();
    for statement in &block.stmts {
        let text = code::of(statement, &test.body);
        if !code::free_names(text).is_disjoint(&gone) {
            gone.extend(code::defined_by(statement));
            continue;
        }
        kept.push(text.to_owned());
        source.bind(statement, &mut variables, &test.place.scope);
        if gone.is_empty()
            && let Some(receiver) = receiver_made_by(statement, text, &variables)
        {
            kept.push(format!("drop({receiver});"));
            gone.insert(receiver);
        }
    }
    (!gone.is_empty()).then(|| test.with_body(format!("{{ {} }}", kept.join("\n"))))
}

/// From a fixture that gives one, or from a function that makes both ends, as those of std and tokio do.
fn receiver_made_by(statement: &Stmt, text: &str, variables: &Variables) -> Option<String> {
    let names = code::defined_by(statement);
    let typed = variables.iter().find(|(name, ty)| names.contains(name) && ty.name.ends_with("Receiver"));
    let makes_both =
        code::words(text).iter().any(|it| it.name.ends_with("channel") || it.name.ends_with("bounded"));
    match &names[..] {
        [_, receiver] if typed.is_none() && makes_both => Some(receiver.clone()),
        _ => typed.map(|(name, _)| name.clone()),
    }
}

#[test]
fn the_receiver_goes_with_all_that_rests_on_it() {
    let closed = |body: &str| {
        let fixture = "#[cfg(test)] fn fixture() -> (Receiver<u8>, Outbox) {}";
        let source = Source::of_library(&format!("{fixture} #[test] fn it() {{ {body} }}"));
        let test = super::Places::of(&source, None).tests().remove(0);
        with_receiver_gone(&test, &source).map(|it| code::on_one_line(&it.body))
    };
    assert_eq!(
        closed("let (tx, rx) = mpsc::channel(4); let got = rx.recv(); send(tx); assert!(got.is_ok());")
            .unwrap(),
        "{ let (tx, rx) = mpsc::channel(4); drop(rx); send(tx); }"
    );
    assert_eq!(
        closed("let (events, outbox) = fixture(); outbox.flush(); events.recv();").unwrap(),
        "{ let (events, outbox) = fixture(); drop(events); outbox.flush(); }"
    );
    assert_eq!(closed("let (low, high) = split(4); assert!(low < high);"), None);
}
