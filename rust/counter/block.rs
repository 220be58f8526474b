//! Splits up to 64 bytes at once, with bit masks in place of a branch for each character.
//!
//! Bit `i` of a mask stands for byte `i`, so `mask << 1` marks what comes right after `mask`. A block
//! always starts where a piece does. It stops early at whatever these rules do not cover, and
//! `Splitter::first_piece`, which covers everything, takes the next piece.

use super::ascii::{Ascii, BLOCK};
use super::classes::{CASELESS, LOWER, MARK, NUMBER, SPACE, UPPER};
use super::split::{Pattern, Splitter, contraction};

/// A block's characters by class. A wide character sets the bits of all its bytes.
struct Block {
    ascii: Ascii,
    upper: u64,
    lower: u64,
    caseless: u64,
    symbols: u64,
    /// The bytes before the first one that the rules do not cover.
    known: u64,
}

impl Splitter {
    /// A bit at the end of each of the first few pieces of `text`, which may be none.
    #[inline(always)]
    pub fn piece_ends(&self, text: &str, ascii: Ascii) -> u64 {
        let mut block = self.classify(text, ascii);
        let mut edges = block.shared_edges(self.pattern);
        edges = match self.pattern {
            Pattern::O200k => {
                edges |= block.case_edges();
                block.join_contractions(edges, text.as_bytes())
            }
            Pattern::Cl100k => block.split_contractions(edges, text.as_bytes()),
        };
        // Where white space splits depends on what follows it.
        let settled = below(BLOCK as u32 - (block.known & !block.ascii.spaces).leading_zeros() + 1);
        let past_the_text = if block.known == below(text.len().min(BLOCK) as u32) {
            block.known.wrapping_add(1)
        } else {
            0
        };
        (edges & block.known | past_the_text) & settled & !1
    }

    #[inline(always)]
    fn classify(&self, text: &str, ascii: Ascii) -> Block {
        let (mut upper, mut lower, mut caseless, mut marks) = (ascii.upper, ascii.lower, 0, 0);
        let mut known = below(text.len().min(BLOCK) as u32);
        if ascii.wide != 0 {
            let mut uncovered = 0;
            for at in bits(ascii.wide & !ascii.trailing) {
                let class = text[at..].chars().next().map_or(0, |c| self.classes.of(c));
                if class == CASELESS {
                    caseless |= 1 << at;
                    continue;
                }
                let bit_if = |wanted| u64::from(class & wanted != 0) << at;
                upper |= bit_if(UPPER);
                lower |= bit_if(LOWER);
                marks |= bit_if(MARK);
                uncovered |= bit_if(NUMBER | SPACE);
            }
            [upper, lower, caseless, marks] =
                [upper, lower, caseless, marks].map(|firsts| spread(firsts, ascii.trailing));
            if self.pattern == Pattern::O200k {
                // In a word, a mark acts as a caseless letter. Elsewhere it may act as a symbol.
                caseless |= marks;
                uncovered |= marks & !((upper | lower | caseless) << 1);
            }
            known &= below(uncovered.trailing_zeros());
        }
        let symbols = !(upper | lower | caseless | ascii.digits | ascii.spaces);
        Block {
            ascii,
            upper,
            lower,
            caseless,
            symbols,
            known,
        }
    }
}

impl Block {
    fn letters(&self) -> u64 {
        self.upper | self.lower | self.caseless
    }

    /// Where pieces start, leaving case and contractions aside.
    #[inline(always)]
    fn shared_edges(&self, pattern: Pattern) -> u64 {
        let Ascii {
            digits,
            spaces,
            blanks,
            breaks,
            slashes,
            trailing,
            ..
        } = self.ascii;

        // Symbols take the line breaks after them, and in o200k any slashes among those.
        let may_follow = if pattern == Pattern::O200k {
            breaks | slashes
        } else {
            breaks
        };
        let tails = spread(breaks & self.symbols << 1, may_follow);
        let (symbols, spaces, breaks) = (self.symbols & !tails, spaces & !tails, breaks & !tails);
        let gaps = spaces & !breaks;

        // Symbols take a blank before them. A word takes a gap, or a symbol that starts a piece.
        let symbol_edges = starts(symbols) & !(blanks << 1);
        let prefixes = gaps | spread(symbol_edges, trailing);
        let word_edges = starts(self.letters()) & !(prefixes << 1);

        // White space splits after its last line break, and before its last character.
        let mut after_breaks = gaps & breaks << 1;
        for line_end in bits(breaks & gaps << 1) {
            let gap = BLOCK as u32 - (!gaps & below(line_end as u32)).leading_zeros();
            after_breaks &= !(1 << gap);
        }
        let space_edges = starts(spaces) | after_breaks | gaps & !(spaces >> 1);

        let (mut number_edges, mut groups) = (0, starts(digits));
        while groups != 0 {
            number_edges |= groups;
            groups = groups << 3 & digits & digits << 1 & digits << 2;
        }
        symbol_edges | word_edges | space_edges | number_edges
    }

    /// An o200k word ends at a capital after a small letter, and before capitals that only trail it.
    #[inline(always)]
    fn case_edges(&mut self) -> u64 {
        let mut edges = self.upper & spread(self.lower, self.caseless) << 1;
        for at in bits(self.upper & self.caseless << 1 & !edges) {
            let after = spread(1 << at, self.upper) << 1 & !self.upper;
            if after & self.known == 0 {
                self.known &= below(at as u32);
            } else if after & self.letters() == 0 {
                edges |= 1 << at;
            }
        }
        edges
    }

    /// In o200k, a contraction ends the word before it.
    #[inline(always)]
    fn join_contractions(&mut self, mut edges: u64, text: &[u8]) -> u64 {
        for at in bits(self.ascii.apostrophes & self.letters() << 1) {
            let length = contraction(&text[at..]);
            if length > 0 {
                let end = bit(at + length);
                edges = edges & !(below(length as u32) << at) | end;
                if end & (self.letters() | self.ascii.apostrophes) != 0 {
                    // The other rules took what follows for more of the same word.
                    self.known &= end | (end - 1);
                }
            }
        }
        edges
    }

    /// In cl100k, a contraction is a piece of its own.
    #[inline(always)]
    fn split_contractions(&self, mut edges: u64, text: &[u8]) -> u64 {
        for at in bits(self.ascii.apostrophes & edges) {
            edges |= bit(at + contraction(&text[at..]));
        }
        edges
    }
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(at)
    })
}

fn bit(at: usize) -> u64 {
    1u64.unbounded_shl(at as u32)
}

pub fn below(at: u32) -> u64 {
    !u64::MAX.unbounded_shl(at)
}

/// The first bit of each run.
fn starts(mask: u64) -> u64 {
    mask & !(mask << 1)
}

/// `seeds`, each with the run of `through` that follows it. The carry of an addition walks the run.
fn spread(seeds: u64, through: u64) -> u64 {
    let runs = seeds | through;
    seeds | runs & !runs.wrapping_add(seeds)
}
