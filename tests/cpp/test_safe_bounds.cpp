// The trusted functions of the line, the spectrum and the subsets, on arbitrary input, against enumeration.
#include <doctest/doctest.h>

#include "bounds/line/safe_bound.h"
#include "bounds/subsets/neighbours.h"
#include "bounds/subsets/safe_bound.h"
#include "model/spectrum.h"
#include "reference.h"
#include "samples.h"

namespace mssc {
namespace {

double optimum(const Points& points, int k) {
  double best = points.n < k ? 0 : kInfinity;
  reference::for_each_clustering(
      points.n, k, [&](const Labels& labels) { best = std::min(best, reference::cost(points, labels, k)); });
  return best;
}

Points draw(int d, Random& random) {
  Points points = samples::mixture(8, d, 2, 2, random);
  samples::vary_weights(points, random);
  return points;
}

TEST_CASE("no potentials prove more than the optimum on a line") {
  int close = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Points points = draw(1, random);
    const Intervals line(points);
    const double best = optimum(points, 3), penalty = 2 * best * random.uniform();
    std::vector<double> potential(9, kInfinity);
    potential[0] = 0;
    for (int j = 1; j <= 8; ++j)
      for (int i = 0; i < j; ++i)
        potential[j] = std::min(potential[j], potential[i] + line.cost(i, j) + penalty);
    close += safe_bound(line, potential, 3) > best * (1 - 1e-9);
    CHECK(safe_bound(line, potential, 3) <= best);
    for (int j = 1; j <= 8; ++j) potential[j] += 0.1 * best * samples::normal(random);
    CHECK(safe_bound(line, potential, 3) <= best);
    potential[seed % 9] = seed % 2 ? kInfinity : std::nan("");
    CHECK(safe_bound(line, potential, 3) == 0);
    CHECK(safe_bound(line, {0, 1e9}, 3) == 0);
  }
  CHECK(close > 20);
}

TEST_CASE("the spectral bound is positive in more than k - 1 dimensions, and below the optimum") {
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const Points points = draw(3 + seed % 9, random);
    const double bound = Spectrum(points).bound(3);
    CHECK((bound > 0 && bound <= optimum(points, 3)));
  }
}

TEST_CASE("no prices for neighbours prove more than the optimum") {
  double closest = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Points points = draw(1 + seed % 30, random);
    if (seed % 2) points.w.assign(8, 1);
    const double best = optimum(points, 2);
    for (double scale : {0.3, 1.0, 1.5, 3.0, 1e200, -1.0, std::nan("")}) {
      const subsets::Pricer guess = [&](const subsets::Neighbours&, double (&prices)[kLanes]) {
        for (double& price : prices) price = scale * best / 6 * (1 + 0.02 * random.uniform());
      };
      std::vector<double> prices(8);
      const double bound = subsets::bound_by_neighbours(points, 2, guess, prices, Control());
      CHECK(bound <= best);
      closest = std::max(closest, bound / best);
    }
  }
  CHECK(closest > 0.7);
}

TEST_CASE("the optima of parts add up to a bound, unless they overspend a weight") {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Problem problem = samples::problem_of(draw(2, random), 2);
    Part halves[2] = {};
    for (int i = 0; i < 8; ++i) {
      const int first = random.below(2) ? random.below(kWholeShare) : random.below(2) * kWholeShare;
      for (int half = 0; half < 2; ++half)
        if (const int share = half ? kWholeShare - first : first) {
          halves[half].points.push_back(i);
          halves[half].shares.push_back(share);
        }
    }
    const auto sum = [&] {
      return safe_bound(8, {std::make_shared<Part>(halves[0]), std::make_shared<Part>(halves[1])});
    };
    for (Part& part : halves) part.bound = optimum(model_of(problem, part).rows, 2);
    CHECK((sum() > 0 && sum() <= optimum(problem.points, 2) * (1 + 1e-13)));
    if (seed % 3 == 0) ++halves[0].shares[0];
    if (seed % 3 == 1) halves[0].shares[0] = -1;
    if (seed % 3 == 2) halves[0].points.back() = 8;
    CHECK(sum() == 0);
  }
}

}  // namespace
}  // namespace mssc
