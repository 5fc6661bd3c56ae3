// A clustering that improves itself by single-point (Hartigan) moves. Only the blocks near a center that
// has moved are looked at again, so a local change costs little however many points there are.
#pragma once

#include "base/control.h"
#include "model/blocks.h"

namespace mssc {

class LocalSearch {
 public:
  static constexpr int kBoxDimensions = 6;  // in more, bounding boxes rule out next to nothing

  LocalSearch(const Problem& problem, const Blocks& blocks);

  // Starts from labels that meet the cannot-links. Empty clusters are filled.
  void set_labels(const Labels& labels);

  // Puts a center elsewhere. `reassign` must follow.
  void move_center(int cluster, const double* position);

  // One Lloyd step around the centers that were put elsewhere. False if the cannot-links dead-end.
  bool reassign();

  // Descends to a local optimum, or until beating the cost `rival` looks hopeless.
  void descend(const Control& control, double rival = kInfinity);

  // Removes the drift of the running sums.
  void refresh();

  double cost() const;
  Labels labels() const;
  const Centers& centers() const { return centers_; }
  int label_at(int slot) const { return label_[slot]; }
  double cluster_cost(int cluster) const { return cost_[cluster]; }
  double cluster_weight(int cluster) const { return weight_[cluster]; }

 private:
  struct Scan;

  void scan(int block, bool hartigan, Scan& found);
  void try_move(int slot, int to);
  void relabel(int slot, int to);
  void recompute_moved();
  void fill_empty();
  void list_unsettled(bool hartigan);
  bool adopt(const Labels& labels);
  const double* point(int slot) const { return problem_->points.row(blocks_->point_at[slot]); }
  double* center(int cluster) { return &centers_[static_cast<std::size_t>(cluster) * blocks_->d]; }
  bool changed(int cluster) const { return moved_[cluster] | moved_before_[cluster]; }
  void publish_center(int cluster);

  const Problem* problem_;
  const Blocks* blocks_;
  Aligned<int> label_;  // by slot
  Centers centers_;
  Aligned<double> columns_;  // the centers again, d x padded(k)
  Aligned<double> weight_;   // padded(k)
  std::vector<double> cost_;
  std::vector<int> size_;
  Aligned<double> reach_;  // by block: no center farther than this can attract one of its points
  std::vector<std::uint8_t> moved_, moved_before_;  // by cluster: in this pass, and in the last
  std::vector<std::uint8_t> flags_;
  std::vector<int> unsettled_;
  Aligned<double> near_, far_;  // scratch: squared distances from each center to a box
};

}  // namespace mssc
