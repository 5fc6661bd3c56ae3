#include "heuristic/sampling.h"

#include <algorithm>

#include "base/rounding.h"
#include "base/simd.h"
#include "heuristic/tuning.h"

namespace mssc {
namespace {

// The score from which an index is certain. Each round takes out those that the last one made certain.
MSSC_KERNEL double certain_score(std::span<const double> scores, int count) {
  double threshold = kInfinity;
  for (int round = 0; round < tuning::kCappingRounds; ++round) {
    double rest = 0;
    double certain = 0;
#pragma omp simd reduction(+ : rest, certain)
    for (std::size_t i = 0; i < scores.size(); ++i) {
      rest += scores[i] < threshold ? scores[i] : 0;
      certain += scores[i] < threshold ? 0 : 1;
    }
    if (certain >= count || rest <= 0) break;
    const double last = std::exchange(threshold, rest / (count - certain));
    if (threshold > 0.99 * last) break;
  }
  return threshold;
}

}  // namespace

std::vector<Drawn> draw_by_score(std::span<const double> scores, int count, Random& random) {
  const double scale = 1 / greater(certain_score(scores, count), kUnderflow);
  std::vector<Drawn> drawn;
  double left = random.uniform();
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double chance = lesser(scores[i] * scale, 1.0);
    left -= chance;
    if (left >= 0) continue;
    left += 1;
    drawn.push_back({static_cast<int>(i), chance});
  }
  return drawn;
}

}  // namespace mssc
