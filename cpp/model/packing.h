// Whether any clustering meets the limits and the outliers, for when the heuristic finds none.
#pragma once

#include <optional>

#include "base/control.h"
#include "model/problem.h"

namespace mssc {

// An exhaustive search. It gives labels that `allows` accepts, empty ones if there are none such, and nothing
// after a stop or `work` operations.
std::optional<Labels> pack(const Problem& problem, double work, const Control& control);

}  // namespace mssc
