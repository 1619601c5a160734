//! Takes the examples out of a page of the manual.

/// The fenced code blocks of one language, in order.
pub fn code_blocks<'a>(markdown: &'a str, language: &str) -> Vec<&'a str> {
    let mut blocks = Vec::new();
    // Every second piece lies between two fences, and its first line names the language.
    for fenced in markdown.split("```").skip(1).step_by(2) {
        if let Some((first_line, code)) = fenced.split_once('\n')
            && first_line.trim() == language
        {
            blocks.push(code);
        }
    }
    blocks
}
