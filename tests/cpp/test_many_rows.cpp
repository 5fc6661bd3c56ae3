// Passes that are cut into ranges only on many rows, against plain loops.
#include <doctest/doctest.h>

#include <map>

#include "heuristic/sampling.h"
#include "model/equal_rows.h"
#include "model/reduction.h"
#include "model/spectrum.h"
#include "reference.h"
#include "samples.h"

namespace mssc {
namespace {

constexpr int kRows = 70'000;

TEST_CASE("equal rows are those that a map finds") {
  Random random(0);
  Points rows{kRows, 2, {}, {}};
  for (int j = 0; j < 2 * kRows; ++j) rows.x.push_back(random.below(150) * (random.below(2) ? 1.0 : -1.0));
  std::vector<bool> skipped;
  for (int i = 0; i < kRows; ++i) skipped.push_back(random.below(10) == 0);
  for (int count : {1, 1000, kRows}) {
    std::map<std::pair<double, double>, int> seen;
    std::vector<Pair> expected;
    for (int i = 0; i < count; ++i) {
      if (skipped[i]) continue;
      const auto [entry, is_new] = seen.try_emplace({rows.row(i)[0], rows.row(i)[1]}, i);
      if (!is_new) expected.push_back({entry->second, i});
    }
    for (int threads : {1, 3}) CHECK(equal_rows(rows, count, skipped, threads) == expected);
  }
}

TEST_CASE("costs and spectra of many rows do not depend on the threads") {
  Random random(1);
  Points points = samples::mixture(kRows, 3, 4, 2, random);
  samples::vary_weights(points, random);
  Labels labels(kRows);
  for (int i = 0; i < kRows; ++i) labels[i] = i < kRows - 5 ? random.below(3) : 3;
  const double cost = evaluate(points, labels, 4).cost;
  CHECK(cost == doctest::Approx(reference::cost(points, labels, 4)).epsilon(1e-10));
  CHECK(evaluate(points, labels, 4, 3).cost == cost);
  const Spectrum spectrum(points);
  CHECK(spectrum.values[0] + spectrum.values[1] + spectrum.values[2] ==
        doctest::Approx(spectrum.total).epsilon(1e-10));
  CHECK(Spectrum(points, Control(), kInfinity, 3).values == spectrum.values);
}

TEST_CASE("draws from many scores are evenly spaced") {
  std::vector<double> scores(kRows, 1);
  scores.back() = 1e9;
  for (int count : {3, 701}) {
    Random random(count);
    const std::vector<Drawn> drawn = draw_by_score(scores, count, random, 3);
    REQUIRE(std::ssize(drawn) == count);
    CHECK(drawn.back().index == kRows - 1);
    for (int j = 1; j < count - 1; ++j)
      CHECK(std::abs(drawn[j].index - drawn[j - 1].index - (kRows - 1.0) / (count - 1)) <= 1);
  }
}

TEST_CASE("a late row decides whether a column loses its offset") {
  Points rows{kRows, 2, std::vector<double>(2 * kRows, 10), {}};
  rows.row(kRows - 1)[0] = 1;
  rows.row(kRows - 1)[1] = 9;
  remove_offsets(rows);
  CHECK((rows.row(0)[0] == 10 && rows.row(0)[1] == 1));
}

}  // namespace
}  // namespace mssc
