#include "center/relaxation.h"

#include <algorithm>

#include "center/ascent.h"
#include "center/box_search.h"
#include "center/frame.h"
#include "center/pool.h"
#include "center/solution.h"
#include "center/start.h"

namespace mssc {
namespace {

constexpr int kCoarseBlocks = 1000;     // a problem with more starts from a coarse copy
constexpr double kSurplus = 0.15;       // of the allowance: the room that a box search needs
constexpr int kPatientRounds = 150;     // after these, slow progress ends a node even if it has not settled
constexpr int kMostSurprises = 40;      // box searches that find better centers than expected
constexpr double kHopelessPoints = 50;  // a branch gains about one point's cost: this many take 2^50 nodes
constexpr int kFewestHopeless = 8000;   // points

// Runs the ascent on one node, or on a coarse copy of it, which has no frame and proves nothing.
class NodeSolver {
 public:
  NodeSolver(NodeTask& task, const Problem& framed, const Frame* frame)
      : task_(task), frame_(frame), dual_(framed, task.threads), k_(framed.k), work_left_(task.work_limit) {
    if (const auto* parent = dynamic_cast<const CenterStart*>(task.warm)) {
      parent->hand_to(dual_, task);
      inexactness_ = parent->inexactness;
      next_proof_ = 4;
    } else if (dual_.blocks.count > std::max(kCoarseBlocks, 60 * k_)) {
      start_from_coarse_copy();
    } else {
      start_at_centers(dual_, incumbent_centers(), task.upper());
    }
    adapt_pool(dual_);
  }

  Outcome run() {
    for (int round = 1; !task_.control.stopped(); ++round) {
      std::vector<Column> candidates = find_columns(dual_, std::exchange(proof_found_, {}), resolution(),
                                                    task_.random, task_.threads, task_.control);
      measure(candidates);
      seek_incumbent(round);
      const bool hopeful = shortfall() < -kSurplus * task_.allowance(), stuck = !hopeful && tailing_off();
      if (!frame_ && (stuck || shortfall() < -0.5 * task_.allowance())) return {};
      if (frame_ && (hopeful || stuck || round >= next_proof_)) {
        if (!prove(hopeful, round)) return {.gave_up = !task_.control.stopped()};
        if (task_.closed()) return {};
        if ((stuck || hopeful) && exhausted(stuck)) {
          if (try_lp()) continue;
          return branch();
        }
      }
      step(std::move(candidates));
    }
    return {};
  }

 private:
  bool is_large() const { return dual_.blocks.n > 3000; }
  double shortfall() const { return task_.goal() - guesses_.back(); }
  double resolution() const { return 0.25 * inexactness_ * task_.upper() / k_; }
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

  // The guess is no bound: it rests on an incomplete search for the best center.
  void measure(const std::vector<Column>& candidates) {
    double pool_top = 0;
    for (const Column& column : dual_.pool) pool_top = std::max(pool_top, column.gain);
    top_ = std::max(pool_top, candidates.empty() ? 0 : candidates[0].gain);
    lag_ = k_ * (top_ - pool_top);
    guesses_.push_back(dual_.price_sum() - k_ * top_);
  }

  // The smoothing shrinks with the gap, but no faster than the pool catches up.
  void step(std::vector<Column> candidates) {
    const double upper = task_.upper(), finest = 0.02 * task_.gap * std::min(1.0, 1e4 * task_.gap);
    const double wanted = std::min((shortfall() + task_.allowance()) / upper, 0.8 * inexactness_);
    inexactness_ = std::min(inexactness_, std::max({lag_ / upper, wanted, finest}));
    double least = top_;
    for (const Column& column : dual_.pool)
      if (column.share > 0) least = std::min(least, column.gain);
    renew_pool(dual_, std::move(candidates), 2 * least - top_ - resolution(), resolution());
    work_left_ -= ascent_work_ = ascend(dual_, std::sqrt(inexactness_), upper, task_.threads, task_.control);
  }

  // Whether branching is now the faster way. On many points a branch gains little, so it takes more patience.
  bool tailing_off() const {
    const int rounds = static_cast<int>(guesses_.size());
    const int window = std::max(task_.depth == 0 ? 8 : is_large() ? 5 : 2, rounds / 6);
    if (rounds < 2 * window) return false;
    const auto recent = guesses_.end() - window;
    const double before = *std::max_element(guesses_.begin(), recent),
                 now = *std::max_element(recent, guesses_.end());
    const double left = positive(task_.goal() - now) + kSurplus * task_.allowance();
    const bool settled = inexactness_ * task_.upper() < 0.5 * left && guesses_.back() > now - 0.05 * left;
    return !(now - before >= (is_large() ? 0.1 : 0.25) * left) && (settled || rounds > kPatientRounds);
  }

  // After a proof that fell short: whether it confirms what the ascent believed, or keeps failing to.
  bool exhausted(bool stuck) {
    const bool confirmed = task_.proven > guesses_.back() -
                                              (is_large() ? 0.25 : 0.6) * std::abs(shortfall()) -
                                              0.05 * task_.allowance();
    return (stuck && confirmed) || ++surprises_ > (proof_found_.empty() ? 3 : kMostSurprises);
  }

  void seek_incumbent(int round) {
    if (round < next_rounding_ || shortfall() < 0) return;
    next_rounding_ = round + 2 + round / 10;
    task_.propose(nearest_centers(dual_.problem.points, CenterSolution(dual_).round(task_.random)));
    task_.incumbent.search(task_.depth == 0 ? std::min(round / 2, 12) * k_ : k_ / 2);
  }

  // Searches the boxes, to close the node if `hopeful`. False if that cannot finish.
  bool prove(bool hopeful, int round) {
    const double allowance = task_.allowance();
    const double slack = hopeful ? 0.1 * allowance : 0.03 * std::abs(shortfall()) + 0.01 * allowance;
    const double enough = dual_.price_sum() - task_.goal() - 0.02 * allowance;
    auto proof =
        search_boxes(dual_, {top_, enough / k_, slack / k_, work_left_}, task_.threads, task_.control);
    if (!proof) return false;
    work_left_ -= proof->work;
    // The search also finds centers that mean shift misses, so it gets a steady share of the work.
    next_proof_ = round + 1 + static_cast<int>(std::min(2 * proof->work / ascent_work_, 1.0 * round));
    proof_found_ = std::move(proof->found);
    task_.prove(frame_->lift(task_.problem().points, proof->bound), evidence(std::move(proof->boxes)));
    return true;
  }

  Evidence evidence(std::vector<int> boxes) const {
    std::vector<double> prices;
    for (int slot : dual_.blocks.slot_of) prices.push_back(dual_.price[slot]);
    std::vector<int> conflicts;
    for (auto [a, b] : dual_.problem.conflicts.pairs()) conflicts.insert(conflicts.end(), {a, b});
    Evidence result{"center", {{"basis", frame_->basis()}, {"conflicts", conflicts}}};
    result.arrays["multipliers"] = std::move(prices);
    result.arrays["boxes"] = std::move(boxes);
    return result;
  }

  // Smoothing leaves a bias, which matters when next to nothing is missing. The LP has none.
  bool try_lp() {
    return shortfall() <= 1e-6 * task_.total() && ++lp_calls_ <= 3 &&
           ascend_by_lp(dual_, 1e-3, task_.solve_lp);
  }

  Outcome branch() {
    const int n = dual_.blocks.n;
    if (n > kFewestHopeless && shortfall() > kHopelessPoints * task_.total() / n) return {.hopeless = true};
    const double inexactness = std::max(inexactness_, 0.3 * shortfall() / task_.total());
    return {.pair = CenterSolution(dual_).branching_pair(task_.random),
            .warm = std::make_shared<CenterStart>(dual_, task_.node.constant, inexactness)};
  }

  NodeTask& task_;
  const Frame* frame_;
  Dual dual_;
  int k_;
  double work_left_, ascent_work_ = 1;
  double inexactness_ = 0.3;     // the relative error that the smoothing may cause
  double top_ = 0, lag_ = 0;     // the best gain seen, and what the pool's lack of that center hides
  std::vector<double> guesses_;  // for each round, the bound if that gain were the maximum
  std::vector<Column> proof_found_;
  int next_rounding_ = 4, next_proof_ = 16, surprises_ = 0, lp_calls_ = 0;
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
  double bytes(const Problem& problem) const override {
    return problem.points.n * (400.0 + 64.0 * problem.points.d);
  }

 private:
  Frame frame_;
};

}  // namespace

std::unique_ptr<Relaxation> make_center_relaxation(const Points& root, const Spectrum& spectrum,
                                                   double allowance) {
  return std::make_unique<CenterRelaxation>(Frame(root, spectrum, allowance));
}

}  // namespace mssc
