//! What a crate's source holds: its modules, its tests, and which of its code is test code.

mod attributes;
pub mod editions;
pub mod modules;
mod outline;
mod text;

pub use attributes::Attributes;
pub(crate) use attributes::documentation;
pub use outline::{ModuleDeclaration, Outline, TestFunction, is, outline};
pub use text::{MAX_BYTES, MAX_CHAIN, MAX_NESTING, code_start, on_deep_stack, parse, replace_code};
pub(crate) use text::{Source, tokens_in};

use crate::mutant::Position;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{file}:{}:{}: {message}", position.line, position.column)]
    Syntax { file: String, position: Position, message: String },
    #[error("{file} is past a limit of mutest: {limit}. Leave it out with the `exclude` setting")]
    PastLimit { file: String, limit: String },
}
