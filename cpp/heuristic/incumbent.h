#pragma once

#include <functional>

#include "heuristic/population.h"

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
        effort_{threads},
        announce_(std::move(announce)) {}

  const std::shared_ptr<const Clustering>& best() const { return best_; }

  // All the heuristic's work through this object so far, in the units of Effort.
  double work() const { return effort_.work; }
  void set_threads(int threads) { effort_.threads = threads; }

  void accept(Clustering found);

  // The whole first phase. It leaves a clustering even after a stop, unless cannot-links defeat it.
  void start(const LpSolver& solve_lp = {}, const std::function<void()>& before_population = [] {});

  // Searches on for about this much work, and keeps the population for the next call. A call ends with a
  // whole trial, and the next call is shorter by what that took too much.
  void keep_searching(double work);

  // Polishes the labels. The better of them and the incumbent then borrows what it can from the other.
  void propose(Labels labels);

  // Tries this many swaps of centers.
  void search(int trials);

 private:
  bool can_improve() const;
  Population::Record recorder();
  void evolve(double until);

  const Heuristic* heuristic_;
  std::shared_ptr<const Clustering> best_;
  Random random_;
  Effort effort_;
  std::function<void(std::shared_ptr<const Clustering>)> announce_;
  std::optional<Population> population_;
  double shared_cost_ = kInfinity;  // of the last incumbent that the population has seen
  double overdrawn_ = 0;            // work beyond what `keep_searching` was given
  double swap_credit_ = 0;          // work that the swaps are owed
};

}  // namespace mssc
