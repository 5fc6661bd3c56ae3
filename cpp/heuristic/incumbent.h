#pragma once

#include <functional>

#include "heuristic/heuristic.h"

namespace mssc {

// The best clustering that one node knows. Nodes solved side by side each have their own.
class Incumbent {
 public:
  // Without a heuristic, nothing is ever found. `announce` hears of each improvement.
  Incumbent(const Heuristic* heuristic, std::shared_ptr<const Clustering> best, Random random, int threads,
            std::function<void(std::shared_ptr<const Clustering>)> announce = {})
      : heuristic_(heuristic),
        best_(std::move(best)),
        random_(random),
        threads_(threads),
        announce_(std::move(announce)) {}

  const std::shared_ptr<const Clustering>& best() const { return best_; }

  void accept(Clustering found) {
    if (!(found.cost < best_->cost * (1 - 1e-14))) return;
    best_ = std::make_shared<const Clustering>(std::move(found));
    if (announce_) announce_(best_);
  }

  // Polishes the labels. The better of them and the incumbent then borrows what it can from the other.
  void propose(Labels labels) {
    if (!heuristic_) return;
    Clustering found = heuristic_->from_labels(std::move(labels));
    const Centers donor = found.cost < best_->cost ? best_->centers : found.centers;
    const bool differs = found.cost < kInfinity && std::abs(found.cost - best_->cost) > 1e-12 * best_->cost;
    accept(std::move(found));
    const int k = heuristic_->problem().k;
    if (differs && k > 6) accept(heuristic_->improve(*best_, k / 2, random_, threads_, donor));
  }

  void search(int trials) {
    if (heuristic_) accept(heuristic_->improve(*best_, trials, random_, threads_));
  }

 private:
  const Heuristic* heuristic_;
  std::shared_ptr<const Clustering> best_;
  Random random_;
  int threads_;
  std::function<void(std::shared_ptr<const Clustering>)> announce_;
};

}  // namespace mssc
