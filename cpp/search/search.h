// Best-first branch and bound: from a model to an incumbent, and then through the tree's open leaves.
#pragma once

#include "bounds/schedule.h"
#include "search/cluster.h"

namespace mssc {

class Search {
 public:
  // The must-links leave at least k groups, and no cannot-link falls inside one. The job's proof is believed.
  explicit Search(Job job, LpSolver solve_lp = {}, Cluster* cluster = nullptr,
                  const Control* outer = nullptr);

  Ending run();

  // These may be called while another thread runs the search.
  void stop() { control_.interrupt(); }
  const Tree& tree() const { return tree_; }
  Labels labels() const;  // of the rows, in order of first appearance; empty without a clustering
  Proof proof() const;

  std::vector<int> conflict;  // after Ending::kInfeasible, the rows at fault

 private:
  enum class Fate { kOpen, kClosed, kGaveUp, kSplit };
  struct NodeResult {
    Fate fate = Fate::kOpen;
    Outcome outcome;
    std::shared_ptr<const Clustering> best;
    const Bound* used = nullptr;
  };

  double restore(Parts& parts) const;
  Ending explore();
  bool take_only_clustering();
  void try_at_root(const Survey& survey, Stage stage);
  bool find_incumbent();
  void offer(const Labels& row_labels);
  std::optional<Ending> solve_batch(Schedule& schedule);
  NodeResult solve_node(int id, const Schedule& schedule, std::shared_ptr<const Clustering> best, int threads,
                        bool alone);
  static Fate decide(const NodeTask& task, Outcome& outcome);
  bool search_on_cluster();
  std::vector<Report> run_jobs(int count, const std::function<Job(int)>& make);

  Incumbent incumbent(std::shared_ptr<const Clustering> best, int stream, int threads, bool announce);
  void adopt(std::shared_ptr<const Clustering> found);
  void publish(int node, double bound, Evidence evidence);
  Labels of_rows(const Labels& labels) const;
  int threads_now() const;
  Ending stop_reason() const { return control_.interrupted() ? Ending::kInterrupted : Ending::kTimeLimit; }

  Settings settings_;
  Control control_;
  LpSolver solve_lp_;
  Cluster* cluster_;
  Model model_;
  std::vector<Labels> starts_;
  std::vector<Pair> merges_;
  Constraints constraints_;  // the model's, and the merges
  Reduction root_;
  Tree tree_;
  std::optional<Heuristic> heuristic_;
};

}  // namespace mssc
