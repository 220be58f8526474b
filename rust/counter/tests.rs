//! Checks the fast paths against the plain ones. The Python suite checks the whole against tiktoken.

use super::ascii::{Ascii, window};
use super::block::bits;
use super::*;

const ENCODINGS: [(&str, &[u8]); 2] = [
    (
        "o200k_base",
        include_bytes!("../../python/cyrrus/tokens/data/o200k_base.bin"),
    ),
    (
        "cl100k_base",
        include_bytes!("../../python/cyrrus/tokens/data/cl100k_base.bin"),
    ),
];
const ATOMS: &str = "a|s|A|S|é|É|ǅ|ʰ|中|国|の|한|𝐀|\u{301}|\u{e31}|0|٣| |  |\t|\n|\r|\u{a0}|\u{3000}|.|/|'|\0|’|😀|'s|'Re|'ſ";

/// Texts made of a few atoms each, so that rare sequences of those come up.
fn tangles(count: usize) -> impl Iterator<Item = String> {
    let atoms: Vec<_> = ATOMS.split('|').collect();
    let mut state = 1u64;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(table::MIX).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    (0..count).map(move |_| {
        let few: Vec<_> = (0..2 + below(8))
            .map(|_| atoms[below(atoms.len())])
            .collect();
        (0..below(90)).map(|_| few[below(few.len())]).collect()
    })
}

fn pieces<'a>(splitter: &Splitter, mut text: &'a str) -> impl Iterator<Item = &'a str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at((!text.is_empty()).then(|| splitter.first_piece(text))?);
        Some(piece)
    })
}

#[test]
fn a_block_splits_as_one_piece_at_a_time_does() {
    const TEXTS: usize = 200_000;
    for (name, data) in ENCODINGS {
        let splitter = Counter::new(name, data).unwrap().splitter;
        let mut checked = 0;
        for text in tangles(TEXTS) {
            let ascii = Ascii::scan(window(text.as_bytes(), &mut None));
            let (mut expected, mut start) = (pieces(&splitter, &text), 0);
            for end in bits(splitter.piece_ends(&text, ascii)) {
                assert_eq!(Some(&text[start..end]), expected.next(), "{name}: {text:?}");
                (start, checked) = (end, checked + 1);
            }
        }
        assert!(checked > TEXTS, "blocks split off only {checked} pieces");
    }
}

#[test]
fn caches_cuts_and_queues_change_no_count() {
    for (name, data) in ENCODINGS {
        let counter = Counter::new(name, data).unwrap();
        let all: String = tangles(5_000).collect();
        for text in tangles(5_000).chain([all]) {
            let merged = pieces(&counter.splitter, &text)
                .map(|piece| merge_many(&counter.vocabulary, piece));
            assert_eq!(
                counter.count(&text),
                merged.sum::<usize>(),
                "{name}: {text:?}"
            );
        }
    }
}

#[test]
fn threads_that_fight_over_a_line_never_read_a_torn_entry() {
    let cache = Cache::<2, 3, 2>::new();
    // Any first half with any second half is a key too, with another count.
    let key = |count: u8| ShortKey::new([[count / 4; 8], [count % 4; 8]].as_flattened(), 16);
    let hits = |stride: usize| {
        let mut hits = 0;
        for count in (1..16).cycle().step_by(stride).take(500_000) {
            cache.insert(&key(count), count);
            let other = count % 15 + 1;
            for count in [count, other] {
                if let Some(found) = cache.get(&key(count)) {
                    assert_eq!(found, usize::from(count));
                    hits += 1;
                }
            }
        }
        hits
    };
    std::thread::scope(|scope| {
        for thread in [1, 2, 4].map(|stride| scope.spawn(move || hits(stride))) {
            assert!(thread.join().unwrap() > 0);
        }
    });
}
