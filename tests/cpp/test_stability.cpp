#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "samples.h"
#include "stability/charged_bound.h"
#include "stability/rival.h"

namespace mssc::stability {
namespace {

Labels drawn(int n, int bound, Random& random) {
  Labels labels(n);
  for (int& label : labels) label = random.below(bound);
  return labels;
}

double least_moved(const Labels& first, const Labels& second, const std::vector<double>& weights, int k) {
  Labels match(k + 1);
  std::iota(match.begin(), match.end(), 0);
  double least = kInfinity;
  do {
    double moved = 0;
    for (std::size_t i = 0; i < first.size(); ++i) moved += weights[i] * (second[i] != match[first[i]]);
    least = std::min(least, moved);
  } while (std::next_permutation(match.begin(), match.end() - 1));
  return least;
}

TEST_CASE("no renumbering moves less than the matching, with empty clusters and points left out too") {
  Random random(0);
  for (int trial = 0; trial < 400; ++trial) {
    const int k = 1 + random.below(6), n = 1 + random.below(30), bound = k + trial % 2;
    const Labels first = drawn(n, bound, random), second = drawn(n, bound, random);
    std::vector<double> weights(n);
    for (double& weight : weights) weight = 1 + random.below(trial % 3 == 0 ? 1 : 50);
    CHECK(Reference(first, weights, k).compare(second).moved == least_moved(first, second, weights, k));
  }
}

TEST_CASE("a rival is feasible, and no clustering that the search meets is below the charged bound") {
  for (int trial = 0; trial < 8; ++trial) {
    Random random(trial);
    Job job{{samples::mixture(24, 2, 3, 2, random), 3}, {.gap = 1e-3}};
    Labels labels(24);
    for (int i = 0; i < 24; ++i) labels[i] = i % 3;
    Constraints& constraints = job.model.constraints;
    if (trial & 1) constraints = {{{0, 3}}, {{1, 2}}};
    if (trial & 2) constraints.limits = {1, std::vector<double>(24, 1), std::vector<Range>(3, {7, 8})};
    if (trial & 4) constraints.outliers = 1;
    if (trial & 4) labels.back() = 3;
    job.starts = {labels};
    const auto make = [&](const Settings& settings, const Control& control) {
      return dense_space(job.model, {}, settings, control);
    };
    RivalSearch search(make, job.settings, job.starts, 0.01);
    REQUIRE(search.run() == Ending::kFinished);
    CHECK(search.space().problem().allows(search.best()->labels));
    CHECK(search.best()->cost <= 1.01 * search.reference_cost());
    CHECK(search.best()->comparison.moved > 0);

    const double amount = 0.1 * search.reference_cost();
    double least = kInfinity;
    for (const auto& [cost, overlap] : search.met()) least = std::min(least, cost + amount * overlap);
    ChargedBound cold(job, amount / 2, least, nullptr);
    cold.run();
    ChargedBound warm(job, amount, 2 * least, &cold);  // a goal that is out of reach
    warm.run();
    CHECK(warm.claim().first <= warm.for_groups(least));
    CHECK(warm.claim().first >= 0.9 * warm.for_groups(least));
  }
}

}  // namespace
}  // namespace mssc::stability
