//! Looks at a variable, or a part of one, without evaluating anything.

use rhai::{Dynamic, EvalContext, Expr};

use crate::meter;
use crate::program::syntax::Link;
use crate::value::Text;

/// The start of a chain, as far as the source says what it is.
pub(super) struct Place {
    /// `None` is `this`.
    variable: Option<Text>,
    /// The name of each property. `None` is an index, whose value is not known.
    steps: Vec<Option<Text>>,
}

impl Place {
    /// What `links` lead to from `root`, unless that is a temporary.
    pub fn of(root: &Expr, links: &[Link]) -> Option<Self> {
        let variable = match root {
            Expr::ThisPtr(_) => None,
            Expr::Variable(variable, ..) if variable.2.is_empty() => Some(variable.1.clone()),
            _ => return None,
        };
        let mut steps = Vec::new();
        for link in links {
            steps.push(match link {
                Link::Property(name, _) => Some(Text::from(*name)),
                Link::Index(_) => None,
                Link::Method(..) => return None,
            });
        }
        Some(Self { variable, steps })
    }

    fn root<'a>(&self, context: &'a EvalContext) -> Option<&'a Dynamic> {
        match &self.variable {
            Some(name) => context.scope().get(name),
            None => context.this_ptr(),
        }
    }

    /// Shows `look` the value there, if it is reached through nothing but the entries of maps.
    #[inline]
    pub fn look<R>(&self, context: &EvalContext, look: impl FnOnce(&Dynamic) -> R) -> Option<R> {
        fn follow<R>(value: &Dynamic, steps: &[Option<Text>], look: impl FnOnce(&Dynamic) -> R) -> Option<R> {
            let Some((step, rest)) = steps.split_first() else { return Some(look(value)) };
            let map = value.as_map_ref().ok()?;
            follow(map.get(step.as_ref()?.as_str())?, rest, look)
        }
        follow(self.root(context)?, &self.steps, look)
    }

    /// The length of the longest string that may be there.
    pub fn longest_text(&self, context: &EvalContext) -> usize {
        self.root(context).map_or(meter::longest_text(), |root| longest_text(root, &self.steps))
    }
}

fn longest_text(value: &Dynamic, steps: &[Option<Text>]) -> usize {
    let Some((step, rest)) = steps.split_first() else {
        return value.as_immutable_string_ref().map_or(0, |text| text.len());
    };
    let longest_among = |values: &mut dyn ExactSizeIterator<Item = &Dynamic>| {
        meter::add_work(4 * values.len() as u64);
        values.map(|value| longest_text(value, rest)).max().unwrap_or(0)
    };
    if let Ok(map) = value.as_map_ref() {
        match step {
            Some(name) => map.get(name.as_str()).map_or(0, |entry| longest_text(entry, rest)),
            None => longest_among(&mut map.values()),
        }
    } else if let Ok(items) = value.as_array_ref() {
        longest_among(&mut items.iter())
    } else {
        // A getter can give anything.
        meter::longest_text()
    }
}
