#include <doctest/doctest.h>

#include <set>

#include "model/coloring.h"
#include "reference.h"
#include "samples.h"

namespace mssc {
namespace {

bool colorable(int n, int k, const std::vector<Pair>& edges) {
  bool found = false;
  reference::for_each_clustering(
      n, k, [&](const Labels& labels) { found = found || reference::apart(labels, edges); });
  return found;
}

std::vector<Pair> edges_among(const std::vector<int>& points, std::vector<Pair> edges) {
  const std::set<int> inside(points.begin(), points.end());
  std::erase_if(edges, [&](Pair edge) { return !inside.contains(edge.a) || !inside.contains(edge.b); });
  return edges;
}

TEST_CASE("coloring agrees with enumeration, and what it blames is infeasible by itself") {
  int feasible = 0, cliques = 0;
  for (int seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const int n = 8, k = 2 + seed % 3;
    std::vector<Pair> edges;
    for (int a = 0; a < n; ++a)
      for (int b = a + 1; b < n; ++b)
        if (random.uniform() < 0.16 * k) edges.push_back({a, b});
    Problem problem = samples::problem_of(samples::mixture(n, 2, 1, 0, random), k);
    problem.conflicts = Conflicts(n, edges);

    const Coloring coloring = color(problem, Control());
    if (colorable(n, k, edges)) {
      ++feasible;
      REQUIRE(std::ssize(coloring.labels) == n);
      CHECK(reference::apart(coloring.labels, edges));
      CHECK(*std::max_element(coloring.labels.begin(), coloring.labels.end()) < k);
    } else {
      CHECK(coloring.labels.empty());
      CHECK_FALSE(colorable(n, k, edges_among(coloring.conflict, edges)));
    }
    if (const std::vector<int> clique = find_clique(problem); !clique.empty()) {
      ++cliques;
      CHECK(std::ssize(clique) == k + 1);
      CHECK(std::ssize(edges_among(clique, edges)) == k * (k + 1) / 2);
    }
  }
  CHECK(feasible > 10);
  CHECK(cliques > 10);
}

}  // namespace
}  // namespace mssc
