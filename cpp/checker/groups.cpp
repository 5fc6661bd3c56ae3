#include "checker/groups.h"

#include <numeric>
#include <vector>

#include "checker/checks.h"
#include "checker/sum.h"

namespace mssc::checker {
namespace {

// The weight comes first in each product, so that a light, far row does not overflow.
template <class Offset>
double weighted_square(double weight, std::size_t d, const Offset& offset) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t t = 0; t < d; ++t) sum += weight * offset(t) * offset(t);
  return sum;
}

}  // namespace

void find_groups(std::span<const std::int64_t> pairs, std::span<std::int64_t> group) {
  require(pairs.size() % 2 == 0, "links must be pairs");
  // Until the end, each row points to a lower one of its group, or to itself.
  std::iota(group.begin(), group.end(), std::int64_t{0});
  const auto lowest = [&](std::int64_t row) {
    require(0 <= row && row < std::ssize(group), "it names a row that does not exist");
    while (group[row] != row) row = group[row] = group[group[row]];
    return row;
  };
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    const std::int64_t a = lowest(pairs[at]), b = lowest(pairs[at + 1]);
    group[std::max(a, b)] = std::min(a, b);
  }
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < std::ssize(group); ++row)
    group[row] = group[row] == row ? count++ : group[group[row]];
}

Scatters pool(std::span<const double> rows, std::span<const double> weights,
              std::span<const std::int64_t> group, std::span<double> points, std::span<double> totals) {
  const std::size_t n = weights.size(), m = totals.size(), d = rows.size() / std::max<std::size_t>(n, 1);
  require(rows.size() == n * d && group.size() == n && points.size() == m * d, "its sizes do not agree");
  require(std::ranges::all_of(group, [&](std::int64_t g) { return g < std::ssize(totals); }),
          "it names a group that does not exist");
  const auto for_each_row = [&](const auto& visit) {
    for (std::size_t i = 0; i < n; ++i)
      if (group[i] >= 0 && weights[i] > 0) visit(rows.data() + i * d, weights[i], group[i]);
  };
  std::ranges::fill(points, 0.0);
  std::ranges::fill(totals, 0.0);
  for_each_row([&](const double* x, double weight, std::size_t g) {
    if (totals[g] == 0) std::copy_n(x, d, points.data() + g * d);
    totals[g] += weight;
  });

  // From each group's first row to its mean. Doing it again measures what the rounded mean misses.
  std::vector<double> steps(m * d);
  const auto add_step = [&](const double* x, double weight, std::size_t g) {
    const double share = weight / totals[g];
    for (std::size_t t = 0; t < d; ++t) steps[g * d + t] += share * (x[t] - points[g * d + t]);
  };
  for_each_row(add_step);
  for (std::size_t at = 0; at < m * d; ++at) points[at] += steps[at];
  std::ranges::fill(steps, 0.0);
  for_each_row(add_step);

  Sum about_points, about_means, missed;
  for_each_row([&](const double* x, double weight, std::size_t g) {
    const double *point = points.data() + g * d, *step = steps.data() + g * d;
    about_points.add(weighted_square(weight, d, [&](std::size_t t) { return x[t] - point[t]; }));
    about_means.add(weighted_square(weight, d, [&](std::size_t t) { return x[t] - point[t] - step[t]; }));
  });
  for (std::size_t g = 0; g < m; ++g)
    missed.add(weighted_square(totals[g], d, [&](std::size_t t) { return steps[g * d + t]; }));
  return {about_points.value(), about_means.value(), missed.value()};
}

}  // namespace mssc::checker
