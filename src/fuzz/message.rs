//! The parts of a kernel's message that identify the check that failed.

use crate::kernel::Verdict;

/// Few enough that a summary ends before the terms that a message prints.
const MAX_SUMMARY_WORDS: usize = 7;

pub fn get_message(verdict: &Verdict) -> &str {
    match verdict {
        Verdict::Reject(rejection) => &rejection.reason,
        Verdict::Crashed(message) | Verdict::GaveUp(message) => message,
        _ => "",
    }
}

/// The first `FILE.EXTENSION:LINE` in the message of a rejection or a crash, such as a failed
/// assertion prints. A position in the input does not count.
pub fn find_source_location(verdict: &Verdict) -> Option<&str> {
    get_message(verdict).split_whitespace().find_map(|word| {
        let (path, suffix) = word.split_once(':')?;
        let (extension, digit_count) =
            (path.rsplit_once('.')?.1, suffix.bytes().take_while(u8::is_ascii_digit).count());
        let is_source = !extension.ends_with("json") && extension.starts_with(char::is_alphabetic);
        (is_source && digit_count > 0).then(|| &word[..path.len() + 1 + digit_count])
    })
}

/// The first words of a message's first line that are neither names nor numbers. A name that
/// `is_name` does not recognise is usually short, or begins with a capital, or has a digit or a dot.
pub fn summarize_message(verdict: &Verdict, is_name: impl Fn(&str) -> bool) -> String {
    let is_word = |word: &&str| {
        word.len() > 2
            && word.starts_with(|first: char| first.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            && !is_name(word)
    };
    let line = get_message(verdict).lines().next().unwrap_or_default();
    let words = line.split([' ', ',', ':', '`']).filter(is_word);
    Vec::from_iter(words.take(MAX_SUMMARY_WORDS)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_has_no_names_numbers_or_later_lines() {
        for (message, expected) in [
            ("pack declares numFields = 2, expected 1", "declares numFields expected"),
            ("T.mk declares fields = 0, expected 31", "declares fields expected"),
            ("the list `all` of u_1 is wrong", "the list all wrong"),
            ("line 7: type mismatch\nfun x => x", "line type mismatch"),
        ] {
            let verdict = Verdict::reject(None, message);
            assert_eq!(summarize_message(&verdict, |word| word == "pack"), expected);
        }
    }
}
