// The tree's bookkeeping against a plain record of every claim, and the work that it sends to a cluster.
#include <doctest/doctest.h>

#include <thread>

#include "samples.h"
#include "search/search.h"

namespace mssc {
namespace {

struct Fixture {
  Reduction root{{4, 1, {0, 1, 10, 11}, {1, 1, 1, 1}}, 2, {}};
  Control clock;
  Tree tree{root, 1e-4, clock};

  void prove(int node, double bound) {
    tree.prove({node, bound, std::make_shared<Evidence>(Evidence{"sdp"})});
  }
  void adopt(Labels labels) {
    const auto found = std::make_shared<const Clustering>(evaluate(root.problem.points, labels, 2));
    tree.adopt(found, found->cost);
  }
};

TEST_CASE_FIXTURE(Fixture, "a postponed leaf waits for weaker ones, with a warm start of its own") {
  struct Start : WarmStart {
    std::size_t bytes() const override { return 100; }
  };
  const auto shared = std::make_shared<const Start>(), own = std::make_shared<const Start>();
  tree.split(0, SameCluster{{0, 1}}, shared);
  prove(1, 0.5);
  tree.postpone(1, own);
  CHECK(tree.best_open(2) == std::vector{2, 1});
  tree.trim_warm_starts(200);
  CHECK(tree.warm_start(1) == own);
  tree.trim_warm_starts(100);
  CHECK_FALSE(tree.warm_start(1));
  CHECK(tree.warm_start(2) == shared);
}

TEST_CASE_FIXTURE(Fixture, "the bound is the least over the leaves, and only their evidence is kept") {
  Random random(0);
  std::vector<double> claimed(1);
  std::vector<int> parent(1);
  for (int step = 0; step < 300; ++step) {
    const std::vector<int> open = tree.best_open(1000);
    const int leaf = open[random.below(open.size())];
    if (random.uniform() < 0.15) {
      tree.split(leaf, SameCluster{{0, 1}}, nullptr);
      claimed.resize(claimed.size() + 2);
      parent.resize(claimed.size(), leaf);
      continue;
    }
    const double bound = step + 60 * random.uniform();
    prove(leaf, bound);
    claimed[leaf] = std::max(claimed[leaf], bound);
    std::set<int> needed, kept;
    double least = kInfinity;
    for (int node : open) {
      int best = 0;
      for (; node > 0; node = parent[node]) best = claimed[node] > claimed[best] ? node : best;
      if (claimed[best] > 0) needed.insert(best);
      least = std::min(least, claimed[best]);
    }
    for (const Claim& claim : tree.proof().claims) kept.insert(claim.node);
    CHECK(kept == needed);
    CHECK(tree.progress().lower_bound == least);
  }
}

TEST_CASE_FIXTURE(Fixture, "a bound above the cost of a clustering in its node is an error") {
  tree.split(0, SameCluster{{1, 2}}, nullptr);
  SUBCASE("when the bound comes last") {
    adopt({0, 0, 1, 1});  // costs 1, and lies in node 2
    CHECK_NOTHROW(prove(1, 50));
    CHECK_NOTHROW(prove(2, 1));
    CHECK_THROWS_AS(prove(2, 1 + 1e-9), std::logic_error);
  }
  SUBCASE("when the clustering comes last, though another leaf keeps the whole bound low") {
    prove(2, 1.5);
    CHECK_THROWS_AS(adopt({0, 0, 1, 1}), std::logic_error);
  }
}

// Runs each job when it is collected. It can sit on the first one until that is recalled, or be lost.
struct Pretend : Cluster {
  int slots() override { return lifetime > 0 ? 2 : 0; }
  void submit(int ticket, Job job) override { waiting[ticket] = std::move(job); }
  void recall(int ticket) override { recalled.insert(ticket); }
  std::vector<std::pair<int, Report>> finished() override {
    for (auto& [ticket, job] : waiting) {
      if (ticket == slow && !recalled.contains(slow)) continue;
      if (--lifetime <= 0) break;
      if (ticket == slow) job.settings.node_limit = 1;
      Search search(job);
      const Ending ending = search.run();
      const int done = waiting.extract(ticket).key();
      return {{done, {ending, search.tree().progress(), search.labels(), search.proof()}}};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return {};
  }
  std::map<int, Job> waiting;
  std::set<int> recalled;
  int slow = -1, lifetime = 1000;
};

TEST_CASE("leaves that go to a cluster come back, whatever happens there") {
  Job job{{{49, 2, {}, std::vector<double>(49, 1)}, 7}, {.time_limit = 300, .method = "center"}};
  for (int i = 0; i < 49; ++i)
    job.model.rows.x.insert(job.model.rows.x.end(), {1.0 * (i / 7), 1.0 * (i % 7)});
  Search alone(job);
  alone.run();
  REQUIRE(alone.tree().progress().nodes > 2 * kFewNodes);
  Pretend cluster;
  SUBCASE("all goes well") {}
  SUBCASE("a job keeps an idle worker waiting") { cluster.slow = 0; }
  SUBCASE("the cluster is lost") { cluster.lifetime = 2; }
  Search search(job, {}, &cluster);
  CHECK(search.run() == Ending::kFinished);
  CHECK(cluster.lifetime < 1000);
  CHECK((cluster.slow < 0 || cluster.recalled.contains(0)));
  const Progress end = search.tree().progress();
  CHECK(end.objective == doctest::Approx(alone.tree().progress().objective).epsilon(1e-4));
  CHECK(end.lower_bound >= end.objective * (1 - 1e-4));
  CHECK(end.open_nodes == 0);
}

}  // namespace
}  // namespace mssc
