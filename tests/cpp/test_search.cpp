// Whole searches, against optima that are found by other means.
#include <doctest/doctest.h>

#include "reference.h"
#include "samples.h"
#include "search/search.h"

namespace mssc {
namespace {

struct Case {
  Points points;
  int k;
  Constraints constraints = {};

  double cost(const Labels& labels) const {
    const bool allowed = reference::together(labels, constraints.must_link) &&
                         reference::apart(labels, constraints.cannot_link);
    return allowed ? reference::cost(points, labels, k) : kInfinity;
  }
};

struct Answer {
  Ending ending;
  Labels labels;
  Progress progress;
};

Settings settings_for(const std::string& method, double gap = 1e-4) {
  Settings settings;
  settings.method = method;
  settings.gap = gap;
  settings.threads = 2;
  settings.time_limit = 300;  // so that a search that never ends fails
  return settings;
}

Answer solve(const Case& given, const Settings& settings) {
  Search search({{given.points, given.k, given.constraints}, settings});
  const Ending ending = search.run();
  return {ending, search.labels(), search.tree().progress()};
}

// `known` is the cost of some clustering, and most telling when it is the optimum.
Answer check_proof(const Case& given, const Settings& settings, double known) {
  INFO("method ", settings.method, ", gap ", settings.gap, ", heuristics ", settings.heuristics);
  const Answer answer = solve(given, settings);
  REQUIRE(answer.ending == Ending::kFinished);
  const double cost = given.cost(answer.labels);
  CHECK(answer.progress.objective == doctest::Approx(cost).epsilon(1e-10));
  CHECK(answer.progress.lower_bound <= std::min(known, cost) * (1 + 1e-13));
  CHECK(answer.progress.lower_bound >= cost * (1 - settings.gap));
  return answer;
}

// Constraints come from a hidden clustering, so they can be met.
Case tiny_case(int seed) {
  Random random(seed);
  const int n = 7 + random.below(3), d = 2 + random.below(3), k = 2 + random.below(3);
  Case given{samples::mixture(n, d, 1, 0, random), k};
  if (seed % 2 == 0) samples::vary_weights(given.points, random);
  if (seed % 5 == 0) std::copy_n(given.points.row(0), d, given.points.row(1));
  for (int link = 0; seed % 3 == 0 && link < 5; ++link) {
    const int a = random.below(n - 1), b = a + 1 + random.below(n - 1 - a);
    (a % k == b % k ? given.constraints.must_link : given.constraints.cannot_link).push_back({a, b});
  }
  return given;
}

double optimum_by_enumeration(const Case& given) {
  double best = kInfinity;
  reference::for_each_clustering(given.points.n, given.k,
                                 [&](const Labels& labels) { best = std::min(best, given.cost(labels)); });
  return best;
}

// Two optimal clusters in the plane lie on the two sides of a line, which can be moved onto two points.
double optimum_of_two_planar_clusters(const Points& points) {
  double best = kInfinity;
  Labels labels(points.n);
  for (int a = 0; a < points.n; ++a)
    for (int b = 0; b < a; ++b) {
      const double *p = points.row(a), *q = points.row(b);
      for (int i = 0; i < points.n; ++i)
        labels[i] = (q[0] - p[0]) * (points.row(i)[1] - p[1]) > (q[1] - p[1]) * (points.row(i)[0] - p[0]);
      for (int sides = 0; sides < 4; ++sides) {
        labels[a] = sides % 2;
        labels[b] = sides / 2;
        best = std::min(best, reference::cost(points, labels, 2));
      }
    }
  return best;
}

// The quadratic dynamic program, for unit weights.
double optimum_on_a_line(std::vector<double> x, int k) {
  std::sort(x.begin(), x.end());
  const int n = static_cast<int>(x.size());
  std::vector<double> best(n + 1, kInfinity);  // of the first i points
  best[0] = 0;
  for (int cluster = 0; cluster < k; ++cluster)
    for (int end = n; end > 0; --end) {
      double sum = 0, squares = 0;
      for (int begin = end - 1; begin >= 0; --begin) {
        const double offset = x[begin] - x[end - 1];
        sum += offset;
        squares += offset * offset;
        best[end] = std::min(best[end], best[begin] + squares - sum * sum / (end - begin));
      }
    }
  return best[n];
}

double planted_cost(const Case& given) {
  Labels labels(given.points.n);
  for (int i = 0; i < given.points.n; ++i) labels[i] = i % given.k;
  return given.cost(labels);
}

TEST_CASE("each method agrees with enumeration") {
  for (int seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const Case given = tiny_case(seed);
    const double optimum = optimum_by_enumeration(given);
    for (const char* method : {"auto", "sdp", "center"})
      for (double gap : {1e-4, 1e-7})  // the SDP runs in single precision, and then in double
        check_proof(given, settings_for(method, gap), optimum);
  }
}

TEST_CASE("without heuristics, the bounds and the tree still find the optimum") {
  for (const char* method : {"sdp", "center"}) {
    int branched = 0;
    for (int seed = 100; seed < 115; ++seed) {
      CAPTURE(seed);
      const Case given = tiny_case(seed);
      Settings settings = settings_for(method);
      settings.heuristics = false;
      branched += check_proof(given, settings, optimum_by_enumeration(given)).progress.nodes > 1;
    }
    CHECK(branched > 0);
  }
}

TEST_CASE("an odd cycle of cannot-links does not fit two clusters") {
  Random random(0);
  Case given{samples::mixture(9, 2, 1, 0, random), 2};
  for (int i = 0; i < 5; ++i) given.constraints.cannot_link.push_back({i, (i + 1) % 5});
  CHECK(solve(given, settings_for("auto")).ending == Ending::kInfeasible);
}

TEST_CASE("two planar clusters over many tiles and blocks") {
  Random random(1);
  Case given{samples::mixture(150, 2, 2, 1, random), 2};
  samples::vary_weights(given.points, random);
  const double optimum = optimum_of_two_planar_clusters(given.points);
  for (const char* method : {"sdp", "center"})
    for (double gap : {1e-4, 1e-7}) check_proof(given, settings_for(method, gap), optimum);
}

TEST_CASE("on hundreds of points, the methods agree and threads change nothing") {
  Random random(2);
  Case given{samples::mixture(300, 3, 4, 3, random), 4};
  given.constraints.must_link = {{0, 4}, {1, 9}};
  given.constraints.cannot_link = {{0, 1}, {2, 3}};
  double known = planted_cost(given);
  for (const char* method : {"center", "sdp", "center"}) {
    Settings settings = settings_for(method);
    const Answer two = check_proof(given, settings, known);
    known = two.progress.objective;
    settings.threads = 1;
    const Answer one = solve(given, settings);
    CHECK(one.labels == two.labels);
    CHECK(one.progress.lower_bound == two.progress.lower_bound);
  }
}

TEST_CASE("a planar mixture that is large enough to start from a coarse copy") {
  Random random(3);
  const Case given{samples::mixture(40'000, 2, 3, 12, random), 3};
  CHECK(check_proof(given, settings_for("auto"), planted_cost(given)).progress.method == "center");
}

TEST_CASE("one dimension agrees with the quadratic dynamic program") {
  Random random(4);
  for (const auto& [n, k] : {std::pair(5, 4), {200, 17}, {2000, 3}}) {
    const Case given{samples::mixture(n, 1, 2, 3, random), k};
    const double optimum = optimum_on_a_line(given.points.x, k);
    const Answer answer = check_proof(given, settings_for("auto"), optimum * (1 + 1e-10));
    CHECK(answer.progress.objective == doctest::Approx(optimum).epsilon(1e-10));
    CHECK(answer.progress.method == "dp");
  }
}

}  // namespace
}  // namespace mssc
