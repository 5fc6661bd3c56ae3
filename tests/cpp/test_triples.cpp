// The center bound's cuts, against every subset of a few points.
#include <doctest/doctest.h>

#include <numeric>

#include "bounds/center/ascent.h"
#include "bounds/center/box_search.h"
#include "bounds/center/levelling.h"
#include "bounds/center/mean_shift.h"
#include "bounds/center/triple_choice.h"
#include "samples.h"

namespace mssc {
namespace {

constexpr int kPoints = 12;

// Points 0 to 8 form three triples, and two others have a cannot-link.
struct Priced {
  explicit Priced(int seed, int most_dimensions = 4)
      : random(seed), problem(draw(random, most_dimensions)), dual(problem, 1) {
    for (int s = 0; s < kPoints; ++s) dual.price[s] = 4 * random.uniform() * dual.blocks.w[s];
    for (int i = 0; i < 9; i += 3) dual.triples.push_back({{i, i + 1, i + 2}, 3 * random.uniform()});
  }

  static Problem draw(Random& random, int most_dimensions) {
    Points points = samples::mixture(kPoints, 1 + random.below(most_dimensions), 1, 0, random);
    samples::vary_weights(points, random);
    return {std::move(points), 3, Conflicts(kPoints, {{9, 10}})};
  }

  // The best subset's gain at a center, or at its own mean if that is null.
  double best_gain(const double* center) const {
    const Points& points = problem.points;
    double best = 0;
    for (unsigned subset = 1; subset < 1 << kPoints; ++subset) {
      if ((subset >> 9 & 3) == 3) continue;
      std::vector<double> mean(points.d);
      double weight = 0, gain = 0;
      for (int i = 0; i < kPoints; ++i) weight += (subset >> i & 1) * points.w[i];
      for (int i = 0; i < kPoints; ++i)
        for (int t = 0; t < points.d; ++t)
          mean[t] += (subset >> i & 1) * points.w[i] / weight * points.row(i)[t];
      for (int i = 0; i < kPoints; ++i)
        gain += (subset >> i & 1) * dual.term(i, center ? center : mean.data());
      for (int s = 0; s < 3; ++s) gain -= (std::popcount(subset >> 3 * s & 7) >= 2) * dual.triples[s].toll;
      best = std::max(best, gain);
    }
    return best;
  }

  Random random;
  Problem problem;
  Dual dual;
};

TEST_CASE("no choice on a grid beats the soft choice") {
  using Choice = SoftChoice<double>;
  Random random(0);
  for (int trial = 0; trial < 100; ++trial) {
    const double t[] = {3 * random.uniform() - 1, 3 * random.uniform() - 1, 3 * random.uniform() - 1};
    const double toll = 2 * random.uniform();
    const auto value = [&](double a, double b, double c) {
      return a * (t[0] + (1 - a) / 2) + b * (t[1] + (1 - b) / 2) + c * (t[2] + (1 - c) / 2) -
             toll * std::max({0.0, (a + b + c - 1) / 2, a + b - 1, a + c - 1, b + c - 1});
    };
    double best = 0;
    for (int at = 0; at < 21 * 21 * 21; ++at)
      best = std::max(best, value(at % 21 / 20.0, at / 21 % 21 / 20.0, at / 441 / 20.0));
    const Choice x(t[0], t[1], t[2], toll);
    CHECK(value(x.a, x.b, x.c) >= best - 1e-12);
  }
}

TEST_CASE("the box search finds the best gain under tolls, and never less") {
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Priced priced(seed);
    const double exact = priced.dual.bound(priced.best_gain(nullptr));
    for (double slack : {10.0, 0.3, 1e-6}) {
      const auto proof = search_boxes(priced.dual, {0, 0, slack, kInfinity, kInfinity}, 1, Control(60));
      REQUIRE(proof);
      CHECK(proof->bound <= exact);
    }
    const BoxGoal hasty{0, 0, 1e-6, kInfinity, kInfinity, 0.1};
    CHECK(search_boxes(priced.dual, hasty, 1, Control(60))->bound <= exact);
    const BoxGoal informed{priced.best_gain(nullptr), 0, 1e-6, kInfinity, kInfinity};
    CHECK(search_boxes(priced.dual, informed, 1, Control(60))->bound >= exact - 4e-6);
  }
}

TEST_CASE("the box search grants no ceiling just below the best gain") {
  for (int seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Priced priced(seed, 6);
    for (Triple& triple : priced.dual.triples) triple.toll *= seed % 3;
    const double best = priced.best_gain(nullptr);
    if (seed % 3 == 0) priced.dual.triples.clear();
    const auto proof =
        search_boxes(priced.dual, {0, best * 0.9999, 0.1, kInfinity, kInfinity}, 1, Control(60));
    CHECK(proof->bound <= priced.dual.bound(best));
  }
}

TEST_CASE("a search that skips what an earlier one settled is as safe, whatever has changed") {
  const std::function<void(Dual&, Random&)> changes[] = {
      [](Dual& dual, Random& random) { dual.price[random.below(kPoints)] *= 0.999; },
      [](Dual& dual, Random& random) { dual.price[random.below(kPoints)] *= 0.5; },
      [](Dual& dual, Random& random) { dual.price[random.below(kPoints)] += 5; },
      [](Dual& dual, Random& random) { dual.triples[random.below(3)].toll *= 0.1; }};
  int quicker = 0;
  for (int seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Priced priced(seed);
    BoxRecord record;
    for (int search = 0; search < 6; ++search) {
      changes[search % 2 ? 0 : priced.random.below(4)](priced.dual, priced.random);
      const double best = priced.best_gain(nullptr), exact = priced.dual.bound(best);
      const BoxGoal goal{best, 0, 0.02, kInfinity, kInfinity};
      const auto proof = search_boxes(priced.dual, goal, 1, Control(60), &record);
      REQUIRE(proof);
      CHECK(proof->bound <= exact);
      CHECK(proof->bound >= exact - 3 * 0.0201);
      CHECK(2 * std::ranges::count(proof->boxes, kLeaf) == std::ssize(proof->boxes) + 1);
      quicker += proof->work < search_boxes(priced.dual, goal, 1, Control(60))->work / 2;
    }
  }
  CHECK(quicker > 30);
}

TEST_CASE("the box search refuses prices and triples for which its bound would be false") {
  const std::function<void(Dual&)> faults[] = {
      [](Dual& dual) { dual.price[0] = -1; },
      [](Dual& dual) { dual.price[0] = std::nan(""); },
      [](Dual& dual) { dual.price[0] = kInfinity; },
      [](Dual& dual) { dual.price[kPoints] = 1; },  // a spare slot, which no center collects
      [](Dual& dual) { dual.triples[0].toll = -1; },
      [](Dual& dual) { dual.triples[0].points[0] = 1; },
      [](Dual& dual) { dual.triples[0].points[0] = 3; },
      [](Dual& dual) { dual.triples[0].points[0] = 9; },
      [](Dual& dual) { dual.triples[0].points[0] = kPoints; }};
  for (const auto& spoil : faults) {
    Priced priced(0);
    spoil(priced.dual);
    CHECK_FALSE(search_boxes(priced.dual, {0, 0, 1, kInfinity, kInfinity}, 1, Control(60)));
  }
}

TEST_CASE("the pool's linear program values a step as the gains do") {
  for (int seed = 0; seed < 20; ++seed) {
    Priced priced(seed);
    Dual& dual = priced.dual;
    dual.triples.clear();
    std::ranges::fill(dual.scale, 1);
    for (int i = 0; i < 4; ++i)
      dual.pool.push_back({{dual.problem.points.row(i), dual.problem.points.row(i + 1)}});
    measure_columns(Field(dual), dual.pool, 1);
    const auto bound = [&] { return dual.bound(std::ranges::max(dual.pool, {}, &Column::gain).gain); };
    const double before = bound(), radius = 0.5;
    double promised = 0;
    // Random rises of the prices, with the least hinges and the least best gain that the rows allow.
    const auto solver = [&](const LinearProgram& lp) {
      std::vector<double> x(lp.cost.size());
      for (int s = 0; s < kPoints; ++s) x[s] = priced.random.uniform();
      const auto activity = [&](int row) {
        double sum = 0;
        for (std::size_t e = 0; e < lp.values.size(); ++e)
          sum += lp.rows[e] == row ? lp.values[e] * x[lp.columns[e]] : 0;
        return sum;
      };
      for (std::size_t e = 0; e < lp.values.size(); ++e)
        if (lp.columns[e] > kPoints)
          x[lp.columns[e]] += positive(lp.lower[lp.rows[e]] - activity(lp.rows[e]));
      for (std::size_t e = 0; e < lp.values.size(); ++e)
        if (lp.columns[e] == kPoints) x[kPoints] += positive(activity(lp.rows[e]) - lp.upper[lp.rows[e]]);
      promised = -radius * std::inner_product(x.begin(), x.end(), lp.cost.begin(), 0.0);
      return LpSolution{x, std::vector<double>(lp.lower.size(), 1)};
    };
    REQUIRE(ascend_by_lp(dual, radius, solver));
    CHECK(bound() - before == doctest::Approx(promised));
    for (const Column& column : dual.pool) {
      double gain = 0;
      for (int i = 0; i < kPoints; ++i) gain += positive(dual.term(i, column.center.data()));
      for (int j : column.excluded)
        gain -= positive(dual.term(dual.exclusion.points[j], column.center.data()));
      CHECK(column.gain == doctest::Approx(gain));
    }
  }
}

TEST_CASE("a column's gain is that of its best subset, before and after levelling") {
  int levelled = 0;
  for (int seed = 0; seed < 20; ++seed) {
    Priced priced(seed);
    Dual& dual = priced.dual;
    for (int i = 0; i < 6; ++i)
      dual.pool.push_back(
          {.center = {dual.problem.points.row(i), dual.problem.points.row(i + 1)}, .share = 0.5});
    measure_columns(Field(dual), dual.pool, 1);
    double top = 0;
    for (const Column& column : dual.pool) {
      CHECK(column.gain == doctest::Approx(priced.best_gain(column.center.data())));
      top = std::max(top, column.gain);
    }
    const double before = dual.bound(top);
    {
      const Levelling prices(dual, {}, top, 1);
      CHECK(prices.guess() >= before);
      levelled += prices.guess() > before;
      for (const Column& column : dual.pool)
        CHECK(priced.best_gain(column.center.data()) <= prices.top() + 1e-12);
    }
    CHECK(dual.bound(top) == before);
  }
  CHECK(levelled > 5);
}

}  // namespace
}  // namespace mssc
