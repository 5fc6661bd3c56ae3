#pragma once

#include "model/problem.h"

namespace mssc {

// Among the first `count` rows that are not skipped: each that repeats one (b), with the first like it (a).
// They ascend by b.
std::vector<Pair> equal_rows(const Points& rows, int count, const std::vector<bool>& skipped, int threads);

}  // namespace mssc
