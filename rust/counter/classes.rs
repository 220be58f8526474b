//! The character classes that the split patterns tell apart.

use super::data::Data;

/// One class, or a union of them.
pub type Class = u8;

pub const SYMBOL: Class = 1;
pub const UPPER: Class = 1 << 1;
pub const LOWER: Class = 1 << 2;
pub const CASELESS: Class = 1 << 3;
pub const MARK: Class = 1 << 4;
pub const NUMBER: Class = 1 << 5;
pub const SPACE: Class = 1 << 6;
pub const LETTER: Class = UPPER | LOWER | CASELESS;

/// The class number of each code point. It comes from the data file and not from `char`'s methods,
/// which follow a later Unicode than tiktoken does.
pub struct Classes(Vec<u8>);

impl Classes {
    pub fn new(data: &Data) -> Option<Self> {
        let mut numbers = vec![0; char::MAX as usize + 1];
        let mut end = numbers.len();
        for (start, number) in data.class_runs().rev() {
            // Most pages hold only zeros, and cost no memory while they are never written.
            if number != 0 {
                numbers.get_mut(start..end)?.fill(number);
            }
            end = start;
        }
        Some(Self(numbers))
    }

    #[inline(always)]
    pub fn of(&self, character: char) -> Class {
        SYMBOL.wrapping_shl(self.0[character as usize].into())
    }
}
