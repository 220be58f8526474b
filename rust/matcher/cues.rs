//! Cues: words that may change what the terms near them mean.

use std::ops::Range;

use super::folded::starts_character;

pub struct Cue {
    /// How many characters before and after itself it casts doubt on. It stops at a sentence's end.
    pub before: usize,
    pub after: usize,
    /// Straight after ASCII letters and a space, it counts only if they spell one of these.
    pub only_after: Option<Vec<String>>,
}

impl Cue {
    /// The bytes of `text` that an occurrence casts doubt on, if it counts.
    pub(super) fn zone(&self, text: &[u8], cue: &Range<usize>) -> Option<Range<usize>> {
        if let Some(words) = &self.only_after
            && let [lead @ .., b' '] = &text[..cue.start]
            && let Some(word @ [_, ..]) = lead.rsplit(|byte| !byte.is_ascii_lowercase()).next()
            && !words.iter().any(|allowed| allowed.as_bytes() == word)
        {
            return None;
        }
        let back = (0..cue.start)
            .rev()
            .filter(|&at| starts_character(text[at]));
        let start = back.take(self.before).last().unwrap_or(cue.start);
        let mut count = 0;
        let end = (cue.end..text.len()).find(|&at| {
            count += usize::from(starts_character(text[at]));
            count > self.after || matches!(text[at..], [b'.' | b'!' | b'?', b' ', ..])
        });
        Some(start..end.unwrap_or(text.len()))
    }
}
