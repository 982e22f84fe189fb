//! What `cargo mutest suggest` adds to a report.

use super::{MutantResult, Report};
use mutest_core::mutant::Id;
use serde::{Deserialize, Serialize};

/// The results of searching for inputs that tell undetected mutants from the original.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Suggestions {
    /// Assertions for existing tests come first, and then the tests that kill the most.
    pub tests: Vec<SuggestedTest>,
    pub no_input_found: Vec<NoInputFound>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub panics: Vec<FoundPanic>,
}

/// An input on which the unmutated code panics or does not end, although nothing says that it should.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundPanic {
    /// The calls, on one line.
    pub input: String,
    pub message: String,
    pub file: String,
    pub line: u32,
    /// The undetected mutants under which it does not panic. One of them may be the fix.
    #[serde(default)]
    pub not_under: Vec<Id>,
    /// The smallest input that was found has a number above 100,000.
    #[serde(default)]
    pub needs_huge_number: bool,
}

/// A test that passed on the unmutated code, and failed under each mutant that it `kills`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SuggestedTest {
    /// It may quote the observed result.
    pub name: String,
    /// The file that it belongs in, and the line that it goes after.
    pub file: String,
    pub line: u32,
    /// Its code is not a function, but statements for the existing test of this name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extends: bool,
    /// The calls with the input that was found, on one line. It holds no result.
    pub input: String,
    /// It pins the observed result.
    pub code: String,
    /// The same with the expected value left for the reader to fill in.
    pub blind_code: String,
    pub kills: Vec<Id>,
}

/// A mutant that the search could not tell from the original. That does not make it equivalent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoInputFound {
    pub id: Id,
    /// How many inputs were tried.
    pub tries: u64,
    /// How many of them reached the mutant's code.
    pub reached: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NotReached,
    Machine,
    Panics,
    Hidden,
    FewInputs,
    /// Many inputs reached its condition, and all went the same way.
    OneSided,
    NotToldApart,
}

impl Reason {
    /// Goes on from "no test, as".
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotReached => "no input reached it",
            Self::Machine => "the result rests on the machine, on chance or on state that tests share",
            Self::Panics => "the original panics on the inputs that could show it",
            Self::Hidden => {
                "it may change only what the search cannot assert, such as a private field or a call to a mock"
            }
            Self::FewInputs => "too few inputs reached it in the time allowed",
            Self::OneSided => "its condition came out the same for every input, so one way is untried",
            Self::NotToldApart => "it gave the same results as the original, so it may be equivalent",
        }
    }
}

impl Suggestions {
    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.no_input_found.is_empty() && self.panics.is_empty()
    }
}

impl NoInputFound {
    /// An older report has no reason.
    pub fn reason(&self) -> Reason {
        self.reason.unwrap_or(if self.reached == 0 { Reason::NotReached } else { Reason::FewInputs })
    }

    pub fn message(&self) -> String {
        let tries = if self.reached == 0 { self.tries } else { self.reached };
        format!("no input found in {tries} tries: {}", self.reason().explanation())
    }
}

impl Report {
    /// The test that would kill a mutant, for as long as no test does.
    pub fn suggested_test(&self, mutant: &MutantResult) -> Option<&SuggestedTest> {
        let mut tests = self.mutest.suggestions.tests.iter();
        tests.find(|test| test.kills.contains(&mutant.id)).filter(|_| mutant.status.is_undetected())
    }

    pub fn no_input_found(&self, mutant: &MutantResult) -> Option<&NoInputFound> {
        let mut searches = self.mutest.suggestions.no_input_found.iter();
        searches.find(|search| search.id == mutant.id).filter(|_| mutant.status.is_undetected())
    }
}
