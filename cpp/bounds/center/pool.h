// Column generation: which centers enter the pool, and which leave.
#pragma once

#include "base/control.h"
#include "base/random.h"
#include "bounds/center/dual.h"

namespace mssc {

// Random points, and about `climbs` of the pool's columns for each unit of share. Those keep their shares.
std::vector<Column> starting_points(const Dual& dual, double climbs, Random& random);

// More starts, on the way from the pool's centers to random points. In several dimensions the gain has many
// local maxima around each of them, which a box search finds at a far higher cost.
std::vector<Column> scouts(const Dual& dual, int count, Random& random);

// Climbs from the starts. Differences in gain below `resolution` do not matter.
std::vector<Column> find_columns(const Dual& dual, std::vector<Column> starts, double resolution, int threads,
                                 const Control& control);

// Drops the columns that have long been idle. Admits the candidates that gain about as much as the support,
// whose best is `top`, and that add something to their neighbours.
void renew_pool(Dual& dual, std::vector<Column> candidates, double top, double resolution, int most_idle);

}  // namespace mssc
