#include "search/search.h"

#include <numeric>
#include <stdexcept>

#include "base/parallel.h"
#include "bounds/subsets/safe_bound.h"
#include "model/coloring.h"
#include "model/packing.h"

namespace mssc {
namespace {

constexpr int kSwapsPerCluster = 8;      // after a coloring, and after the tree
constexpr double kBatchBytes = 1e9;      // which the nodes of a large batch may hold together
constexpr double kBranchBytes = 400;     // in the tree, without evidence
constexpr double kSmallProblem = 12000;  // points times (k + d + 10)
constexpr double kShortSolve = 0.02;     // seconds
constexpr int kSortedOnce = 200'000;     // points
constexpr int kLargeNode = 16'000;       // points
constexpr int kEnumerable = 12;          // points whose clusterings the tree can list
constexpr int kBlindPoints = 20;         // up to here it branches even if no bound helps
constexpr double kWarmStartBytes = 1 << 30;
constexpr double kCopyShare = 0.4;       // of the memory, that a copy without duplicates may take
constexpr double kHeuristicShare = 0.3;  // and that the heuristic's copies may
constexpr double kRoundingGap = 1e-6;
constexpr double kLastPacking = 2e9;  // work, of an exhaustive search for a feasible clustering after a stop,
constexpr double kFirstPacking = 1e7;  // and of the first one before

Model without_offsets(Model model) {
  remove_offsets(model.rows);
  return model;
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

// An open point if there is one. Otherwise the undecided pair that matters most for the cost, among the first
// points that have one.
Question any_question(const Problem& problem) {
  const Points& points = problem.points;
  const std::vector<Standing>& standing = problem.outliers.standing;
  if (const auto open = std::ranges::find(standing, Standing::kOpen); open != standing.end())
    return LeftOut{static_cast<int>(open - standing.begin())};
  const auto is_out = [&](int i) { return !standing.empty() && standing[i] == Standing::kOut; };
  Pair pair = {};
  double most = -1;
  for (int a = 0; a < points.n && (a < 64 || most < 0); ++a)
    for (int b = a + 1; b < points.n; ++b) {
      const double cost =
          std::min(points.w[a], points.w[b]) * squared_distance(points.row(a), points.row(b), points.d);
      if (!(cost > most) || is_out(a) || is_out(b) || problem.conflicts.between(a, b)) continue;
      most = cost;
      pair = {a, b};
    }
  return SameCluster{pair};
}

// A group's centroid, the mean of all rows and a cluster's mean of the groups are each sums of up to n
// rounded shares of the rows, and a coordinate is a sum of d products. This is over twice what all that can
// lose.
double blur(const Points& rows) {
  double largest = 0;
  for (double value : rows.x) largest = std::max(largest, std::abs(value));
  return rounding(32 * (rows.n + rows.d + 8.0)) * largest * std::sqrt(rows.d);
}

// k + 1 points that must be kept, and kept apart.
std::vector<int> kept_clique(const Problem& problem) {
  std::vector<int> clique = find_clique(problem);
  const auto is_open = [&](int i) { return problem.outliers.standing[i] == Standing::kOpen; };
  if (!problem.outliers.empty() && std::ranges::any_of(clique, is_open)) clique.clear();
  return clique;
}

}  // namespace

Search::Search(Job job, LpSolver solve_lp, Cluster* cluster, const Control* outer, int threads)
    : settings_(std::move(job.settings)),
      control_(settings_.time_limit, outer),
      solve_lp_(std::move(solve_lp)),
      cluster_(cluster),
      model_(without_offsets(std::move(job.model))),
      starts_(std::move(job.starts)),
      // Some optimum obeys either of two sets of merges, but maybe none obeys both.
      merges_(job.proof.empty() ? find_duplicates(model_, kCopyShare * settings_.memory_limit, threads)
                                : job.proof.merges),
      constraints_(with_merges(model_.constraints, merges_)),
      root_(Reduction::taking(model_.rows, model_.k, constraints_)),
      tree_(root_, settings_.gap = std::max(settings_.gap, kFinestGap), control_),
      budget_(settings_, root_.problem) {
  if (job.proof.empty()) return;
  if (root_.contradictory()) throw std::invalid_argument("its merges leave too few groups");
  for (Claim& claim : job.proof.claims)
    if (Parts& parts = claim.evidence->parts; !parts.empty()) claim.bound = restore(parts);
  tree_.restore(job.proof, settings_.scope != "leaves");
}

// A file holds only the claims inside its parts. Returns what they add up to.
double Search::restore(Parts& parts) const {
  const Reduction unclustered({1, 1, {0}, {1}}, 1, {});
  for (auto& part : parts) {
    Tree tree(unclustered, 0, control_);
    tree.restore(part->proof, true);
    part = std::make_shared<Part>(
        Part{part->points, part->shares, part->proof, tree.progress().lower_bound, part->price});
  }
  if (parts[0]->shares.empty()) return root_.problem.outliers.empty() ? safe_bound(rows().n, parts) : 0;
  return root_.lift(safe_bound(root_.problem.points.n, parts, root_.problem.outliers));
}

Ending Search::explore() {
  const Problem& problem = root_.problem;
  if (take_only_clustering()) return Ending::kFinished;
  try_at_root({problem, settings_, nullptr, kInfinity}, Stage::kBeforeHeuristic);
  if (!tree_.best()->labels.empty() && tree_.best_open(1).empty()) return Ending::kFinished;
  if (const std::optional<Ending> failure = find_incumbent()) return *failure;

  const Spectrum spectrum(problem.points, control_, kCopyShare * settings_.memory_limit, threads_now());
  const Survey survey{problem, settings_, &spectrum, tree_.best()->cost};
  try_at_root(survey, Stage::kAfterHeuristic);
  Schedule schedule(survey, {Stage::kNodes, Stage::kRoot});
  Ending ending = Ending::kFinished;
  while (!tree_.best_open(1).empty()) {
    if (control_.stopped()) return stop_reason();
    const std::int64_t solved = tree_.progress().nodes;
    if (solved >= settings_.node_limit) return Ending::kNodeLimit;
    if (cluster_ && solved >= kFewNodes && cluster_->slots()) {
      if (!search_on_cluster()) return Ending::kMemoryLimit;
    } else if (const std::optional<Ending> early = solve_batch(schedule)) {
      ending = *early;
      break;
    }
  }
  // The gap allows a clustering that is a point or two from the optimum. A last search tends to find it.
  if (settings_.scope == "whole")
    incumbent(tree_.best(), -2, threads_now(), true).search(kSwapsPerCluster * problem.k);
  return ending;
}

// One cluster, or as many groups as clusters.
bool Search::take_only_clustering() {
  const Points& points = root_.problem.points;
  const int k = model_.k;
  if ((k > 1 && k < points.n) || !root_.problem.outliers.empty()) return false;
  Labels labels = k == 1 ? Labels(points.n) : root_.only_clustering();
  if (!root_.problem.allows(labels)) return false;
  adopt(std::make_shared<const Clustering>(evaluate(points, std::move(labels), k)));
  const double bound = tree_.best()->cost * (1 - rounding(3.0 * points.n + points.d + 8));
  publish(0, root_.lift(bound), {k == points.n ? "constant" : "spectral"});
  return true;
}

void Search::try_at_root(const Survey& survey, Stage stage) {
  if (tree_.branch_count() > 0) return;
  Incumbent known = incumbent(tree_.best(), 0, 1, true);
  NodeTask task{root_, root_, known, control_, settings_.gap, 0, threads_now(), Random(0)};
  task.publish = std::bind_front(&Search::publish, this, 0);
  const Bound* used = nullptr;
  Schedule(survey, {stage}).solve(task, used);
}

std::optional<Ending> Search::find_incumbent() {
  const Problem& problem = root_.problem;
  // The center bound rotates the points, which loosens the blocks' boxes less than a second sort would cost.
  if (problem.points.n > kSortedOnce && problem.points.d <= tuning::kBoxDimensions)
    root_.problem.points.order = spatial_order(problem.points, threads_now(), control_);
  heuristic_.emplace(problem, control_, threads_now(), kHeuristicShare * settings_.memory_limit);
  for (const Labels& labels : starts_) offer(labels);
  Incumbent& best = root_incumbent_.emplace(incumbent(tree_.best(), -1, threads_now(), true));
  Random random(settings_.seed);
  if (settings_.heuristics && tree_.branch_count() == 0 && settings_.scope == "whole") {
    best.start(solve_lp_,
               [&] { try_at_root({problem, settings_, nullptr, kInfinity}, Stage::kBeforePopulation); });
  } else if (best.best()->cost == kInfinity) {
    best.accept(heuristic_->start(random, solve_lp_));
  }
  spend(best.work());
  if (best.best()->cost < kInfinity) return {};

  std::optional<Labels> labels = problem.within(kCannotLinks) ? color_root() : pack_root(random);
  if (!labels) return stop_reason();
  if (labels->empty()) return Ending::kInfeasible;
  const double before = best.work();
  best.accept(heuristic_->from_labels(*labels));
  best.accept(problem.evaluate(std::move(*labels)));
  best.search(kSwapsPerCluster * problem.k);
  spend(best.work() - before);
  return {};
}

// These two give feasible labels, empty ones if there are none, and nothing if a stop leaves that open.
std::optional<Labels> Search::color_root() {
  Coloring coloring = color(root_.problem, control_);
  for (int group : coloring.conflict) conflict.push_back(root_.first_row[group]);
  if (coloring.labels.empty() && conflict.empty()) return {};
  return std::move(coloring.labels);
}

// Either the exhaustive search or the heuristic's luck may come first, so they take ever longer turns.
// After a stop, the search gets one last turn.
std::optional<Labels> Search::pack_root(Random& random) {
  if (root_.contradictory()) return Labels();
  for (double turn = kFirstPacking; !control_.stopped(); turn = std::min(2 * turn, budget_.left())) {
    if (std::optional<Labels> labels = pack(root_.problem, turn, control_)) return labels;
    Effort effort{threads_now()};
    while (effort.work < turn && !control_.stopped()) {
      effort.work += kFirstPacking;
      Clustering found = heuristic_->start(random, solve_lp_, effort);
      if (found.cost < kInfinity) return std::move(found.labels);
    }
    spend(turn + effort.work);
  }
  return pack(root_.problem, kLastPacking, Control());  // any clustering is better than none
}

void Search::offer(const Labels& row_labels) {
  if (row_labels.empty()) return;
  const Problem& problem = root_.problem;
  Labels labels;
  for (int row : root_.first_row) labels.push_back(row_labels[row]);
  problem.limits.arrange(labels, problem.k);
  Labels copy = labels;
  const bool filled = !problem.within(kCannotLinks) || renumber(copy, problem.k) == problem.k;
  const bool as_it_is = !settings_.heuristics && filled && problem.allows(labels);
  adopt(std::make_shared<const Clustering>(as_it_is ? problem.evaluate(std::move(labels))
                                                    : heuristic_->from_labels(std::move(labels))));
}

// Batches grow with the tree, not with the threads, so that any number of them gives the same tree.
std::optional<Ending> Search::solve_batch(Schedule& schedule) {
  const double limit = static_cast<double>(settings_.memory_limit), each = schedule.node_bytes() + 1;
  const double room = limit - kBranchBytes * tree_.branch_count();
  if (room < 0) return Ending::kMemoryLimit;
  const std::int64_t solved = tree_.progress().nodes;
  const auto most =
      static_cast<std::int64_t>(std::clamp(std::min(solved / 3.0, kBatchBytes / each), 32.0, 128.0));
  const double affordable = 2 + positive(budget_.left()) * solved / (budget_.spent() + 1);
  // A large node keeps the threads busy by itself, and the work should go to the weakest.
  const std::int64_t width = root_.problem.points.n > kLargeNode ? solved / 8 : solved;
  const auto wanted = std::min(std::clamp<std::int64_t>(width, 2, most), settings_.node_limit - solved);
  const std::vector<int> leaves = tree_.best_open(affordable < wanted ? affordable : wanted);
  const int count = static_cast<int>(leaves.size());
  const int workers = static_cast<int>(std::clamp<double>(limit / 2 / each, 1, threads_now()));
  const auto best = tree_.best();
  std::vector<NodeResult> results(count);
  parallel_for(count, workers, [&](int i) {
    if (control_.stopped()) return;
    results[i] = solve_node(leaves[i], schedule, best, threads_now(), count == 1);
  });

  std::optional<Ending> ending;
  double work = 0;
  for (int i = 0; i < count; ++i) {
    const auto& [fate, outcome, found, used, node_work] = results[i];
    work += node_work;
    if (!found) continue;
    adopt(found);
    if (used) schedule.prefer(used);
    if (fate == Fate::kClosed) tree_.close(leaves[i]);
    if (fate == Fate::kSplit) tree_.split(leaves[i], *outcome.question, outcome.warm);
    if (fate == Fate::kPostponed) tree_.postpone(leaves[i], outcome.warm);
    if (fate == Fate::kGaveUp) ending = outcome.short_of_memory ? Ending::kMemoryLimit : Ending::kGaveUp;
    tree_.count(fate != Fate::kGaveUp, 0);
  }
  spend(work);
  tree_.trim_warm_starts(std::min(kWarmStartBytes, (room - std::min(limit / 2, count * each)) / 4));
  return ending;
}

// A node that is `alone` in its batch may call the host, and shows its finds at once.
Search::NodeResult Search::solve_node(int id, const Schedule& schedule,
                                      std::shared_ptr<const Clustering> best, int threads, bool alone) {
  Constraints decisions = constraints_;
  const int depth = tree_.add_decisions(id, decisions), k = model_.k;
  std::optional<Reduction> reduced;
  const Reduction& node = depth == 0 ? root_ : reduced.emplace(rows(), k, decisions);
  std::optional<Incumbent> own;
  Incumbent& known =
      depth == 0 ? *root_incumbent_ : own.emplace(incumbent(std::move(best), id, threads, alone));
  known.set_threads(threads);
  const auto warm = tree_.warm_start(id);
  NodeTask task{node,      root_, known, control_, settings_.gap, depth, threads, Random(~settings_.seed, id),
                warm.get()};
  task.publish = std::bind_front(&Search::publish, this, id);
  task.may_branch = settings_.node_limit != 1;
  task.counts = std::move(decisions.counts);
  if (!task.counts.empty()) task.blur = blur(rows());
  if (alone) task.solve_lp = solve_lp_;
  if (depth == 0) {
    task.run_jobs = std::bind_front(&Search::run_jobs, this);
    task.parts = tree_.root_parts();
    task.proven = positive(tree_.progress().lower_bound - root_.constant);
  }

  NodeResult result{Fate::kClosed, {}, nullptr};
  task.budget_left = budget_.left();
  task.spend = [&](double work) {
    task.budget_left -= work;
    if (alone) return spend(work);
    result.work += work;
  };
  if (node.contradictory()) {
    publish(id, kInfinity, {"constant"});
  } else if (const Labels only = node.only_clustering(); !only.empty()) {
    known.accept(root_.problem.evaluate(task.labels_at_root(only)));
  } else if (std::vector<int> clique = kept_clique(node.problem); !clique.empty()) {
    publish(id, kInfinity, {"clique", {{"points", std::move(clique)}}});
  } else if (!task.closed()) {
    result.outcome = schedule.solve(task, result.used);
    result.fate = decide(task, result.outcome);
  }
  // The cost inside the groups can be enough, and needs no other evidence.
  if (node.lift(0) > node.lift(task.proven) * (1 - 1e-15)) publish(id, node.lift(0), {"constant"});
  result.best = known.best();
  return result;
}

// A node that is closed short of its goal keeps its bound, and the search ends without a proof.
Search::Fate Search::decide(const NodeTask& task, Outcome& outcome) {
  const int n = task.problem().points.n;
  if (task.closed() || outcome.hopeless) return Fate::kClosed;
  if (task.control.stopped() || task.budget_left <= 0) return Fate::kOpen;
  if (outcome.warm) outcome.warm->first_row = task.node.first_row;
  if (outcome.postponed) return Fate::kPostponed;
  if (outcome.gave_up && n > kBlindPoints) return Fate::kGaveUp;
  // With nothing fractional to branch on, a tiny shortfall is most likely rounding. A few levels more tell.
  const double missing = (task.goal() - task.proven) / task.total();
  if (!outcome.question && n > kEnumerable && missing <= (task.depth < 10 ? kFinestGap : kRoundingGap))
    return Fate::kClosed;
  if (!outcome.question) outcome.question = any_question(task.problem());
  std::visit([&](auto& question) { question = question.renumbered(task.node.first_row); }, *outcome.question);
  return Fate::kSplit;
}

bool Search::search_on_cluster() {
  const auto make = [&] {
    Job job{{rows(), model_.k, model_.constraints}, settings_, {labels()}, {merges_, {}, {}}};
    const Progress now = tree_.progress();
    job.settings.scope = "leaves";
    job.settings.time_limit = control_.time_left();
    job.settings.node_limit -= now.nodes;
    if (now.method == kSdpBound.name) job.settings.method = now.method;  // no need to try the others again
    return job;
  };
  return search_on(*cluster_, tree_, make, std::bind_front(&Search::offer, this), control_);
}

std::vector<Report> Search::run_jobs(int count, int at_once, const std::function<Job(int)>& make) {
  std::vector<Report> reports(count);
  const std::vector<int> left = cluster_ ? run_on(*cluster_, make, reports, control_) : singletons(count);
  parallel_for(static_cast<int>(left.size()), std::min(at_once, settings_.threads), [&](int i) {
    if (control_.stopped()) return;
    Job job = make(left[i]);
    job.settings.threads = settings_.threads;  // which help once no job is left to start
    Search search(std::move(job), {}, nullptr, &control_);
    const Ending ending = search.run();
    reports[left[i]] = {ending, search.tree().progress(), search.labels(), search.proof()};
  });
  return reports;
}

Incumbent Search::incumbent(std::shared_ptr<const Clustering> best, int stream, int threads, bool announce) {
  return {settings_.heuristics && heuristic_ ? &*heuristic_ : nullptr, std::move(best),
          Random(settings_.seed, stream + 3), threads, [this, announce](auto found) {
            if (announce) adopt(std::move(found));
          }};
}

void Search::adopt(std::shared_ptr<const Clustering> found) {
  if (!(found->cost < tree_.best()->cost)) return;
  // The centroids of must-link groups are rounded, so the cost that counts comes from the rows.
  const Outliers& outliers = root_.problem.outliers;
  const bool grouped = root_.constant > 0 || std::ranges::any_of(outliers.fee, std::identity());
  const double objective =
      grouped ? evaluate(rows(), of_rows(found->labels), model_.k, threads_now()).cost : found->cost;
  tree_.adopt(std::move(found), objective);
}

void Search::publish(int node, double bound, Evidence evidence) {
  tree_.prove({node, bound, std::make_shared<Evidence>(std::move(evidence))});
}

void Search::spend(double work) {
  tree_.count(0, work);
  if (budget_.spend(work, tree_.progress()) || control_.stopped()) return;
  out_of_work_ = true;
  control_.interrupt();
}

Ending Search::stop_reason() const {
  return out_of_work_             ? Ending::kWorkLimit
         : control_.interrupted() ? Ending::kInterrupted
                                  : Ending::kTimeLimit;
}

// Starting a team of threads can take longer than a small solve. No result depends on their number.
int Search::threads_now() const {
  const Points& points = root_.problem.points;
  const bool small = points.n * (model_.k + points.d + 10.0) < kSmallProblem;
  return small && control_.seconds() < kShortSolve ? 1 : settings_.threads;
}

Labels Search::of_rows(const Labels& labels) const {
  Labels result(labels.empty() ? 0 : root_.group_of.size());
  for (std::size_t row = 0; row < result.size(); ++row) result[row] = labels[root_.group_of[row]];
  return result;
}

Labels Search::labels() const {
  Labels labels = of_rows(tree_.best()->labels);
  root_.problem.limits.order_by_appearance(labels, model_.k);
  return labels;
}

Proof Search::proof() const {
  Proof proof = tree_.proof();
  proof.merges = merges_;
  return proof;
}

}  // namespace mssc
