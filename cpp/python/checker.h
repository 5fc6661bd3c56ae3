#pragma once

#include <pybind11/pybind11.h>

namespace mssc {

// Adds the checker's calls to mssc._core.
void bind_checker(pybind11::module_& module);

}  // namespace mssc
