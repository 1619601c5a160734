//! Charges for the searches of Rhai's parser, whose time grows with the square of a file's size.
//!
//! It looks for each name among all the variables and functions so far, and for each key among those of its map.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rhai::{Engine, LexError, Token};

use crate::meter;
use crate::value::Text;

/// The work of comparing two names.
const COMPARISON: u64 = 5;

/// Upper bounds on the lengths of the parser's lists.
#[derive(Default)]
struct Lists {
    /// Functions, closures and constants.
    definitions: u64,
    /// The names of the present function.
    names: BTreeSet<Text>,
    /// The keys within each pair of braces that is open.
    keys: Vec<u64>,
    /// The last token, if it was a name. Only the next shows whether that is a variable.
    last_name: Option<Text>,
    /// Whether a `|` would start a closure here.
    expects_value: bool,
}

impl Lists {
    /// Takes the next token, and returns how many comparisons the parser may make for it.
    fn comparisons(&mut self, token: &Token) -> u64 {
        let mut comparisons = 0;
        if let Some(name) = self.last_name.take()
            && !matches!(token, Token::Colon | Token::LeftParen | Token::Unit)
        {
            self.names.insert(name);
            comparisons = self.names.len() as u64 + self.definitions;
        }
        match token {
            Token::Identifier(name) => self.last_name = Some(name.as_str().into()),
            Token::Fn => {
                self.definitions += 1;
                self.names.clear();
            }
            Token::Const | Token::Import => self.definitions += 1,
            Token::Pipe | Token::Or if self.expects_value => self.definitions += 1,
            Token::LeftBrace | Token::MapStart => self.keys.push(0),
            Token::RightBrace => _ = self.keys.pop(),
            Token::Colon => {
                if let Some(keys) = self.keys.last_mut() {
                    *keys += 1;
                    // Most keys differ in length or in their first letters, and they lie side by side.
                    comparisons = *keys / 2;
                }
            }
            _ => {}
        }
        self.expects_value = token.is_next_unary();
        comparisons
    }
}

/// Makes `engine`, which must parse only one file, charge for that, and fail once it cannot.
pub(super) fn meter_parsing(engine: &mut Engine) {
    let lists = RefCell::new(Lists::default());
    #[allow(deprecated, reason = "Rhai marks its unstable interfaces so, and its version is pinned")]
    engine.on_parse_token(move |token, _, _| {
        let is_affordable = meter::spend(COMPARISON * lists.borrow_mut().comparisons(&token)).is_ok();
        // The parser counts on some tokens, such as the rest of an interpolated string, but never on these.
        if !is_affordable && matches!(token, Token::Identifier(_) | Token::Colon) {
            return Token::LexError(Box::new(LexError::Runtime(String::new())));
        }
        token
    });
}
