#pragma once

#include <pybind11/pybind11.h>

namespace mssc {

void bind_stability(pybind11::module_& module);

}  // namespace mssc
