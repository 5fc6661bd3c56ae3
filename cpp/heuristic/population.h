// A genetic search over local optima: a trial breeds centers from one or two members, descends from them, and
// replaces a dearer member. See Gribel and Vidal's HG-means, and Franti's crossover by Ward's method.
#pragma once

#include <functional>

#include "heuristic/breeding.h"

namespace mssc {

class Population {
 public:
  // Hears the cost of each trial that beats all before it, and may have its descent carried to the end.
  using Finish = std::function<Clustering(Effort&)>;
  using Record = std::function<void(double, const Finish&)>;

  explicit Population(const Heuristic& heuristic) : heuristic_(&heuristic) {}

  // Centers for the next trials to start from, in this order.
  void suggest(Centers centers) {
    suggestions_.push_back(std::move(centers));
    idle_ = 0;
  }

  // Runs trials until effort.work reaches `until`, or the last `patience` of them made no progress.
  void evolve(double until, int patience, Random& random, Effort& effort, const Record& record = {});

  // The first phase: evolves a population on each coarse copy in turn, and starts each from the last.
  void evolve_from_coarse(Random& random, Effort& effort, const Record& record = {});

  bool idle_for(int trials) const { return idle_ >= trials; }
  const std::vector<Member>& members() const { return members_; }  // cheapest first

 private:
  struct Trial;

  void run(Trial& trial, Random random) const;
  Clustering finish(Trial& trial, Effort& effort) const;
  const Member& pick(Random& random) const;
  void admit(Member member);

  const Heuristic* heuristic_;
  std::vector<Member> members_;
  std::vector<Centers> suggestions_;
  int trials_ = 0;
  int idle_ = 0;  // trials since the last progress
};

}  // namespace mssc
