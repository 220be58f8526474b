//! Reads an encoding's data file, whose layout scripts/generate_encodings.py describes.

/// A token's number. Lower ranks merge first.
pub type Rank = u32;
pub const RANK_BITS: u32 = 18;
/// Above every real rank.
pub const NO_RANK: Rank = (1 << RANK_BITS) - 1;

pub struct Data<'a> {
    class_runs: &'a [[u8; 4]],
    /// The byte that each of the first 256 tokens stands for.
    pub single_bytes: &'a [u8; 256],
    merges: &'a [[[u8; 4]; 2]],
}

impl<'a> Data<'a> {
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let (runs, rest) = file.split_first_chunk()?;
        let runs_size = (u32::from_le_bytes(*runs) as usize).checked_mul(4)?;
        let (class_runs, rest) = rest.split_at_checked(runs_size)?;
        let (single_bytes, merges) = rest.split_first_chunk()?;
        let data = Self {
            class_runs: class_runs.as_chunks().0,
            single_bytes,
            merges: merges.as_chunks().0.as_chunks().0,
        };
        let sound = merges.len() % 8 == 0
            && data.tokens() < NO_RANK as usize
            && data
                .merges()
                .all(|(rank, left, right)| left.max(right) < rank);
        sound.then_some(data)
    }

    pub fn tokens(&self) -> usize {
        256 + self.merges.len()
    }

    /// The first code point and the class number of each run.
    pub fn class_runs(&self) -> impl DoubleEndedIterator<Item = (usize, u8)> {
        let runs = self.class_runs.iter().map(|run| u32::from_le_bytes(*run));
        runs.map(|run| ((run >> 8) as usize, run as u8))
    }

    /// Each longer token, and the left and right token that it is merged from.
    pub fn merges(&self) -> impl Iterator<Item = (Rank, Rank, Rank)> {
        (256..).zip(self.merges).map(|(rank, &[left, right])| {
            (rank, Rank::from_le_bytes(left), Rank::from_le_bytes(right))
        })
    }

    /// The bytes of every token, unless one is implausibly long.
    pub fn spellings(&self) -> Option<Spellings> {
        let mut starts = Vec::with_capacity(self.tokens() + 1);
        starts.extend(0..=256);
        let span = |starts: &[u32], rank: Rank| starts[rank as usize]..starts[rank as usize + 1];
        for (rank, left, right) in self.merges() {
            let length =
                u8::try_from(span(&starts, left).len() + span(&starts, right).len()).ok()?;
            starts.push(starts[rank as usize] + u32::from(length));
        }
        let mut bytes = vec![0; starts[self.tokens()] as usize + CHUNK];
        bytes[..256].copy_from_slice(self.single_bytes);
        let mut end = 256;
        for (_, left, right) in self.merges() {
            for part in [span(&starts, left), span(&starts, right)] {
                // Copying a fixed size is much quicker, and the next part overwrites the excess.
                let start = part.start as usize;
                bytes.copy_within(start..start + CHUNK, end);
                if part.len() > CHUNK {
                    bytes.copy_within(start..part.end as usize, end);
                }
                end += part.len();
            }
        }
        Some(Spellings { bytes, starts })
    }
}

const CHUNK: usize = 16;

pub struct Spellings {
    bytes: Vec<u8>,
    starts: Vec<u32>,
}

impl Spellings {
    /// A token, as the start of some bytes and a length.
    #[inline(always)]
    pub fn of(&self, rank: Rank) -> (&[u8], usize) {
        let [start, end] = [rank, rank + 1].map(|rank| self.starts[rank as usize] as usize);
        (&self.bytes[start..], end - start)
    }

    #[inline(always)]
    pub fn exactly(&self, rank: Rank) -> &[u8] {
        let (bytes, length) = self.of(rank);
        &bytes[..length]
    }

    /// The token that a loop over the ranks reaches once what it prefetches at `rank` has arrived.
    #[inline(always)]
    pub fn upcoming(&self, rank: Rank) -> (&[u8], usize) {
        self.of((rank + 24).min(self.starts.len() as Rank - 2))
    }
}
