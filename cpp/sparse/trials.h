// The heuristic for sparse rows. A trial adds spare clusters to the best clustering, lets them all settle,
// merges as many away, and descends again.
#pragma once

#include "bounds/job.h"
#include "sparse/clusters.h"

namespace mssc::sparse {

struct Found {
  Labels labels = {};
  double cost = kInfinity;
};

class Trials {
 public:
  // It throws std::bad_alloc if not even one trial fits in the memory limit.
  Trials(const Rows& rows, int k, const Settings& settings, const Control& control);

  // Descends from labels that leave no number out, after adding clusters if there are fewer than k.
  void start_from(const Labels& labels);

  void run_round();

  // Whether its patience, or its budget, has run out.
  bool finished() const;

  const Found& best() const { return best_; }
  double work() const { return work_; }

 private:
  struct Outcome {
    Found found;
    double work = 0;
  };

  Outcome attempt(Labels start, int spares, Random& random) const;
  Outcome trial(int number) const;
  void accept(Outcome outcome);

  const Rows& rows_;
  int k_;
  const Settings& settings_;
  const Control& control_;
  int most_spares_;
  int at_once_;
  Found best_;
  int rounds_ = 0;
  int last_progress_ = 0;  // the round
  double work_ = 0;
};

}  // namespace mssc::sparse
