#pragma once

#include <span>

namespace mssc {

// Projects onto {0 <= x <= cap, sum x = total}; there must be at least total / cap values.
// Returns the shift that it subtracted, which is a good `guess` for similar values.
double project_on_simplex(std::span<double> x, double total, double cap, double guess = 0);

}  // namespace mssc
