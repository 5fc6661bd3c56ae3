// Branches on the number of centers in a box, against enumeration.
#include <doctest/doctest.h>

#include <numeric>

#include "bounds/center/box_search.h"
#include "reference.h"
#include "samples.h"
#include "search/search.h"

namespace mssc {
namespace {

Corners random_box(int d, Random& random) {
  Corners box;
  for (int t = 0; t < d; ++t) {
    const double middle = 0.7 * samples::normal(random);
    box.low.push_back(random.below(4) ? middle - 1.5 * random.uniform() : -kInfinity);
    box.high.push_back(random.below(4) ? middle + 1.5 * random.uniform() : kInfinity);
  }
  return box;
}

// Of the points for which `chosen` holds.
template <class Chosen>
std::vector<double> mean_of(const Points& points, const Chosen& chosen) {
  std::vector<double> sum(points.d);
  double weight = 0;
  for (int i = 0; i < points.n; ++i) {
    if (!chosen(i)) continue;
    weight += points.w[i];
    for (int t = 0; t < points.d; ++t) sum[t] += points.w[i] * points.row(i)[t];
  }
  for (double& each : sum) each /= weight;
  return sum;
}

TEST_CASE("under rents the box search misses no subset's gain at its mean") {
  constexpr int kPoints = 10;
  for (int seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Problem problem = samples::problem_of(samples::mixture(kPoints, 1 + seed % 4, 1, 0, random), 3);
    samples::vary_weights(problem.points, random);
    Dual dual(problem, 1);
    for (int s = 0; s < kPoints; ++s) dual.price[s] = 4 * random.uniform() * dual.blocks.w[s];
    for (int q = 0; q < 3; ++q)
      dual.regions.push_back({random_box(problem.points.d, random), {1, 2}, 4 * samples::normal(random)});
    double best = 0;
    for (unsigned subset = 1; subset < 1 << kPoints; ++subset) {
      const std::vector<double> mean = mean_of(problem.points, [&](int i) { return subset >> i & 1; });
      double gain = -rent_at(dual.regions, mean.data());
      for (int i = 0; i < kPoints; ++i) gain += (subset >> i & 1) * dual.term(i, mean.data());
      best = std::max(best, gain);
    }
    for (double slack : {10.0, 0.01}) {
      const auto proof = search_boxes(dual, {0, 0, slack, kInfinity, kInfinity}, 1, Control(60));
      REQUIRE(proof);
      CHECK(proof->bound <= dual.bound(best));
    }
    dual.regions[0].rent = std::nan("");
    CHECK_FALSE(search_boxes(dual, {0, 0, 1, kInfinity, kInfinity}, 1, Control(60)));
  }
}

bool holds_few(const CenterCount& count, const Points& points, const Labels& labels, int k) {
  const std::vector<double> origin = mean_of(points, [](int) { return true; });
  int held = 0;
  for (int c = 0; c < k; ++c) {
    const std::vector<double> mean = mean_of(points, [&](int i) { return labels[i] == c; });
    bool inside = true;
    for (std::size_t j = 0; j < count.box.low.size(); ++j) {
      double place = 0;
      for (int t = 0; t < points.d; ++t) place += (mean[t] - origin[t]) * count.axes[j * points.d + t];
      inside &= count.box.low[j] < place && place <= count.box.high[j];
    }
    held += inside;
  }
  return held <= count.most;
}

// For each node of the tree, the least cost of a clustering in it.
std::vector<double> optima(const Model& model, const Proof& proof) {
  std::vector<double> least(2 * proof.branches.size() + 1, kInfinity);
  reference::for_each_clustering(model.rows.n, model.k, [&](const Labels& labels) {
    if (!reference::together(labels, model.constraints.must_link)) return;
    if (!reference::apart(labels, model.constraints.cannot_link)) return;
    const double cost = reference::cost(model.rows, labels, model.k);
    least[0] = std::min(least[0], cost);
    for (int t = 0, node = 0; t < std::ssize(proof.branches); ++t) {
      if (proof.branches[t].node != node) continue;
      const Question& question = proof.branches[t].question;
      const auto* few = std::get_if<FewCenters>(&question);
      const bool yes = few ? holds_few(few->count, model.rows, labels, model.k)
                           : reference::together(labels, {std::get<SameCluster>(question).rows});
      node = 2 * t + 2 - yes;
      least[node] = std::min(least[node], cost);
    }
  });
  return least;
}

// Seven branches on boxes. Their axes are a reflection, of which some seeds drop one or mix in another.
Proof forced_branches(int d, int seed, Random& random) {
  Points normal = samples::mixture(1, d, 1, 0, random);
  const double squares = std::inner_product(normal.x.begin(), normal.x.end(), normal.x.begin(), 0.0);
  const int r = seed % 7 == 0 ? d - 1 : d;
  std::vector<double> axes;
  for (int j = 0; j < r; ++j)
    for (int t = 0; t < d; ++t) axes.push_back((j == t) - 2 * normal.x[j] * normal.x[t] / squares);
  Proof proof;
  for (int node = 0; node < 7; ++node) {
    if (node == 5 && seed % 5 == 0) std::ranges::reverse(axes);
    proof.branches.push_back({node, FewCenters{{axes, random_box(r, random), random.below(2)}}});
  }
  return proof;
}

TEST_CASE("no claim below a branch on a box exceeds its node's optimum") {
  int rented = 0;
  for (int seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Model model{samples::mixture(8, 2 + seed % 3, 1, 0, random), 2 + seed % 2};
    samples::vary_weights(model.rows, random);
    if (seed % 4 == 0) model.constraints = {{{0, 1}}, {{1, 2}, {3, 4}}};
    Settings settings;
    settings.method = "center";
    settings.node_limit = 5000;  // so that a search that never ends fails
    settings.heuristics = seed % 3 == 0;
    Labels poor(model.rows.n);
    for (int i = 2; i < model.rows.n; ++i) poor[i] = (i - 1) % model.k;
    Search search({model, settings, {poor}, forced_branches(model.rows.d, seed, random)});
    REQUIRE(search.run() == Ending::kFinished);
    const Proof proof = search.proof();
    const std::vector<double> least = optima(model, proof);
    for (const Claim& claim : proof.claims) {
      CHECK(claim.bound <= least[claim.node] * (1 + 1e-13));
      rented += claim.evidence->arrays.contains("rents");
    }
    CHECK(search.tree().progress().lower_bound >= least[0] * (1 - settings.gap));
    CHECK(search.tree().progress().objective <= least[0] / (1 - settings.gap));
  }
  CHECK(rented > 100);
}

}  // namespace
}  // namespace mssc
