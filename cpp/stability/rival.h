// The search for the clustering that is farthest from a reference, among those within a tolerance of its
// cost.
#pragma once

#include <array>
#include <mutex>

#include "stability/comparison.h"
#include "stability/space.h"

namespace mssc::stability {

struct Candidate {
  Labels labels;
  double cost;
  Comparison comparison;
};

class RivalSearch {
 public:
  using MakeSpace = std::function<std::unique_ptr<Space>(const Settings&, const Control&)>;

  // The starts are labels of the rows. The first is the reference, which is feasible. Without `heuristics`,
  // only the others are tried.
  RivalSearch(const MakeSpace& make_space, Settings settings, std::vector<Labels> starts, double tolerance);

  // The problem must have another clustering than the reference.
  Ending run() {
    return within_memory([this] { return search(); });
  }

  // Any thread may call these.
  void stop() { control_.interrupt(); }
  std::shared_ptr<const Candidate> best() const;
  const Space& space() const { return *space_; }
  double reference_cost() const { return origin_->cost; }

  // The cost and the overlap of every feasible clustering that it has met, within the tolerance or not.
  const std::vector<std::array<double, 2>>& met() const { return met_; }

 private:
  Ending search();
  void trial(int number);
  Labels kicked(const Labels& labels);
  std::shared_ptr<const Candidate> judge(Labels labels);
  bool improves(const Candidate& next, const Candidate& last) const;
  void push_from(Labels labels);
  void push(std::shared_ptr<const Candidate> at, std::vector<int> ranks);

  Settings settings_;
  Control control_;
  std::unique_ptr<Space> space_;
  std::vector<Labels> starts_;
  Reference reference_;
  Random random_;
  Effort effort_;
  std::vector<std::array<double, 2>> met_;
  std::shared_ptr<const Candidate> origin_;  // the reference
  double tolerated_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Candidate> best_;
};

}  // namespace mssc::stability
