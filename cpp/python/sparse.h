#pragma once

#include <pybind11/pybind11.h>

#include "sparse/rows.h"

namespace mssc {

// From a scipy.sparse.csr_array.
sparse::Rows to_rows(const pybind11::object& csr, const pybind11::object& weights);

// Adds the calls for sparse rows to mssc._core.
void bind_sparse(pybind11::module_& module);

}  // namespace mssc
