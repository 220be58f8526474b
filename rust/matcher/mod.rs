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

pub use alphabet::{Alphabet, Kind, Letter};
pub use folded::Folded;
use search::{Builder, Found, Searcher};

/// Something to look for.
pub struct Term<'a> {
    pub spellings: Vec<&'a str>,
    /// Whether the last word of a spelling may go on.
    pub is_prefix: bool,
    pub labels: &'a [u32],
}

/// An occurrence of a term. The offsets count characters of the folded text, as Python does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub start: usize,
    pub end: usize,
    pub term: u32,
}

/// The first `count` terms are cues: words that may change what the terms near them mean.
#[derive(Clone, Copy)]
pub struct Cues {
    pub count: u32,
    /// How many characters away a hit may start, and still be near.
    pub reach: usize,
}

struct Pattern {
    term: u32,
    units: u32,
}

/// Threads share one matcher.
pub struct Matcher {
    searcher: Searcher,
    patterns: Vec<Pattern>,
    /// The labels of term `t` are `labels[label_starts[t]..label_starts[t + 1]]`.
    labels: Vec<u32>,
    label_starts: Vec<usize>,
    cues: Cues,
}

impl Matcher {
    /// `alphabet` must have every character of the terms.
    pub fn new(terms: &[Term<'_>], cues: Cues, alphabet: &Alphabet) -> Result<Self, String> {
        let (mut builder, mut buffer) = (Builder::default(), Folded::default());
        let (mut patterns, mut labels, mut label_starts) = (Vec::new(), Vec::new(), vec![0]);
        for (term, entry) in (0..).zip(terms) {
            for spelling in &entry.spellings {
                let spelling = buffer
                    .fill(spelling, alphabet)
                    .ok_or("a character is unknown")?;
                if spelling.bytes().first().is_none_or(|&byte| byte <= b' ') {
                    return Err("a spelling must start with a visible character".into());
                }
                patterns.push(Pattern {
                    term,
                    units: builder.add(spelling, entry.is_prefix),
                });
            }
            labels.extend(entry.labels);
            label_starts.push(labels.len());
        }
        let searcher = builder.build().map_err(|error| error.to_string())?;
        Ok(Self {
            searcher,
            patterns,
            labels,
            label_starts,
            cues,
        })
    }

    /// Every hit, in order.
    pub fn hits(&self, text: &Folded) -> Vec<Hit> {
        self.locate(text, &self.find(text))
    }

    /// The ascending labels of the terms that occur, and the cues that are near one of them.
    pub fn labels(&self, text: &Folded) -> (Vec<u32>, Vec<Hit>) {
        let found = self.find(text);
        let mut terms: Vec<u32> = found
            .iter()
            .map(|found| self.patterns[found.pattern].term)
            .collect();
        // A term is expanded once, however often it occurs and however many labels it has.
        terms.sort_unstable();
        terms.dedup();
        let mut labels: Vec<u32> = Vec::with_capacity(terms.len());
        for &term in &terms {
            labels.extend(self.labels_of(term));
        }
        labels.sort_unstable();
        labels.dedup();
        let has_cue = !labels.is_empty() && terms[0] < self.cues.count;
        (
            labels,
            if has_cue {
                self.near_cues(text, &found)
            } else {
                Vec::new()
            },
        )
    }

    fn find(&self, text: &Folded) -> Vec<Found> {
        let mut all = Vec::new();
        self.searcher.search(text, |found| all.push(found));
        all
    }

    fn labels_of(&self, term: u32) -> &[u32] {
        &self.labels[self.label_starts[term as usize]..self.label_starts[term as usize + 1]]
    }

    fn near_cues(&self, text: &Folded, found: &[Found]) -> Vec<Hit> {
        let mut hits = self.locate(text, found);
        let labelled = hits
            .iter()
            .filter(|hit| !self.labels_of(hit.term).is_empty());
        let starts: Vec<usize> = labelled.map(|hit| hit.start).collect();
        let before = |offset| starts.partition_point(|&start| start < offset);
        let Cues { count, reach } = self.cues;
        hits.retain(|hit| {
            hit.term < count && before(hit.start.saturating_sub(reach)) < before(hit.end + reach)
        });
        hits
    }

    fn locate(&self, text: &Folded, found: &[Found]) -> Vec<Hit> {
        let mut hits: Vec<Hit> = found
            .iter()
            .map(|&Found { pattern, end }| {
                let Pattern { term, units } = self.patterns[pattern];
                let start = (0..units).fold(end, |edge, _| text.unit_before(edge));
                Hit { start, end, term }
            })
            .collect();
        hits.sort();
        hits.dedup();
        if !text.bytes().is_ascii() {
            count_in_characters(&mut hits, text.bytes());
        }
        hits
    }
}

/// Turns the byte offsets of sorted hits into character offsets.
fn count_in_characters(hits: &mut [Hit], text: &[u8]) {
    let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
    let (mut bytes, mut characters) = (0, 0);
    for hit in hits {
        characters += count(&text[bytes..hit.start]);
        bytes = hit.start;
        (hit.start, hit.end) = (characters, characters + count(&text[hit.start..hit.end]));
    }
}
