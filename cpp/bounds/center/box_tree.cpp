#include "bounds/center/box_tree.h"

#include <algorithm>

namespace mssc {

// Many parts keep the threads busy, but each starts with a pass over all points.
BoxPlan::BoxPlan(const Blocks& blocks) : levels(blocks.n < 64 ? 0 : blocks.d > 3 ? 7 : 4) {
  for (int t = 0; t < blocks.d; ++t) {
    const std::size_t first = static_cast<std::size_t>(t) * padded(blocks.count);
    root.low.push_back(*std::min_element(&blocks.low[first], &blocks.low[first] + blocks.count));
    root.high.push_back(*std::max_element(&blocks.high[first], &blocks.high[first] + blocks.count));
  }
  cut(root, levels);
}

void BoxPlan::cut(Corners box, int levels_left) {
  const int d = static_cast<int>(box.low.size());
  const int side = levels_left > 0 ? longest_side(box.low.data(), box.high.data(), d) : kLeaf;
  outline.push_back(side);
  if (side == kLeaf) return parts.push_back(std::move(box));
  Corners lower = box;
  lower.high[side] = box.low[side] = (box.low[side] + box.high[side]) / 2;
  cut(std::move(lower), levels_left - 1);
  cut(std::move(box), levels_left - 1);
}

}  // namespace mssc
