#pragma once

#include <span>
#include <vector>

namespace mssc {

// The indices of finite values in ascending order, and of equal ones in their own.
std::vector<int> ascending_order(std::span<const double> values, int threads = 1);

}  // namespace mssc
