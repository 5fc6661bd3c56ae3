#include "bounds/sdp/choice.h"

#include <algorithm>
#include <numeric>

#include "bounds/sdp/tuning.h"

namespace mssc {
namespace {

// Each end that differs adds up to 1.
double difference(std::span<const Range> first, std::span<const Range> second) {
  const auto relative = [](double a, double b) {
    return a == b ? 0 : std::isfinite(a - b) ? std::abs(a - b) / (std::abs(a) + std::abs(b)) : 1;
  };
  double sum = 0;
  for (std::size_t r = 0; r < first.size(); ++r)
    sum += relative(first[r].low, second[r].low) + relative(first[r].high, second[r].high);
  return sum;
}

}  // namespace

Labels choose_blocks(const Problem& problem) {
  const Limits& limits = problem.limits;
  const double n = problem.points.n;
  const double most = std::clamp<double>(sdp::kMostEntries / (n * n), 1, sdp::kMostBlocks);
  std::vector<std::vector<int>> kinds = limits.kinds(problem.k);
  std::ranges::sort(kinds, [&](const auto& a, const auto& b) {
    return std::ranges::lexicographical_compare(limits.of(a[0]), limits.of(b[0]));
  });
  while (kinds.size() > most) {
    std::vector<double> spans;  // of the block that each kind would form with the next
    for (std::size_t t = 0; t + 1 < kinds.size(); ++t)
      spans.push_back(difference(limits.of(kinds[t].front()), limits.of(kinds[t + 1].back())));
    const auto first = kinds.begin() + (std::ranges::min_element(spans) - spans.begin());
    first->insert(first->end(), first[1].begin(), first[1].end());
    kinds.erase(first + 1);
  }
  Labels block_of(problem.k);
  for (int t = 0; t < std::ssize(kinds); ++t)
    for (int c : kinds[t]) block_of[c] = t;
  return block_of;
}

std::vector<int> weightless_points(const Problem& problem) {
  const std::vector<double>& w = problem.points.w;
  const double least = sdp::kWeightless * std::accumulate(w.begin(), w.end(), 0.0) / w.size();
  std::vector<int> points;
  for (int i = 0; i < problem.points.n && !problem.limits.empty(); ++i)
    if (w[i] < least) points.push_back(i);
  return points;
}

}  // namespace mssc
