#include <doctest/doctest.h>

#include "reference.h"
#include "sparse/search.h"

namespace mssc {
namespace {

struct Sample {
  Points dense;
  sparse::Rows rows;
};

// A fifth of the values are not zero, and a few rows are far longer than the others.
Sample sample(int n, int d, Random& random) {
  Points dense{n, d, std::vector<double>(n * d), std::vector<double>(n)};
  sparse::Matrix x{d};
  for (int i = 0; i < n; ++i) {
    const double length = random.below(30) == 0 ? 1 : 0.1;
    dense.w[i] = 0.1 + 0.9 * random.uniform();
    for (int t = 0; t < d; ++t) {
      if (random.below(5) > 0) continue;
      dense.x[i * d + t] = length * random.uniform();
      x.column.push_back(t);
      x.value.push_back(dense.x[i * d + t]);
    }
    x.start.push_back(std::ssize(x.value));
  }
  return {dense, {x, dense.w}};
}

TEST_CASE("no vectors and no ceiling prove more than the optimum of sparse rows") {
  const Control control;
  int proofs = 0;
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const int k = 1 + seed % 3;
    const auto [dense, rows] = sample(7, 12, random);
    double least = kInfinity;
    reference::for_each_clustering(7, k, [&, &points = dense](const Labels& labels) {
      least = std::min(least, reference::cost(points, labels, k));
    });
    const sparse::Gram gram = seed % 2 ? sparse::Gram::of_columns(rows.x, rows.w)
                                       : sparse::Gram::of_rows(rows.x, {0, 1, 2, 3, 4, 5, 6}, rows.w);
    for (int attempt = 0; attempt < 20; ++attempt) {
      std::vector<double> vectors(gram.side() * random.below(3));
      for (double& entry : vectors) entry = (random.uniform() - 0.5) * std::sqrt(gram.scatter()) / 4;
      const auto bound = gram.prove(k, vectors, (random.uniform() - 0.2) * gram.scatter(), 1, control);
      CHECK(bound.value_or(0) <= least);
      proofs += k > 1 && bound.value_or(0) > 0;
    }
  }
  CHECK(proofs > 50);
}

TEST_CASE("the sparse search reports the true cost, on any number of threads") {
  for (const auto& [n, d, k] : {std::array{720, 900, 3}, {300, 220, 18}, {6, 3, 6}, {40, 9, 1}}) {
    Random random(n);
    const auto [dense, rows] = sample(n, d, random);
    const auto run = [k = k, &given = rows](int threads) {
      sparse::Search search(given, {}, k, {.work_limit = 1e8, .threads = threads}, {});
      search.run();
      return search.findings();
    };
    const sparse::Search::Findings one = run(1);
    const sparse::Search::Findings three = run(3);
    CHECK(one.best->cost == doctest::Approx(reference::cost(dense, one.best->labels, k)));
    CHECK(one.rung->bound <= one.best->cost);
    CHECK(one.rung->bound >= 0.7 * one.best->cost);
    CHECK(one.best->labels == three.best->labels);
    CHECK(one.rung->bound == three.rung->bound);
  }
}

}  // namespace
}  // namespace mssc
