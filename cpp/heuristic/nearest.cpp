#include "heuristic/nearest.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "heuristic/tiles.h"

namespace mssc {

MSSC_KERNEL void rank_centers(const Points& points, const Centers& centers, std::span<const int> rows,
                              Membership membership, NearestTwo* found) {
  const std::size_t d = points.d;
  const int k = static_cast<int>(centers.size() / d);
  // A distance carries its center's index in its last bits, so that a minimum finds both.
  const std::uint64_t index_bits = std::bit_ceil(static_cast<std::uint64_t>(k)) - 1;
  Scratch<double> tile(d * kLanes);
  for (std::size_t begin = 0; begin < rows.size(); begin += kLanes) {
    const int count = static_cast<int>(std::min<std::size_t>(kLanes, rows.size() - begin));
    const double* x[kLanes];
    double w[kLanes], owner[kLanes], first[kLanes], second[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      const int row = rows[begin + lesser(i, count - 1)];
      x[i] = points.row(row);
      w[i] = points.w[row];
      owner[i] = membership.label ? membership.label[row] : 0;
    }
    transpose(x, d, tile.data());
    for (std::size_t j = begin + kLanes; j < std::min(rows.size(), begin + 2 * kLanes); ++j)
      prefetch_row(points.row(rows[j]), std::min(d, kPrefetched));
    MSSC_LANES(i) {
      first[i] = kFar;
      second[i] = kFar;
    }
    for (int group = 0; group < k; group += kTogether) {
      const double* some[kTogether];
      for (int j = 0; j < kTogether; ++j) some[j] = &centers[lesser(group + j, k - 1) * d];
      double sums[kTogether][kLanes] = {};
      add_squares(tile.data(), d, some, sums);
#pragma GCC unroll 4
      for (int j = 0; j < kTogether; ++j) {
        const int c = group + j;
        if (c >= k) break;
        if (membership.label) {
          const double total = membership.weight[c] + kUnderflow;
          const double cluster = c;
          MSSC_LANES(i) sums[j][i] *= move_factor(total, owner[i] == cluster ? -w[i] : w[i]);
        }
        MSSC_LANES(i) {
          const auto bits = std::bit_cast<std::uint64_t>(lesser(sums[j][i] + kUnderflow, kFar / 2));
          const double key = std::bit_cast<double>((bits & ~index_bits) | static_cast<std::uint64_t>(c));
          second[i] = lesser(second[i], greater(first[i], key));
          first[i] = lesser(first[i], key);
        }
      }
    }
    double margin[kLanes];
    MSSC_LANES(i) margin[i] = std::sqrt(second[i]) - std::sqrt(first[i]);
    const auto index = [&](double key) {
      return static_cast<int>(std::bit_cast<std::uint64_t>(key) & index_bits);
    };
    for (int i = 0; i < count; ++i)
      found[begin + i] = {index(first[i]), index(second[i]), first[i], margin[i]};
  }
}

double work_to_place(int d, int k) {
  const int rounded = (k + kTogether - 1) / kTogether * kTogether;
  return work::kRow + work::kCoordinate * d + work::kProduct * d * rounded + work::kRanking * k;
}

int rows_at_once(int d, int k) {
  return padded(std::max(tuning::kLeastBatch, static_cast<int>(tuning::kBatchWork / work_to_place(d, k))));
}

std::vector<int> nearest_few(const Centers& centers, const double* x, int d, int count) {
  const int k = static_cast<int>(centers.size() / d);
  std::vector<std::pair<double, int>> order(k);
  for (int c = 0; c < k; ++c)
    order[c] = {squared_distance(x, &centers[static_cast<std::size_t>(c) * d], d), c};
  std::vector<int> found(std::min(count, k));
  std::partial_sort(order.begin(), order.begin() + std::ssize(found), order.end());
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = order[i].second;
  return found;
}

Labels nearest_centers(const Points& points, const Centers& centers, int threads) {
  Labels labels(points.n);
  Effort effort{threads};
  for_each_nearest(points, centers, Control(), effort,
                   [&](int row, const NearestTwo& found) { labels[row] = found.first; });
  return labels;
}

}  // namespace mssc
