#include "heuristic/swaps.h"

#include <algorithm>

namespace mssc {
namespace {

class Changes {
 public:
  Changes(const Problem& problem, const Blocks& blocks, const LocalSearch& best, Random& random)
      : points_(problem.points), blocks_(blocks), best_(best), random_(random), k_(problem.k), d_(blocks.d) {}

  // Moves a center, near or far, to a point that is badly served.
  void swap(LocalSearch& search) {
    const double* x = costly_point();
    const int cluster =
        random_.below(2) ? random_.below(k_) : nearest(best_.centers(), x, 1 + random_.below(4)).back();
    search.move_center(cluster, x);
  }

  // Pulls some neighbouring centers part of the way to random members.
  void shake(LocalSearch& search) {
    const double strength = random_.uniform();
    std::vector<double> position(d_);
    for (int c : nearest(best_.centers(), any_point(), 2 + random_.below(5))) {
      const double *center = &best_.centers()[c * d_], *x = member(c);
      for (int t = 0; t < d_; ++t) position[t] = center[t] + strength * (x[t] - center[t]);
      search.move_center(c, position.data());
    }
  }

  // Replaces the centers around a place where the donor differs by the donor's.
  void transplant(LocalSearch& search, const Centers& donor) {
    const double* place = nullptr;
    double most = -1;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const double* x = &donor[random_.below(k_) * d_];
      const int c = nearest(best_.centers(), x, 1)[0];
      const double difference = best_.cluster_weight(c) * squared_distance(x, &best_.centers()[c * d_], d_);
      if (difference > most) most = difference, place = x;
    }
    const int count = 2 + random_.below(1 + random_.below(k_));
    const auto out = nearest(best_.centers(), place, count), in = nearest(donor, place, count);
    for (std::size_t i = 0; i < in.size(); ++i) search.move_center(out[i], &donor[in[i] * d_]);
  }

 private:
  const double* point(int slot) const { return points_.row(blocks_.point_at[slot]); }
  const double* any_point() { return points_.row(random_.below(points_.n)); }

  const double* costly_point() {
    int chosen = 0;
    double most = -1;
    // Mostly a small tournament; a large one now and then finds outliers.
    for (int entrants = random_.below(8) ? 2 : 32; entrants > 0; --entrants) {
      const int slot = random_.below(points_.n);
      const double cost =
          blocks_.w[slot] * squared_distance(point(slot), &best_.centers()[best_.label_at(slot) * d_], d_);
      if (cost > most) most = cost, chosen = slot;
    }
    return point(chosen);
  }

  const double* member(int cluster) {
    for (int attempt = 0; attempt < 8 * k_; ++attempt)
      if (const int slot = random_.below(points_.n); best_.label_at(slot) == cluster) return point(slot);
    return &best_.centers()[cluster * d_];
  }

  std::vector<int> nearest(const Centers& centers, const double* x, int count) const {
    std::vector<std::pair<double, int>> order(k_);
    for (int c = 0; c < k_; ++c) order[c] = {squared_distance(x, &centers[c * d_], d_), c};
    std::vector<int> found(std::min(count, k_));
    std::partial_sort(order.begin(), order.begin() + found.size(), order.end());
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = order[i].second;
    return found;
  }

  const Points& points_;
  const Blocks& blocks_;
  const LocalSearch& best_;
  Random& random_;
  int k_, d_;
};

}  // namespace

void try_swaps(const Problem& problem, const Blocks& blocks, LocalSearch& best, int trials,
               const Centers& donor, Random& random, const Control& control) {
  Changes changes(problem, blocks, best, random);
  LocalSearch trial = best;
  for (int attempt = 0; attempt < trials && !control.stopped(); ++attempt) {
    trial = best;
    if (!donor.empty()) {
      changes.transplant(trial, donor);
    } else if (random.below(3) == 0) {
      changes.shake(trial);
    } else {
      changes.swap(trial);
    }
    if (!trial.reassign()) continue;
    const double rival = best.cost() * (1 - 1e-11);
    trial.descend(control, rival);
    if (!(trial.cost() < rival)) continue;
    trial.refresh();
    if (trial.cost() < rival) std::swap(best, trial);
  }
}

}  // namespace mssc
