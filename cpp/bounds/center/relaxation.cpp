#include "bounds/center/relaxation.h"

#include <algorithm>

#include "bounds/center/branching.h"
#include "bounds/center/mean_shift.h"
#include "bounds/center/pool.h"
#include "bounds/center/prover.h"
#include "bounds/center/separation.h"
#include "bounds/center/solution.h"
#include "bounds/center/trend.h"

namespace mssc {
namespace {

constexpr int kCoarseBlocks = 1000;     // a problem with more starts from a coarse copy
constexpr int kMostSurprises = 40;      // box searches that find better centers than expected
constexpr int kRetries = 3;             // of a search that should have closed the node
constexpr double kHopelessPoints = 50;  // a branch gains about one point's cost: this many take 2^50 nodes
constexpr int kFewestHopeless = 8000;   // points
constexpr int kTrials = 5;              // pairs that are tried before branching, where nodes are dear
constexpr int kRoundsBetweenCuts = 3;

// Cuts pay where a gap is the sum of many local ones, each of which would double the tree. They rule out the
// box search's mean test, which more dimensions need.
bool suits_cuts(const Problem& problem) {
  return problem.k >= 16 && problem.points.d <= 4 && problem.points.n <= 30000;
}

double greatest_gain(const std::vector<Column>& columns) {
  double top = 0;
  for (const Column& column : columns) top = std::max(top, column.gain);
  return top;
}

// Runs the ascent on one node, or on a coarse copy of it, which has no frame and proves nothing.
class NodeSolver {
 public:
  NodeSolver(NodeTask& task, const Problem& framed, const Frame* frame)
      : task_(task), dual_(framed, task.threads), trend_(task), k_(framed.k) {
    if (frame) prover_.emplace(task, dual_, *frame);
    if (const auto* parent = dynamic_cast<const CenterStart*>(task.warm)) {
      parent->hand_to(dual_, task.inherited_groups(), task.node.constant - parent->constant);
      inexactness_ = parent->inexactness;
      warm_ = true, cutting_ = !parent->triples.empty();
      next_proof_ = tactics().first_warm_proof;
    } else if (dual_.blocks.count > std::max(kCoarseBlocks, 60 * k_)) {
      start_from_coarse_copy();
    } else {
      start_at_centers(dual_, incumbent_centers(), task.upper());
    }
    measure_columns(Field(dual_), dual_.pool, task.threads);
  }

  Outcome run() {
    for (round_ = 1; !task_.control.stopped(); ++round_) {
      std::vector<Column> candidates = climb_from(starting_points(dual_, tactics().climbs, task_.random));
      measure(candidates);
      const Verdict verdict = examine(candidates);
      if (verdict == kDone) return {};
      if (verdict == kGaveUp) return {.gave_up = !task_.control.stopped()};
      seek_incumbent();
      if (verdict == kExhausted && !start_cutting()) {
        if (try_lp()) continue;
        return branch(std::move(candidates));
      }
      step(std::move(candidates));
    }
    return {};
  }

 private:
  enum Verdict { kGoOn, kDone, kExhausted, kGaveUp };

  const Tactics& tactics() const { return cutting_ ? kCutting : kPlain; }
  double resolution() const { return tactics().resolution * inexactness_ * task_.upper() / k_; }
  double point_cost() const { return task_.total() / dual_.blocks.n; }
  bool is_hopeless() const {
    return dual_.blocks.n > kFewestHopeless && trend_.shortfall() > kHopelessPoints * point_cost();
  }
  Centers incumbent_centers() const {
    return evaluate(dual_.problem.points, task_.incumbent_labels(), k_).centers;
  }

  void start_from_coarse_copy() {
    const Reduction coarse(dual_.blocks.coarsen(), k_, {});
    const Heuristic heuristic(coarse.problem, task_.control, task_.threads);
    const auto first = std::make_shared<const Clustering>(heuristic.from_centers(incumbent_centers()));
    Incumbent incumbent(&heuristic, first, Random(task_.random.next()), task_.threads);
    NodeTask task{coarse,
                  coarse,
                  incumbent,
                  task_.control,
                  std::max(task_.gap, 1e-5),
                  0,
                  task_.threads,
                  Random(task_.random.next())};
    NodeSolver solver(task, coarse.problem, nullptr);
    solver.run();
    if (incumbent.best()->cost < first->cost * (1 - 1e-5))
      task_.propose(nearest_centers(dual_.problem.points, incumbent.best()->centers));
    start_at_coarse(dual_, solver.dual_, incumbent_centers());
    inexactness_ = std::max(solver.inexactness_, task_.gap);
    next_rounding_ = 8, next_proof_ = 4;
  }

  // Climbs from the starts, and from where the last proof found high gains.
  std::vector<Column> climb_from(std::vector<Column> starts) {
    if (prover_) std::ranges::move(std::exchange(prover_->found, {}), std::back_inserter(starts));
    return find_columns(dual_, std::move(starts), resolution(), task_.threads, task_.control);
  }

  void measure(const std::vector<Column>& candidates) {
    const double pool_top = greatest_gain(dual_.pool);
    top_ = std::max(pool_top, greatest_gain(candidates));
    lag_ = k_ * (top_ - pool_top);
    trend_.add(dual_.bound(dual_.mean_gain()), dual_.bound(top_));
  }

  Verdict examine(const std::vector<Column>& candidates) {
    const bool settled = trend_.outlook_has_settled(warm_ ? tactics().warm : tactics().cold);
    if (cutting_ && trend_.real_gap() > 0 && !settled && round_ < next_proof_) return kGoOn;
    Levelling prices(dual_, candidates, top_, task_.threads);
    trend_.revise(prices.guess());
    const bool hopeful = trend_.hopeful();
    const bool stuck =
        !hopeful && ((settled && outlook_is_credible()) ||
                     trend_.guesses_have_stalled(cutting_ ? 12 : 8, inexactness_ * task_.upper()));
    if (!prover_) return stuck || trend_.shortfall() < -0.5 * task_.allowance() ? kDone : kGoOn;
    if (!hopeful && !stuck && round_ < next_proof_) return kGoOn;
    if (!prove(prices, hopeful, hopeful ? kRetries : stuck ? tactics().retries : 0)) return kGaveUp;
    if (task_.closed()) return kDone;
    return (stuck || hopeful) && exhausted(stuck) ? kExhausted : kGoOn;
  }

  // A cold start and new cuts both shake the pool, and its outlook means little until the guess is near it.
  // Nor is it enough to give up on.
  bool outlook_is_credible() const {
    if (is_hopeless()) return false;
    if (cutting_) return trend_.shortfall() < 3 * std::max(trend_.real_gap(), task_.allowance());
    return warm_ || trend_.shortfall() < 2.5 * trend_.real_gap();
  }

  // Searches the boxes, to close the node if `hopeful`. Centers that spoil a search are levelled, for up to
  // `retries` more. False if a search cannot finish.
  bool prove(Levelling& prices, bool hopeful, int retries) {
    const double allowance = task_.allowance();
    const double slack =
        hopeful ? 0.1 * allowance : tactics().slack * std::abs(trend_.shortfall()) + 0.01 * allowance;
    std::vector<Column> levelled;
    for (;; --retries) {
      if (!prover_->prove(prices, slack, 2.5 * lag_)) return false;
      if (retries == 0 || task_.closed() || !prover_->was_surprised()) break;
      std::vector<Column> found = climb_from({});
      for (const Column& column : found) levelled.push_back({column.center});
      prices.lower(std::move(found));
      trend_.revise(prices.guess());
      if (hopeful && trend_.shortfall() > 0) break;
    }
    std::ranges::move(levelled, std::back_inserter(prover_->found));
    // The search also finds centers that mean shift misses, so it gets a steady share of the work.
    next_proof_ =
        round_ + 1 + static_cast<int>(std::min<double>(1.5 * prover_->last_work() / ascent_work_, round_));
    return true;
  }

  // After a proof that fell short: whether it confirms what the ascent believed, or keeps failing to.
  bool exhausted(bool stuck) {
    const double tolerance = (dual_.blocks.n > 3000 ? 0.25 : 0.6) * std::abs(trend_.shortfall());
    const bool confirmed = task_.proven > trend_.guess() - tolerance - 0.05 * task_.allowance();
    return (stuck && confirmed) || ++surprises_ > (prover_->was_surprised() ? kMostSurprises : 3);
  }

  // The smoothing shrinks with the gap, but no faster than the pool catches up.
  void step(std::vector<Column> candidates) {
    const Tactics& now = tactics();
    const bool last = trend_.outlook_is_past_goal();
    if (cutting_ && !last && round_ % kRoundsBetweenCuts == 0)
      renew_triples(dual_, kHingeWidth * std::sqrt(inexactness_), task_.random);
    const double upper = task_.upper(), shortfall = trend_.shortfall();
    const double finest = 0.02 * task_.gap * std::min(1.0, 1e4 * task_.gap);
    const double least =
        std::max(finest, std::max(now.lag_share * lag_, now.shortfall_share * shortfall) / upper);
    const double wanted =
        std::min((shortfall + task_.allowance()) / upper, (last ? now.last_decay : now.decay) * inexactness_);
    inexactness_ = std::min(inexactness_, std::max(least, wanted));
    renew_pool(dual_, std::move(candidates), top_, resolution(), now.most_idle);
    ascent_work_ = ascend(dual_, std::sqrt(inexactness_), last ? now.last_pace : now.pace, upper,
                          task_.threads, task_.control);
    task_.work_limit -= ascent_work_;
  }

  bool start_cutting() {
    const double points = trend_.real_gap() / point_cost();
    if (cutting_ || !suits_cuts(dual_.problem) || !(points > 2 && points < 2 * kHopelessPoints)) return false;
    inexactness_ = 0.25 * trend_.real_gap() / task_.total();
    trend_.restart();
    return cutting_ = true;
  }

  void seek_incumbent() {
    if (round_ < next_rounding_ || trend_.shortfall() < 0) return;
    next_rounding_ = round_ + tactics().rounds_between_roundings + round_ / 10;
    task_.propose(nearest_centers(dual_.problem.points, CenterSolution(dual_).round(task_.random)));
    task_.incumbent.search(task_.depth == 0 ? std::min(round_ / 2, 12) * k_ : k_ / 2);
  }

  // Smoothing leaves a bias, which matters when next to nothing is missing. The LP has none.
  bool try_lp() {
    return trend_.shortfall() <= 1e-6 * task_.total() && ++lp_calls_ <= 3 &&
           ascend_by_lp(dual_, 1e-3, task_.solve_lp);
  }

  Outcome branch(std::vector<Column> candidates) {
    if (is_hopeless()) return {.hopeless = true};
    // The children need not find the last proof's centers again.
    std::ranges::move(climb_from({}), std::back_inserter(candidates));
    renew_pool(dual_, std::move(candidates), top_, resolution(), tactics().most_idle);
    const double inexactness = cutting_
                                   ? 0.16 * std::max(trend_.real_gap(), task_.allowance()) / task_.total()
                                   : std::max(inexactness_, 0.6 * trend_.shortfall() / task_.total());
    const auto start = std::make_shared<CenterStart>(dual_, task_.node.constant, inexactness);
    const int trials = cutting_ && trend_.real_gap() > point_cost() ? kTrials : 1;
    const std::vector<Pair> pairs = CenterSolution(dual_).branching_pairs(trials, task_.random);
    if (pairs.empty()) return {.warm = start};
    return {.pair = best_by_trial(pairs, dual_.problem, *start, task_), .warm = start};
  }

  NodeTask& task_;
  Dual dual_;
  Trend trend_;
  std::optional<CenterProver> prover_;
  int k_;
  bool warm_ = false, cutting_ = false;
  double ascent_work_ = 1;
  double inexactness_ = 0.3;  // the relative error that the smoothing may cause
  double top_ = 0, lag_ = 0;  // the best gain seen, and what the pool's lack of that center hides
  int round_ = 0, next_rounding_ = 3, next_proof_ = 14, surprises_ = 0, lp_calls_ = 0;
};

class CenterRelaxation : public Relaxation {
 public:
  explicit CenterRelaxation(Frame frame) : frame_(std::move(frame)) {}
  const char* name() const override { return "center"; }
  Outcome solve(NodeTask& task) const override {
    const Problem& problem = task.problem();
    const Problem framed{frame_.project(problem.points), problem.k, problem.conflicts};
    return NodeSolver(task, framed, &frame_).run();
  }

 private:
  Frame frame_;
};

}  // namespace

double center_bytes(const Problem& problem) { return problem.points.n * (400.0 + 64.0 * problem.points.d); }

std::unique_ptr<Relaxation> make_center_relaxation(const Points& root, const Spectrum& spectrum,
                                                   double allowance) {
  return std::make_unique<CenterRelaxation>(Frame(root, spectrum, allowance));
}

}  // namespace mssc
