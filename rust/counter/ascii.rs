//! Classifies 64 bytes at once, into one bit a byte for each kind of ASCII character.

pub const BLOCK: usize = 64;

/// A block, and room to read 16 bytes from any place in it.
pub type Window = [u8; BLOCK + 16];

/// The start of `text`, or a copy of it padded with zeros.
#[inline(always)]
pub fn window<'a>(text: &'a [u8], copy: &'a mut Option<Window>) -> &'a Window {
    text.first_chunk().unwrap_or_else(|| {
        let copy = copy.insert([0; _]);
        copy[..text.len()].copy_from_slice(text);
        copy
    })
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Ascii {
    pub upper: u64,
    pub lower: u64,
    pub digits: u64,
    /// All white space, blanks and line breaks included.
    pub spaces: u64,
    pub blanks: u64,
    pub breaks: u64,
    pub slashes: u64,
    pub apostrophes: u64,
    /// The bytes of other characters: all of them, and those after each one's first.
    pub wide: u64,
    pub trailing: u64,
    /// The first bytes of three-byte characters.
    pub triples: u64,
}

impl Ascii {
    #[inline(always)]
    pub fn scan(window: &Window) -> Self {
        let block = window.first_chunk().expect("a window holds a block");
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { scan_avx2(block) };
        }
        scan_portable(block)
    }

    /// `within(low, high)` marks the bytes in that range.
    #[inline(always)]
    fn from_ranges(within: impl Fn(u8, u8) -> u64) -> Self {
        let blanks = within(b' ', b' ');
        Self {
            upper: within(b'A', b'Z'),
            lower: within(b'a', b'z'),
            digits: within(b'0', b'9'),
            spaces: within(b'\t', b'\r') | blanks,
            blanks,
            breaks: within(b'\n', b'\n') | within(b'\r', b'\r'),
            slashes: within(b'/', b'/'),
            apostrophes: within(b'\'', b'\''),
            wide: within(0x80, 0xFF),
            trailing: within(0x80, 0xBF),
            triples: within(0xE0, 0xEF),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn scan_avx2(block: &[u8; BLOCK]) -> Ascii {
    use std::arch::x86_64::*;

    // SAFETY: the two types have the same size, and any bits are valid in both.
    let [front, back] = unsafe { std::mem::transmute::<[u8; BLOCK], [__m256i; 2]>(*block) };
    Ascii::from_ranges(|low, high| {
        let within = |bytes| {
            let offsets = _mm256_sub_epi8(bytes, _mm256_set1_epi8(low as i8));
            let clamped = _mm256_min_epu8(offsets, _mm256_set1_epi8((high - low) as i8));
            u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(offsets, clamped)) as u32)
        };
        within(front) | within(back) << 32
    })
}

/// Transposes the block into one word for each bit of a byte, and compares 64 bytes in each step.
#[cfg_attr(target_arch = "x86_64", cold)]
fn scan_portable(block: &[u8; BLOCK]) -> Ascii {
    const LOW_BITS: u64 = u64::from_ne_bytes([1; 8]);
    /// Multiplying by this moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let mut planes = [0; 8];
    for (index, &word) in block.as_chunks().0.iter().enumerate() {
        for (bit, plane) in planes.iter_mut().enumerate() {
            let bits = (u64::from_le_bytes(word) >> bit) & LOW_BITS;
            *plane |= (bits.wrapping_mul(GATHER) >> 56) << (8 * index);
        }
    }
    Ascii::from_ranges(
        #[inline(always)]
        |low, high| {
            let (mut at_least, mut at_most) = (u64::MAX, u64::MAX);
            for (bit, plane) in planes.into_iter().enumerate() {
                at_least = if low >> bit & 1 == 1 {
                    at_least & plane
                } else {
                    at_least | plane
                };
                at_most = if high >> bit & 1 == 1 {
                    at_most | !plane
                } else {
                    at_most & !plane
                };
            }
            at_least & at_most
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_classifies_every_byte_in_every_place() {
        for first in 0..=u8::MAX {
            let block: Window =
                std::array::from_fn(|at| first.wrapping_add(37u8.wrapping_mul(at as u8)));
            let expected = Ascii::from_ranges(|low, high| {
                let places = (0..BLOCK).filter(|&at| (low..=high).contains(&block[at]));
                places.map(|at| 1 << at).sum()
            });
            assert_eq!(Ascii::scan(&block), expected);
            assert_eq!(scan_portable(block.first_chunk().unwrap()), expected);
        }
    }
}
