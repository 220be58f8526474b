//! Counts the tokens of a piece that no cache holds.

use super::data::{Data, NO_RANK, Rank};
use super::pairs::Pairs;
use super::seams::{Seams, width};

pub struct Vocabulary {
    pub seams: Seams,
    pub pairs: Pairs,
    byte_tokens: [Rank; 256],
    /// The token of each character of the Basic Multilingual Plane, or `NO_RANK`.
    char_tokens: Box<[Rank; 1 << 16]>,
}

impl Vocabulary {
    /// Shows `visit` each token in rank order, as the start of some bytes and a length.
    pub fn new(data: &Data, mut visit: impl FnMut(&[u8], usize)) -> Option<Self> {
        let mut vocabulary = Self {
            seams: Seams::new(),
            pairs: Pairs::new(data),
            byte_tokens: [NO_RANK; 256],
            char_tokens: super::table(|| NO_RANK),
        };
        for (rank, &byte) in (0..).zip(data.single_bytes) {
            vocabulary.byte_tokens[usize::from(byte)] = rank;
        }
        let spellings = data.spellings()?;
        for (rank, left, right) in data.merges() {
            vocabulary
                .seams
                .add(spellings.of(left), spellings.of(right));
            let token = spellings.of(rank);
            if token.len() == width(token[0])
                && let Some(character) = str::from_utf8(token)
                    .ok()
                    .and_then(|text| text.chars().next())
                && let Some(slot) = vocabulary.char_tokens.get_mut(character as usize)
            {
                *slot = rank;
            }
        }
        for rank in 0..data.tokens() as Rank {
            visit(spellings.from(rank), spellings.of(rank).len());
        }
        Some(vocabulary)
    }

    #[inline(always)]
    pub fn byte_token(&self, byte: u8) -> Rank {
        self.byte_tokens[usize::from(byte)]
    }

    /// The tokens to start merging from. A character whose bytes can only merge with each other is
    /// sure to become its token before anything else involves it, so it starts as that.
    #[inline(always)]
    pub fn first_parts(&self, piece: &str, mut push: impl FnMut(Rank)) {
        let bytes = piece.as_bytes();
        for (start, character) in piece.char_indices() {
            if character.is_ascii() {
                push(self.byte_token(character as u8));
                continue;
            }
            let end = start + character.len_utf8();
            let token = *self.char_tokens.get(character as usize).unwrap_or(&NO_RANK);
            if token == NO_RANK
                || self.seams.is_ragged(bytes, start)
                || self.seams.is_ragged(bytes, end)
            {
                for &byte in &bytes[start..end] {
                    push(self.byte_token(byte));
                }
            } else {
                push(token);
            }
        }
    }
}
