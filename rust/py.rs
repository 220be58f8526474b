//! The Python bindings. They only forward.

use std::cell::Cell;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyList, PyString};

use crate::matcher::{Alphabet, Cue, Folded, Hit, Kind, Letter, Term};
use crate::{counter, knapsack, matcher};

/// Releasing the GIL costs more than a short call takes, so only inputs this large do it.
const DETACH_BYTES: usize = 4096;
const DETACH_ITEMS: usize = 256;

fn detach_if<T: Send>(py: Python<'_>, large: bool, work: impl FnOnce() -> T + Send) -> T {
    if large { py.detach(work) } else { work() }
}

#[pyclass(frozen, module = "cyrrus._kernels._native")]
struct BpeCounter(counter::Counter);

#[pymethods]
impl BpeCounter {
    #[new]
    fn new(name: &str, data: &[u8]) -> PyResult<Self> {
        counter::Counter::new(name, data)
            .map(Self)
            .map_err(PyValueError::new_err)
    }

    #[pyo3(signature = (text, /))]
    fn count(&self, text: &Bound<'_, PyString>) -> PyResult<usize> {
        let py = text.py();
        let count = |text: &str| detach_if(py, text.len() >= DETACH_BYTES, || self.0.count(text));
        match text.to_str() {
            Ok(text) => Ok(count(text)),
            Err(_) => Ok(count(repaired(text)?.to_str()?)),
        }
    }
}

/// Only text with surrogates has no UTF-8 form, so common input never pays for this.
#[cold]
fn repaired<'py>(text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyString>> {
    let repair = text.py().import("cyrrus.text")?.getattr("repair")?;
    Ok(repair.call1((text,))?.cast_into()?)
}

static ALPHABET: Alphabet = Alphabet::empty();

thread_local!(static BUFFER: Cell<Option<Box<Folded>>> = const { Cell::new(None) });

/// The folded text, and hits in it as `(start, end, term)`.
type Hits<'py> = (Bound<'py, PyString>, Bound<'py, PyList>);
/// The same, and the labels that rest on those hits alone.
type Doubts<'py> = (Bound<'py, PyString>, Bound<'py, PyList>, Bound<'py, PyList>);

#[pyclass(frozen, module = "cyrrus._kernels._native")]
struct Matcher {
    matcher: matcher::Matcher,
    labels: Vec<Py<PyString>>,
}

#[pymethods]
impl Matcher {
    #[new]
    #[pyo3(signature = (terms, labels, cues, /))]
    fn new(
        py: Python<'_>,
        terms: Vec<(Vec<PyBackedStr>, bool, Vec<u32>)>,
        labels: Vec<Py<PyString>>,
        cues: Vec<(usize, usize, Option<Vec<String>>)>,
    ) -> PyResult<Self> {
        let terms: Vec<Term<'_>> = terms
            .iter()
            .map(|(spellings, is_prefix, labels)| Term {
                spellings: spellings.iter().map(|spelling| &**spelling).collect(),
                is_prefix: *is_prefix,
                labels,
            })
            .collect();
        for term in &terms {
            if term
                .labels
                .iter()
                .any(|&label| label as usize >= labels.len())
            {
                return Err(PyValueError::new_err(
                    "a term has a label that does not exist",
                ));
            }
            term.spellings
                .iter()
                .try_for_each(|spelling| learn(py, spelling))?;
        }
        let cues = cues
            .into_iter()
            .map(|(before, after, only_after)| Cue {
                before,
                after,
                only_after,
            })
            .collect();
        let matcher = detach_if(py, terms.len() >= DETACH_ITEMS, || {
            matcher::Matcher::new(&terms, cues, &ALPHABET)
        })
        .map_err(PyValueError::new_err)?;
        Ok(Self { matcher, labels })
    }

    #[pyo3(signature = (text, /))]
    fn hits<'py>(&self, text: &Bound<'py, PyString>) -> PyResult<Hits<'py>> {
        with_folded(
            text,
            |folded| self.matcher.hits(folded),
            |folded, hits| export(text.py(), folded, &hits),
        )
    }

    #[pyo3(signature = (text, /))]
    fn labels<'py>(
        &self,
        text: &Bound<'py, PyString>,
    ) -> PyResult<(Bound<'py, PyList>, Option<Doubts<'py>>)> {
        let py = text.py();
        with_folded(
            text,
            |folded| self.matcher.labels(folded),
            |folded, (labels, doubts)| {
                let names = |labels: &[u32]| {
                    PyList::new(py, labels.iter().map(|&label| &self.labels[label as usize]))
                };
                let Some(doubts) = doubts else {
                    return Ok((names(&labels)?, None));
                };
                let (folded, hits) = export(py, folded, &doubts.hits)?;
                Ok((
                    names(&labels)?,
                    Some((folded, hits, names(&doubts.labels)?)),
                ))
            },
        )
    }
}

/// Folds `text` and runs `search`, without the GIL if it is large, and then `convert` with the GIL.
fn with_folded<T: Send, R>(
    text: &Bound<'_, PyString>,
    search: impl Fn(&Folded) -> T + Sync,
    convert: impl FnOnce(&Folded, T) -> PyResult<R>,
) -> PyResult<R> {
    let py = text.py();
    let Ok(text) = text.to_str() else {
        return with_folded(&repaired(text)?, search, convert);
    };
    let large = text.len() >= DETACH_BYTES;
    let mut buffer = BUFFER.take().unwrap_or_default();
    let found = loop {
        match detach_if(py, large, || buffer.fill(text, &ALPHABET).map(&search)) {
            Some(found) => break found,
            None => learn(py, text)?,
        }
    };
    let result = convert(&buffer, found);
    if !large {
        BUFFER.set(Some(buffer));
    }
    result
}

fn export<'py>(py: Python<'py>, folded: &Folded, hits: &[Hit]) -> PyResult<Hits<'py>> {
    let hits = PyList::new(py, hits.iter().map(|hit| (hit.start, hit.end, hit.term)))?;
    Ok((PyString::from_bytes(py, folded.bytes())?, hits))
}

/// Asks Python about the characters of `text` that the alphabet lacks.
#[cold]
fn learn(py: Python<'_>, text: &str) -> PyResult<()> {
    for character in text.chars().filter(|&character| ALPHABET.lacks(character)) {
        let describe = py.import("cyrrus.folding")?.getattr("describe")?;
        let letters: Vec<(char, char, u8)> = describe.call1((character,))?.extract()?;
        let letters = letters.into_iter().map(|(letter, kind, combining_class)| {
            let kind = match kind {
                'w' => Kind::Word,
                'm' | 'a' => Kind::Mark,
                's' => Kind::Space,
                _ => Kind::Single,
            };
            Letter::new(letter, kind, combining_class)
        });
        ALPHABET.teach(character, letters.collect());
    }
    Ok(())
}

/// Reading the numbers is a third of a typical call, and a list is read faster by index.
fn unsigned(numbers: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
    let Ok(list) = numbers.cast_exact::<PyList>() else {
        return numbers.extract();
    };
    let mut unsigned = Vec::with_capacity(list.len());
    for index in 0..list.len() {
        unsigned.push(list.get_item(index)?.extract()?);
    }
    Ok(unsigned)
}

#[pyfunction]
#[pyo3(signature = (values, weights, budget, /))]
fn solve_knapsack(
    py: Python<'_>,
    #[pyo3(from_py_with = unsigned)] values: Vec<u64>,
    #[pyo3(from_py_with = unsigned)] weights: Vec<u64>,
    budget: u64,
) -> PyResult<Vec<usize>> {
    detach_if(py, values.len() >= DETACH_ITEMS, || {
        knapsack::solve(&values, &weights, budget)
    })
    .map_err(PyValueError::new_err)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<BpeCounter>()?;
    module.add_class::<Matcher>()?;
    module.add_function(wrap_pyfunction!(solve_knapsack, module)?)
}
