//! Looks at how long a test waits on tokio's paused clock, where that is exact. No result shows a back-off.

use super::{Outline, places::Origin, slice};
use crate::search::sketch::{Snippet, Statement};

const START: &str = "let started = tokio::time::Instant::now();";
pub const TIME_TAKEN: &str = "started.elapsed()";

pub fn timed(test: &Origin) -> Option<Outline> {
    test.place.runtime.as_ref().filter(|attribute| attribute.contains("start_paused = true"))?;
    let mut setup = slice::all_steps(&test.body);
    setup.insert(0, Statement::fixed(START.into()));
    Some(Outline::of(Snippet { setup, subject: TIME_TAKEN.into(), cleanup: Vec::new() }, true))
}

#[test]
fn only_a_paused_clock_is_read() {
    let timed_under = |attribute: &str| {
        let test = format!("{attribute} async fn it() {{ assert!(retry(3).await.is_err()); }}");
        let source = crate::search::Source::of_library(&test);
        timed(&super::Places::of(&source, None).tests()[0]).map(|it| it.code())
    };
    let expected = format!("{START} let _ = retry(3).await; {TIME_TAKEN} ");
    assert_eq!(timed_under("#[tokio::test(start_paused = true)]"), Some(expected));
    assert_eq!(timed_under("#[tokio::test]"), None);
}
