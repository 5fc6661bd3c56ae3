// The points that may change bins before the next pass over all points, each with its few options.
#pragma once

#include "base/control.h"
#include "heuristic/limited/partition.h"

namespace mssc::limited {

struct Option {
  int bin;
  int owner;    // the point's place in the border
  double cost;  // without the prices
};

// How much a pass takes into the border.
struct Reach {
  double share;  // of each bin's points: those with the least margins
  int wild = 0;  // if not 0, each point also gets arbitrary bins, which differ with this number
};

class Border {
 public:
  // A pass over all points. A point's own bin is always an option, so whatever limits the labels meet can be
  // met again. Empty labels become the cheapest bins. False after a stop.
  bool gather(const Bins& bins, const Centers& centers, const Prices& prices, Reach reach, Labels& labels,
              const Control& control, Effort& effort);

  // Sets the options' costs, and `chosen` to the labels.
  void measure(const Partition& partition, const Centers& centers, Effort& effort);

  // Makes the options that would break a cannot-link infinitely dear. Each point keeps one at least.
  void bar_links(const Partition& partition);

  // Moves the points to the chosen options, and returns how many changed bins.
  int apply(Partition& partition, Effort& effort) const;

  int size() const { return static_cast<int>(points.size()); }

  std::vector<int> points;
  std::vector<int> first;  // each point's first option, and then the end
  std::vector<Option> options;
  std::vector<int> chosen;  // an option for each point
};

}  // namespace mssc::limited
