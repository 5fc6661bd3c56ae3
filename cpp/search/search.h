// Best-first branch and bound: from a model to an incumbent, and then through the tree's open leaves.
#pragma once

#include "bounds/schedule.h"
#include "search/budget.h"
#include "search/cluster.h"

namespace mssc {

class Search {
 public:
  // The must-links leave at least k groups, and no cannot-link falls inside one. The job's proof is believed.
  // `threads` are for setting it up; the job has those for `run`.
  explicit Search(Job job, LpSolver solve_lp = {}, Cluster* cluster = nullptr, const Control* outer = nullptr,
                  int threads = 1);

  Ending run() {
    return within_memory([this] { return explore(); });
  }

  // These may be called while another thread runs the search.
  void stop() { control_.interrupt(); }
  const Tree& tree() const { return tree_; }
  // Of the rows; empty without a clustering. Clusters of one kind are numbered in order of first appearance.
  Labels labels() const;
  Proof proof() const;

  std::vector<int> conflict;  // after Ending::kInfeasible, the rows at fault, if any are known

 private:
  enum class Fate { kOpen, kClosed, kGaveUp, kSplit, kPostponed };
  struct NodeResult {
    Fate fate = Fate::kOpen;
    Outcome outcome;
    std::shared_ptr<const Clustering> best;
    const Bound* used = nullptr;
    double work = 0;  // that is not yet off the budget
  };

  double restore(Parts& parts) const;
  Ending explore();
  bool take_only_clustering();
  void try_at_root(const Survey& survey, Stage stage);
  std::optional<Ending> find_incumbent();
  std::optional<Labels> color_root();
  std::optional<Labels> pack_root(Random& random);
  void offer(const Labels& row_labels);
  std::optional<Ending> solve_batch(Schedule& schedule);
  NodeResult solve_node(int id, const Schedule& schedule, std::shared_ptr<const Clustering> best, int threads,
                        bool alone);
  static Fate decide(const NodeTask& task, Outcome& outcome);
  bool search_on_cluster();
  std::vector<Report> run_jobs(int count, int at_once, const std::function<Job(int)>& make);

  Incumbent incumbent(std::shared_ptr<const Clustering> best, int stream, int threads, bool announce);
  void adopt(std::shared_ptr<const Clustering> found);
  void publish(int node, double bound, Evidence evidence);
  Labels of_rows(const Labels& labels) const;
  const Points& rows() const { return model_.rows.n ? model_.rows : root_.problem.points; }
  int threads_now() const;
  void spend(double work);
  Ending stop_reason() const;

  Settings settings_;
  Control control_;
  LpSolver solve_lp_;
  Cluster* cluster_;
  Model model_;  // without its rows, if the root has taken them
  std::vector<Labels> starts_;
  std::vector<Pair> merges_;
  Constraints constraints_;  // the model's, and the merges
  Reduction root_;
  Tree tree_;
  Budget budget_;
  bool out_of_work_ = false;
  std::optional<Heuristic> heuristic_;
  std::optional<Incumbent> root_incumbent_;  // it keeps the first search's population
};

}  // namespace mssc
