#include <doctest/doctest.h>

#include "heuristic/incumbent.h"
#include "heuristic/limited/prices.h"
#include "model/reduction.h"
#include "samples.h"

namespace mssc {
namespace {

Labels random_labels(int n, int k, Random& random) {
  Labels labels(n);
  for (int& label : labels) label = random.below(k);
  return labels;
}

// Any mix of conditions, drawn so that hidden labels meet them all.
Problem tiny_problem(Random& random) {
  const int k = 1 + random.below(3), out = random.below(3), n = k + out + 1 + random.below(3);
  Points rows = samples::mixture(n, 2, 2, 2, random);
  for (double& weight : rows.w) weight = random.below(8) ? 1 : random.below(2) ? 1e-21 : 5;
  Labels hidden = random_labels(n, k, random);
  for (int i = 0; i < k + out; ++i) hidden[i] = std::min(i, k);
  Constraints constraints{.must_link = {}, .cannot_link = {}, .outliers = out};
  if (out && random.below(3) == 0) {
    constraints.outliers = 0;
    constraints.price = 3 * random.uniform() + 0.1;
    constraints.extent.assign(n, 0.75);
  }
  Limits& limits = constraints.limits;
  limits.count = random.below(3) + !out;
  const int spread = random.below(3);
  for (int j = 0; j < n * limits.count; ++j)
    limits.loads.push_back(spread == 0 ? 1 : random.below(5) - (spread == 2));
  for (double sum : limits.sums(hidden, k))
    limits.ranges.push_back({sum - random.below(3), sum + random.below(3)});
  for (int links = random.below(3); links > 0; --links)
    if (const Pair pair{random.below(n), random.below(n)}; pair.a != pair.b)
      (hidden[pair.a] == hidden[pair.b] ? constraints.must_link : constraints.cannot_link).push_back(pair);
  if (out && random.below(4) == 0) constraints.left_out.push_back(k);
  if (out && random.below(4) == 0) constraints.kept.push_back(0);
  return Reduction(rows, k, constraints).problem;
}

template <class Visit>
void for_each_allowed(const Problem& problem, const Visit& visit) {
  Labels labels(problem.points.n);
  for (std::size_t i = 0; i < labels.size();) {
    if (problem.allows(labels)) visit(labels);
    for (i = 0; i < labels.size() && ++labels[i] > problem.k; ++i) labels[i] = 0;
  }
}

Problem balanced(Points points, int k) {
  Problem problem = samples::problem_of(std::move(points), k);
  const double size = 1.0 * problem.points.n / k;
  problem.limits = {1, std::vector<double>(problem.points.n, 1),
                    std::vector<Range>(k, {std::floor(size), std::ceil(size)})};
  return problem;
}

Incumbent searched(const Heuristic& heuristic, int threads) {
  Incumbent incumbent(&heuristic, std::make_shared<const Clustering>(), Random(1), threads);
  incumbent.start();
  return incumbent;
}

TEST_CASE("under any mix of conditions the first phase mostly finds the optimum of a tiny problem") {
  const Control control;
  constexpr int kCases = 400;
  int feasible = 0, optimal = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Problem problem = tiny_problem(random);
    const Heuristic heuristic(problem, control, 1);
    double least = kInfinity;
    Labels some;
    for_each_allowed(problem, [&](const Labels& labels) {
      least = std::min(least, problem.evaluate(labels).cost);
      if (some.empty() || random.below(4) == 0) some = labels;
    });
    REQUIRE(least < kInfinity);
    const Clustering polished = heuristic.from_labels(some);
    REQUIRE(polished.cost <= problem.evaluate(some).cost);
    const Clustering repaired = heuristic.from_labels(random_labels(problem.points.n, problem.k, random));
    const Clustering best = *searched(heuristic, 1).best();
    for (const Clustering& found : {polished, repaired, best, heuristic.improve(polished, 16, random, 1)}) {
      if (found.cost == kInfinity) continue;
      CHECK(problem.allows(found.labels));
      CHECK(found.cost == problem.evaluate(found.labels).cost);
    }
    feasible += repaired.cost < kInfinity;
    optimal += best.cost <= least * (1 + 1e-9) + 1e-15;
  }
  // Some cases allow only a clustering or two. In a solve, `pack` finds those.
  CHECK(feasible >= 0.9 * kCases);
  CHECK(optimal >= 0.9 * kCases);
}

TEST_CASE("the prices of sizes close the assignment's duality gap") {
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const int k = 2 + seed % 2;
    const Problem problem = balanced(samples::mixture(7, 2, 2, 3, random), k);
    const Centers centers = samples::mixture(k, 2, k, 2, random).x;
    const auto cost = [&](int i, int c) {
      return squared_distance(problem.points.row(i), &centers[2 * c], 2);
    };
    double least = kInfinity;
    for_each_allowed(problem, [&](const Labels& labels) {
      double sum = 0;
      for (int i = 0; i < 7; ++i) sum += cost(i, labels[i]);
      least = std::min(least, sum);
    });
    Effort effort;
    const std::vector<double> prices = limit_prices(problem, centers, Control(), effort).limits;
    double dual = 0;
    for (int c = 0; c < k; ++c) dual -= problem.limits.of(c)[0].most(prices[c]);
    for (int i = 0; i < 7; ++i) {
      double cheapest = kInfinity;
      for (int c = 0; c < k; ++c) cheapest = std::min(cheapest, cost(i, c) + prices[c]);
      dual += cheapest;
    }
    CHECK(dual == doctest::Approx(least).epsilon(1e-10));
  }
}

TEST_CASE("under limits the threads change neither the labels nor the work") {
  const Control control;
  for (int d : {2, 9}) {
    Random random(d);
    const Problem problem = balanced(samples::mixture(9000, d, 3, 4, random), 5);
    const Heuristic alone(problem, control, 1), together(problem, control, 3);
    REQUIRE(alone.coarse());
    const Incumbent first = searched(alone, 1), second = searched(together, 3);
    CHECK(problem.allows(first.best()->labels));
    CHECK(first.best()->labels == second.best()->labels);
    CHECK(first.work() == second.work());
  }
}

TEST_CASE("after a stop, sizes are still met, in the work of a few passes") {
  Random random(0);
  const Problem problem = balanced(samples::mixture(20000, 2, 7, 30, random), 20);
  const Control stopped(0);
  const Heuristic heuristic(problem, stopped, 1);
  const Incumbent incumbent = searched(heuristic, 1);
  REQUIRE(incumbent.best()->cost < kInfinity);
  CHECK(problem.allows(incumbent.best()->labels));
  CHECK(incumbent.work() < 1e4 * problem.points.n);
}

}  // namespace
}  // namespace mssc
