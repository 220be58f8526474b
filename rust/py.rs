//! The Python bindings. They only forward.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::{counter, knapsack};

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

#[pyfunction]
#[pyo3(signature = (values, weights, budget, /))]
fn solve_knapsack(
    py: Python<'_>,
    values: Vec<u64>,
    weights: Vec<u64>,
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
    module.add_function(wrap_pyfunction!(solve_knapsack, module)?)
}
