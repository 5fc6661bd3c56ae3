// The checker's passes over all rows: joining them into groups, and pooling each group into one point.
#pragma once

#include <cstdint>
#include <span>

namespace mssc::checker {

// Writes each row's group when the pairs are joined. Groups are numbered by their lowest row.
void find_groups(std::span<const std::int64_t> pairs, std::span<std::int64_t> group);

// Weighted sums of squares, as rounded.
struct Scatters {
  double about_points;  // of the rows
  double about_means;   // of the rows, once `missed` is taken into account
  double missed;        // of the rounded points about the means
};

// Writes each group's mean and weight. Rows without weight, or with a negative group, do not count.
// It works from differences, so that equal rows pool exactly.
Scatters pool(std::span<const double> rows, std::span<const double> weights,
              std::span<const std::int64_t> group, std::span<double> points, std::span<double> totals);

}  // namespace mssc::checker
