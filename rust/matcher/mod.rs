//! Finds terms in a message, on word edges, in time linear in the message and the hits.
//!
//! A message is folded and cut into units (`folded`), and then searched once (`search`). A term is
//! a row of whole units, so `c++` and Chinese need no rules of their own.

mod alphabet;
mod folded;
mod prefilter;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use alphabet::{Alphabet, Kind, Letter};
pub use folded::Folded;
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

/// How many characters before and after itself a cue casts doubt on. It stops at a sentence's end.
pub type Reach = (usize, usize);

/// What the caller has to judge before it can trust the labels.
#[derive(Debug, PartialEq, Eq)]
pub struct Doubts {
    /// The labelled hits that start in the reach of a cue, and those cues.
    pub hits: Vec<Hit>,
    /// The labels that have no other hit.
    pub labels: Vec<u32>,
}

/// One spelling of a term, with all that a hit needs in one cache line.
#[derive(Clone, Copy)]
struct Pattern {
    term: u32,
    units: u32,
    first_label: u32,
    label_count: u32,
}

/// A pattern, and the byte offset of its end.
type Found = (Pattern, usize);

/// Threads share one matcher.
pub struct Matcher {
    searcher: Searcher,
    patterns: Vec<Pattern>,
    /// The labels of each term, one term after another.
    labels: Vec<u32>,
    cues: Vec<Reach>,
}

impl Matcher {
    /// The first terms are cues, one for each reach: words that may change what the terms near them
    /// mean. `alphabet` must have every character of the terms.
    pub fn new(terms: &[Term<'_>], cues: Vec<Reach>, alphabet: &Alphabet) -> Result<Self, String> {
        let (mut builder, mut buffer) = (Builder::default(), Folded::default());
        let (mut patterns, mut labels) = (Vec::new(), Vec::new());
        for (term, entry) in (0..).zip(terms) {
            let (first_label, label_count) = (labels.len() as u32, entry.labels.len() as u32);
            labels.extend(entry.labels);
            for spelling in &entry.spellings {
                let spelling = buffer
                    .fill(spelling, alphabet)
                    .ok_or("a character is unknown")?;
                if spelling.bytes().first().is_none_or(|&byte| byte <= b' ') {
                    return Err("a spelling must start with a visible character".into());
                }
                let units = builder.add(spelling, entry.is_prefix);
                patterns.push(Pattern {
                    term,
                    units,
                    first_label,
                    label_count,
                });
            }
        }
        let searcher = builder.build().map_err(|error| error.to_string())?;
        Ok(Self {
            searcher,
            patterns,
            labels,
            cues,
        })
    }

    /// Every hit, in order.
    pub fn hits(&self, text: &Folded) -> Vec<Hit> {
        tidy(
            self.find(text)
                .iter()
                .map(|found| locate(text, found))
                .collect(),
            text,
        )
    }

    /// The ascending labels of the terms that occur.
    pub fn labels(&self, text: &Folded) -> (Vec<u32>, Option<Doubts>) {
        let mut found = self.find(text);
        let cues = self.cues_among(text, &found);
        found.retain(|(pattern, _)| pattern.label_count > 0);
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
                let hit = locate(text, found);
                let opened = cues.partition_point(|(zone, _)| zone.start <= hit.start);
                let is_near = opened > 0 && hit.start < ends[opened - 1];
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

    fn find(&self, text: &Folded) -> Vec<Found> {
        let mut found = Vec::new();
        self.searcher.search(text, |pattern, end| {
            found.push((self.patterns[pattern], end))
        });
        found
    }

    fn labels_of(&self, found: &[Found]) -> Vec<u32> {
        let mut labels = Vec::with_capacity(found.len());
        let mut shared = Vec::new();
        for (pattern, _) in found {
            match pattern.label_count {
                1 => labels.push(self.labels[pattern.first_label as usize]),
                count => shared.push((pattern.first_label as usize, count as usize)),
            }
        }
        // A term with many labels is expanded once, however often it occurs.
        shared.sort_unstable();
        shared.dedup();
        for (first, count) in shared {
            labels.extend(&self.labels[first..][..count]);
        }
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// The cues, each with the bytes that it reaches, if there is any label to doubt.
    fn cues_among(&self, text: &Folded, found: &[Found]) -> Vec<(Range<usize>, Hit)> {
        if found.iter().all(|(pattern, _)| pattern.label_count == 0) {
            return Vec::new();
        }
        let mut cues: Vec<_> = found
            .iter()
            .filter_map(|found| {
                let &reach = self.cues.get(found.0.term as usize)?;
                let cue = locate(text, found);
                Some((zone(text.bytes(), cue, reach), cue))
            })
            .collect();
        cues.sort_by_key(|(zone, _)| zone.start);
        cues
    }
}

fn locate(text: &Folded, &(pattern, end): &Found) -> Hit {
    let start = (0..pattern.units).fold(end, |edge, _| text.unit_before(edge));
    Hit {
        start,
        end,
        term: pattern.term,
    }
}

fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

fn zone(text: &[u8], cue: Hit, (before, after): Reach) -> Range<usize> {
    let back = (0..cue.start)
        .rev()
        .filter(|&at| starts_character(text[at]));
    let mut ahead = (cue.end..text.len())
        .filter(|&at| starts_character(text[at]))
        .enumerate();
    let end = ahead.find(|&(count, at)| {
        count == after || matches!(text[at..], [b'.' | b'!' | b'?', b' ', ..])
    });
    back.take(before).last().unwrap_or(cue.start)..end.map_or(text.len(), |(_, at)| at)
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
