//! Folded text, cut into units: a word, a run of white space, or one other character with its marks.

use wide::i8x32;

use super::alphabet::{Alphabet, Kind, Letter};
use super::prefilter::{hash, ones};

const LANES: usize = 32;
const BLOCK: usize = u64::BITS as usize;
const DOT_ABOVE: [u8; 4] = [0xCC, 0x87, 0, 0];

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
        let mut rest = text.chars();
        while let Some(first) = rest.as_str().as_bytes().first() {
            if first.is_ascii() {
                self.push_accents();
                let taken = self.push_ascii(rest.as_str().as_bytes());
                rest = rest.as_str()[taken..].chars();
                continue;
            }
            let letters = alphabet.letters(rest.next()?)?;
            self.reserve(4 * (self.accents.len() + letters.len()) + rest.as_str().len());
            for &letter in letters {
                if letter.combining_class == 0 {
                    self.push_accents();
                    self.push(letter);
                } else {
                    self.accents.push(letter);
                }
            }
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
                Head { start: base + bit, hash: hash(unit & UNIT_MASKS[edges as usize % 128]) }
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
        let bytes = i8x32::new(chunk.map(|byte| byte as i8));
        let count = bytes.to_bitmask().trailing_zeros();
        if count == 0 {
            return 0;
        }
        let lower = bytes | (within(bytes, b'A', b'Z') & i8x32::splat(0x20));
        let words = (within(lower, b'a', b'z') | within(lower, b'0', b'9')).to_bitmask();
        let spaces = lower.simd_lt(i8x32::splat(0x21)).to_bitmask();
        let inside = words & (words << 1 | u32::from(self.in_word))
            | spaces & (spaces << 1 | u32::from(self.in_space));
        let edges = !inside & u32::MAX >> (u32::BITS - count);
        self.in_word = words >> (count - 1) & 1 == 1;
        self.in_space = spaces >> (count - 1) & 1 == 1;

        self.bytes[self.len..][..LANES].copy_from_slice(&lower.to_array().map(|byte| byte as u8));
        let (index, shift) = (self.len / BLOCK, self.len % BLOCK);
        let (edges, heads) = (u64::from(edges), u64::from(edges & !spaces));
        self.blocks[index].edges |= edges << shift;
        self.blocks[index].heads |= heads << shift;
        self.blocks[index + 1] = Block {
            edges: edges >> 1 >> (BLOCK - 1 - shift),
            heads: heads >> 1 >> (BLOCK - 1 - shift),
        };
        self.len += count as usize;
        count as usize
    }

    #[inline(always)]
    fn push(&mut self, letter: Letter) {
        let is_mark = letter.kind == Kind::Mark;
        let is_space = letter.kind == Kind::Space;
        let in_word = (letter.kind == Kind::Word) | (is_mark & self.in_word);
        let inside =
            (in_word & self.in_word) | (is_space & self.in_space) | (is_mark & !self.in_space);
        let block = &mut self.blocks[self.len / BLOCK];
        block.edges |= u64::from(!inside) << (self.len % BLOCK);
        block.heads |= u64::from(!inside & !is_space) << (self.len % BLOCK);
        self.bytes[self.len..][..4].copy_from_slice(&letter.utf8);
        self.len += usize::from(letter.len);
        (self.in_word, self.in_space) = (in_word, is_space);
    }

    #[inline(always)]
    fn push_accents(&mut self) {
        if !self.accents.is_empty() {
            self.sort_and_push_accents();
        }
    }

    fn sort_and_push_accents(&mut self) {
        self.accents.sort_by_key(|accent| accent.combining_class);
        // A decomposed İ leaves a dot on the i that has one already.
        let dotted = self.accents[0].utf8 == DOT_ABOVE && self.bytes().ends_with(b"i");
        for index in usize::from(dotted)..self.accents.len() {
            self.push(self.accents[index]);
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

    /// The unit that starts at `start`, with any white space as one space, and where it ends.
    #[inline]
    pub(super) fn unit(&self, start: usize) -> (&[u8], usize) {
        let mut index = start / BLOCK;
        let mut edges = self.blocks[index].edges & (u64::MAX - 1) << (start % BLOCK);
        while edges == 0 {
            index += 1;
            edges = self.blocks[index].edges;
        }
        let end = index * BLOCK + edges.trailing_zeros() as usize;
        let unit = &self.bytes[start..end];
        (if unit[0] <= b' ' { b" " } else { unit }, end)
    }

    /// The start of the unit that ends at `end`.
    pub(super) fn unit_before(&self, end: usize) -> usize {
        let mut index = end / BLOCK;
        let mut edges = self.blocks[index].edges & !(u64::MAX << (end % BLOCK));
        while edges == 0 {
            index -= 1;
            edges = self.blocks[index].edges;
        }
        index * BLOCK + edges.ilog2() as usize
    }
}

#[inline(always)]
fn within(bytes: i8x32, first: u8, last: u8) -> i8x32 {
    bytes.simd_gt(i8x32::splat(first as i8 - 1)) & bytes.simd_lt(i8x32::splat(last as i8 + 1))
}
