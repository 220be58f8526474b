//! Finds terms in a message, on word edges, in time linear in the message and the hits.
//!
//! A message is folded and cut into units (`folded`), and then searched once (`search`). A term is
//! a row of whole units, so `c++` and Chinese need no rules of their own.

mod alphabet;
mod automaton;
mod cues;
mod folded;
mod prefilter;
mod search;
#[cfg(test)]
mod tests;
mod trie;

use std::ops::Range;

pub use alphabet::{Alphabet, Kind, Letter};
pub use cues::Cue;
pub use folded::Folded;
use folded::starts_character;
use prefilter::ones;
use search::{Builder, Searcher};

/// Something to look for.
pub struct Term<'a> {
    pub spellings: Vec<&'a str>,
    /// Whether the last word of a spelling may go on.
    pub is_prefix: bool,
    pub labels: &'a [u32],
}

/// An occurrence of a term. In results, offsets count characters of the folded text, as Python does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub start: usize,
    pub end: usize,
    pub term: u32,
}

/// What the caller has to judge before it can trust the labels.
#[derive(Debug, PartialEq, Eq)]
pub struct Doubts {
    /// The labelled hits that start in the reach of a cue, and those cues.
    pub hits: Vec<Hit>,
    /// The labels that have no other hit.
    pub labels: Vec<u32>,
}

/// A term, and where its labels are.
#[derive(Clone, Copy)]
struct Meaning {
    term: u32,
    /// The label if there is only one, or else the index of the first.
    label: u32,
    label_count: u32,
}

/// A term, and the bytes that it covers.
type Found = (Meaning, Range<usize>);

/// Threads share one matcher.
pub struct Matcher {
    searcher: Searcher<Meaning>,
    /// The labels of the terms that have several, one term after another.
    labels: Vec<u32>,
    /// One more than the highest label.
    label_limit: usize,
    cues: Vec<Cue>,
}

impl Matcher {
    /// The first terms are those of the `cues`. `alphabet` must have every character of the terms.
    pub fn new(terms: &[Term<'_>], cues: Vec<Cue>, alphabet: &Alphabet) -> Result<Self, String> {
        let (mut builder, mut buffer) = (Builder::new(), Folded::default());
        let mut labels = Vec::new();
        for (term, entry) in (0..).zip(terms) {
            let meaning = Meaning {
                term,
                label: match entry.labels {
                    &[only] => only,
                    several => {
                        labels.extend(several);
                        (labels.len() - several.len()) as u32
                    }
                },
                label_count: entry.labels.len() as u32,
            };
            for spelling in &entry.spellings {
                let spelling = buffer
                    .fill(spelling, alphabet)
                    .ok_or("a character is unknown")?;
                if spelling.bytes().first().is_none_or(|&byte| byte <= b' ') {
                    return Err("a spelling must start with a visible character".into());
                }
                builder.add(spelling, entry.is_prefix, meaning);
            }
        }
        Ok(Self {
            searcher: builder.build(),
            label_limit: terms
                .iter()
                .flat_map(|term| term.labels)
                .max()
                .map_or(0, |&label| label as usize + 1),
            labels,
            cues,
        })
    }

    /// Every hit, in order.
    pub fn hits(&self, text: &Folded) -> Vec<Hit> {
        tidy(
            self.searcher.search(text).iter().map(locate).collect(),
            text,
        )
    }

    /// The ascending labels of the terms that occur.
    pub fn labels(&self, text: &Folded) -> (Vec<u32>, Option<Doubts>) {
        let mut found = self.searcher.search(text);
        if found.iter().all(|(meaning, _)| meaning.label_count == 0) {
            return (Vec::new(), None);
        }
        let cues = self.cues_among(text, &found);
        if cues.is_empty() {
            return (self.labels_of(&found), None);
        }

        // The zones' starts ascend, and so do these running maxima of their ends.
        let mut furthest = 0;
        let ends: Vec<usize> = cues
            .iter()
            .map(|(zone, _)| {
                furthest = zone.end.max(furthest);
                furthest
            })
            .collect();
        let mut hits = Vec::new();
        let near: Vec<Found> = found
            .extract_if(.., |found| {
                let hit = locate(found);
                let opened = cues.partition_point(|(zone, _)| zone.start <= hit.start);
                let is_near = found.0.label_count > 0 && opened > 0 && hit.start < ends[opened - 1];
                hits.extend(is_near.then_some(hit));
                is_near
            })
            .collect();
        let mut labels = self.labels_of(&found);
        let mut doubtful = self.labels_of(&near);
        doubtful.retain(|label| labels.binary_search(label).is_err());
        if doubtful.is_empty() {
            return (labels, None);
        }
        labels.extend(&doubtful);
        labels.sort();

        hits.sort();
        let before = |offset| hits.partition_point(|hit| hit.start < offset);
        let reaching = cues
            .iter()
            .filter(|(zone, _)| before(zone.start) < before(zone.end));
        let hits = reaching
            .map(|&(_, cue)| cue)
            .chain(hits.iter().copied())
            .collect();
        (
            labels,
            Some(Doubts {
                hits: tidy(hits, text),
                labels: doubtful,
            }),
        )
    }

    fn labels_of(&self, found: &[Found]) -> Vec<u32> {
        let mut labels = Vec::with_capacity(found.len());
        let mut shared = Vec::new();
        for (meaning, _) in found {
            match meaning.label_count {
                0 => {}
                1 => labels.push(meaning.label),
                count => shared.push((meaning.label as usize, count as usize)),
            }
        }
        // A term with many labels is expanded once, however often it occurs.
        shared.sort_unstable();
        shared.dedup();
        for (first, count) in shared {
            labels.extend(&self.labels[first..][..count]);
        }
        sort_and_dedup(&mut labels, self.label_limit);
        labels
    }

    /// The cues, each with the bytes that it reaches.
    fn cues_among(&self, text: &Folded, found: &[Found]) -> Vec<(Range<usize>, Hit)> {
        let mut cues: Vec<_> = found
            .iter()
            .filter_map(|found| {
                let cue = self.cues.get(found.0.term as usize)?;
                Some((cue.zone(text.bytes(), &found.1)?, locate(found)))
            })
            .collect();
        cues.sort_by_key(|(zone, _)| zone.start);
        cues
    }
}

fn locate((meaning, bytes): &Found) -> Hit {
    Hit {
        start: bytes.start,
        end: bytes.end,
        term: meaning.term,
    }
}

/// Many labels are put in order through a bitmap, which is faster than comparing them.
fn sort_and_dedup(labels: &mut Vec<u32>, limit: usize) {
    if labels.len() < 8 + limit / 256 {
        labels.sort_unstable();
        return labels.dedup();
    }
    let mut bitmap = vec![0u64; limit.div_ceil(64)];
    for label in labels.drain(..) {
        bitmap[label as usize / 64] |= 1 << (label % 64);
    }
    for (index, &bits) in bitmap.iter().enumerate() {
        labels.extend(ones(bits).map(|bit| (index * 64 + bit) as u32));
    }
}

/// Sorts the hits, and turns their byte offsets into character offsets.
fn tidy(mut hits: Vec<Hit>, text: &Folded) -> Vec<Hit> {
    hits.sort();
    hits.dedup();
    let text = text.bytes();
    if !hits.is_empty() && !text.is_ascii() {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| starts_character(byte)).count();
        let (mut bytes, mut characters) = (0, 0);
        for hit in &mut hits {
            characters += count(&text[bytes..hit.start]);
            bytes = hit.start;
            (hit.start, hit.end) = (characters, characters + count(&text[hit.start..hit.end]));
        }
    }
    hits
}
