// Deals a stock into subsets, and then works against what lets each of them undercut the incumbent.
#pragma once

#include "bounds/node.h"
#include "bounds/subsets/sharing.h"

namespace mssc::subsets {

struct Subset {
  Part part;
  Labels labels;  // the best that are known for it
};

struct Balanced {
  std::vector<Subset> subsets;
  double overfit;  // what their own best clusterings save beyond `better`, as a share of the stock's cost
  Centers better;  // than the incumbent's on the stock, if a subset had such
  double work;
};

// Stops once the overfit is below `enough`, no longer falls, or has taken `most_work`.
Balanced balance(NodeTask& task, const Stock& stock, const std::vector<int>& copies, int count, double enough,
                 double most_work);

}  // namespace mssc::subsets
