#include "heuristic/sampling.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/rounding.h"
#include "base/simd.h"
#include "heuristic/tuning.h"

namespace mssc {
namespace {

constexpr int kGrain = tuning::kTestedRows;

// The scores below the threshold, and the number of the others.
struct Split {
  void operator+=(const Split& other) {
    rest += other.rest;
    certain += other.certain;
  }
  double rest = 0, certain = 0;
};

MSSC_KERNEL Split split_at(std::span<const double> scores, double threshold) {
  double rest = 0;
  double certain = 0;
#pragma omp simd reduction(+ : rest, certain)
  for (std::size_t i = 0; i < scores.size(); ++i) {
    rest += scores[i] < threshold ? scores[i] : 0;
    certain += scores[i] < threshold ? 0 : 1;
  }
  return {rest, certain};
}

// For each range of the scores.
std::vector<Split> splits_at(std::span<const double> scores, double threshold, int threads) {
  std::vector<Split> splits((scores.size() + kGrain - 1) / kGrain);
  parallel_ranges(static_cast<int>(scores.size()), kGrain, threads, [&](int begin, int end) {
    splits[begin / kGrain] = split_at(scores.subspan(begin, end - begin), threshold);
  });
  return splits;
}

// The score from which an index is certain. Each round takes out those that the last one made certain.
double certain_score(std::span<const double> scores, int count, int threads) {
  double threshold = kInfinity;
  for (int round = 0; round < tuning::kCappingRounds; ++round) {
    Split all;
    for (const Split& split : splits_at(scores, threshold, threads)) all += split;
    if (all.certain >= count || all.rest <= 0) break;
    const double last = std::exchange(threshold, all.rest / (count - all.certain));
    if (threshold > 0.99 * last) break;
  }
  return threshold;
}

// The first draw is due once the chances have added up to `left`.
std::vector<Drawn> draw_from(std::span<const double> scores, int begin, int end, double scale, double left) {
  std::vector<Drawn> drawn;
  for (int i = begin; i < end; ++i) {
    const double chance = lesser(scores[i] * scale, 1.0);
    left -= chance;
    if (left >= 0) continue;
    left += 1;
    drawn.push_back({i, chance});
  }
  return drawn;
}

}  // namespace

std::vector<Drawn> draw_by_score(std::span<const double> scores, int count, Random& random, int threads) {
  const int n = static_cast<int>(scores.size());
  threads = threads_for(2.0 * n, threads);
  const double threshold = greater(certain_score(scores, count, threads), kUnderflow), scale = 1 / threshold;
  double left = random.uniform();
  if (n <= kGrain) return draw_from(scores, 0, n, scale, left);
  std::vector<double> lefts;  // as each range begins, or -1 if no draw falls in it
  for (const Split& split : splits_at(scores, threshold, threads)) {
    const double after = left - (split.rest * scale + split.certain);
    lefts.push_back(after < 0 ? left : -1);
    left = after - std::floor(after);
  }
  std::vector<std::vector<Drawn>> parts(lefts.size());
  parallel_ranges(n, kGrain, threads, [&](int begin, int end) {
    if (const double own = lefts[begin / kGrain]; own >= 0)
      parts[begin / kGrain] = draw_from(scores, begin, end, scale, own);
  });
  std::vector<Drawn> drawn;
  for (const std::vector<Drawn>& part : parts) drawn.insert(drawn.end(), part.begin(), part.end());
  return drawn;
}

}  // namespace mssc
