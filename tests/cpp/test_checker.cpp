// The checker's walk on random and damaged trees, here so that the sanitizers see it. The Python tests
// compare its answers with enumeration.
#include <doctest/doctest.h>

#include <stdexcept>
#include <vector>

#include "base/random.h"
#include "checker/gains.h"
#include "checker/line.h"

using namespace mssc;

namespace {

std::vector<double> uniform(Random& random, std::size_t count, double low, double high) {
  std::vector<double> values(count);
  for (double& value : values) value = low + (high - low) * random.uniform();
  return values;
}

void grow(Random& random, int kinds, int levels, std::vector<int>& codes) {
  codes.push_back(levels == 0 || random.below(20) == 0 ? -1 : random.below(kinds));
  for (int child = codes.back() < 0 ? 2 : 0; child < 2; ++child) grow(random, kinds, levels - 1, codes);
}

}  // namespace

TEST_CASE("the checker's walk ignores the threads, and refuses a tree with one node of the wrong kind") {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const int m = 9 + random.below(200), r = 1 + random.below(3);
    const auto y = uniform(random, m * r, 0, 1), weights = uniform(random, m, 0.5, 2);
    const auto prices = uniform(random, m, 0, 0.1), faces = uniform(random, 2 * r, 0, 1);
    const auto rents = uniform(random, 1, -1, 1), tolls = uniform(random, 2 * (seed % 2), 0, 0.1);
    const std::vector<int> conflicts{0, 1, 1, 2}, tied{3, 4, 5, 6, 7, 8}, absent{1, 5};
    std::vector<int> codes;
    grow(random, 3 * r + 2, 10, codes);
    const std::size_t leaves = codes.size() / 2 + 1;
    const auto shifts = uniform(random, leaves * r, -0.01, 0.01),
               charges = uniform(random, leaves, -0.01, 0.01);
    const std::vector<double> ranges{2, 9};

    const checker::Terms terms{r, y, weights, prices, conflicts};
    const auto check = [&](const auto& extra) {
      const auto gain = [&](int threads) {
        return checker::greatest_gain(terms, {codes, {}, faces, rents}, extra, threads, Control());
      };
      CHECK(gain(1) < kInfinity);
      CHECK(gain(1) == gain(3));
      int& code = codes[random.below(static_cast<int>(codes.size()))];
      const int before = std::exchange(code, code < 0 ? 0 : -1);
      CHECK_THROWS_AS(gain(3), std::invalid_argument);
      code = before;
    };
    check(checker::Triples{std::span(tied).first(3 * tolls.size()), tolls});
    check(checker::Limits{absent, weights, ranges, shifts, charges});
  }
}

TEST_CASE("the checker's search on a line finds the whole run when all points are equal") {
  for (int m : {1, 2, 3, 17, 1000}) {
    std::vector<double> f(m + 1);
    for (int i = 0; i <= m; ++i) f[i] = i;
    const std::vector<double> ones(m, 1.0);
    const double excess = checker::greatest_excess(ones, ones, f, 3, Control());
    CHECK(excess >= m);
    CHECK(excess < m + 1e-6);
  }
}
