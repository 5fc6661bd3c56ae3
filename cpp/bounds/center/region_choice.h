// Which region to branch on, and where its two children start.
#pragma once

#include "bounds/center/start.h"

namespace mssc {

// Under limits. `shortfall` is what the bound lacks. `cost` is the incumbent's. Nothing if no region promises
// much.
std::optional<RegionSplit> choose_region(const CenterStart& solved, double shortfall, double cost);

// Without limits: up to `count` regions that differ, the most promising first.
std::vector<RegionSplit> propose_regions(const CenterStart& solved, double shortfall, std::size_t count,
                                         Random& random);

// Adds a region, with columns on the side of it where the pool lacks them.
void confine(Region region, Regions& regions, std::vector<Column>& pool);

}  // namespace mssc
