// The trusted part of the subset bound. For fixed centers the cost is linear in the weights, so if each
// point's weight is split over parts, their bounds add up. Under outliers a part may leave out any point
// at a price, and the most that the parts together can have paid is given back.
#pragma once

#include <algorithm>

#include "bounds/evidence.h"

namespace mssc {

// The problem that a part's bound speaks of: its points with their shares, the cannot-links inside it, and
// no limits.
inline Model model_of(const Problem& problem, const Part& part) {
  const Points& all = problem.points;
  Model model{{static_cast<int>(part.points.size()), all.d, {}, {}}, problem.k};
  model.constraints.price = part.price;
  for (int place = 0; place < model.rows.n; ++place) {
    const int i = part.points[place];
    model.rows.x.insert(model.rows.x.end(), all.row(i), all.row(i) + all.d);
    model.rows.w.push_back(std::max(all.w[i] * (1.0 * part.shares[place] / kWholeShare), kUnderflow));
    if (part.price > 0)
      model.constraints.extent.push_back(problem.outliers.rows[i] * (1.0 * part.shares[place] / kWholeShare));
    for (int j : problem.conflicts.of(i))
      if (const auto found = std::ranges::lower_bound(part.points, j); j < i && *found == j)
        model.constraints.cannot_link.push_back({static_cast<int>(found - part.points.begin()), place});
  }
  return model;
}

// What any parts prove about n points, or 0 if they are malformed or give out more than a point's weight.
inline double safe_bound(int n, const Parts& parts, const Outliers& outliers = {}) {
  std::vector<std::int64_t> given(n);
  std::vector<double> charges(outliers.rows.size());
  const double error = rounding(parts.size() + 4.0);
  double sum = 0;
  for (const auto& part : parts) {
    if (!part->shares.empty() && part->shares.size() != part->points.size()) return 0;
    if (!outliers.empty() && !(part->price > 0)) return 0;
    for (std::size_t place = 0; place < part->points.size(); ++place) {
      const int i = part->points[place], share = part->shares.empty() ? kWholeShare : part->shares[place];
      if (i < 0 || i >= n || share <= 0 || (given[i] += share) > kWholeShare) return 0;
      if (!outliers.empty()) charges[i] += part->price * outliers.rows[i] * share / kWholeShare * (1 + error);
    }
    sum += part->bound;
  }
  return positive(sum * (1 - error) + outliers.correction(charges));
}

}  // namespace mssc
