// How far a clustering is from a reference.
#pragma once

#include "model/problem.h"

namespace mssc::stability {

struct Comparison {
  Labels match = {};   // for each label of the reference, the one that keeps most weight in place; k for k
  double moved = 0;    // the weight that is not in its cluster's match
  double overlap = 0;  // as bounds/charge.h defines it
};

class Reference {
 public:
  // The label k marks a point that is left out.
  Reference(Labels labels, const std::vector<double>& weights, int k);

  const Labels& labels() const { return labels_; }
  Comparison compare(const Labels& other) const;

 private:
  Labels labels_;
  const std::vector<double>& weights_;
  std::vector<std::vector<int>> members_;  // of each cluster
};

}  // namespace mssc::stability
