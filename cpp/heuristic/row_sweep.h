// Passes over the rows where they lie, for dimensions in which bounding boxes rule out little. A row is
// looked at again only once its two nearest centers have travelled far enough to use up its margin between
// them.
//
// The triangle inequality would charge the whole distance travelled. In many dimensions a center seldom heads
// straight for a row, so only a share is charged. That can miss a move: a descent ends with full passes.
#pragma once

#include "heuristic/clusters.h"
#include "heuristic/nearest.h"

namespace mssc {

class RowSweep {
 public:
  explicit RowSweep(const Clusters& clusters);

  // Gives each point the label of its nearest center. False if it was stopped first.
  bool assign(Clusters& clusters, const Control& control);

  // One pass of single-point moves.
  void improve(Clusters& clusters, const Control& control);

  // The next pass must look at this point, or at all.
  void unsettle(int row);
  void unsettle_all();

 private:
  void schedule(int row, const NearestTwo& found);
  void charge_travel(Clusters& clusters);
  template <class RowAt>
  void list_due(const Clusters& clusters, int count, const RowAt& row_at, const std::vector<double>& travel,
                Scratch<int>& rows) const;

  Centers before_;                 // the centers when the last pass began
  std::vector<double> travelled_;  // by cluster: the distance that has been charged so far
  std::vector<double> horizon_;    // by cluster: until one has travelled this far, only watched rows fall due
  Aligned<int> runner_up_;         // by row
  Aligned<double> due_;            // by row: what its two centers may have travelled before it is looked at
  Scratch<int> watched_;           // so that a late pass, which moves few rows, need not test them all
  int foresight_ = 1;              // times the usual steps and passes: more while few rows are watched
  int watch_passes_ = 0;           // before they are listed again
};

}  // namespace mssc
