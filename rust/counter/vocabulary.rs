//! Counts the tokens of a piece that no cache holds.

use super::data::{Data, NO_RANK, Rank, Spellings};
use super::pairs::Pairs;
use super::seams::{Seams, width};
use super::table::boxed;

pub struct Vocabulary {
    pub seams: Seams,
    pub pairs: Pairs,
    byte_tokens: [Rank; 256],
    /// The token of each character of the Basic Multilingual Plane, or `NO_RANK`.
    char_tokens: Box<[Rank; 1 << 16]>,
}

impl Vocabulary {
    pub fn new(data: &Data, spellings: &Spellings) -> Self {
        let mut byte_tokens = [NO_RANK; 256];
        for (rank, &byte) in (0..).zip(data.single_bytes) {
            byte_tokens[usize::from(byte)] = rank;
        }
        let (mut seams, mut char_tokens) = (Seams::new(), boxed(|| NO_RANK));
        for (rank, left, _) in data.merges() {
            let token = spellings.exactly(rank);
            let (left, right) = token.split_at(spellings.exactly(left).len());
            seams.add(left, right);
            if token.len() == width(token[0])
                && let Some(character) = str::from_utf8(token)
                    .ok()
                    .and_then(|text| text.chars().next())
                && let Some(slot) = char_tokens.get_mut(character as usize)
            {
                *slot = rank;
            }
        }
        Self {
            seams,
            pairs: Pairs::new(data, spellings),
            byte_tokens,
            char_tokens,
        }
    }

    #[inline(always)]
    pub fn byte_token(&self, byte: u8) -> Rank {
        self.byte_tokens[usize::from(byte)]
    }

    /// The offsets and tokens to start from. A character whose bytes can only merge with each other is
    /// sure to become its token before anything else involves it, so it starts as that.
    #[inline(always)]
    pub fn first_parts(&self, piece: &str, mut push: impl FnMut(usize, Rank)) {
        let bytes = piece.as_bytes();
        for (start, character) in piece.char_indices() {
            if character.is_ascii() {
                push(start, self.byte_token(character as u8));
                continue;
            }
            let end = start + character.len_utf8();
            let token = *self.char_tokens.get(character as usize).unwrap_or(&NO_RANK);
            if token == NO_RANK
                || self.seams.is_ragged(bytes, start)
                || self.seams.is_ragged(bytes, end)
            {
                for (at, &byte) in (start..).zip(&bytes[start..end]) {
                    push(at, self.byte_token(byte));
                }
            } else {
                push(start, token);
            }
        }
    }
}
