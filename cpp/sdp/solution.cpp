#include "sdp/solution.h"

#include "base/tune.h"
#include "heuristic/heuristic.h"

namespace mssc {

SdpSolution::SdpSolution(Dense<float> factor, int threads) : f(std::move(factor)) {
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
  // The weighted rows of Z have inner products F diag(x) F', as the weighted columns of F are orthogonal.
  Dense<float> scaled = f, flipped, products;
  for (int j = 0; j < f.columns; ++j) {
    double x = 0;
    for (int i = 0; i < f.rows; ++i) x += w[i] * f[i][j] * f[i][j];
    for (int i = 0; i < f.rows; ++i) scaled[i][j] *= static_cast<float>(x);
  }
  transpose(f, flipped);
  multiply(scaled, flipped, products, 1);

  std::optional<Pair> pair;
  double best = 0;
  const int rule = TUNE("rule", 0);
  for (int i = 0; i < f.rows; ++i)
    for (int j = 0; j < i; ++j) {
      const double together = z[i][j], apart = products[i][i] + products[j][j] - 2 * products[i][j];
      const double doubt = std::min(together, apart);
      if (doubt < 1e-3 * std::min(z[i][i], z[j][j])) continue;
      const double wm = w[i] * w[j] / (w[i] + w[j]);
      double score = doubt * wm;
      if (rule == 1) score = together * apart * wm * wm;
      if (rule == 2) score = together * (z[i][i] + z[j][j] - 2 * z[i][j]) * wm * wm;
      if (rule == 3) score = doubt * std::sqrt(w[i] * w[j]);
      if (rule == 4) score = together * apart * w[i] * w[j];
      if (rule == 5) score = doubt * wm / std::max(z[i][i], z[j][j]);
      if (score > best && !problem.conflicts.between(i, j)) best = score, pair = Pair{j, i};
    }
  return pair;
}

}  // namespace mssc
