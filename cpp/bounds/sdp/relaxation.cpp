// The Peng-Wei semidefinite relaxation, tightened with cuts.
#include "bounds/sdp/choice.h"
#include "bounds/sdp/prover.h"
#include "bounds/sdp/separation.h"
#include "bounds/sdp/solution.h"

namespace mssc {
namespace {

// A round is some iterations, then an estimate of the bound, a rounding and new cuts.
template <class Real>
class NodeSolver : public Attempt {
 public:
  explicit NodeSolver(NodeTask& task)
      : task_(task),
        problem_(task.problem()),
        is_root_(task.depth == 0),
        holds_incumbent_(is_root_ || task.holds_incumbent()),
        admm_(task),
        prover_(task, admm_) {}

  std::optional<Outcome> advance() override {
    const int round = ++round_;
    if (auto outcome = iterate(std::min(iterations(round), steps_to_close()))) return outcome;
    for (int tries = 0; tries < 2 && steps_to_close() <= sdp::kLastSteps; ++tries)
      if (auto outcome = iterate(steps_to_close())) return outcome;
    solution_.set(admm_.solution_factors(), task_.threads);
    seek_incumbent(round);
    shortfalls_.push_back(std::min(task_.goal() - admm_.last_estimate(), task_.upper()));
    if (holds_incumbent_ && round >= next_report_ && !about_to_close() && can_afford_report()) {
      reported_work_ = admm_.work();
      prover_.report(round >= sdp::kFirstProbe);
      next_report_ = round + 2 + round / 2;
    }
    if (task_.closed()) return Outcome{};
    if (task_.control.stopped()) return wrap_up(true);
    if (tailing_off()) {
      const auto question = solution_.question(problem_);
      if (!try_again(question.has_value())) {
        prover_.prove_what_holds(task_.control);
        return Outcome{.question = question, .warm = admm_.release()};
      }
    }
    admm_.balance_penalty();
    if (is_root_) adjust_surcharge(round);
    add_cuts();
    return {};
  }

  void conclude() override { prover_.prove_what_holds(task_.control); }

  // In operations, of which a core does about 4e9 in a second. The last term is the start and the
  // separations.
  double work() const override {
    const double n = problem_.points.n;
    return admm_.work() + prover_.work() +
           n * (n * (15 + 0.5 * problem_.points.d) + round_ * admm_.layout().size() * (8 * n + 3000));
  }

 private:
  // Some iterations and an estimate, and the proof if that is high enough.
  std::optional<Outcome> iterate(int count) {
    for (int i = 0; i < count; ++i) {
      if (task_.control.stopped()) return wrap_up(round_ > 1 || i > 4);
      if (!admm_.step()) return Outcome{.gave_up = true};
    }
    const double before = admm_.last_estimate();
    if (admm_.estimate(1) > task_.goal() && prover_.try_to_close()) return Outcome{};
    if (task_.control.stopped()) return wrap_up(true);
    decay_ = round_ > 1 ? std::log(gap(before) / gap(admm_.last_estimate())) / count : 0;
    return {};
  }

  double gap(double estimate) const { return task_.goal() - estimate + task_.allowance(); }

  // At the last rate. Where the node holds the incumbent, the gap falls geometrically towards 0.
  int steps_to_close() const {
    constexpr int kMany = 1000;
    const double left = std::log(gap(admm_.last_estimate()) / (sdp::kAim * task_.allowance()));
    if (!is_root_ || !(left > 0 && left < kMany * decay_)) return kMany;
    return 2 + static_cast<int>(left / decay_);
  }

  bool can_afford_report() const {
    return admm_.work() - reported_work_ > sdp::kWorkPerReport * prover_.proof_work();
  }

  // Early cuts go stale fast, so a root's first rounds are short.
  int iterations(int round) const {
    const int n = problem_.points.n;
    if (!is_root_) return sdp::kShortRound;
    const int first = sdp::kFirstRound + (round - 1) * sdp::kRoundGrowth;
    if (n < sdp::kLongRoundPoints) return std::min(first, sdp::kShortRound);
    if (first <= sdp::kLongRound) return first;
    const bool large = n >= sdp::kLongestRoundPoints && problem_.within(kCannotLinks) && !task_.charge;
    return std::clamp(2 * round + sdp::kFirstRound - 2, sdp::kLongRound,
                      large ? sdp::kLongestRound : sdp::kLongRound);
  }

  Outcome wrap_up(bool has_progress) {
    if (has_progress && problem_.points.n <= sdp::kQuickPoints) prover_.prove_what_holds(Control(0.3));
    return {};
  }

  void add_cuts() {
    int found = 0;
    for (int block = 0; block < admm_.layout().size(); ++block) {
      const Cuts cuts = separate(solution_.z[block], problem_, admm_.layout().whole, thorough_, task_.random,
                                 task_.threads);
      found += cuts.size();
      admm_.renew_cuts(block, cuts);
    }
    thorough_ |= found < sdp::kFewCuts * problem_.points.n;
  }

  void seek_incumbent(int round) {
    if (round < next_rounding_) return;
    next_rounding_ = round + 1 + round / 4;
    Labels labels = solution_.round(problem_, task_.random, task_.control);
    if (!labels.empty()) task_.propose(std::move(labels));
    if (round > 4) task_.incumbent.search(is_root_ ? round + 2 * problem_.k : problem_.k);
  }

  // The share of the shortfall, plus `extra`, that the last rounds have left.
  double left_after(int window, double extra = 0) const {
    const auto recent = shortfalls_.end() - window;
    const double before = *std::min_element(shortfalls_.begin(), recent) + extra;
    return before > 0 ? (*std::min_element(recent, shortfalls_.end()) + extra) / before : 1;
  }

  // Then the proof itself will soon be the report.
  bool about_to_close() const {
    if (shortfalls_.size() < 2) return false;
    const double allowance = task_.allowance(), left = left_after(1, allowance);
    return left < 1 && (shortfalls_.back() + allowance) * std::pow(left, sdp::kReportLead) < allowance;
  }

  // If the incumbent stays optimal under a small surcharge, the dual matrix for the true cost has a gap in
  // its spectrum, and proves the bound long before it converges. If not, the surcharge has to go.
  void adjust_surcharge(int round) {
    if (surcharge_ == 0 || round < 2) return;
    // It weakens the bound of a root that stays open, so it waits until a few more rounds look enough.
    const double expected = shortfalls_.back() * std::pow(left_after(1), sdp::kSurchargeLead);
    if (charged_cost_ == 0 && expected >= surcharge_ * task_.total()) return;
    const int window = sdp::kSurchargeWindow;
    if (round >= next_check_ && std::ssize(shortfalls_) > window &&
        left_after(window, task_.allowance()) > sdp::kSurchargeStall) {
      next_check_ = round + window;
      set_surcharge(surcharge_ / 3);
    } else if (charged_cost_ != task_.total()) {
      set_surcharge(surcharge_);
    }
  }

  void set_surcharge(double share) {
    surcharge_ = share;
    charged_cost_ = task_.total();
    admm_.set_surcharge(task_.incumbent_labels(),
                        share * task_.upper() / (problem_.k - admm_.layout().whole));
  }

  bool stalls_far_off(int rounds) const {
    const int shortest = sdp::kFarWindow * (problem_.limits.empty() ? 1 : sdp::kCrowdedPatience);
    if (rounds < 2 * shortest) return false;
    const int window = std::max(shortest, rounds / 3);
    const double left = left_after(window), gain = (1 - left) * shortfalls_.back() / window;
    // On many points even a slow root gains more than its children would.
    return left > sdp::kFarStall &&
           !(task_.may_branch && gain > sdp::kBranchGain * task_.total() / problem_.points.n);
  }

  // Whether branching is now the faster way. The root is patient, the more so the less one pair matters.
  bool tailing_off() const {
    const int rounds = static_cast<int>(shortfalls_.size());
    // A root that stalls this far from its goal will not get there, and its last digits help no one.
    // Nor does a charged cost have a goal that is worth a long wait.
    const bool far =
        task_.charge ||
        (is_root_ && shortfalls_.back() > std::max(1.0 / problem_.points.n, surcharge_) * task_.total());
    if (far && stalls_far_off(rounds)) return true;
    const int window = std::max(is_root_ ? sdp::kRootWindow + problem_.points.n / sdp::kPointsPerRound
                                : holds_incumbent_ ? sdp::kIncumbentWindow
                                                   : sdp::kWindow,
                                rounds / 4);
    return rounds >= 2 * window &&
           !(left_after(window) < (holds_incumbent_ ? sdp::kIncumbentStall : sdp::kStall));
  }

  // Branching does not help if the root is nearly closed, or if Z is already a clustering. Then slow
  // convergence or the surcharge is what holds the bound back.
  bool try_again(bool fractional) {
    const bool nearly_closed =
        is_root_ && shortfalls_.back() < sdp::kNearlyClosed * task_.total() / problem_.points.n;
    if (task_.charge || (fractional && !nearly_closed) || ++restarts_ > sdp::kMostRestarts) return false;
    if (is_root_) set_surcharge(0);
    admm_.track_closely();
    shortfalls_.erase(shortfalls_.begin(), shortfalls_.end() - 1);
    return true;
  }

  NodeTask& task_;
  const Problem& problem_;
  bool is_root_;
  bool holds_incumbent_;  // then the bound can only just reach the goal, and the last digits matter
  Admm<Real> admm_;
  Prover<Real> prover_;
  std::vector<double> shortfalls_;  // of each round's estimate from the goal
  SdpSolution solution_;
  bool thorough_ = !is_root_;  // once quick separation runs dry
  double surcharge_ = (task_.gap < sdp::kFineGap ? sdp::kSurcharge / 3 : sdp::kSurcharge) *
                      (problem_.limits.empty() ? 1 : sdp::kCrowdedSurcharge);
  double decay_ = 0;  // of the gap's logarithm, in each of the last iterations
  double reported_work_ = 0;
  double charged_cost_ = 0;  // of the incumbent that bears the surcharge, or 0 before the first
  int round_ = 0, next_rounding_ = 2, next_check_ = 2 * sdp::kSurchargeWindow, restarts_ = 0;
  int next_report_ = problem_.points.n > sdp::kQuickPoints || problem_.k > 20 ? 2 : sdp::kFirstReport;
};

std::unique_ptr<Attempt> begin(NodeTask& task) {
  if (task.gap < sdp::kFinestSingleGap) return std::make_unique<NodeSolver<double>>(task);
  return std::make_unique<NodeSolver<float>>(task);
}

double bytes(const Problem& problem) {
  const double n = problem.points.n, blocks = std::ranges::max(choose_blocks(problem)) + 1;
  return blocks * n * ((problem.within(kCannotLinks) ? 52 : 56) * n + 1e4 + 200 * problem.limits.count);
}

Worth worth(const Survey& survey, bool) {
  const int n = survey.problem.points.n;
  const bool suits = n <= sdp::kMostPoints && std::min(n, 2 * survey.problem.k) <= sdp::kMostVectors;
  return {suits || survey.settings.method != "auto" ? kInfinity : 0};
}

}  // namespace

const Bound kSdpBound{.name = "sdp",
                      .stage = Stage::kNodes,
                      .supports = kCannotLinks | kLimits | kOutliers,
                      .bytes = bytes,
                      .worth = worth,
                      .prepare = [](const Survey&) -> Attempter { return begin; }};

}  // namespace mssc
