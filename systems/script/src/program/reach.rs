//! Which fields of `this` a function can touch.

use std::collections::BTreeSet;

use rhai::Expr;

use super::Function;
use super::syntax::{Link, Node, walk};
use crate::value::Text;

/// The fields of `this` that a function, and the helpers that it calls on `this`, can read or write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Only(BTreeSet<Text>),
    /// It uses `this` as a whole, as in `this[name]` or `name in this`.
    Everything,
}

impl Reach {
    pub fn includes(&self, field: &str) -> bool {
        match self {
            Self::Only(fields) => fields.contains(field),
            Self::Everything => true,
        }
    }

    /// The reach of `functions[start]`.
    pub(super) fn of(functions: &[Function], start: usize) -> Self {
        let mut fields = BTreeSet::new();
        let mut escapes = false;
        let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(index) = pending.pop() {
            walk(&functions[index].body, &mut |node| {
                let Node::Chain { root: Expr::ThisPtr(_), links, .. } = node else { return };
                match links.first() {
                    Some(Link::Property(name, _)) => drop(fields.insert(Text::from(*name))),
                    Some(Link::Method(call, _)) => {
                        let mut helpers = (0..functions.len())
                            .filter(|&helper| functions[helper].is(&call.name, call.args.len()))
                            .peekable();
                        escapes |= helpers.peek().is_none();
                        pending.extend(helpers.filter(|&helper| seen.insert(helper)));
                    }
                    Some(Link::Index(_)) | None => escapes = true,
                }
            });
        }
        if escapes { Self::Everything } else { Self::Only(fields) }
    }
}
