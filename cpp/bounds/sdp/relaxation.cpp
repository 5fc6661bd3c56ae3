#include "bounds/sdp/relaxation.h"

#include "bounds/sdp/prover.h"
#include "bounds/sdp/separation.h"
#include "bounds/sdp/solution.h"
#include "bounds/sdp/surcharge.h"

namespace mssc {
namespace {

constexpr double kFinestSingleGap = 2e-5;  // finer gaps need double precision
constexpr int kQuickPoints = 2000;         // up to here a bound can still be made safe after a stop

// A round is some iterations, then an estimate of the bound, a rounding and new cuts.
template <class Real>
class NodeSolver {
 public:
  explicit NodeSolver(NodeTask& task)
      : task_(task),
        problem_(task.problem()),
        is_root_(task.depth == 0),
        holds_incumbent_(is_root_ || task.holds_incumbent()),
        admm_(problem_, start(), Random(task.random.next()), task.threads, task.control),
        prover_(task, admm_) {}

  Outcome run() {
    const int iterations = is_root_ && problem_.points.n >= 128 ? 16 : 10;
    SdpSolution solution;
    for (int round = 1;; ++round) {
      for (int i = 0; i < iterations; ++i) {
        if (task_.control.stopped()) return wrap_up(round > 1 || i > 4);
        if (!admm_.step()) return {.gave_up = true};
      }
      if (admm_.estimate(1) > task_.goal() && prover_.try_to_close()) return {};
      solution.set(admm_.solution_factor(), task_.threads);
      seek_incumbent(solution, round);
      shortfalls_.push_back(std::min(task_.goal() - admm_.last_estimate(), task_.upper()));
      if (holds_incumbent_ && round >= next_report_) prover_.report(), next_report_ = round + 2 + round / 2;
      if (task_.closed()) return {};
      if (tailing_off()) {
        const auto pair = solution.branching_pair(problem_);
        if (!try_again(pair.has_value())) {
          prover_.prove_what_holds(task_.control);
          return {.pair = pair, .warm = admm_.release()};
        }
      }
      admm_.renew_cuts(separate(solution.z, problem_, kCutTolerance, task_.random, task_.threads));
      admm_.balance_penalty();
      if (is_root_) adjust_surcharge(round);
    }
  }

 private:
  Iterate<Real> start() {
    if (const auto* parent = dynamic_cast<const Iterate<Real>*>(task_.warm))
      return inherit(*parent, problem_, task_.inherited_groups());
    return start_at_incumbent<Real>(task_);
  }

  Outcome wrap_up(bool has_progress) {
    if (has_progress && problem_.points.n <= kQuickPoints) prover_.prove_what_holds(Control(0.3));
    return {};
  }

  void seek_incumbent(const SdpSolution& solution, int round) {
    if (round < next_rounding_) return;
    next_rounding_ = round + 1 + round / 4;
    task_.propose(solution.round(problem_, task_.random, task_.control));
    if (round > 4) task_.incumbent.search(is_root_ ? round + 2 * problem_.k : problem_.k);
  }

  // The share of the shortfall that the last rounds have left.
  double left_after(int window) const {
    const auto recent = shortfalls_.end() - window;
    const double before = *std::min_element(shortfalls_.begin(), recent);
    return before > 0 ? *std::min_element(recent, shortfalls_.end()) / before : 1;
  }

  void adjust_surcharge(int round) {
    const bool slow = std::ssize(shortfalls_) > Surcharge::kWindow && left_after(Surcharge::kWindow) > 0.8;
    if (surcharge_.update(round, slow, task_.total())) apply_surcharge();
  }

  void apply_surcharge() {
    admm_.set_surcharge(task_.incumbent_labels(), surcharge_.share() * task_.upper() / (problem_.k - 1));
  }

  // Whether branching is now the faster way. The root is patient, the more so the less one pair matters.
  bool tailing_off() const {
    const int rounds = static_cast<int>(shortfalls_.size());
    const int window = std::max(is_root_           ? 10 + problem_.points.n / 40
                                : holds_incumbent_ ? 8
                                                   : 3,
                                rounds / 4);
    return rounds >= 2 * window && !(left_after(window) < (holds_incumbent_ ? 0.85 : 0.75));
  }

  // Branching does not help if the root is nearly closed, or if Z is already a clustering. Then slow
  // convergence or the surcharge is what holds the bound back.
  bool try_again(bool fractional) {
    const bool nearly_closed = is_root_ && shortfalls_.back() < 0.2 * task_.total() / problem_.points.n;
    if ((fractional && !nearly_closed) || ++retries_ > 2) return false;
    if (is_root_) surcharge_.cancel(), apply_surcharge();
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
  Surcharge surcharge_;
  int next_rounding_ = 2, retries_ = 0;
  int next_report_ = problem_.points.n > kQuickPoints || problem_.k > 20 ? 1 : 10;
};

class SdpRelaxation : public Relaxation {
 public:
  const char* name() const override { return "sdp"; }
  Outcome solve(NodeTask& task) const override {
    return task.gap < kFinestSingleGap ? NodeSolver<double>(task).run() : NodeSolver<float>(task).run();
  }
};

}  // namespace

double sdp_bytes(const Problem& problem) {
  const double n = problem.points.n;
  return 52 * n * n + 1e4 * n;
}

std::unique_ptr<Relaxation> make_sdp_relaxation() { return std::make_unique<SdpRelaxation>(); }

}  // namespace mssc
