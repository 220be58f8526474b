//! tiktoken's split patterns, written out by hand. No token crosses the edge of a piece.

use super::classes::{CASELESS, Class, Classes, LETTER, LOWER, MARK, NUMBER, SPACE, SYMBOL, UPPER};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Pattern {
    O200k,
    Cl100k,
}

pub struct Splitter {
    pub pattern: Pattern,
    pub classes: Classes,
}

impl Splitter {
    /// The length in bytes of the piece that `text` starts with.
    pub fn first_piece(&self, text: &str) -> usize {
        let rest = match self.pattern {
            Pattern::O200k => self.after_cased_word(text),
            Pattern::Cl100k => self.after_plain_word(text),
        };
        let rest = rest
            .or_else(|| self.after_number(text))
            .or_else(|| self.after_symbols(text))
            .unwrap_or_else(|| self.after_spaces(text));
        text.len() - rest.len()
    }

    /// An o200k word: a prefix, capitals, small letters and a contraction, most of them optional.
    /// Marks and caseless letters pass as both capital and small.
    fn after_cased_word<'a>(&self, text: &'a str) -> Option<&'a str> {
        const EITHER: Class = CASELESS | MARK;
        let word = self.skip_prefix(text, SYMBOL | SPACE);
        let after_capitals = self.skip(word, UPPER | EITHER);
        let mut rest = self.skip(after_capitals, LOWER | EITHER);
        if rest.len() == after_capitals.len() {
            // With no small letter to end on, the word ends on the last that passes as one, if any.
            let capitals = &word[..word.len() - rest.len()];
            let kept = capitals.trim_end_matches(|c| self.is(c, UPPER));
            if !kept.is_empty() {
                rest = &word[kept.len()..];
            }
        }
        (rest.len() < word.len()).then(|| &rest[contraction(rest.as_bytes())..])
    }

    /// A cl100k word: a contraction, or letters with an optional prefix.
    fn after_plain_word<'a>(&self, text: &'a str) -> Option<&'a str> {
        if let length @ 1.. = contraction(text.as_bytes()) {
            return Some(&text[length..]);
        }
        self.skip_some(self.skip_prefix(text, SYMBOL | MARK | SPACE), LETTER)
    }

    fn after_number<'a>(&self, text: &'a str) -> Option<&'a str> {
        let digits = text.chars().take(3).take_while(|&c| self.is(c, NUMBER));
        let length: usize = digits.map(char::len_utf8).sum();
        (length > 0).then(|| &text[length..])
    }

    fn after_symbols<'a>(&self, text: &'a str) -> Option<&'a str> {
        let rest = self.skip_some(text.strip_prefix(' ').unwrap_or(text), SYMBOL | MARK)?;
        Some(match self.pattern {
            Pattern::O200k => rest.trim_start_matches(['\r', '\n', '/']),
            Pattern::Cl100k => rest.trim_start_matches(['\r', '\n']),
        })
    }

    /// White space up to its last line break, or else all but the character that the next piece takes.
    fn after_spaces<'a>(&self, text: &'a str) -> &'a str {
        let rest = self.skip(text, SPACE);
        let spaces = &text[..text.len() - rest.len()];
        if rest.is_empty() && self.pattern == Pattern::Cl100k {
            return rest;
        }
        if let Some(line_break) = spaces.rfind(['\r', '\n']) {
            return &text[line_break + 1..];
        }
        match spaces.char_indices().next_back() {
            Some((last @ 1.., _)) if !rest.is_empty() => &text[last..],
            _ => rest,
        }
    }

    fn is(&self, character: char, class: Class) -> bool {
        self.classes.of(character) & class != 0
    }

    fn skip_prefix<'a>(&self, text: &'a str, class: Class) -> &'a str {
        text.strip_prefix(|c| self.is(c, class) && c != '\r' && c != '\n')
            .unwrap_or(text)
    }

    fn skip<'a>(&self, text: &'a str, class: Class) -> &'a str {
        text.trim_start_matches(|c| self.is(c, class))
    }

    fn skip_some<'a>(&self, text: &'a str, class: Class) -> Option<&'a str> {
        Some(self.skip(text, class)).filter(|rest| rest.len() < text.len())
    }
}

/// The length of the `'s`, `'t`, `'re`, `'ve`, `'m`, `'ll` or `'d` that `text` starts with, or 0.
#[inline]
pub fn contraction(text: &[u8]) -> usize {
    match text {
        [
            b'\'',
            b's' | b'S' | b't' | b'T' | b'm' | b'M' | b'd' | b'D',
            ..,
        ] => 2,
        [b'\'', b'r' | b'R' | b'v' | b'V', b'e' | b'E', ..] => 3,
        [b'\'', b'l' | b'L', b'l' | b'L', ..] => 3,
        [b'\'', 0xC5, 0xBF, ..] => 3, // The long s, "ſ", folds to "s".
        _ => 0,
    }
}
