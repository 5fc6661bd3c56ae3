// Which region to branch on, and where its two children start.
#pragma once

#include "bounds/center/start.h"

namespace mssc {

struct RegionSplit {
  Corners box;
  int most = 0;  // centers in the first child; the second has more
};

// `shortfall` is what the bound lacks. `cost` is the incumbent's. Nothing if no region promises much.
std::optional<RegionSplit> choose_region(const CenterStart& solved, double shortfall, double cost);

// The start of a child, with columns on the side of the region where it lacks them.
std::shared_ptr<CenterStart> start_child(const CenterStart& solved, const RegionSplit& split, bool more,
                                         int k);

}  // namespace mssc
