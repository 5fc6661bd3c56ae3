// Column generation: which centers enter the pool, and which leave.
#pragma once

#include "base/control.h"
#include "base/random.h"
#include "center/dual.h"

namespace mssc {

// Climbs from the pool's support, from `starts` and from random points. Sorted by falling gain.
// Differences in gain below `resolution` do not matter.
std::vector<Column> find_columns(const Dual& dual, std::vector<Column> starts, double resolution,
                                 Random& random, int threads, const Control& control);

// Brings the columns up to date with new prices and cannot-links.
void adapt_pool(Dual& dual);

// Drops idle columns, and admits the candidates above `least_gain` that add something to their neighbours.
void renew_pool(Dual& dual, std::vector<Column> candidates, double least_gain, double resolution);

}  // namespace mssc
