//! Near misses and lists of names, for the `help:` line of a diagnostic.

/// The candidate that `word` is most likely a misspelling of, ignoring case.
pub fn did_you_mean<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let mut search = NearestName::new(word);
    let mut nearest = None;
    for candidate in candidates {
        if search.is_nearest_yet(candidate.as_ref()) {
            nearest = Some(candidate);
        }
    }
    nearest
}

/// Names as prose: `a, b and c`. A long list is cut short.
pub fn list_names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    join_names(&to_strings(names))
}

/// A remedy for an unknown `word`: `the layers are A and B; did you mean "B"?`, where `plural` is `layers`.
pub fn suggestion<S: AsRef<str>>(word: &str, plural: &str, candidates: impl IntoIterator<Item = S>) -> String {
    suggest_among(word, plural, &to_strings(candidates))
}

// The functions above have many callers, each with an iterator of its own, so the work is in these non-generic ones.

fn to_strings<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<String> {
    let mut strings = Vec::new();
    for name in names {
        strings.push(name.as_ref().to_owned());
    }
    strings
}

fn join_names(names: &[String]) -> String {
    const MAX_LISTED: usize = 16;
    if names.len() > MAX_LISTED {
        let (listed, rest) = names.split_at(MAX_LISTED - 1);
        return format!("{} and {} more", listed.join(", "), rest.len());
    }
    match names {
        [] => "none".to_owned(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

fn suggest_among(word: &str, plural: &str, candidates: &[String]) -> String {
    if candidates.is_empty() {
        return format!("there are no {plural}");
    }
    let known = format!("the {plural} are {}", join_names(candidates));
    match did_you_mean(word, candidates) {
        Some(nearest) => format!("{known}; did you mean \"{nearest}\"?"),
        None => known,
    }
}

/// A longer word was not typed by hand, and gets no suggestion.
const MAX_WORD_BYTES: usize = 128;

struct NearestName {
    word: String,
    /// The most edits that still count as a misspelling.
    tolerance: usize,
    best_distance: usize,
}

impl NearestName {
    fn new(word: &str) -> Self {
        let word = word.to_lowercase();
        let tolerance = word.chars().count().div_ceil(3).min(4);
        Self { word, tolerance, best_distance: tolerance + 1 }
    }

    /// Of equally near candidates, the first wins.
    fn is_nearest_yet(&mut self, candidate: &str) -> bool {
        // The distance takes quadratic time, so first rule out by length. One edit changes at most four bytes.
        if self.word.len() > MAX_WORD_BYTES || candidate.len().abs_diff(self.word.len()) > 4 * self.tolerance {
            return false;
        }
        let distance = strsim::osa_distance(&self.word, &candidate.to_lowercase());
        if distance >= self.best_distance {
            return false;
        }
        self.best_distance = distance;
        true
    }
}

/// Whether two names differ only in letter case, underscores and hyphens: `maxSpeed` and `max_speed`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}
