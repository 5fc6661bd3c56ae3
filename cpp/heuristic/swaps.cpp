#include "heuristic/swaps.h"

#include <algorithm>

namespace mssc {
namespace {

class Changes {
 public:
  Changes(const Clusters& best, Random& random)
      : points_(best.problem->points), best_(best), random_(random), k_(best.k), d_(best.d) {}

  // Moves a center, near or far, to a point that is badly served.
  void swap(LocalSearch& search) {
    const double* x = costly_point();
    const int cluster =
        random_.below(2) ? random_.below(k_) : nearest(best_.centers, x, 1 + random_.below(4)).back();
    search.move_center(cluster, x);
  }

  // Pulls some neighbouring centers part of the way to random members.
  void shake(LocalSearch& search) {
    const double strength = random_.uniform();
    std::vector<double> position(d_);
    for (int c : nearest(best_.centers, any_point(), 2 + random_.below(5))) {
      const double* center = best_.center(c);
      const double* x = member(c);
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
      const int c = nearest(best_.centers, x, 1)[0];
      const double difference = best_.weight[c] * squared_distance(x, best_.center(c), d_);
      if (place && difference <= most) continue;
      most = difference;
      place = x;
    }
    const int count = 2 + random_.below(1 + random_.below(k_));
    const auto out = nearest(best_.centers, place, count), in = nearest(donor, place, count);
    for (std::size_t i = 0; i < in.size(); ++i) search.move_center(out[i], &donor[in[i] * d_]);
  }

 private:
  const double* any_point() { return points_.row(random_.below(points_.n)); }

  const double* costly_point() {
    int chosen = 0;
    double most = -1;
    // Mostly a small tournament; a large one now and then finds outliers.
    for (int entrants = random_.below(8) ? 2 : 32; entrants > 0; --entrants) {
      const int slot = random_.below(points_.n);
      const double cost = best_.point_cost(slot);
      if (cost <= most) continue;
      most = cost;
      chosen = slot;
    }
    return best_.point(chosen);
  }

  const double* member(int cluster) {
    for (int attempt = 0; attempt < 8 * k_; ++attempt)
      if (const int slot = random_.below(points_.n); best_.label[slot] == cluster) return best_.point(slot);
    return best_.center(cluster);
  }

  std::vector<int> nearest(const Centers& centers, const double* x, int count) const {
    return nearest_few(centers, x, d_, count);
  }

  const Points& points_;
  const Clusters& best_;
  Random& random_;
  int k_, d_;
};

}  // namespace

double try_swaps(LocalSearch& best, int trials, const Centers& donor, Random& random,
                 const Control& control) {
  Changes changes(best.clusters(), random);
  LocalSearch trial = best;
  double done = 0;
  for (int attempt = 0; attempt < trials && !control.stopped(); ++attempt) {
    trial = best;
    if (!donor.empty()) {
      changes.transplant(trial, donor);
    } else if (random.below(3) == 0) {
      changes.shake(trial);
    } else {
      changes.swap(trial);
    }
    const double rival = best.cost() * (1 - tuning::kLeastGain);
    const bool placed = trial.reassign(control);
    if (placed) trial.descend(control, {rival, tuning::kSwapHope});
    if (placed && trial.cost() < rival) trial.refresh();
    done += trial.take_work() + work::kSwap + work::kSwapRow * best.clusters().n;
    if (placed && trial.cost() < rival) std::swap(best, trial);
  }
  return done;
}

}  // namespace mssc
