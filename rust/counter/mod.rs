//! Exact byte-pair token counts.

/// Counts the tokens of one encoding. Threads share one counter.
pub struct Counter;

impl Counter {
    /// Opens the data file of the encoding called `name`.
    pub fn new(_name: &str, _data: &[u8]) -> Result<Self, String> {
        Err("no encoding is built in yet".into())
    }

    pub fn count(&self, _text: &str) -> usize {
        unreachable!("no counter can be made yet")
    }
}
