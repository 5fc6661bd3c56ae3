// A limit on work. It is counted in operations, so the same call ends at the same point on any machine.
#pragma once

#include <algorithm>

#include "bounds/node.h"

namespace mssc {

class Budget {
 public:
  Budget(const Settings& settings, const Problem& problem)
      : is_default_(settings.work_limit == 0), gap_(settings.gap) {
    const double n = problem.points.n;
    limit_ = is_default_ ? kBase + n * (kPerPoint + kPerDistanceTerm * problem.k * problem.points.d)
                         : settings.work_limit;
  }

  // Takes work that has been done, and where that has led. False if it is time to stop.
  bool spend(double work, const Progress& now) {
    spent_ += work;
    if (!is_default_) return spent_ < limit_;
    const double excess = 1 - now.lower_bound / now.objective - gap_;
    if (marks_.empty() || spent_ > 1.05 * marks_.back().first) marks_.emplace_back(spent_, excess);
    const auto earlier = std::ranges::lower_bound(marks_, std::pair(spent_ * kLookBack, 0.0));
    const bool flat = now.lower_bound > 0 && earlier != marks_.begin() && excess > kFlat * earlier[-1].second;
    return spent_ < limit_ && !(flat && spent_ > kEarliest * limit_);
  }

  double spent() const { return spent_; }
  double left() const { return limit_ - spent_; }

 private:
  static constexpr double kBase = 2.2e11;                           // about 30 s on two cores
  static constexpr double kPerPoint = 1e5, kPerDistanceTerm = 200;  // more, for very large data
  // It also ends, after the share kEarliest of the limit, if the gap is above kFlat times what it was after
  // the share kLookBack of the work so far.
  static constexpr double kEarliest = 0.3, kFlat = 0.9, kLookBack = 0.2;

  bool is_default_;
  double gap_, limit_, spent_ = 0;
  std::vector<std::pair<double, double>> marks_;  // work, and what the gap then exceeded the wanted one by
};

}  // namespace mssc
