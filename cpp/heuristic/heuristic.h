// Finds good clusterings of one problem. It keeps no state, so nodes can share it.
#pragma once

#include <memory>

#include "base/random.h"
#include "heuristic/local_search.h"
#include "linalg/lp.h"

namespace mssc {

// k-means++, keeping the best of a few candidates for each center.
Centers seed_centers(const Problem& problem, const Blocks& blocks, Random& random);

Labels nearest_centers(const Points& points, const Centers& centers);

// A method that finds no feasible clustering returns one of infinite cost.
class Heuristic {
 public:
  Heuristic(const Problem& problem, const Control& control, int threads);

  // A local optimum from random seeds. The LP steps in where cannot-links defeat the greedy assignment.
  Clustering start(Random& random, const LpSolver& solve_lp = {}) const;

  // A local optimum from these centers or labels. The labels need not be feasible.
  Clustering from_centers(const Centers& centers) const;
  Clustering from_labels(Labels labels) const;

  // Tries `trials` changes of centers, each followed by a descent. With a donor, a change copies some
  // neighbouring centers from it. The result is never worse than `best`.
  Clustering improve(Clustering best, int trials, Random& random, int threads,
                     const Centers& donor = {}) const;

  const Problem& problem() const { return problem_; }

 private:
  Clustering finish(LocalSearch& search) const;
  bool place(const Centers& centers, LocalSearch& search) const;

  const Problem& problem_;
  const Control& control_;
  Blocks blocks_;
  // Large problems are searched on a small copy without cannot-links, and only polished at full size.
  std::unique_ptr<Problem> small_problem_;
  std::unique_ptr<Heuristic> small_;
};

}  // namespace mssc
