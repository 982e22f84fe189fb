//! What `cargo mutest suggest` adds to a report.

use super::{MutantResult, Report};
use mutest_core::mutant::Id;
use serde::{Deserialize, Serialize};

/// The results of searching for inputs that tell undetected mutants from the original.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Suggestions {
    /// Those that kill the most come first.
    pub tests: Vec<SuggestedTest>,
    pub no_input_found: Vec<NoInputFound>,
}

/// A test that passed on the unmutated code, and failed under each mutant that it `kills`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SuggestedTest {
    /// It may quote the observed result.
    pub name: String,
    /// The file that it belongs in, and the line that it goes after.
    pub file: String,
    pub line: u32,
    /// The calls with the input that was found, on one line. It holds no result.
    pub input: String,
    /// The whole function, which pins the observed result.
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
}

impl Suggestions {
    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.no_input_found.is_empty()
    }
}

impl NoInputFound {
    pub fn message(&self) -> String {
        match self.reached {
            0 => format!("no input found in {} tries, none of which reached it", self.tries),
            reached => format!("no input found in {reached} tries"),
        }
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
