// Finds good clusterings of one problem. It keeps no state, so nodes can share it.
#pragma once

#include <memory>
#include <optional>

#include "base/random.h"
#include "heuristic/limited/bins.h"
#include "heuristic/local_search.h"
#include "linalg/lp.h"

namespace mssc {

// A method that finds no feasible clustering returns one of infinite cost.
class Heuristic {
 public:
  // Copies of the points take at most about `memory` bytes. Wide points are never copied whole.
  // Only a coarse copy is `divisible`: its clusterings need meet the limits only on average.
  Heuristic(const Problem& problem, const Control& control, int threads, double memory = kInfinity,
            bool divisible = false);

  // A local optimum from random seeds. Where cannot-links defeat the greedy assignment, the LP steps in, and
  // then a random walk. After a stop this still assigns the points once, as do `from_centers` and
  // `from_labels`.
  Clustering start(Random& random, const LpSolver& solve_lp = {}) const;
  Clustering start(Random& random, const LpSolver& solve_lp, Effort& effort, Goal goal = {}) const;

  // A local optimum from these centers or labels. The labels need not be feasible.
  Clustering from_centers(const Centers& centers) const;
  Clustering from_labels(Labels labels) const;
  Clustering from_labels(Labels labels, Effort& effort, Goal goal = {}) const;

  // Tries `trials` changes of centers, each followed by a descent. With a donor, a change copies some
  // neighbouring centers from it. The result is never worse than `best`.
  Clustering improve(Clustering best, int trials, Random& random, int threads,
                     const Centers& donor = {}) const;
  Clustering improve(Clustering best, int trials, Random& random, Effort& effort,
                     const Centers& donor = {}) const;

  // The steps of those, from which a Population makes its trials. `place` gives nothing after a stop.
  Centers seeds(Random& random, Effort& effort) const;
  std::optional<LocalSearch> place(const Centers& centers, Effort& effort) const;
  Clustering finish(LocalSearch& search, Effort& effort, Goal goal = {}) const;

  const Problem& problem() const { return problem_; }
  const Control& control() const { return control_; }
  bool in_blocks() const { return blocks_.has_value(); }

  // Null without limits and outliers. With them, the methods above hand over to limited/search.h.
  const limited::Bins* bins() const { return bins_ ? &*bins_ : nullptr; }

  // For a large problem, the heuristic of a small copy without cannot-links. Otherwise null.
  const Heuristic* coarse() const { return coarse_.get(); }

 private:
  LocalSearch blank(int k, const Effort& effort) const;
  Points coarsen(double memory) const;
  Clustering from_centers(const Centers& centers, Effort& effort, const Control& assigning,
                          Goal goal = {}) const;
  Clustering swap_here(const Clustering& best, int trials, Random& random, Effort& effort,
                       const Centers& donor) const;

  const Problem& problem_;
  const Control& control_;
  int threads_;
  std::optional<Blocks> blocks_;
  std::optional<limited::Bins> bins_;
  std::unique_ptr<Problem> coarse_problem_;
  std::unique_ptr<Heuristic> coarse_;
};

}  // namespace mssc
