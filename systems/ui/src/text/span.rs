//! Pieces of text that have a look of their own.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tickstone_appearance::Color;
use tickstone_data::ValueError;
use tickstone_data::range::field_error;

use super::shape::{MAX_TEXT_LENGTH, shown_part};

const MAX_SPANS: usize = 4096;
/// This many bytes hold more characters than are ever shown.
const MAX_JOINED_BYTES: usize = 4 * MAX_TEXT_LENGTH;

/// A piece of a control's or a label's text, with a colour of its own or in bold.
///
/// There is no markup, so whatever a player has typed is safe to show in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias("rich text", "markup"))]
pub struct Span {
    /// What it says.
    pub text: String,
    /// Its colour, if not that of the text around it.
    pub color: Option<Color>,
    /// Whether its letters are thickened.
    pub bold: bool,
}

impl Span {
    /// A piece that looks like the text around it.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Sets [`color`](Self::color).
    pub fn with_color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Sets [`bold`](Self::bold).
    pub fn with_bold(self, bold: bool) -> Self {
        Self { bold, ..self }
    }
}

pub(crate) fn check_spans(spans: &[Span]) -> Result<(), ValueError> {
    if spans.len() > MAX_SPANS {
        let problem = format!("has {} items, and may have {MAX_SPANS}", spans.len());
        return Err(field_error("spans", &problem).help("give each line a control of its own"));
    }
    for (index, span) in spans.iter().enumerate() {
        if let Some(color) = span.color {
            color.check("color").map_err(|error| error.inside(index).inside("spans"))?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SpanStyle {
    pub color: Option<Color>,
    pub is_bold: bool,
}

/// Each span's style, with the byte of the joined text at which it starts.
#[derive(Default)]
pub(super) struct SpanStyles(Vec<(usize, SpanStyle)>);

impl SpanStyles {
    pub fn at(&self, byte: usize) -> SpanStyle {
        let started = self.0.partition_point(|&(start, _)| start <= byte);
        started.checked_sub(1).map_or_else(SpanStyle::default, |last| self.0[last].1)
    }
}

/// `text` and then the spans, as one string. It is shaped whole, so letters join up across a change of colour.
pub(super) fn join_spans<'a>(text: &'a str, spans: &[Span]) -> (Cow<'a, str>, SpanStyles) {
    let mut joined = Cow::Borrowed(shown_part(text));
    let mut styles = Vec::new();
    for span in spans {
        styles.push((joined.len(), SpanStyle { color: span.color, is_bold: span.bold }));
        joined.to_mut().push_str(shown_part(&span.text));
        if joined.len() > MAX_JOINED_BYTES {
            break;
        }
    }
    (joined, SpanStyles(styles))
}
