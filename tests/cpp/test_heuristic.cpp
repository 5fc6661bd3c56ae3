#include <doctest/doctest.h>

#include "heuristic/incumbent.h"
#include "heuristic/merging.h"
#include "heuristic/sampling.h"
#include "model/spectrum.h"
#include "samples.h"

namespace mssc {
namespace {

Incumbent empty_incumbent(const Heuristic& heuristic, int threads) {
  return {&heuristic, std::make_shared<const Clustering>(), Random(1), threads};
}

int clusters_used(Labels labels, int k) { return renumber(labels, k); }

// The most that moving a single point would save.
double best_move(const Problem& problem, const Labels& labels) {
  const Points& points = problem.points;
  const Moments moments(points.x, points.w, labels, problem.k);
  double most = 0;
  for (int i = 0; i < points.n; ++i) {
    const auto price = [&](int c, double w) {
      const double distance = squared_distance(points.row(i), &moments.centers[c * points.d], points.d);
      return points.w[i] * distance * moments.weight[c] / (moments.weight[c] + w);
    };
    for (int c = 0; c < problem.k && moments.size[labels[i]] > 1; ++c)
      if (c != labels[i]) most = std::max(most, price(labels[i], -points.w[i]) - price(c, points.w[i]));
  }
  return most;
}

TEST_CASE("the nearest centers are right for any shape, and far from the origin") {
  Random random(1);
  for (int d : {1, 3, 8, 21})
    for (int k : {1, 2, 5, 17}) {
      Points points = samples::mixture(75, d, 3, 2, random);
      for (double& value : points.x) value += 1e9;
      const Centers centers(points.x.begin(), points.x.begin() + k * d);
      const Labels labels = nearest_centers(points, centers);
      for (int i = 0; i < points.n; ++i) CHECK(labels[i] == nearest_few(centers, points.row(i), d, 1)[0]);
    }
}

TEST_CASE("a draw is certain of a dominant score, and spends the rest on the others") {
  Random random(2);
  std::vector<double> scores(1000, 1);
  scores[7] = 1e12;
  scores[8] = 1e6;
  const std::vector<Drawn> drawn = draw_by_score(scores, 12, random);
  double represented = 0;
  for (Drawn one : drawn) represented += 1 / one.chance;
  CHECK(drawn.size() == 12);
  CHECK(std::ranges::count(drawn, 1.0, &Drawn::chance) == 2);
  CHECK(represented == doctest::Approx(1000));
}

TEST_CASE("merging joins the cheapest pairs") {
  Effort effort;
  Centers centers = merge_down({5, 1, {0, 10, 1, 100, 12}, {3, 1, 1, 0.1, 1}}, 3, Control(), effort);
  std::ranges::sort(centers);
  CHECK(centers == Centers{0.25, 11, 100});
}

TEST_CASE("a descent over weighted rows ends where no single move pays") {
  Random random(3);
  for (auto [n, d] : {std::pair(2500, 2), {2500, 5}, {2500, 12}, {33'000, 2}}) {
    Problem problem = samples::problem_of(samples::mixture(n, d, 4, 1, random), 7);
    samples::vary_weights(problem.points, random);
    const Control control;
    const Clustering found = Heuristic(problem, control, 1).start(random);
    CHECK(best_move(problem, found.labels) <= 1e-8 * found.cost);
  }
}

TEST_CASE("far rows survive every coarse copy") {
  Random random(4);
  for (int d : {2, 8}) {
    Problem problem = samples::problem_of(samples::mixture(160'000, d, 1, 0, random), 4);
    for (int i = 0; i < 3; ++i) problem.points.row(i)[0] = std::pow(100.0, i + 1);
    const Control control;
    const Heuristic heuristic(problem, control, 1);
    REQUIRE(heuristic.coarse());
    for (const Heuristic* copy = heuristic.coarse(); copy; copy = copy->coarse())
      for (int i = 0; i < 3; ++i)
        CHECK(std::ranges::count(copy->problem().points.x, problem.points.row(i)[0]) == 1);
  }
}

TEST_CASE("the threads change neither the search nor its work") {
  Random random(5);
  for (auto [n, d, k] : {std::tuple(33'000, 2, 14), {10'000, 24, 5}}) {
    const Problem problem = samples::problem_of(samples::mixture(n, d, 9, 1, random), k);
    const Control control;
    const auto run = [&](int threads) {
      const Heuristic heuristic(problem, control, threads);
      Incumbent incumbent = empty_incumbent(heuristic, threads);
      incumbent.start();
      incumbent.keep_searching(3e7);
      return std::pair(incumbent.best()->labels, incumbent.work());
    };
    CHECK(run(1) == run(5));
  }
}

TEST_CASE("many short searches take the work that they were given together") {
  Random random(6);
  const Problem problem = samples::problem_of(samples::mixture(500, 8, 3, 1, random), 6);
  const Control control;
  const Heuristic heuristic(problem, control, 1);
  Incumbent incumbent = empty_incumbent(heuristic, 1);
  incumbent.start();
  const double before = incumbent.work();
  for (int call = 0; call < 1000; ++call) incumbent.keep_searching(1e5);
  CHECK(incumbent.work() - before == doctest::Approx(1e8).epsilon(0.1));
}

TEST_CASE("the search copes with nearly as many clusters as distinct points") {
  Random random(7);
  for (auto [n, k] : {std::pair(3, 2), std::pair(12, 11), std::pair(2500, 6), std::pair(2500, 9)}) {
    Problem problem = samples::problem_of(samples::mixture(n, 7, 1, 0, random), k);
    for (int i = 8; i < n && n > 100; ++i) std::copy_n(problem.points.row(i % 8), 7, problem.points.row(i));
    const Control control;
    const Heuristic heuristic(problem, control, 1);
    Incumbent incumbent = empty_incumbent(heuristic, 1);
    incumbent.start();
    incumbent.keep_searching(1e7);
    CHECK(clusters_used(incumbent.best()->labels, k) == k);
  }
}

TEST_CASE("after a stop, a start still fills every cluster, and nothing else runs") {
  Random random(8);
  for (auto [d, k] : {std::pair(1, 300), std::pair(2, 2900), std::pair(20, 3), std::pair(20, 1000)}) {
    const Problem problem = samples::problem_of(samples::mixture(3000, d, 1, 0, random), k);
    Control control;
    control.interrupt();
    const Heuristic heuristic(problem, control, 1);
    Incumbent incumbent = empty_incumbent(heuristic, 1);
    incumbent.start();
    CHECK(clusters_used(incumbent.best()->labels, k) == k);
    const double work = incumbent.work();
    incumbent.keep_searching(kInfinity);
    CHECK(incumbent.work() == work);
    CHECK(Spectrum(problem.points, control).bound(k) == 0);
  }
}

TEST_CASE("copies of the points keep to the memory budget") {
  Random random(9);
  const Problem problem = samples::problem_of(samples::mixture(20'000, 2, 3, 3, random), 3);
  const Control control;
  const Heuristic heuristic(problem, control, 1, 1000);
  CHECK(!heuristic.in_blocks());
  CHECK(!heuristic.coarse());
  CHECK(clusters_used(heuristic.start(random).labels, 3) == 3);
}

TEST_CASE("dense cannot-links are met, in blocks and on rows") {
  Random random(10);
  for (int d : {2, 8}) {
    Problem problem = samples::problem_of(samples::mixture(2100, d, 3, 0.3, random), 3);
    std::vector<Pair> pairs;
    while (pairs.size() < 10'000)
      if (const Pair pair{random.below(2100), random.below(2100)}; pair.a % 3 != pair.b % 3)
        pairs.push_back(pair);
    problem.conflicts = Conflicts(2100, pairs);
    const Control control;
    const Heuristic heuristic(problem, control, 1);
    Incumbent incumbent = empty_incumbent(heuristic, 1);
    incumbent.start();
    incumbent.keep_searching(1e7);
    REQUIRE(incumbent.best()->cost < kInfinity);
    CHECK(problem.allows(incumbent.best()->labels));
  }
}

}  // namespace
}  // namespace mssc
