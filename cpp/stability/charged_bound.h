// The SDP's bound for the cost plus a charge for resembling a reference. docs/stability.md turns it into a
// radius. Equal rows are not merged: a clustering within the tolerance may well part them.
#pragma once

#include <mutex>

#include "bounds/bound.h"

namespace mssc::stability {

class ChargedBound {
 public:
  // The job's one start is the reference, which is feasible. `upper` is the least charged cost of the rows
  // that is known. It starts where `before`, for the same model, has ended.
  ChargedBound(Job job, double amount, double upper, const ChargedBound* before);

  // Whether the SDP takes so many points and clusters; the memory that it needs; the work that it is allowed.
  static bool suits(int groups, int k);
  double bytes() const;
  double budget() const;

  // Trusted. If a clustering of the rows costs at most `cost`, that of their groups costs at most this.
  double for_groups(double cost) const;

  Ending run() {
    return within_memory([this] { return climb(); });
  }

  // Any thread may call these. The bound is for the groups, and may be 0 without evidence.
  void stop() { control_.interrupt(); }
  std::pair<double, std::shared_ptr<const Evidence>> claim() const;

  double work = 0;
  std::vector<Labels> proposals;  // of the rows: roundings of the SDP's solution, which may be infeasible

 private:
  Ending climb();
  void keep_proposal(const Labels& labels);

  Settings settings_;
  Control control_;
  Reduction root_;
  Charge charge_;
  double upper_;
  std::shared_ptr<WarmStart> warm_;
  mutable std::mutex mutex_;
  std::pair<double, std::shared_ptr<const Evidence>> claim_;
};

}  // namespace mssc::stability
