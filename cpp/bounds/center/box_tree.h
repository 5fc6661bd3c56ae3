// What both box searches share: how boxes are halved, and the budget.
#pragma once

#include <atomic>

#include "model/blocks.h"
#include "model/model.h"

namespace mssc {

constexpr int kLeaf = -1;
constexpr int kDeepest = 2000;

// The longest side that floating point can still halve, or kLeaf.
inline int longest_side(const double* low, const double* high, int d) {
  int side = kLeaf;
  double longest = 0;
  for (int t = 0; t < d; ++t) {
    const double middle = (low[t] + high[t]) / 2;
    if (high[t] - low[t] > longest && low[t] < middle && middle < high[t]) {
      longest = high[t] - low[t];
      side = t;
    }
  }
  return side;
}

// The top of the tree over the points' bounding box, whose parts are searched side by side.
struct BoxPlan {
  explicit BoxPlan(const Blocks& blocks);

  int levels;
  Corners root;
  std::vector<int> outline;  // in preorder, with a leaf for each part
  std::vector<Corners> parts;

 private:
  void cut(Corners box, int levels_left);
};

// Shared by all parts of a search.
struct BoxBudget {
  void spend(std::int64_t more_work, std::int64_t more_boxes) {
    const double spent = static_cast<double>(work += more_work),
                 count = static_cast<double>(boxes += more_boxes);
    if (spent > work_limit || count > most_boxes || control.stopped()) failed = true;
  }

  double work_limit, most_boxes;
  const Control& control;
  std::atomic<std::int64_t> work = 0, boxes = 0;
  std::atomic<bool> failed = false;
};

}  // namespace mssc
