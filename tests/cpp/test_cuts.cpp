#include <doctest/doctest.h>

#include <set>
#include <string>

#include "bounds/sdp/cut_pool.h"
#include "bounds/sdp/separation.h"
#include "reference.h"
#include "samples.h"

namespace mssc {
namespace {

// Symmetric and non-negative, but far from any clustering: sparse, with a small diagonal.
Dense<float> fractional_matrix(int n, Random& random) {
  Dense<float> z(n, n);
  for (int i = 0; i < n; ++i) {
    z[i][i] = static_cast<float>(0.1 + 0.2 * random.uniform());
    for (int j = 0; j < i; ++j)
      z[i][j] = z[j][i] = random.below(3) ? 0 : static_cast<float>(0.3 * random.uniform());
  }
  return z;
}

// Positive if the matrix with entries z(i, j) breaks the cut.
template <class Entry>
double violation(Cut cut, double floor, const Entry& z) {
  double sum = cut.apex == Cut::kClique ? floor : 0;
  cut.for_each_term([&](int i, int j, int sign) { sum += sign * z(i, j); });
  return sum;
}

double worst_violation_by_a_clustering(const Cuts& cuts, const Problem& problem) {
  const double floor = clique_floor(problem);
  double worst = -kInfinity;
  reference::for_each_clustering(problem.points.n, problem.k, [&](const Labels& labels) {
    std::vector<double> weight(problem.k);
    for (int i = 0; i < problem.points.n; ++i) weight[labels[i]] += problem.points.w[i];
    const auto z = [&](int i, int j) { return labels[i] == labels[j] ? 1 / weight[labels[i]] : 0; };
    for (int c = 0; c < cuts.size(); ++c) worst = std::max(worst, violation(cuts[c], floor, z));
  });
  return worst;
}

TEST_CASE("each kind of cut is separated, cuts off its matrix, and keeps every clustering") {
  std::set<std::string> kinds;
  for (int seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const int n = 9;
    Problem problem = samples::problem_of(samples::mixture(n, 2, 1, 0, random), 2 + seed % 3);
    if (seed % 2) samples::vary_weights(problem.points, random);
    const Dense<float> z = fractional_matrix(n, random);
    const Cuts cuts = separate(z, problem, true, seed % 4 < 2, random, 2);
    CHECK(worst_violation_by_a_clustering(cuts, problem) <= 1e-14);
    for (int c = 0; c < cuts.size(); ++c) {
      CHECK(violation(cuts[c], clique_floor(problem), [&](int i, int j) { return z[i][j]; }) > 0);
      const std::size_t members = cuts[c].members.size();
      kinds.insert(cuts[c].apex == Cut::kClique ? "clique"
                   : members == 1               ? "pair"
                   : members == 2               ? "triangle"
                                                : "star");
    }
  }
  CHECK(kinds == std::set<std::string>{"clique", "pair", "star", "triangle"});
}

TEST_CASE("cuts stay valid when two points merge") {
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const Problem parent = samples::problem_of(samples::mixture(9, 2, 1, 0, random), 3);
    Problem child = samples::problem_of(samples::mixture(8, 2, 1, 0, random), 3);
    child.points.w[2] = 2;
    const Cuts cuts = merge_cuts(separate(fractional_matrix(9, random), parent, true, true, random, 1),
                                 {0, 1, 2, 3, 4, 2, 5, 6, 7});
    REQUIRE(cuts.size() > 0);
    CHECK(worst_violation_by_a_clustering(cuts, child) <= 1e-14);
  }
}

// Pairs among few points, so that the shards share most of their entries.
TEST_CASE("cuts that are swept in shards end up met, and bind where they have a multiplier") {
  Random random(0);
  const int n = 640, members = 60;
  const Problem problem{samples::mixture(n, 2, 2, 1, random), 2, {}};
  Cuts cuts;
  for (int c = 0; c < 70000; ++c) {
    const int pair[] = {random.below(members), members + random.below(members)};
    cuts.add({2 * members + random.below(n - 2 * members), pair});
  }
  const Symmetric<float> state = samples::symmetric<float>(n, random), cost(n);
  Symmetric<float> reflected(n);
  CutPool<float> pool(problem, Labels(n));
  pool.renew(cuts, cost, StiffDiagonal<float>(n), 2);
  for (int step = 0; step < 300; ++step) {
    for (int band = 0; band < blocks_for(n); ++band) pool.load(state, 1, band);
    pool.project(reflected, 2, 2);
  }
  const auto excess = [&](Cut cut) {
    double sum = 0;
    cut.for_each_term([&](int i, int j, int sign) { sum += sign * (state(i, j) + reflected(i, j)) / 2; });
    return sum;
  };
  const Cuts binding = pool.active();
  double most = 0, least = 0;
  for (int c = 0; c < cuts.size(); ++c) most = std::max(most, excess(cuts[c]));
  for (int c = 0; c < binding.size(); ++c) least = std::min(least, excess(binding[c]));
  CHECK(binding.size() > 1000);
  CHECK(most < 0.01);
  CHECK(least > -0.01);
}

}  // namespace
}  // namespace mssc
