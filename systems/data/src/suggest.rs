/// The candidate that `word` is most likely a misspelling of, ignoring case.
pub fn did_you_mean<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let word = word.to_lowercase();
    let tolerance = word.chars().count().div_ceil(3).min(4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(word.len()) <= 4 * tolerance)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Names as prose: `a, b and c`. A long list is cut short.
pub fn list_names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST_LISTED: usize = 16;
    let mut names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    if names.len() > MOST_LISTED {
        let rest = names.split_off(MOST_LISTED - 1).len();
        names.push(format!("{rest} more"));
    }
    match names.pop() {
        None => "none".to_owned(),
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} and {last}", names.join(", ")),
    }
}

/// A remedy for an unknown `word`: `the layers are A and B; did you mean "B"?`, where `plural` is `layers`.
pub fn suggestion<S: AsRef<str>>(word: &str, plural: &str, candidates: impl IntoIterator<Item = S>) -> String {
    let candidates: Vec<S> = candidates.into_iter().collect();
    if candidates.is_empty() {
        return format!("there are no {plural}");
    }
    let known = format!("the {plural} are {}", list_names(&candidates));
    match did_you_mean(word, &candidates) {
        Some(nearest) => format!("{known}; did you mean \"{}\"?", nearest.as_ref()),
        None => known,
    }
}

/// Whether two names differ only in letter case, underscores and hyphens: `maxSpeed` and `max_speed`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}
