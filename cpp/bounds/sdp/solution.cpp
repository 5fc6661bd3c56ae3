#include "bounds/sdp/solution.h"

#include "bounds/sdp/tuning.h"
#include "heuristic/heuristic.h"

namespace mssc {

double row_sum(const Dense<float>& z, const Points& points, int i) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int j = 0; j < points.n; ++j) sum += points.w[j] * z[i][j];
  return sum;
}

void SdpSolution::set(std::vector<Dense<float>> factors, int threads) {
  z.resize(factors.size());
  Dense<float> flipped;
  int width = 0;
  for (std::size_t t = 0; t < factors.size(); ++t) {
    transpose(factors[t], flipped);
    multiply(factors[t], flipped, z[t], threads);
    width += factors[t].columns;
  }
  f.reset(factors[0].rows, width);
  for (int i = 0; i < f.rows; ++i) {
    float* next = f[i];
    for (const Dense<float>& factor : factors) next = std::copy_n(factor[i], factor.columns, next);
  }
}

double SdpSolution::kept(const Problem& problem, int i) const {
  const Standing standing = problem.outliers.empty() ? Standing::kKept : problem.outliers.standing[i];
  if (standing != Standing::kOpen) return standing == Standing::kKept;
  double sum = 0;
  for (const Dense<float>& block : z) sum += row_sum(block, problem.points, i);
  return sum;
}

Labels SdpSolution::round(const Problem& problem, Random& random, const Control& control) const {
  Problem embedded{{0, f.columns, {}, {}}, problem.k, {}};
  std::vector<int> members;
  for (int i = 0; i < f.rows; ++i) {
    if (kept(problem, i) < 0.5) continue;
    members.push_back(i);
    embedded.points.x.insert(embedded.points.x.end(), f[i], f[i] + f.columns);
    embedded.points.w.push_back(problem.points.w[i]);
  }
  embedded.points.n = static_cast<int>(members.size());
  if (embedded.points.n < problem.k) return {};
  const Labels found = Heuristic(embedded, control, 1).start(random).labels;
  Labels labels(f.rows, problem.k);
  for (std::size_t m = 0; m < found.size(); ++m) labels[members[m]] = found[m];
  return labels;
}

std::optional<Question> SdpSolution::question(const Problem& problem) const {
  std::optional<Question> left_out;
  double most = 1e-3;
  for (int i = 0; i < f.rows; ++i) {
    const double share = kept(problem, i), doubt = std::min(share, 1 - share);
    if (!(doubt > most)) continue;
    most = doubt;
    left_out = LeftOut{i};
  }
  const std::optional<Pair> pair = most < sdp::kUndecided ? branching_pair(problem) : std::nullopt;
  return pair ? SameCluster{*pair} : left_out;
}

// Being apart moves Z_ij to 0, and being together makes rows i and j equal. The best pair is far from both.
std::optional<Pair> SdpSolution::branching_pair(const Problem& problem) const {
  const std::vector<double>& w = problem.points.w;
  const auto is_out = [&](int i) {
    return !problem.outliers.empty() && problem.outliers.standing[i] == Standing::kOut;
  };
  std::vector<float> diagonal(f.rows), row(f.rows);
  for (const Dense<float>& block : z)
    for (int i = 0; i < f.rows; ++i) diagonal[i] += block[i][i];
  std::optional<Pair> pair;
  double best = 0;
  for (int i = 0; i < f.rows; ++i) {
    std::fill_n(row.begin(), i, 0);
    for (const Dense<float>& block : z)
      for (int j = 0; j < i; ++j) row[j] += block[i][j];
    for (int j = 0; j < i; ++j) {
      const double together = row[j], apart = diagonal[i] + diagonal[j] - 2 * together;
      if (std::min(together, apart) < 1e-3 * std::min(diagonal[i], diagonal[j])) continue;
      const double weight = w[i] * w[j] / (w[i] + w[j]), score = (together * weight) * (apart * weight);
      if (score > best && !problem.conflicts.between(i, j) && !is_out(i) && !is_out(j)) {
        best = score;
        pair = Pair{j, i};
      }
    }
  }
  return pair;
}

}  // namespace mssc
