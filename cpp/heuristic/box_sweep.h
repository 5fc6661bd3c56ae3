// Passes over points in blocks. Only the blocks whose bounding box is near a center that has moved are looked
// at again, so in few dimensions a local change costs little however many points there are.
#pragma once

#include "base/control.h"
#include "heuristic/clusters.h"

namespace mssc {

class BoxSweep {
 public:
  explicit BoxSweep(const Clusters& clusters);

  // Gives each point the label of its nearest center. False if it was stopped first.
  bool assign(Clusters& clusters, const Control& control);

  // One pass of single-point moves.
  void improve(Clusters& clusters, const Control& control);

  // The next pass must look at this point, or at those of a center that is about to be put elsewhere.
  void unsettle(int slot) { reach_[slot / kLanes] = kInfinity; }
  void abandon(const Clusters& clusters, int cluster);

 private:
  struct Scan;

  void list_unsettled(Clusters& clusters, bool hartigan);
  void scan(Clusters& clusters, int block, bool hartigan, double* distances, Scan& found);
  template <class Move>
  bool sweep(Clusters& clusters, bool hartigan, const Control& control, const Move& move);
  void copy_center(const Clusters& clusters, int cluster);

  Aligned<double> columns_;  // the centers again, d x padded(k)
  Aligned<double> reach_;    // by block: no center farther than this can attract one of its points
  std::vector<std::uint8_t> moved_before_;  // by cluster: in the last pass
  std::vector<std::uint8_t> flags_;         // by block: for the next pass
  std::vector<int> unsettled_;
  Aligned<double> distances_;  // room for `scan`
};

}  // namespace mssc
