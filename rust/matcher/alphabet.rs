//! What each character folds to.
//!
//! The crate has no Unicode tables. It is taught each character on first sight, by the same
//! function that the pure-Python twin uses, so the two agree under every version of Unicode.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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

/// One character of folded text, packed so that it fits an atomic.
///
/// From the low end: four bytes of UTF-8, a byte each for their number and for the combining
/// class, and then the fields of `Shape`.
#[derive(Clone, Copy, Debug)]
pub struct Letter(u64);

/// One bit for each byte of a piece of folded text. A byte with none goes on with its unit.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub words: u32,
    pub spaces: u32,
    pub singles: u32,
}

impl Letter {
    pub const fn new(letter: char, kind: Kind, combining_class: u8) -> Self {
        let mut utf8 = [0; 4];
        let len = letter.encode_utf8(&mut utf8).len() as u64;
        let shape = match kind {
            Kind::Word => (1 << len) - 1,
            Kind::Space => 1 << 4,
            Kind::Single => 1 << 5,
            Kind::Mark => 0,
        };
        Self(
            u32::from_le_bytes(utf8) as u64
                | len << 32
                | (combining_class as u64) << 40
                | shape << 48,
        )
    }

    pub(super) fn utf8(self) -> [u8; 4] {
        (self.0 as u32).to_le_bytes()
    }

    pub(super) fn len(self) -> usize {
        usize::from((self.0 >> 32) as u8)
    }

    /// Neighbouring marks are sorted by this, unless it is zero.
    pub(super) fn combining_class(self) -> u8 {
        (self.0 >> 40) as u8
    }

    pub(super) fn is_mark(self) -> bool {
        self.0 >> 48 == 0
    }

    pub(super) fn shape(self) -> Shape {
        let bits = (self.0 >> 48) as u32;
        Shape {
            words: bits & 0xF,
            spaces: bits >> 4 & 1,
            singles: bits >> 5,
        }
    }
}

const ASCII: [Letter; 128] = {
    let mut letters = [Letter(0); 128];
    let mut byte = 0u8;
    while byte < 128 {
        let kind = match byte {
            ..=b' ' => Kind::Space,
            _ if byte.is_ascii_alphanumeric() => Kind::Word,
            _ => Kind::Single,
        };
        letters[byte as usize] = Letter::new(byte.to_ascii_lowercase() as char, kind, 0);
        byte += 1;
    }
    letters
};

const PAGE: usize = 256;
const PAGES: usize = (char::MAX as usize + 1) / PAGE;
const BASIC_PLANE: usize = 0x10000;

type Page = [OnceLock<Box<[Letter]>>; PAGE];

/// The characters beyond ASCII that have been taught so far. Reading takes no lock.
///
/// It is large and starts as zeros, so it belongs in a `static`, of which only the pages in use are resident.
pub struct Alphabet {
    /// A short cut for characters that fold to one letter, which is not a mark. Zero for the others.
    simple: [AtomicU64; BASIC_PLANE],
    pages: OnceLock<Box<[OnceLock<Box<Page>>]>>,
}

impl Alphabet {
    pub const fn empty() -> Self {
        Self {
            simple: [const { AtomicU64::new(0) }; BASIC_PLANE],
            pages: OnceLock::new(),
        }
    }

    pub fn teach(&self, character: char, letters: Vec<Letter>) {
        let code = character as usize;
        if let (Some(slot), [letter]) = (self.simple.get(code), &letters[..])
            && !letter.is_mark()
        {
            return slot.store(letter.0, Relaxed);
        }
        let pages = self
            .pages
            .get_or_init(|| (0..PAGES).map(|_| OnceLock::new()).collect());
        let page = pages[code / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        page[code % PAGE].get_or_init(|| letters.into());
    }

    /// Whether `character` has to be taught before text that holds it can be folded.
    pub fn lacks(&self, character: char) -> bool {
        self.simple(character).is_none() && self.complex(character).is_none()
    }

    #[inline(always)]
    pub(super) fn simple(&self, character: char) -> Option<Letter> {
        if let Some(&letter) = ASCII.get(character as usize) {
            return Some(letter);
        }
        let packed = self.simple.get(character as usize)?.load(Relaxed);
        (packed != 0).then_some(Letter(packed))
    }

    #[inline]
    pub(super) fn complex(&self, character: char) -> Option<&[Letter]> {
        let code = character as usize;
        Some(self.pages.get()?[code / PAGE].get()?[code % PAGE].get()?)
    }
}
