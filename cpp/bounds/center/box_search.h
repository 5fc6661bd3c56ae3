// The global maximum of the gain, by branch and bound over boxes of centers. Only this proves a bound.
#pragma once

#include <algorithm>
#include <optional>

#include "base/control.h"
#include "bounds/center/box_record.h"

namespace mssc {

struct BoxGoal {
  // A box may be closed at this gain, once the search has seen `best`.
  double threshold(double best) const {
    return best < enough ? std::max(enough, best + 0.02 * slack) : best + slack + 0.3 * (best - known);
  }

  double known;       // the best gain seen so far
  double enough;      // a ceiling this low needs no improving
  double slack;       // if the maximum is higher than that, the ceiling may be this much above it
  double promising;   // a center that gains this much is worth climbing from
  double work_limit;  // in multiplications
  // Below 1, a box is taken to reach only this share of the way from a center's gain to its bound. That finds
  // most peaks sooner. The bound still holds, but is far off.
  double caution = 1;
};

struct BoxProof {
  double bound;            // Dual::bound of the ceiling, safe under rounding
  std::vector<int> boxes;  // the tree in preorder: -1, a coordinate to halve, or d + a cannot-link's number
  std::vector<Column> found;  // the most promising center in each of many cells
  double best;                // gain, of those and the known
  double work;
  double follow = 1;                     // of the boxes that do not use the true distances
  std::vector<float> splits = {};        // under limits: where each box is cut, as a share of its side;
  std::vector<float> shifts = {};        // by leaf and coordinate;
  std::vector<double> load_prices = {};  // and by leaf and limit
};

// The trusted part of the center bound. It takes any prices, triples and goal. It ignores limits. Nothing if
// they are malformed, or if it ran out of work or was stopped. A `record` serves one Dual, and starts empty.
std::optional<BoxProof> search_boxes(const Dual& dual, const BoxGoal& goal, int threads,
                                     const Control& control, BoxRecord* record = nullptr);

}  // namespace mssc
