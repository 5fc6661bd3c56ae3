#pragma once

#include <pybind11/pybind11.h>

namespace mssc {

// Adds the calls for sparse rows to mssc._core.
void bind_sparse(pybind11::module_& module);

}  // namespace mssc
