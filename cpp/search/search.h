// Best-first branch and bound over pairs of rows.
#pragma once

#include "bounds/schedule.h"
#include "search/journal.h"

namespace mssc {

enum class Ending { kFinished, kTooLarge, kInfeasible, kTimeLimit, kNodeLimit, kMemoryLimit, kInterrupted };

class Search {
 public:
  // The must-links leave at least k groups, and no cannot-link falls inside one.
  Search(Points rows, int k, Constraints constraints, Settings settings, LpSolver solve_lp);

  void restore(Tree tree) { tree_ = std::move(tree); }
  Ending run();

  // These may be called while another thread runs the search.
  void stop() { control_.interrupt(); }
  Journal& journal() { return journal_; }
  Labels labels();
  const std::vector<Pair>& merges() const { return merges_; }

 private:
  struct NodeResult {
    enum { kOpen, kClosed, kGaveUp, kSplit } fate = kOpen;
    Pair rows = {};
    std::shared_ptr<const WarmStart> warm;
    std::shared_ptr<const Clustering> best;
    const Relaxation* relaxation = nullptr;
  };

  Ending explore();
  bool solve_directly();
  bool find_incumbent();
  void take_offers();
  std::int64_t batch_size(std::int64_t solved) const;
  void solve_batch(const std::vector<int>& nodes);
  NodeResult solve_node(int id, std::shared_ptr<const Clustering> best, int threads, bool alone);
  static void decide(const NodeTask& task, Outcome outcome, NodeResult& result);
  void settle(int id, const NodeResult& result);

  Incumbent incumbent(std::shared_ptr<const Clustering> best, int stream, int threads, bool announce);
  void publish(int node, double bound, Evidence evidence);
  void adopt(std::shared_ptr<const Clustering> found);
  void update_progress();  // with the journal locked
  double cutoff() const;
  int threads_now() const;
  Ending stop_reason() const { return control_.interrupted() ? Ending::kInterrupted : Ending::kTimeLimit; }

  Settings settings_;
  Control control_;
  LpSolver solve_lp_;
  Points rows_;
  std::vector<Pair> merges_;
  Constraints constraints_;  // the user's, and the merges
  Reduction root_;
  std::optional<Heuristic> heuristic_;
  std::optional<Portfolio> portfolio_;
  Tree tree_;  // changed only with the journal locked
  Journal journal_;
  bool gave_up_ = false;
};

}  // namespace mssc
