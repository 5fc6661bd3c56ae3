#include "bounds/sdp/solution.h"

#include "heuristic/heuristic.h"

namespace mssc {

void SdpSolution::set(Dense<float> factor, int threads) {
  f = std::move(factor);
  Dense<float> flipped;
  transpose(f, flipped);
  multiply(f, flipped, z, threads);
}

Labels SdpSolution::round(const Problem& problem, Random& random, const Control& control) const {
  Problem embedded{{f.rows, f.columns, {}, problem.points.w}, problem.k, {}};
  for (int i = 0; i < f.rows; ++i) embedded.points.x.insert(embedded.points.x.end(), f[i], f[i] + f.columns);
  return Heuristic(embedded, control, 1).start(random).labels;
}

// Being apart moves Z_ij to 0, and being together makes rows i and j equal. The best pair is far from both.
std::optional<Pair> SdpSolution::branching_pair(const Problem& problem) const {
  const std::vector<double>& w = problem.points.w;
  std::optional<Pair> pair;
  double best = 0;
  for (int i = 0; i < f.rows; ++i)
    for (int j = 0; j < i; ++j) {
      const double together = z[i][j], apart = z[i][i] + z[j][j] - 2 * together;
      if (std::min(together, apart) < 1e-3 * std::min(z[i][i], z[j][j])) continue;
      const double weight = w[i] * w[j] / (w[i] + w[j]), score = (together * weight) * (apart * weight);
      if (score > best && !problem.conflicts.between(i, j)) {
        best = score;
        pair = Pair{j, i};
      }
    }
  return pair;
}

}  // namespace mssc
