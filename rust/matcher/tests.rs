use super::*;

/// Enough of an alphabet for these tests. The real one is checked from Python.
fn alphabet() -> &'static Alphabet {
    static ALPHABET: Alphabet = Alphabet::empty();
    let word = |letter| Letter::new(letter, Kind::Word, 0);
    let accent = |mark, class| Letter::new(mark, Kind::Mark, class);
    for (character, letters) in [
        ('é', vec![word('e'), accent('\u{301}', 230)]),
        ('\u{301}', vec![accent('\u{301}', 230)]),
        ('\u{323}', vec![accent('\u{323}', 220)]),
        ('ß', vec![word('s'), word('s')]),
        ('Ж', vec![word('ж')]),
        ('ж', vec![word('ж')]),
        ('退', vec![Letter::new('退', Kind::Single, 0)]),
        ('\u{a0}', vec![Letter::new(' ', Kind::Space, 0)]),
        ('\u{ad}', vec![]),
    ] {
        ALPHABET.teach(character, letters);
    }
    &ALPHABET
}

/// Term `n` has the label `n`, unless it is a cue. A final `*` makes a prefix.
fn matcher(cues: &[(usize, usize)], written: &[&str]) -> Matcher {
    let labels: Vec<u32> = (0..written.len() as u32).collect();
    let terms: Vec<Term<'_>> = (written.iter().enumerate())
        .map(|(index, text)| Term {
            spellings: vec![text.trim_end_matches('*')],
            is_prefix: text.ends_with('*'),
            labels: if index < cues.len() {
                &[]
            } else {
                &labels[index..=index]
            },
        })
        .collect();
    let cue = |&(before, after)| Cue {
        before,
        after,
        only_after: Some(vec!["please".into()]),
    };
    Matcher::new(&terms, cues.iter().map(cue).collect(), alphabet()).unwrap()
}

fn fold(text: &str) -> Folded {
    let mut folded = Folded::default();
    folded.fill(text, alphabet()).unwrap();
    folded
}

type Case = (
    &'static [&'static str],
    &'static str,
    &'static [(usize, usize, u32)],
);

const CASES: &[Case] = &[
    (&["hi"], "this HI high", &[(5, 7, 0)]),
    (
        &["c++", ".net"],
        "C++17 asp.net .network",
        &[(0, 3, 0), (9, 13, 1)],
    ),
    (
        &["a b", "b c", "b"],
        "a \t b\nc",
        &[(0, 5, 0), (4, 5, 2), (4, 7, 1)],
    ),
    (&["a b c d e", "b c d f"], "a b c d f", &[(2, 9, 1)]),
    (
        &["sub*", "a long*"],
        "unsub subs a longer",
        &[(6, 10, 0), (11, 19, 1)],
    ),
    (&["abcdefghij"], "abcdefghix abcdefghij", &[(11, 21, 0)]),
    (
        &["a a a b", "a a*", "ab*"],
        "a a a abc",
        &[(0, 3, 1), (2, 5, 1), (4, 9, 1), (6, 9, 2)],
    ),
    (
        &["a+", "a +", "a "],
        "a+ a  + a",
        &[(0, 2, 0), (3, 6, 2), (3, 7, 1)],
    ),
    (&["can"], "can't can", &[(6, 9, 0)]),
    (&["cafe", "café"], "café", &[(0, 5, 1)]),
    (&["e\u{323}\u{301}"], "é\u{323}", &[(0, 3, 0)]),
    (&["strasse"], "stra\u{ad}ße", &[(0, 7, 0)]),
    (
        &["退", "x", "жж"],
        "退x退 Жж\u{a0}жжж",
        &[(0, 1, 0), (1, 2, 1), (2, 3, 0), (4, 6, 2)],
    ),
    (&[], "anything", &[]),
];

#[test]
fn cases_hold_at_every_offset_in_a_block() {
    for (terms, text, expected) in CASES {
        let matcher = matcher(&[], terms);
        for (padding, count) in [" ", "-", "\u{a0}"]
            .into_iter()
            .flat_map(|pad| (0..140).map(move |n| (pad, n)))
        {
            let hits = matcher.hits(&fold(&(padding.repeat(count) + text)));
            let hits: Vec<_> = hits
                .iter()
                .map(|hit| (hit.start - count, hit.end - count, hit.term))
                .collect();
            assert_eq!(hits, *expected, "{text:?} after {count} of {padding:?}");
        }
    }
}

#[test]
fn a_buffer_keeps_nothing_of_its_last_text() {
    let mut buffer = fold(&"abc ".repeat(100));
    assert_eq!(
        matcher(&[], &["ab", "abc"])
            .labels(buffer.fill("ab", alphabet()).unwrap())
            .0,
        [0]
    );
}

#[test]
fn an_unknown_character_is_reported() {
    assert!(alphabet().lacks('ø'));
    assert!(Folded::default().fill("aø", alphabet()).is_none());
}

#[test]
fn a_cue_casts_doubt_only_on_labels_that_occur_nowhere_else() {
    let matcher = matcher(&[(0, 6)], &["no", "tea", "jam"]);
    let doubted = |text| matcher.labels(&fold(text)).1.map(|doubts| doubts.labels);
    assert_eq!(doubted("jam, no tea"), Some(vec![1]));
    assert_eq!(doubted("tea, no tea"), None);
    assert_eq!(doubted("please no tea"), Some(vec![1]));
    assert_eq!(doubted("we have no tea"), None);
    assert_eq!(doubted("no. tea"), None);
    assert_eq!(doubted("no more hot tea"), None);
}
