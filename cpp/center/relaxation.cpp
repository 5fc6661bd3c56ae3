#include "center/relaxation.h"

#include <algorithm>

#include "base/tune.h"
#include "center/ascent.h"
#include "center/box_search.h"
#include "center/frame.h"
#include "center/pool.h"
#include "center/solution.h"

namespace mssc {
namespace {

struct CenterStart : WarmStart {
  std::vector<double> price, scale;  // by point
  std::vector<Column> pool;
  double inexactness = 0, shortfall = 0, constant = 0;
  std::size_t bytes() const override { return 20 * price.size() + pool.size() * 200; }
};

// Runs the ascent on one node, or on a coarse copy of it, which has no frame and proves nothing.
class NodeSolver {
 public:
  NodeSolver(NodeTask& task, const Problem& framed, const Frame* frame)
      : task_(task), frame_(frame), dual_(framed, task.threads), k_(framed.k), work_left_(task.work_limit) {
    if (const auto* parent = dynamic_cast<const CenterStart*>(task.warm)) {
      inherit(*parent);
    } else if (dual_.blocks.count > std::max<int>(TUNE("coarse", 1000), 60 * k_)) {
      start_from_coarse_copy();
    } else {
      start_prices(dual_, incumbent_centers(), task.upper());
    }
    if (task.warm) next_report_ = TUNE("report1", 4);
    adapt_pool(dual_);
  }

  Outcome run() {
    for (int round = 1; !task_.control.stopped(); ++round) {
      std::vector<Column> candidates =
          find_columns(dual_, std::exchange(proof_found_, {}), resolution(), task_.random, task_.threads, task_.control);
      measure(candidates);
      seek_incumbent(round);
      const bool hopeful = guess_ > task_.goal() + 0.15 * allowance(), stuck = !hopeful && tailing_off();
      if (TUNE("log", 0))
        printf("%.4f n %d round %d gap %.3e lag %.2e inex %.2e pool %zu support %zu up %.10g %s\n", task_.control.seconds(), dual_.blocks.n, round, 1 - guess_ / task_.upper(), lag_ / task_.upper(), inexactness_, dual_.pool.size(),
               std::count_if(dual_.pool.begin(), dual_.pool.end(), [](auto& c) { return c.share > 0; }), task_.total(), stuck ? "stuck" : "");
      if (!frame_ && (stuck || guess_ > task_.goal() + 0.5 * allowance())) return {};
      if (frame_ && (hopeful || stuck || round >= next_report_)) {
        const double guess = guess_;
        if (!prove(hopeful)) return {.gave_up = !task_.control.stopped(), .pair = {}, .warm = {}};
        if (task_.closed()) return {};
        // The box search also finds centers that mean shift misses. It gets a fixed share of the work.
        next_report_ = round + 1 + static_cast<int>(TUNE("boxshare", 2) * proof_work_ / ascent_work_);
        // Branch once the proof confirms what the ascent believed, or keeps failing to.
        const bool confirmed = task_.proven > guess - 0.25 * std::abs(task_.goal() - guess) - 0.05 * allowance();
        if ((stuck || hopeful) && ((stuck && confirmed) || ++surprises_ > (proof_found_.empty() ? 3 : 40))) {
          if (!try_lp()) return branch();
          continue;
        }
      }
      step(std::move(candidates));
    }
    return {};
  }

 private:
  double allowance() const { return task_.gap * task_.total(); }
  double resolution() const { return TUNE("resol", 0.25) * inexactness_ * task_.upper() / k_; }
  Centers incumbent_centers() const { return evaluate(dual_.problem.points, task_.incumbent_labels(), k_).centers; }

  void inherit(const CenterStart& parent) {
    const Labels groups = task_.inherited_groups();
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const int slot = dual_.blocks.slot_of[groups[i]];
      dual_.price[slot] += parent.price[i], dual_.scale[slot] += parent.scale[i];
    }
    // A merged point no longer pays for its own spread.
    const double spread = task_.node.constant - parent.constant;
    for (std::size_t i = 0; i < groups.size(); ++i)
      if (task_.node.first_row[groups[i]] != parent.first_row[i]) {
        double& price = dual_.price[dual_.blocks.slot_of[groups[i]]];
        price = positive(price - spread);
      }
    dual_.pool = parent.pool;
    inexactness_ = std::max(parent.inexactness, TUNE("inh", 0.1) * parent.shortfall);
  }

  void start_from_coarse_copy() {
    const Reduction coarse(dual_.blocks.coarsen(), k_, {});
    const Heuristic heuristic(coarse.problem, task_.control, task_.threads);
    const auto first = std::make_shared<const Clustering>(heuristic.from_centers(incumbent_centers()));
    Incumbent incumbent(&heuristic, first, Random(task_.random.next()), task_.threads);
    NodeTask task{coarse, coarse, incumbent, task_.control, std::max(task_.gap, 1e-5), 0, task_.threads, Random(task_.random.next())};
    NodeSolver solver(task, coarse.problem, nullptr);
    solver.run();
    const Centers& centers = incumbent.best()->centers;
    if (incumbent.best()->cost < first->cost * (1 - 1e-5)) task_.propose(nearest_centers(dual_.problem.points, centers));
    refine_prices(dual_, solver.dual_, incumbent_centers());
    const Centers own = incumbent_centers();
    for (int c = 0; c < k_; ++c) dual_.pool.push_back({{&own[c * dual_.blocks.d], &own[c * dual_.blocks.d] + dual_.blocks.d}});
    inexactness_ = std::max(solver.inexactness_, TUNE("fine", 1) * task_.gap);
    next_rounding_ = 8;
  }

  // Neither value is a bound: each rests on an incomplete search for the best center.
  void measure(const std::vector<Column>& candidates) {
    double pool_top = 0;
    for (const Column& column : dual_.pool) pool_top = std::max(pool_top, column.gain);
    top_ = std::max(pool_top, candidates.empty() ? 0 : candidates[0].gain);
    guess_ = dual_.price_sum() - k_ * top_;
    lag_ = k_ * (top_ - pool_top);
    guesses_.push_back(guess_);
  }

  void step(std::vector<Column> candidates) {
    const double upper = task_.upper(), shortfall = (task_.goal() + allowance() - guess_) / upper;
    inexactness_ = std::min(inexactness_, std::max({TUNE("lagf", 1) * lag_ / upper, std::min(shortfall, TUNE("decay", 0.8) * inexactness_), finest()}));
    double least = top_;
    for (const Column& column : dual_.pool)
      if (column.share > 0) least = std::min(least, column.gain);
    renew_pool(dual_, std::move(candidates), 2 * least - top_ - resolution(), resolution());
    work_left_ -= ascent_work_ = ascend(dual_, std::sqrt(inexactness_), upper, task_.threads, task_.control);
  }

  double finest() const { return TUNE("finest", 0.02) * task_.gap * std::min(1.0, 1e4 * task_.gap); }

  // Whether the last rounds closed so little of what is left that branching is the faster way.
  bool tailing_off() const {
    const int rounds = static_cast<int>(guesses_.size());
    const int window = std::max<int>(task_.depth == 0 ? TUNE("crootwin", 8) : TUNE("cwin", 3), rounds / 6);
    if (rounds < 2 * window) return false;
    const auto recent = guesses_.end() - window;
    const double before = *std::max_element(guesses_.begin(), recent), now = *std::max_element(recent, guesses_.end());
    const double left = std::max(task_.goal() - now, 0.0) + 0.15 * allowance();
    const bool settled = inexactness_ * task_.upper() < TUNE("settled", 0.5) * left && guess_ > now - 0.05 * left;
    return now - before < TUNE("ctail", 0.25) * left && (settled || rounds > TUNE("maxrounds", 150));
  }

  void seek_incumbent(int round) {
    if (round < next_rounding_ || guess_ > task_.goal()) return;
    next_rounding_ = round + 2 + round / 10;
    task_.propose(nearest_centers(dual_.problem.points, CenterSolution(dual_).round(task_.random)));
    task_.incumbent.search(task_.depth == 0 ? std::min(round / 2, 12) * k_ : TUNE("csearch", 0.5) * k_);
  }

  // Searches the boxes, to close the node if `hopeful`. False if that cannot finish.
  bool prove(bool hopeful) {
    const double slack = (hopeful ? 0.1 * allowance() : TUNE("pslack", 0.03) * std::abs(task_.goal() - guess_) + 0.01 * allowance()) / k_;
    const double enough = (dual_.price_sum() - task_.goal() - 0.02 * allowance()) / k_;
    auto proof = search_boxes(dual_, {top_, enough, slack, work_left_}, task_.threads, task_.control);
    if (TUNE("log", 0)) printf("%.4f boxes %zu work %.3g of %.3g found %zu gap %.3e\n", task_.control.seconds(), proof ? proof->boxes.size() : 0, proof ? proof->work : 0, work_left_, proof ? proof->found.size() : 0, proof ? 1 - proof->bound / task_.upper() : 1);
    if (!proof) return false;
    work_left_ -= proof_work_ = proof->work;
    proof_found_ = std::move(proof->found);
    std::vector<double> prices(dual_.blocks.n);
    for (int i = 0; i < dual_.blocks.n; ++i) prices[i] = dual_.price[dual_.blocks.slot_of[i]];
    std::vector<int> conflicts;
    for (auto [a, b] : dual_.problem.conflicts.pairs()) conflicts.insert(conflicts.end(), {a, b});
    Evidence evidence{"center", {{"basis", frame_->basis()}, {"conflicts", conflicts}}};
    evidence.arrays["multipliers"] = std::move(prices);
    evidence.arrays["boxes"] = std::move(proof->boxes);
    task_.prove(frame_->lift(task_.problem().points, proof->bound), std::move(evidence));
    return true;
  }

  // Smoothing leaves a bias, which matters when next to nothing is missing. The LP has none.
  bool try_lp() {
    if (task_.goal() - guess_ > 1e-6 * task_.total() || ++lp_calls_ > 3) return false;
    return ascend_by_lp(dual_, 1e-3, task_.solve_lp);
  }

  Outcome branch() {
    auto start = std::make_shared<CenterStart>();
    for (int slot : dual_.blocks.slot_of) start->price.push_back(dual_.price[slot]), start->scale.push_back(dual_.scale[slot]);
    const auto pair = CenterSolution(dual_).branching_pair(task_.random);
    start->pool = std::move(dual_.pool);
    start->inexactness = inexactness_;
    start->constant = task_.node.constant;
    start->shortfall = (task_.goal() - guess_) / task_.total();
    return {.pair = pair, .warm = start};
  }

  NodeTask& task_;
  const Frame* frame_;
  Dual dual_;
  int k_;
  double work_left_, proof_work_ = 0, ascent_work_ = 1;
  double inexactness_ = TUNE("inex0", 0.3);  // the relative error that the smoothing may cause
  double top_ = 0, guess_ = 0;               // the best gain seen, and the bound if it were the maximum
  double lag_ = 0;                           // what the pool's lack of that center hides
  std::vector<double> guesses_;
  std::vector<Column> proof_found_;
  int next_rounding_ = TUNE("round0", 4), next_report_ = TUNE("report0", 16), surprises_ = 0, lp_calls_ = 0;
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
  double bytes(const Problem& problem) const override { return problem.points.n * (400.0 + 64.0 * problem.points.d); }

 private:
  Frame frame_;
};

}  // namespace

std::unique_ptr<Relaxation> make_center_relaxation(const Points& root, const Spectrum& spectrum, double allowance) {
  return std::make_unique<CenterRelaxation>(Frame(root, spectrum, allowance));
}

}  // namespace mssc
