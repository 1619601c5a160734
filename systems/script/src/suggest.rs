//! Spelling suggestions for error messages.

/// `did you mean "x"?`, or nothing if no candidate is close. It never suggests `word` itself.
pub(crate) fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Not generic, so that the search is compiled once.
    fn suggest(word: &str, candidates: &mut dyn Iterator<Item = &str>) -> Option<String> {
        let others = candidates.filter(|candidate| *candidate != word);
        let nearest = tickstone_data::did_you_mean(word, others)?;
        Some(format!("did you mean \"{nearest}\"?"))
    }
    suggest(word, &mut candidates.into_iter())
}
