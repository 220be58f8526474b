//! A bounded list that costs nothing to make: allocating or zeroing one would outweigh a short count.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

pub struct Stack<T: Copy, const CAPACITY: usize> {
    /// The first `length` are initialised.
    items: [MaybeUninit<T>; CAPACITY],
    length: usize,
}

impl<T: Copy, const CAPACITY: usize> Stack<T, CAPACITY> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            items: [const { MaybeUninit::uninit() }; CAPACITY],
            length: 0,
        }
    }

    /// Sets the item at `index`, which may be one past the last.
    #[inline(always)]
    pub fn put(&mut self, index: usize, item: T) -> &mut T {
        assert!(index <= self.length);
        let item = self.items[index].write(item);
        self.length = self.length.max(index + 1);
        item
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.put(self.length, item);
    }

    #[inline(always)]
    pub fn extend(&mut self, items: impl Iterator<Item = T>) {
        let mut length = self.length;
        for item in items {
            self.items[length].write(item);
            length += 1;
        }
        self.length = length;
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }
}

impl<T: Copy, const CAPACITY: usize> Deref for Stack<T, CAPACITY> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: these items were written.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr().cast(), self.length) }
    }
}

impl<T: Copy, const CAPACITY: usize> DerefMut for Stack<T, CAPACITY> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: these items were written.
        unsafe { std::slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), self.length) }
    }
}
