//! Folded text, cut into units: a word, a run of white space, or one other character with its marks.

use std::ops::Range;

use wide::bytemuck::{bytes_of, cast};
use wide::i8x32;

use super::alphabet::{Alphabet, Letter, Shape};
use super::prefilter::{hash, ones};

const LANES: usize = 32;
const BLOCK: usize = u64::BITS as usize;

/// One bit for each of 64 bytes of text.
#[derive(Clone, Copy, Default)]
struct Block {
    /// Where units start. The end of the text counts too.
    edges: u64,
    /// Where the units that are not white space start.
    heads: u64,
}

/// A unit that is not white space.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub start: usize,
    /// Of its first eight bytes.
    pub hash: u64,
}

/// Keeps the bytes of a unit, given the edges at the seven bytes that follow its first.
const UNIT_MASKS: [u64; 128] = {
    let mut masks = [u64::MAX; 128];
    let mut edges = 1;
    while edges < masks.len() {
        masks[edges] >>= 56 - 8 * edges.trailing_zeros();
        edges += 1;
    }
    masks
};

/// A buffer that can be filled again and again, which spares short messages the allocator.
#[derive(Default)]
pub struct Folded {
    /// The text, and after it room for at least one more vector.
    bytes: Vec<u8>,
    blocks: Vec<Block>,
    heads: Vec<Head>,
    len: usize,
    /// Whether the last unit is a word, and whether it is white space.
    in_word: bool,
    in_space: bool,
    /// Marks that wait to be sorted.
    accents: Vec<Letter>,
}

impl Folded {
    /// Replaces the contents with `text`, or gives `None` if `alphabet` lacks one of its characters.
    pub fn fill(&mut self, text: &str, alphabet: &Alphabet) -> Option<&Self> {
        self.blocks.clear();
        self.accents.clear();
        (self.len, self.in_word, self.in_space) = (0, false, true);
        self.reserve(text.len());
        let mut rest = &text[self.push_ascii(text.as_bytes())..];
        while let Some(character) = rest.chars().next() {
            let after = &rest[character.len_utf8()..];
            let ascii_follows = after.as_bytes().iter().take(4).all(u8::is_ascii);
            self.reserve(LANES + 4 * self.accents.len() + rest.len());
            rest = match alphabet.simple(character) {
                Some(_) if character.is_ascii() && ascii_follows => {
                    self.push_accents();
                    &rest[self.push_ascii(rest.as_bytes())..]
                }
                Some(letter) if ascii_follows => {
                    self.push(letter);
                    after
                }
                Some(_) => {
                    self.push_accents();
                    self.push_simple(rest, alphabet)
                }
                None => {
                    let letters = alphabet.complex(character)?;
                    self.reserve(4 * (self.accents.len() + letters.len()) + rest.len());
                    letters.iter().for_each(|&letter| self.push(letter));
                    after
                }
            };
        }
        self.push_accents();
        self.blocks[0].edges |= 1;
        self.blocks[self.len / BLOCK].edges |= 1 << (self.len % BLOCK);
        self.list_heads();
        Some(self)
    }

    fn list_heads(&mut self) {
        self.heads.clear();
        let blocks = self.blocks[..self.len / BLOCK + 2].windows(2);
        for (index, pair) in blocks.enumerate() {
            let base = index * BLOCK;
            let bytes: &[u8; BLOCK + 8] = self.bytes[base..].first_chunk().expect("a spare block");
            let (edges, following) = (pair[0].edges >> 1, pair[1].edges);
            self.heads.extend(ones(pair[0].heads).map(|bit| {
                let edges = edges >> bit | following << (BLOCK - 1 - bit);
                let unit = u64::from_le_bytes(*bytes[bit..].first_chunk().expect("eight bytes"));
                Head {
                    start: base + bit,
                    hash: hash(unit & UNIT_MASKS[edges as usize % 128]),
                }
            }));
        }
    }

    #[inline]
    fn reserve(&mut self, more: usize) {
        let blocks = (self.len + more) / BLOCK + 2;
        if self.blocks.len() < blocks {
            self.blocks.resize(blocks, Block::default());
            if self.bytes.len() < blocks * BLOCK {
                self.bytes.resize(blocks * BLOCK, 0);
            }
        }
    }

    /// Takes the ASCII at the start of `text`, a vector at a time, and returns its length.
    #[inline]
    fn push_ascii(&mut self, text: &[u8]) -> usize {
        let (chunks, tail) = text.as_chunks::<LANES>();
        let mut taken = 0;
        for chunk in chunks {
            let count = self.push_vector(chunk);
            taken += count;
            if count < LANES {
                return taken;
            }
        }
        let mut chunk = [0x80; LANES];
        chunk[..tail.len()].copy_from_slice(tail);
        taken + self.push_vector(&chunk)
    }

    #[inline(always)]
    fn push_vector(&mut self, chunk: &[u8; LANES]) -> usize {
        let bytes = cast::<_, i8x32>(*chunk);
        let count = bytes.to_bitmask().trailing_zeros();
        if count == 0 {
            return 0;
        }
        let lower = bytes | (within(bytes, b'A', b'Z') & i8x32::splat(0x20));
        let words = within(lower, b'a', b'z') | within(lower, b'0', b'9');
        let spaces = lower.simd_lt(i8x32::splat(0x21));
        self.bytes[self.len..][..LANES].copy_from_slice(bytes_of(&lower));
        let shape = Shape {
            words: words.to_bitmask(),
            spaces: spaces.to_bitmask(),
            singles: (!(words | spaces)).to_bitmask(),
        };
        self.advance(shape, count as usize);
        count as usize
    }

    /// Takes up to a vector's worth of characters that fold to one letter each, and returns the rest.
    /// The first one must be such a character.
    #[inline]
    fn push_simple<'a>(&mut self, mut text: &'a str, alphabet: &Alphabet) -> &'a str {
        let bytes = &mut self.bytes[self.len..][..LANES];
        let (mut shape, mut count) = (Shape::default(), 0);
        let mut ahead = text.chars();
        while count <= LANES - 4
            && let Some(letter) = ahead
                .next()
                .and_then(|character| alphabet.simple(character))
        {
            bytes[count..][..4].copy_from_slice(&letter.utf8());
            shape.words |= letter.shape().words << count;
            shape.spaces |= letter.shape().spaces << count;
            shape.singles |= letter.shape().singles << count;
            count += letter.len();
            text = ahead.as_str();
        }
        self.advance(shape, count);
        text
    }

    #[inline(always)]
    fn push(&mut self, letter: Letter) {
        if letter.combining_class() == 0 {
            self.push_accents();
            self.write(letter);
        } else {
            self.accents.push(letter);
        }
    }

    #[inline(always)]
    fn write(&mut self, letter: Letter) {
        let mut shape = letter.shape();
        if letter.is_mark() {
            shape.words = if self.in_word { u32::MAX } else { 0 };
            shape.singles = u32::from(self.in_space);
        }
        self.bytes[self.len..][..4].copy_from_slice(&letter.utf8());
        self.advance(shape, letter.len());
    }

    /// Takes `count` bytes, one to 32, that were written after the end of the text, and notes their edges.
    #[inline(always)]
    fn advance(&mut self, shape: Shape, count: usize) {
        let starts = |run: u32, goes_on: bool| u64::from(run & !(run << 1 | u32::from(goes_on)));
        let taken = (1 << count) - 1;
        let heads = (starts(shape.words, self.in_word) | u64::from(shape.singles)) & taken;
        let edges = heads | starts(shape.spaces, self.in_space) & taken;
        self.in_word = shape.words >> (count - 1) & 1 == 1;
        self.in_space = shape.spaces >> (count - 1) & 1 == 1;

        let (index, shift) = (self.len / BLOCK, self.len % BLOCK);
        let blocks = &mut self.blocks[index..][..2];
        blocks[0].edges |= edges << shift;
        blocks[0].heads |= heads << shift;
        blocks[1].edges = edges >> 1 >> (BLOCK - 1 - shift);
        blocks[1].heads = heads >> 1 >> (BLOCK - 1 - shift);
        self.len += count;
    }

    #[inline(always)]
    fn push_accents(&mut self) {
        if !self.accents.is_empty() {
            self.sort_and_push_accents();
        }
    }

    fn sort_and_push_accents(&mut self) {
        self.accents.sort_by_key(|accent| accent.combining_class());
        for index in 0..self.accents.len() {
            self.write(self.accents[index]);
        }
        self.accents.clear();
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(super) fn heads(&self) -> &[Head] {
        &self.heads
    }

    /// The eight bytes from `start`. Any beyond the end of the text are arbitrary.
    #[inline]
    pub(super) fn eight_bytes(&self, start: usize) -> u64 {
        u64::from_le_bytes(self.bytes[start..][..8].try_into().expect("eight bytes"))
    }

    /// Whether there is a byte at `offset`, and it is white space.
    #[inline]
    pub(super) fn is_space(&self, offset: usize) -> bool {
        self.bytes().get(offset).is_some_and(|&byte| byte <= b' ')
    }

    /// The bytes of the unit that starts at `start`.
    #[inline]
    pub(super) fn unit(&self, start: usize) -> Range<usize> {
        let mut index = start / BLOCK;
        let mut edges = self.blocks[index].edges & (u64::MAX - 1) << (start % BLOCK);
        while edges == 0 {
            index += 1;
            edges = self.blocks[index].edges;
        }
        start..index * BLOCK + edges.trailing_zeros() as usize
    }
}

pub(super) fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

#[inline(always)]
fn within(bytes: i8x32, first: u8, last: u8) -> i8x32 {
    bytes.simd_gt(i8x32::splat(first as i8 - 1)) & bytes.simd_lt(i8x32::splat(last as i8 + 1))
}
