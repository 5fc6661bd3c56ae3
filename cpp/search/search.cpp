#include "search/search.h"

#include <numeric>

#include "base/parallel.h"
#include "bounds/line/line.h"
#include "model/coloring.h"

namespace mssc {
namespace {

constexpr int kSwapsPerCluster = 8;      // before the tree, and again after it
constexpr double kBatchBytes = 1e9;      // which the nodes of a large batch may hold together
constexpr double kSmallProblem = 12000;  // points times (k + d + 10)
constexpr double kShortSolve = 0.02;     // seconds
constexpr int kSortedOnce = 200'000;     // points
constexpr int kEnumerable = 12;          // points whose clusterings the tree can list
constexpr int kBlindPoints = 20;         // up to here it branches even if no relaxation helps
constexpr double kWarmStartBytes = 1 << 30;
constexpr double kRoundingGap = 1e-6;

Points without_offsets(Points rows) {
  remove_offsets(rows);
  return rows;
}

Constraints with_merges(Constraints constraints, const std::vector<Pair>& merges) {
  constraints.must_link.insert(constraints.must_link.end(), merges.begin(), merges.end());
  return constraints;
}

Labels singletons(int count) {
  Labels labels(count);
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

// The undecided pair that matters most for the cost, among the first points that have one.
Pair any_pair(const Problem& problem) {
  const Points& points = problem.points;
  Pair pair = {};
  double most = -1;
  for (int a = 0; a < points.n && (a < 64 || most < 0); ++a)
    for (int b = a + 1; b < points.n; ++b) {
      const double cost =
          std::min(points.w[a], points.w[b]) * squared_distance(points.row(a), points.row(b), points.d);
      if (cost > most && !problem.conflicts.between(a, b)) most = cost, pair = {a, b};
    }
  return pair;
}

}  // namespace

Search::Search(Points rows, int k, Constraints constraints, Settings settings, LpSolver solve_lp)
    : settings_(std::move(settings)),
      control_(settings_.time_limit),
      solve_lp_(std::move(solve_lp)),
      rows_(without_offsets(std::move(rows))),
      merges_(find_duplicates(rows_, k, constraints)),
      constraints_(with_merges(std::move(constraints), merges_)),
      root_(rows_, k, constraints_) {
  settings_.gap = std::max(settings_.gap, kFinestGap);
}

Ending Search::run() {
  Ending ending;
  try {
    ending = explore();
  } catch (const std::bad_alloc&) {
    ending = Ending::kMemoryLimit;
  }
  const std::lock_guard lock(journal_.mutex);
  update_progress();
  return ending;
}

Ending Search::explore() {
  if (solve_directly()) return Ending::kFinished;
  if (!find_incumbent()) return journal_.conflict.empty() ? stop_reason() : Ending::kInfeasible;
  portfolio_.emplace(root_.problem, settings_, journal_.best->cost);
  if (tree_.branches().empty())
    publish(0, root_.lift(portfolio_->spectrum().bound(root_.problem.k)), {"spectral"});

  for (;;) {
    take_offers();
    std::unique_lock lock(journal_.mutex);
    const std::int64_t solved = journal_.progress.nodes;
    const auto size = std::min(batch_size(solved), settings_.node_limit - solved);
    const std::vector<int> nodes = tree_.best_open(static_cast<int>(size), cutoff());
    if (tree_.open_count() == 0) break;
    journal_.progress.method = portfolio_->name();
    lock.unlock();
    if (control_.stopped()) return stop_reason();
    if (nodes.empty()) return Ending::kNodeLimit;
    if (tree_.bytes() > settings_.memory_limit) return Ending::kMemoryLimit;
    solve_batch(nodes);
    if (gave_up_) return portfolio_->short_of_memory() ? Ending::kMemoryLimit : Ending::kTooLarge;
  }
  // The gap allows a clustering that is a point or two from the optimum. A last search tends to find it.
  incumbent(journal_.best, -2, threads_now(), true).search(kSwapsPerCluster * root_.problem.k);
  return Ending::kFinished;
}

// The cases that need no tree: one cluster, as many groups as clusters, and one dimension.
bool Search::solve_directly() {
  const Problem& problem = root_.problem;
  const Points& points = problem.points;
  const auto take = [&](Labels labels) {
    adopt(std::make_shared<const Clustering>(evaluate(points, std::move(labels), problem.k)));
  };
  if (!tree_.branches().empty()) return false;
  if (points.n == problem.k) {
    take(singletons(points.n));
    publish(0, root_.lift(0), {"constant"});
    return true;
  }
  if (!problem.conflicts.empty()) return false;
  if (problem.k == 1) {
    take(Labels(points.n));
    publish(0, root_.lift(journal_.best->cost * (1 - rounding(3.0 * points.n + points.d + 8))), {"spectral"});
    return true;
  }
  if (points.d > 1 || settings_.method != "auto") return false;
  LineSolution line = solve_line(points, problem.k, settings_.gap, control_);
  if (line.labels.empty()) return false;
  take(std::move(line.labels));
  publish(0, root_.lift(line.bound), std::move(line.evidence));
  const std::lock_guard lock(journal_.mutex);
  journal_.progress.method = "dp";
  return tree_.lower_bound() >= cutoff();
}

bool Search::find_incumbent() {
  const Problem& problem = root_.problem;
  // The center bound rotates the points, which loosens the blocks' boxes less than a second sort would cost.
  if (problem.points.n > kSortedOnce)
    root_.problem.points.order = spatial_order(problem.points, threads_now());
  heuristic_.emplace(problem, control_, threads_now());
  take_offers();
  Incumbent best = incumbent(journal_.best, -1, threads_now(), true);
  Random random(settings_.seed);
  if (journal_.best->cost == kInfinity || (settings_.heuristics && tree_.branches().empty()))
    best.accept(heuristic_->start(random, solve_lp_));
  if (journal_.best->cost == kInfinity) {
    Coloring coloring = color(problem, control_);
    if (coloring.labels.empty()) {
      const std::lock_guard lock(journal_.mutex);
      for (int group : coloring.conflict) journal_.conflict.push_back(root_.first_row[group]);
      return false;
    }
    best.accept(heuristic_->from_labels(std::move(coloring.labels)));
  }
  if (tree_.branches().empty()) best.search(kSwapsPerCluster * problem.k);
  return true;
}

void Search::take_offers() {
  std::unique_lock lock(journal_.mutex);
  const std::vector<Labels> offers = std::exchange(journal_.offers, {});
  lock.unlock();
  const Problem& problem = root_.problem;
  for (const Labels& offer : offers) {
    Labels labels;
    for (int row : root_.first_row) labels.push_back(offer[row]);
    Labels copy = labels;
    const bool feasible = renumber(copy, problem.k) == problem.k && problem.allows(labels);
    adopt(std::make_shared<const Clustering>(feasible && !settings_.heuristics
                                                 ? evaluate(problem.points, std::move(labels), problem.k)
                                                 : heuristic_->from_labels(std::move(labels))));
  }
}

// Batches grow with the tree, not with the threads, so that any number of them gives the same tree.
std::int64_t Search::batch_size(std::int64_t solved) const {
  const double most =
      std::clamp(std::min(solved / 3.0, kBatchBytes / (portfolio_->node_bytes() + 1)), 32.0, 128.0);
  return std::clamp<std::int64_t>(solved, 2, static_cast<std::int64_t>(most));
}

void Search::solve_batch(const std::vector<int>& nodes) {
  const int count = static_cast<int>(nodes.size());
  const double limit = static_cast<double>(settings_.memory_limit), each = portfolio_->node_bytes() + 1;
  const int workers =
      static_cast<int>(std::clamp<double>(limit / 2 / each, 1, std::min(count, threads_now())));
  const auto best = journal_.best;
  std::vector<NodeResult> results(count);
  parallel_for(count, workers, [&](int i) {
    results[i] = solve_node(nodes[i], best, workers > 1 ? 1 : threads_now(), count == 1);
  });
  for (int i = 0; i < count; ++i) settle(nodes[i], results[i]);
  const std::lock_guard lock(journal_.mutex);
  tree_.trim_warm_starts(
      std::min(kWarmStartBytes, (limit - std::min(limit / 2, count * each) - tree_.bytes()) / 4));
}

Search::NodeResult Search::solve_node(int id, std::shared_ptr<const Clustering> best, int threads,
                                      bool alone) {
  NodeResult result;
  if (control_.stopped()) return result;
  Constraints decisions = constraints_;
  const int depth = tree_.add_decisions(id, decisions), k = root_.problem.k;
  std::optional<Reduction> reduced;
  const Reduction& node = depth == 0 ? root_ : reduced.emplace(rows_, k, decisions);
  Incumbent known = incumbent(std::move(best), id, threads, alone);
  const auto warm = tree_.warm_start(id);
  NodeTask task{node,      root_, known, control_, settings_.gap, depth, threads, Random(~settings_.seed, id),
                warm.get()};
  if (alone) task.solve_lp = solve_lp_;
  task.publish = [&](double bound, Evidence evidence) { publish(id, bound, std::move(evidence)); };

  result.fate = NodeResult::kClosed;
  if (node.problem.points.n == k) {
    known.accept(evaluate(root_.problem.points, task.labels_at_root(singletons(k)), k));
  } else if (std::vector<int> clique = find_clique(node.problem); !clique.empty()) {
    publish(id, kInfinity, {"clique", {{"points", std::move(clique)}}});
  } else if (!task.closed()) {
    decide(task, portfolio_->solve(task, result.relaxation), result);
  }
  // The cost inside the groups can be enough, and needs no other evidence.
  if (node.lift(0) > node.lift(task.proven) * (1 - 1e-15)) publish(id, node.lift(0), {"constant"});
  result.best = known.best();
  return result;
}

// A node that is closed short of its goal keeps its bound, and the search ends without a proof.
void Search::decide(const NodeTask& task, Outcome outcome, NodeResult& result) {
  const int n = task.problem().points.n;
  // With nothing fractional to branch on, a tiny shortfall is most likely rounding. A few levels more tell.
  const double missing = (task.goal() - task.proven) / task.total();
  const bool down_to_rounding =
      !outcome.pair && n > kEnumerable && missing <= (task.depth < 10 ? kFinestGap : kRoundingGap);
  if (task.closed() || outcome.hopeless) {
    result.fate = NodeResult::kClosed;
  } else if (task.control.stopped()) {
    result.fate = NodeResult::kOpen;
  } else if (outcome.gave_up && n > kBlindPoints) {
    result.fate = NodeResult::kGaveUp;
  } else if (down_to_rounding) {
    result.fate = NodeResult::kClosed;
  } else {
    const Pair pair = outcome.pair ? *outcome.pair : any_pair(task.problem());
    if (outcome.warm) outcome.warm->first_row = task.node.first_row;
    result.fate = NodeResult::kSplit;
    result.rows = {task.node.first_row[pair.a], task.node.first_row[pair.b]};
    result.warm = std::move(outcome.warm);
  }
}

void Search::settle(int id, const NodeResult& result) {
  if (!result.best) return;
  adopt(result.best);
  if (result.relaxation) portfolio_->prefer(result.relaxation);
  gave_up_ |= result.fate == NodeResult::kGaveUp;
  const std::lock_guard lock(journal_.mutex);
  if (result.fate == NodeResult::kClosed) tree_.close(id);
  if (result.fate == NodeResult::kSplit && tree_.bound(id) < cutoff()) {
    tree_.split(id, result.rows, result.warm);
    journal_.new_branches.push_back(tree_.branches().back());
  }
  journal_.progress.method = portfolio_->name();
  journal_.progress.nodes += result.fate != NodeResult::kGaveUp;
  update_progress();
}

Incumbent Search::incumbent(std::shared_ptr<const Clustering> best, int stream, int threads, bool announce) {
  return {settings_.heuristics ? &*heuristic_ : nullptr, std::move(best), Random(settings_.seed, stream + 3),
          threads, [this, announce](auto found) {
            if (announce) adopt(std::move(found));
          }};
}

void Search::publish(int node, double bound, Evidence evidence) {
  const std::lock_guard lock(journal_.mutex);
  if (!(bound > tree_.bound(node))) return;
  tree_.raise(node, bound);
  std::erase_if(journal_.new_evidence, [&](const NodeEvidence& old) { return old.node == node; });
  journal_.new_evidence.push_back({node, bound, std::move(evidence)});
  update_progress();
}

void Search::adopt(std::shared_ptr<const Clustering> found) {
  const std::lock_guard lock(journal_.mutex);
  if (!(found->cost < journal_.best->cost)) return;
  journal_.best = std::move(found);
  update_progress();
}

void Search::update_progress() {
  Progress& progress = journal_.progress;
  progress.objective = journal_.best->cost + root_.constant;
  progress.lower_bound = tree_.lower_bound();
  progress.open_nodes = tree_.open_count();
  journal_.record(control_.seconds());
}

// Starting a team of threads can take longer than a small solve. No result depends on their number.
int Search::threads_now() const {
  const Points& points = root_.problem.points;
  const bool small = points.n * (root_.problem.k + points.d + 10.0) < kSmallProblem;
  return small && control_.seconds() < kShortSolve ? 1 : settings_.threads;
}

double Search::cutoff() const {
  return (journal_.best->cost + root_.constant) * (1 - kGapShare * settings_.gap);
}

Labels Search::labels() {
  std::unique_lock lock(journal_.mutex);
  const auto best = journal_.best;
  lock.unlock();
  if (best->labels.empty()) return {};
  Labels labels(rows_.n);
  for (int row = 0; row < rows_.n; ++row) labels[row] = best->labels[root_.group_of[row]];
  renumber(labels, root_.problem.k);
  return labels;
}

}  // namespace mssc
