//! Policy text as a tree, before any schema is consulted.

mod form;
mod lexer;
mod loose_date;
mod outline;
mod parser;
mod place;

pub use form::{Form, Name, Number, Syntax};
pub use lexer::{is_keyword, is_word_character};
pub use outline::outline;
pub use parser::parse;
pub use place::error_at;
