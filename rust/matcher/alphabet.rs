//! What each character folds to.
//!
//! The crate has no Unicode tables. It is taught each character on first sight, by the same
//! function that the pure-Python twin uses, so the two agree under every version of Unicode.

use std::sync::OnceLock;

/// The part that a letter plays in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A letter or digit of a script that puts spaces between its words.
    Word,
    /// Belongs to the letter before it.
    Mark,
    Space,
    /// A symbol, or a letter of a script in which a word can start anywhere.
    Single,
}

/// One character of folded text.
#[derive(Clone, Copy, Debug)]
pub struct Letter {
    pub(super) utf8: [u8; 4],
    pub(super) len: u8,
    pub(super) kind: Kind,
    /// Neighbouring marks are sorted by this, unless it is zero.
    pub(super) combining_class: u8,
}

impl Letter {
    pub fn new(letter: char, kind: Kind, combining_class: u8) -> Self {
        let mut utf8 = [0; 4];
        let len = letter.encode_utf8(&mut utf8).len() as u8;
        Self {
            utf8,
            len,
            kind,
            combining_class,
        }
    }
}

const PAGE: usize = 256;
const PAGES: usize = (char::MAX as usize + 1) / PAGE;

type Page = [OnceLock<Box<[Letter]>>; PAGE];

/// The characters beyond ASCII that have been taught so far. Reading takes no lock.
pub struct Alphabet([OnceLock<Box<Page>>; PAGES]);

impl Alphabet {
    pub const fn empty() -> Self {
        Self([const { OnceLock::new() }; PAGES])
    }

    pub fn teach(&self, character: char, letters: Vec<Letter>) {
        let code = character as usize;
        let page = self.0[code / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        page[code % PAGE].get_or_init(|| letters.into());
    }

    /// Whether `character` has to be taught before text that holds it can be folded.
    pub fn lacks(&self, character: char) -> bool {
        !character.is_ascii() && self.letters(character).is_none()
    }

    #[inline]
    pub(super) fn letters(&self, character: char) -> Option<&[Letter]> {
        let code = character as usize;
        Some(self.0[code / PAGE].get()?[code % PAGE].get()?)
    }
}
