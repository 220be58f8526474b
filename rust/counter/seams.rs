//! Where, between two characters, a merge can join tokens at all.
//!
//! Chinese, Japanese and Thai make pieces as long as a clause, which no cache has seen before. But
//! most neighbouring characters are the seam of no merge, so such a piece falls apart into words.

use super::ascii::{BLOCK, Window};
use super::block::bits;
use super::table::{boxed, place};

/// Cuts fall between characters of this many bytes, as those of these scripts are.
pub const CUT_WIDTH: usize = 3;
const PAIR_BITS: usize = 1 << 19;

pub struct Seams {
    /// One bit for the hash of each pair of whole characters that a merge joins.
    whole: Box<[u64; PAIR_BITS / 64]>,
    /// The few seams with only part of a character on one side: by the byte after and the byte before
    /// the seam, one bit for each byte that may come next.
    ragged: Box<[[u64; 256]; 256]>,
}

impl Seams {
    pub fn new() -> Self {
        Self {
            whole: boxed(|| 0),
            ragged: boxed(|| [0; 256]),
        }
    }

    /// Notes the merge of two tokens.
    #[inline]
    pub fn add(&mut self, left: &[u8], right: &[u8]) {
        let (before, after) = (left[left.len() - 1], right[0]);
        if (before | after).is_ascii() || is_trailing(after) {
            return;
        }
        let last = left
            .iter()
            .rposition(|&byte| !is_trailing(byte))
            .map(|at| &left[at..]);
        if last.is_none() || right.len() < width(after) {
            let next = right.get(1).filter(|_| !after.is_ascii());
            self.ragged[usize::from(after)][usize::from(before)] |=
                next.map_or(u64::MAX, |byte| 1 << (byte % 64));
        } else if let (Some(&[a, b, c]), &[d, e, f, ..]) = (last, right)
            && width(after) == CUT_WIDTH
        {
            let bit = pair_bit([a, b, c, d, e, f, 0, 0]);
            self.whole[bit / 64] |= 1 << (bit % 64);
        }
    }

    /// The places that no token spans, between the three-byte characters that start at `triples`.
    #[inline(always)]
    pub fn cuts(&self, window: &Window, triples: u64) -> u64 {
        let mut cuts = 0;
        for start in bits(triples & triples >> CUT_WIDTH) {
            let pair = *window[start % BLOCK..]
                .first_chunk()
                .expect("a window has room");
            let bit = pair_bit(pair);
            let joined = self.whole[bit / 64] >> (bit % 64) & 1 == 1;
            cuts |= u64::from(!(joined | self.is_ragged(&pair, CUT_WIDTH))) << start;
        }
        cuts << CUT_WIDTH
    }

    /// Whether a merge across the start of the character at `text[at]` may take part of a character.
    #[inline(always)]
    pub fn is_ragged(&self, text: &[u8], at: usize) -> bool {
        let (Some(&before), Some(&after)) = (text.get(at.wrapping_sub(1)), text.get(at)) else {
            return false;
        };
        let next = text.get(at + 1).unwrap_or(&0);
        self.ragged[usize::from(after)][usize::from(before)] >> (next % 64) & 1 == 1
    }
}

fn is_trailing(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// The bytes of the character that starts with `byte`.
pub fn width(byte: u8) -> usize {
    byte.leading_ones().max(1) as usize
}

/// The bit for the two characters in the first six bytes.
#[inline(always)]
fn pair_bit(bytes: [u8; 8]) -> usize {
    place(u64::from_le_bytes(bytes) & (u64::MAX >> 16), PAIR_BITS)
}
