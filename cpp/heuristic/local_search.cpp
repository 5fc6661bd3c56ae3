#include "heuristic/local_search.h"

#include <algorithm>

#include "heuristic/assignment.h"

namespace mssc {
namespace {

std::variant<RowSweep, BoxSweep> sweep_for(const Clusters& clusters) {
  if (clusters.blocks) return BoxSweep(clusters);
  return RowSweep(clusters);
}

}  // namespace

LocalSearch::LocalSearch(const Problem& problem, const Blocks* blocks, int k, int threads)
    : clusters_(problem, blocks, k, threads), sweep_(sweep_for(clusters_)) {}

bool LocalSearch::constrained() const {
  return !clusters_.problem->conflicts.empty() && clusters_.k == clusters_.problem->k;
}

void LocalSearch::force(int slot, int to) {
  if (clusters_.label[slot] == to) return;
  clusters_.relabel(slot, to);
  std::visit([&](auto& sweep) { sweep.unsettle(slot); }, sweep_);
}

void LocalSearch::fill_empty() {
  const int k = clusters_.k;
  std::vector<int> empty;
  for (int c = 0; c < k; ++c)
    if (clusters_.size[c] == 0) empty.push_back(c);
  if (empty.empty()) return;
  std::vector<std::pair<double, int>> costliest;
  for (double cost : clusters_.point_costs())
    costliest.emplace_back(cost, static_cast<int>(costliest.size()));
  clusters_.effort.work += clusters_.n * work::visit(clusters_.d);
  // At most one point of each cluster is passed over.
  std::partial_sort(costliest.begin(), costliest.begin() + k, costliest.end(), std::greater<>());
  for (int i = 0; !empty.empty(); ++i) {
    const int slot = costliest[i].second;
    if (--clusters_.size[clusters_.label[slot]] == 0) continue;
    force(slot, empty.back());
    empty.pop_back();
  }
  clusters_.recompute_moved();
}

void LocalSearch::set_labels(const Labels& labels) {
  for (int row = 0; row < clusters_.n; ++row) force(clusters_.slot_of(row), labels[row]);
  clusters_.effort.work += work::kLabel * clusters_.n;
  clusters_.recompute_moved();
  fill_empty();
}

void LocalSearch::move_center(int cluster, const double* position) {
  if (auto* boxes = std::get_if<BoxSweep>(&sweep_); boxes && clusters_.size[cluster] > 0)
    boxes->abandon(clusters_, cluster);
  std::copy_n(position, clusters_.d, clusters_.center(cluster));
  clusters_.moved[cluster] = 1;
}

void LocalSearch::move_centers(const Centers& centers) {
  for (int c = 0; c < clusters_.k; ++c) move_center(c, &centers[static_cast<std::size_t>(c) * clusters_.d]);
}

bool LocalSearch::reassign(const Control& control) {
  if (!std::visit([&](auto& sweep) { return sweep.assign(clusters_, control); }, sweep_)) return false;
  if (constrained()) {
    const Problem& problem = *clusters_.problem;
    Labels allowed = clusters_.labels();
    clusters_.effort.work += 2 * work_to_assign(problem);
    if (!assign_greedily(problem, clusters_.centers, allowed)) return false;
    exchange_chains(problem, clusters_.centers, allowed, control);
    set_labels(allowed);
  } else {
    clusters_.recompute_moved();
    fill_empty();
  }
  return true;
}

void LocalSearch::pass(const Control& control) {
  std::visit([&](auto& sweep) { sweep.improve(clusters_, control); }, sweep_);
  clusters_.effort.work += work::kPass + work::kPassCluster * clusters_.k;
}

void LocalSearch::descend(const Control& control, Goal goal) {
  RowSweep* rows = std::get_if<RowSweep>(&sweep_);
  double before = cost();
  double before_full_pass = kInfinity;
  for (int count = 0; count < tuning::kMostPasses && !control.stopped(); ++count) {
    if (clusters_.any_moved()) {
      // The next pass follows from the last.
    } else if (rows && before_full_pass - before > goal.tolerance * std::abs(before)) {
      rows->unsettle_all();
      before_full_pass = before;
    } else {
      if (!constrained()) return;
      Labels exchanged = clusters_.labels();
      clusters_.effort.work += work_to_assign(*clusters_.problem);
      if (!exchange_chains(*clusters_.problem, clusters_.centers, exchanged, control)) return;
      set_labels(exchanged);
    }
    pass(control);
    const double after = cost();
    if (count > 0 && after - goal.rival > goal.hope * (before - after)) return;
    before = after;
  }
}

void LocalSearch::refresh() {
  const auto moved = clusters_.moved;
  std::fill(clusters_.moved.begin(), clusters_.moved.end(), 1);
  clusters_.recompute_moved();
  clusters_.moved = moved;
}

}  // namespace mssc
