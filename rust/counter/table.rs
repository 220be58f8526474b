//! Fixed-size tables that are read at random.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

/// 2^64 over the golden ratio: multiplying by it spreads a key into the high bits.
pub const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

/// Which of `size` places, a power of two, a key belongs in.
#[inline(always)]
pub fn place(key: u64, size: usize) -> usize {
    (key.wrapping_mul(MIX) >> (u64::BITS - size.ilog2())) as usize
}

#[cfg_attr(target_os = "linux", repr(align(0x20_0000)))]
struct HugePages<T>(T);

/// A table that, if it is large enough and the system allows, sits on huge pages: faulting in small ones makes loading
/// an encoding take half as long again.
pub struct Table<T, const SIZE: usize>(Box<HugePages<[T; SIZE]>>);

impl<T, const SIZE: usize> Table<T, SIZE> {
    pub fn new(entry: impl Fn() -> T) -> Self {
        let mut memory = Box::<HugePages<[T; SIZE]>>::new_uninit();
        #[cfg(target_os = "linux")]
        if size_of::<[T; SIZE]>() >= align_of_val(&*memory) {
            advise_huge_pages(&mut memory);
        }
        // SAFETY: the array is all of the value, and each of its entries is written.
        unsafe {
            let entries = (&raw mut (*memory.as_mut_ptr()).0).cast::<T>();
            (0..SIZE).for_each(|at| entries.add(at).write(entry()));
            Self(memory.assume_init())
        }
    }
}

#[cfg(target_os = "linux")]
fn advise_huge_pages<T>(memory: &mut MaybeUninit<HugePages<T>>) {
    use std::ffi::{c_int, c_void};

    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
    }
    // SAFETY: the range is ours, and this advice never changes its contents. A refusal only costs speed.
    unsafe {
        madvise(
            memory.as_mut_ptr().cast(),
            size_of_val(memory),
            MADV_HUGEPAGE,
        )
    };
}

impl<T, const SIZE: usize> Deref for Table<T, SIZE> {
    type Target = [T; SIZE];

    fn deref(&self) -> &Self::Target {
        &self.0.0
    }
}

impl<T, const SIZE: usize> DerefMut for Table<T, SIZE> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0.0
    }
}

/// A smaller table, built on the heap.
pub fn boxed<T, const SIZE: usize>(entry: impl FnMut() -> T) -> Box<[T; SIZE]> {
    let entries: Box<[T]> = std::iter::repeat_with(entry).take(SIZE).collect();
    entries.try_into().ok().expect("there are SIZE entries")
}
