#include <doctest/doctest.h>

#include <functional>
#include <numeric>

#include "bounds/sdp/admm.h"
#include "bounds/sdp/separation.h"
#include "bounds/sdp/solution.h"
#include "reference.h"
#include "samples.h"

namespace mssc {
namespace {

constexpr float kOpen = std::numeric_limits<float>::infinity();

double optimum(const Problem& problem) {
  double best = kInfinity;
  reference::for_each_clustering(problem.points.n, problem.k, [&](const Labels& labels) {
    if (reference::apart(labels, problem.conflicts.pairs()))
      best = std::min(best, reference::cost(problem.points, labels, problem.k));
  });
  return best;
}

// G is the cost matrix itself, which gives the spectral bound at most.
DualPoint plain_point(const Problem& problem) {
  const std::size_t n = problem.points.n, rank = problem.k - 1;
  return {{}, std::vector(n * (n + 1) / 2, kOpen), 1, std::vector(rank, 0.0), std::vector(rank * n, 0.0), 0};
}

// Well formed, with a star first and a clique second.
DualPoint random_point(const Problem& problem, Random& random) {
  const int n = problem.points.n;
  DualPoint dual = plain_point(problem);
  for (int c = 0; c < 6; ++c) {
    std::vector<int> points(n);
    std::iota(points.begin(), points.end(), 0);
    for (int i = 1; i < n; ++i) std::swap(points[i], points[random.below(i + 1)]);
    const std::span members(points.data(), c % 2 ? problem.k + 1 : 2 + random.below(3));
    std::ranges::sort(members);
    dual.cuts.add({c % 2 ? Cut::kClique : points.back(), members}, 0.3 * random.uniform());
  }
  for (float& entry : dual.ceiling)
    if (random.below(2)) entry = static_cast<float>(2 + 10 * random.uniform());
  for (auto [a, b] : problem.conflicts.pairs()) dual.ceiling[b * (b + 1) / 2 + a] = 10;
  for (double& value : dual.values) value = samples::normal(random);
  for (double& value : dual.vectors) value = 0.3 * samples::normal(random);
  return dual;
}

// The most that the point proves between `low` and `high`, by bisection.
double best_bound(const Problem& problem, const DualPoint& dual, double low, double high) {
  double best = -kInfinity;
  for (int step = 0; step < 40; ++step) {
    const double wanted = (low + high) / 2;
    const auto bound = safe_bound(problem, dual, wanted, 1, Control());
    (bound ? low : high) = wanted;
    if (bound) best = std::max(best, *bound);
  }
  return best;
}

Problem small_problem(int k, Random& random) {
  Problem problem = samples::problem_of(samples::mixture(8, 6, k, 1, random), k);
  samples::vary_weights(problem.points, random);
  problem.conflicts = Conflicts(8, {{0, 1}});
  return problem;
}

TEST_CASE("no dual point proves more than the optimum, at any scale") {
  for (int seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Problem problem = small_problem(2 + seed % 3, random);
    const double best = optimum(problem);
    const DualPoint dual = random_point(problem, random);
    const double bound = best_bound(problem, dual, -1e4, 1e4);
    CHECK(bound > -1e4);
    CHECK(bound <= best);
    for (double scale : {1e-300, 1e-20, 1e20, 1e300, 1e308}) {
      DualPoint scaled = dual;
      (seed % 2 ? scaled.unit : scaled.cuts.multipliers[seed / 2 % 6]) *= scale;
      CHECK(best_bound(problem, scaled, -1e4, 1e4) <= best);
    }
  }
}

TEST_CASE("a malformed dual point proves nothing") {
  Random random(0);
  const Problem problem = small_problem(3, random);
  const DualPoint good = random_point(problem, random);
  REQUIRE(safe_bound(problem, good, -1e6, 1, Control()));
  const double nan = std::nan("");
  const std::vector<std::function<void(DualPoint&)>> faults{
      [](DualPoint& d) { d.ceiling.pop_back(); },
      [](DualPoint& d) { d.values.pop_back(); },
      [](DualPoint& d) { d.vectors.pop_back(); },
      [](DualPoint& d) { d.cuts.multipliers.pop_back(); },
      [](DualPoint& d) { d.cuts.starts.pop_back(); },
      [](DualPoint& d) { d.cuts.points.pop_back(); },
      [](DualPoint& d) { d.cuts.starts[0] = -1; },
      [](DualPoint& d) { d.cuts.starts[1] = 1000; },
      [](DualPoint& d) { d.cuts.multipliers[0] = -1e-9; },
      [](DualPoint& d) { d.cuts.multipliers[0] = kInfinity; },
      [&](DualPoint& d) { d.cuts.multipliers[1] = nan; },
      [](DualPoint& d) { d.cuts.apexes[0] = 8; },
      [](DualPoint& d) { d.cuts.apexes[0] = -2; },
      [](DualPoint& d) { d.cuts.apexes[0] = d.cuts.points[0]; },
      [](DualPoint& d) { d.cuts.points[0] = -1; },
      [](DualPoint& d) { d.cuts.points.back() = 8; },
      [](DualPoint& d) { d.cuts.points[1] = d.cuts.points[0]; },
      [](DualPoint& d) { std::swap(d.cuts.points[0], d.cuts.points[1]); },
      [](DualPoint& d) { d.cuts.add({Cut::kClique, std::vector{0, 1, 2}}, 1); },
      [](DualPoint& d) { d.unit = 0; },
      [](DualPoint& d) { d.unit = -1; },
      [](DualPoint& d) { d.unit = kInfinity; },
      [&](DualPoint& d) { d.unit = nan; },
      [&](DualPoint& d) { d.values[0] = nan; },
      [&](DualPoint& d) { d.vectors[3] = nan; },
      [](DualPoint& d) { d.ceiling[4] = std::nanf(""); },
      [](DualPoint& d) { d.ceiling[4] = -kOpen; },
      [](DualPoint& d) { d.ceiling[1] = kOpen; },  // on the cannot-link
  };
  for (std::size_t fault = 0; fault < faults.size(); ++fault) {
    CAPTURE(fault);
    DualPoint dual = good;
    faults[fault](dual);
    CHECK(!safe_bound(problem, dual, -1e6, 1, Control()));
  }
  for (double wanted : {nan, kInfinity, -kInfinity}) CHECK(!safe_bound(problem, good, wanted, 1, Control()));
}

TEST_CASE("on many points the safe bound is sharp, and the same on one thread and two") {
  // Two groups at x = -5 and 5, spread evenly along y: the spectral bound is their cost.
  const int n = 640;
  Points points{n, 2, {}, std::vector<double>(n, 1)};
  Labels labels;
  for (int i = 0; i < n; ++i) {
    labels.push_back(i % 2);
    points.x.insert(points.x.end(), {i % 2 ? 5.0 : -5.0, (i / 2) / 100.0});
  }
  const Problem problem = samples::problem_of(points, 2);
  const double best = reference::cost(points, labels, 2);
  const DualPoint dual = plain_point(problem);
  const auto bound = safe_bound(problem, dual, best * (1 - 1e-7), 1, Control());
  REQUIRE(bound);
  CHECK(*bound > best * (1 - 1e-6));
  CHECK(bound == safe_bound(problem, dual, best * (1 - 1e-7), 2, Control()));
  CHECK(!safe_bound(problem, dual, best * (1 + 1e-7), 2, Control()));
}

// Runs rounds of ten iterations from these labels, and returns the last estimate as a share of their cost.
double estimate_after(int rounds, const Points& points, int k, const Labels& labels, int threads) {
  const Reduction root(points, k, {});
  const Control control;
  Incumbent incumbent(nullptr, std::make_shared<const Clustering>(evaluate(points, labels, k)), Random(0),
                      threads);
  NodeTask task{.node = root,
                .root = root,
                .incumbent = incumbent,
                .control = control,
                .gap = 1e-4,
                .depth = 0,
                .threads = threads,
                .random = Random(0)};
  Admm<float> admm(task, start_node<float>(task));
  SdpSolution solution;
  for (int round = 1;; ++round) {
    for (int i = 0; i < 10; ++i) REQUIRE(admm.step());
    if (round == rounds) return admm.estimate(4) / task.upper();
    solution.set(admm.solution_factor(), threads);
    admm.balance_penalty();
    admm.renew_cuts(separate(solution.z, root.problem, false, task.random, threads));
  }
}

TEST_CASE("the ADMM on several slabs, with cuts and a light cluster, is the same on one thread and two") {
  Random random(0);
  Points points = samples::mixture(600, 3, 2, 1, random);
  Labels labels(points.n);
  for (int i = 0; i < points.n; ++i) labels[i] = i < 6 ? 2 : i % 2;
  for (int i = 0; i < 6; ++i) {
    points.w[i] = 1e-3;
    for (int t = 0; t < points.d; ++t) points.row(i)[t] = 400 + 100 * samples::normal(random);
  }
  REQUIRE(Symmetric<float>(points.n).slabs() > 1);
  const double estimate = estimate_after(2, points, 3, labels, 1);
  CHECK(estimate > 0.5);
  CHECK(estimate == estimate_after(2, points, 3, labels, 2));
}

}  // namespace
}  // namespace mssc
