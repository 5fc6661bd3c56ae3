// The center bound's trusted searches under limits and outliers, on arbitrary prices, against enumeration.
#include <doctest/doctest.h>

#include "bounds/center/limited/box_search.h"
#include "model/reduction.h"
#include "reference.h"
#include "samples.h"

namespace mssc {
namespace {

constexpr int kPoints = 8, kClusters = 3;

// Sizes that differ by cluster. Unless `sizes_only`, also a load of either sign, light points and
// cannot-links.
Problem draw(int seed, bool sizes_only) {
  Random random(seed);
  Points points = samples::mixture(kPoints, 1 + seed % 3, 2, 2, random);
  samples::vary_weights(points, random);
  Constraints constraints;
  Limits& limits = constraints.limits;
  limits.count = sizes_only ? 1 : 2;
  for (int i = 0; i < kPoints; ++i) {
    limits.loads.push_back(1);
    if (!sizes_only) limits.loads.push_back(1000 * (random.below(5) - 2));
  }
  for (int c = 0; c < kClusters; ++c) {
    limits.ranges.push_back({1.0 + random.below(2), 3.0 + random.below(2)});
    if (!sizes_only) limits.ranges.push_back({-kInfinity, 1000});
  }
  if (!sizes_only) {
    points.w[random.below(kPoints)] *= 1e-21;
    constraints.cannot_link = {{0, 1}, {1, 2}, {0, 2}, {2, 3}};
    constraints.outliers = seed % 2 ? 2 : 0;
    if (seed % 4 == 1) constraints.left_out = {7};
  }
  return Reduction(points, kClusters, constraints).problem;
}

void set_prices(Dual& dual, Random& random) {
  for (int slot = 0; slot < kPoints; ++slot) {
    dual.price[slot] = dual.is_out(slot) ? 0 : 3 + 4 * samples::normal(random);
    dual.scale[slot] = 1;
  }
}

// The greatest gain of any cluster that may take the place of cluster c.
double best_gain(const Dual& dual, int c) {
  const Problem& problem = dual.problem;
  double best = -kInfinity;
  for (int members = 1; members < 1 << kPoints; ++members) {
    Labels labels(kPoints, 1);
    double gain = 0;
    bool allowed = true;
    for (int i = 0; i < kPoints; ++i) {
      if (!(members >> i & 1)) continue;
      labels[i] = 0;
      gain += dual.price[dual.blocks.slot_of[i]];
      allowed &= !dual.is_out(dual.blocks.slot_of[i]);
    }
    for (auto [a, b] : problem.conflicts.pairs()) allowed &= labels[a] || labels[b];
    if (!allowed || !problem.limits.admit(c, problem.limits.sums(labels, 1).data())) continue;
    const Centers mean = evaluate(problem.points, labels, 1).centers;
    best = std::max(best,
                    gain - reference::cost(problem.points, labels, 1) - rent_at(dual.regions, mean.data()));
  }
  return best;
}

double exact_bound(const Dual& dual) {
  double bound = dual.bound(0);
  for (int c = 0; c < kClusters; ++c) bound -= best_gain(dual, c);
  return bound;
}

std::optional<BoxProof> search(const Dual& dual, double slack) {
  return search_boxes_under_limits(dual, {-100, -kInfinity, slack, kInfinity, 1e9}, 1, Control(60));
}

TEST_CASE("under limits, the box search never finds less than the best cluster gains") {
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Problem problem = draw(seed, false);
    Dual dual(problem, 1);
    Random random(seed, 1);
    set_prices(dual, random);
    for (int q = 0; q < seed % 4; ++q) {
      Corners box{std::vector(problem.points.d, -kInfinity), std::vector(problem.points.d, kInfinity)};
      // A face through a point, which alone can be a cluster.
      (random.below(2) ? box.low : box.high)[0] = problem.points.row(random.below(kPoints))[0];
      dual.regions.push_back({box, {1, 2}, 3 * samples::normal(random)});
    }
    for (double slack : {10.0, 0.01}) {
      const auto proof = search_boxes_under_limits(dual, {0, 0, slack, kInfinity, 1e9}, 1, Control(60));
      REQUIRE(proof);
      CHECK(proof->bound <= exact_bound(dual));
    }
  }
}

TEST_CASE("under sizes, it finds just what the best cluster gains") {
  for (int seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Problem problem = draw(seed, true);
    problem.limits.ranges.assign(kClusters, problem.limits.ranges[0]);
    Dual dual(problem, 1);
    Random random(seed, 1);
    set_prices(dual, random);
    const BoxGoal informed{best_gain(dual, 0), -kInfinity, 1e-6, kInfinity, 1e9};
    const auto proof = search_boxes_under_limits(dual, informed, 1, Control(60));
    REQUIRE(proof);
    CHECK(proof->bound <= exact_bound(dual));
    CHECK(proof->bound >= exact_bound(dual) - 1e-5);
  }
}

TEST_CASE("it refuses prices and rents that are not finite") {
  const Problem problem = draw(0, true);
  for (double bad : {kInfinity, -kInfinity, std::nan("")}) {
    Dual dual(problem, 1);
    Random random(0);
    set_prices(dual, random);
    CHECK(search(dual, 1));
    dual.regions.push_back({{{0}, {1}}, {0, 1}, bad});
    CHECK_FALSE(search(dual, 1));
    dual.regions.clear();
    dual.price[0] = bad;
    CHECK_FALSE(search(dual, 1));
  }
}

TEST_CASE("under outliers, no prices prove more than the optimum") {
  int useful = 0;
  for (int seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Constraints constraints;
    constraints.outliers = 1;
    const Problem problem = Reduction(samples::mixture(kPoints, 2, 2, 2, random), 2, constraints).problem;
    double best = kInfinity;
    reference::for_each_clustering(kPoints, 3, [&](const Labels& split) {
      for (int turn = 0; turn < 3; ++turn) {
        Labels labels = split;
        for (int& label : labels) label = (label + turn) % 3;
        if (std::ranges::count(labels, 2) == 1)
          best = std::min(best, reference::cost(problem.points, labels, 2));
      }
    });
    Dual dual(problem, 1);
    for (int slot = 0; slot < kPoints; ++slot) dual.price[slot] = best * (0.2 + 0.1 * random.uniform());
    dual.price[0] = 0.5 * best;
    const double bound = search_boxes(dual, {0, 0, 1e-6, kInfinity, kInfinity}, 1, Control(60))->bound;
    CHECK(bound <= best);
    useful += bound > 0;
  }
  CHECK(useful >= 10);
}

}  // namespace
}  // namespace mssc
