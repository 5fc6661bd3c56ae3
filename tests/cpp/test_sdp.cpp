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
  const DualBlock block{
      {}, std::vector(n * (n + 1) / 2, kOpen), std::vector(rank, 0.0), std::vector(rank * n, 0.0), 0};
  return {{block}, 1, 0, {Labels(problem.k)}};
}

// Well formed, with a star first and a clique second.
DualPoint random_point(const Problem& problem, Random& random) {
  const int n = problem.points.n;
  DualPoint point = plain_point(problem);
  DualBlock& dual = point.blocks[0];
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
  return point;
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
      (seed % 2 ? scaled.unit : scaled.blocks[0].cuts.multipliers[seed / 2 % 6]) *= scale;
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
      [](DualPoint& d) { d.blocks[0].ceiling.pop_back(); },
      [](DualPoint& d) { d.blocks[0].values.pop_back(); },
      [](DualPoint& d) { d.blocks[0].vectors.pop_back(); },
      [](DualPoint& d) { d.blocks[0].cuts.multipliers.pop_back(); },
      [](DualPoint& d) { d.blocks[0].cuts.starts.pop_back(); },
      [](DualPoint& d) { d.blocks[0].cuts.points.pop_back(); },
      [](DualPoint& d) { d.blocks[0].cuts.starts[0] = -1; },
      [](DualPoint& d) { d.blocks[0].cuts.starts[1] = 1000; },
      [](DualPoint& d) { d.blocks[0].cuts.multipliers[0] = -1e-9; },
      [](DualPoint& d) { d.blocks[0].cuts.multipliers[0] = kInfinity; },
      [&](DualPoint& d) { d.blocks[0].cuts.multipliers[1] = nan; },
      [](DualPoint& d) { d.blocks[0].cuts.apexes[0] = 8; },
      [](DualPoint& d) { d.blocks[0].cuts.apexes[0] = -2; },
      [](DualPoint& d) { d.blocks[0].cuts.apexes[0] = d.blocks[0].cuts.points[0]; },
      [](DualPoint& d) { d.blocks[0].cuts.points[0] = -1; },
      [](DualPoint& d) { d.blocks[0].cuts.points.back() = 8; },
      [](DualPoint& d) { d.blocks[0].cuts.points[1] = d.blocks[0].cuts.points[0]; },
      [](DualPoint& d) { std::swap(d.blocks[0].cuts.points[0], d.blocks[0].cuts.points[1]); },
      [](DualPoint& d) { d.blocks[0].cuts.add({Cut::kClique, std::vector{0, 1, 2}}, 1); },
      [](DualPoint& d) { d.unit = 0; },
      [](DualPoint& d) { d.unit = -1; },
      [](DualPoint& d) { d.unit = kInfinity; },
      [&](DualPoint& d) { d.unit = nan; },
      [&](DualPoint& d) { d.blocks[0].values[0] = nan; },
      [&](DualPoint& d) { d.blocks[0].vectors[3] = nan; },
      [](DualPoint& d) { d.blocks[0].ceiling[4] = std::nanf(""); },
      [](DualPoint& d) { d.blocks[0].ceiling[4] = -kOpen; },
      [](DualPoint& d) { d.blocks[0].ceiling[1] = kOpen; },  // on the cannot-link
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

// Calls visit(labels) for each numbered clustering that the problem allows.
template <class Visit>
void for_each_allowed(const Problem& problem, const Visit& visit) {
  Labels labels(problem.points.n);
  for (bool more = true; more;) {
    if (problem.allows(labels)) visit(labels);
    more = false;
    for (std::size_t i = 0; i < labels.size() && !more; ++i)
      more = (labels[i] = (labels[i] + 1) % (problem.k + !problem.outliers.empty())) > 0;
  }
}

// Seven points, two loads of either sign with ranges about those of one clustering, and by turns no outliers,
// counted ones and priced ones.
Model limited_model(int seed, Random& random) {
  const int k = seed % 3 ? 1 + seed / 3 % 3 : 2 + seed / 3 % 2;
  Model model{samples::mixture(7, 3, k, 1, random), k};
  samples::vary_weights(model.rows, random);
  if (seed % 5 == 0) model.rows.w[3] *= 1e-21;
  Constraints& constraints = model.constraints;
  constraints.outliers = seed % 3 == 1;
  constraints.price = seed % 3 == 2 ? 2 : 0;
  constraints.extent = model.rows.w;
  if (k > 1) constraints.cannot_link = {{0, 1}};
  Labels labels(7, k);
  for (int i = 0; i < 7 - constraints.outliers; ++i) labels[i] = i % k;
  Limits& limits = constraints.limits = {2};
  for (int i = 0; i < 7; ++i)
    limits.loads.insert(limits.loads.end(), {1.0 + random.below(2), random.below(5) - 2.0});
  for (double sum : limits.sums(labels, k))
    limits.ranges.push_back({sum - random.below(2), sum + random.below(3)});
  for (int c = 1; c < k && seed % 4 == 0; ++c) limits.ranges[2 * c + 1].high = kInfinity;
  return model;
}

// The point that the ADMM reaches from the worst clustering, and the cost of the best one.
std::pair<DualPoint, double> converged_point(const Reduction& root) {
  double best = kInfinity;
  Clustering worst{{}, {}, 0};
  for_each_allowed(root.problem, [&](const Labels& labels) {
    double cost = reference::cost(root.problem.points, labels, root.problem.k);
    for (int i = 0; i < root.problem.points.n; ++i)
      if (labels[i] == root.problem.k) cost += root.problem.outliers.price * root.problem.points.w[i];
    best = std::min(best, cost);
    if (cost > worst.cost) worst = {labels, {}, cost};
  });
  const Control control;
  Incumbent incumbent(nullptr, std::make_shared<const Clustering>(worst), Random(0), 1);
  NodeTask task{root, root, incumbent, control, 1e-6, 0, 1, Random(0)};
  Admm<double> admm(task);
  SdpSolution solution;
  for (int round = 0; round < 30; ++round) {
    for (int i = 0; i < 10; ++i) REQUIRE(admm.step());
    solution.set(admm.solution_factors(), 1);
    admm.balance_penalty();
    for (int t = 0; t < admm.layout().size(); ++t)
      admm.renew_cuts(t, separate(solution.z[t], root.problem, admm.layout().whole, true, task.random, 1));
  }
  admm.estimate(2);
  return {admm.dual_point(), best};
}

TEST_CASE("under limits and outliers the bound is mostly sharp, and no change of the point overstates it") {
  int sharp = 0;
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Model model = limited_model(seed, random);
    const Reduction root(model.rows, model.k, model.constraints);
    const auto [dual, best] = converged_point(root);
    const double bound = best_bound(root.problem, dual, -1e3, 1e3);
    CHECK(bound <= best);
    CHECK(bound == doctest::Approx(dual.estimate).epsilon(1e-4));
    sharp += bound > 0.99 * best;
    for (double scale : {-1.0, 0.0, 0.9, 1.1, 1e20, 1e308}) {
      DualPoint changed = dual;
      std::vector<double>& values = seed % 2 ? changed.rows.prices : changed.rows.limits;
      for (double& value : values) value *= random.below(3) ? 1 : scale;
      CHECK(best_bound(root.problem, changed, -1e3, 1e3) <= best);
    }
    DualPoint ignoring = dual;
    ignoring.choice.ignored = {1, 4};
    CHECK(best_bound(root.problem, ignoring, -1e3, 1e3) <= best);
  }
  CHECK(sharp >= 30);
}

TEST_CASE("malformed blocks, prices and limits prove nothing") {
  Random random(0);
  const Model model = limited_model(4, random);
  const Reduction root(model.rows, model.k, model.constraints);
  const DualPoint good = converged_point(root).first;
  REQUIRE(good.blocks.size() == 2);
  REQUIRE(safe_bound(root.problem, good, -1e6, 1, Control()));
  const std::vector<std::function<void(DualPoint&)>> faults{
      [](DualPoint& d) { d.blocks.pop_back(); },
      [](DualPoint& d) { d.blocks[1].cuts.add({Cut::kClique, std::vector{0, 1, 2}}, 1); },
      [](DualPoint& d) { d.blocks[0].estimate = std::nan(""); },
      [](DualPoint& d) { d.choice.block_of = {}; },
      [](DualPoint& d) { d.choice.block_of = {0, 0}; },
      [](DualPoint& d) { d.choice.block_of = {1, 1}; },
      [](DualPoint& d) { d.choice.block_of = {-1, 1}; },
      [](DualPoint& d) { d.choice.ignored = {-1}; },
      [](DualPoint& d) { d.choice.ignored = {7}; },
      [](DualPoint& d) { d.choice.ignored = {2, 2}; },
      [](DualPoint& d) { d.rows = {}; },
      [](DualPoint& d) { d.rows.prices.pop_back(); },
      [](DualPoint& d) { d.rows.limits.pop_back(); },
      [](DualPoint& d) { d.rows.prices[0] = std::nan(""); },
      [](DualPoint& d) { d.rows.limits[0] = kInfinity; },
      [](DualPoint& d) { d.rows.limits[0] = 1e-320; },
      [](DualPoint& d) { d.rows.limits[(2 * d.choice.block_of[1] + 1) * 7] = 1; },  // on an infinite end
  };
  for (std::size_t fault = 0; fault < faults.size(); ++fault) {
    CAPTURE(fault);
    DualPoint dual = good;
    faults[fault](dual);
    CHECK(!safe_bound(root.problem, dual, -1e6, 1, Control()));
  }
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
  Admm<float> admm(task);
  SdpSolution solution;
  for (int round = 1;; ++round) {
    for (int i = 0; i < 10; ++i) REQUIRE(admm.step());
    if (round == rounds) return admm.estimate(4) / task.upper();
    solution.set(admm.solution_factors(), threads);
    admm.balance_penalty();
    admm.renew_cuts(0, separate(solution.z[0], root.problem, true, false, task.random, threads));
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
