#include "sdp/relaxation.h"

#include "base/tune.h"
#include "sdp/admm.h"
#include "sdp/separation.h"
#include "sdp/solution.h"

namespace mssc {
namespace {

constexpr double kFinestSingleGap = 2e-5;  // finer gaps need double precision
constexpr int kQuickPoints = 2000;         // up to here a bound can still be made safe after a stop

template <class Real>
class NodeSolver {
 public:
  explicit NodeSolver(NodeTask& task)
      : task_(task), problem_(task.problem()), admm_(problem_, start(), Random(task.random.next()), task.threads) {}

  Outcome run() {
    const int every = task_.depth > 0 || problem_.points.n < 128 ? 10 : 20;
    for (int round = 1;; ++round) {
      for (int i = 0; i < every; ++i) {
        if (task_.control.stopped()) return wrap_up(round);
        if (!admm_.step()) return {.gave_up = true, .pair = {}, .warm = {}};
      }
      const double estimate = admm_.estimate(1);
      if (estimate > task_.goal() && try_to_close()) return {};
      const SdpSolution solution(admm_.solution_factor(), task_.threads);
      seek_incumbent(solution, round);
      if (task_.closed()) return {};
      shortfalls_.push_back(std::min(task_.goal() - estimate, task_.upper()));
      if (TUNE("log", 0))
        printf("%.4f round %d gap %.3e rank %d cuts %d rho %.3g primal %.2e obj %.2e up %.8g\n", task_.control.seconds(), round, 1 - estimate / task_.upper(), admm_.rank(),
               admm_.cut_count(), admm_.rho() / task_.upper(), admm_.moved, admm_.ratio, task_.total());
      if (tailing_off()) {
        prove_what_holds(task_.control);
        return {.pair = solution.branching_pair(problem_), .warm = admm_.release()};
      }
      // A long root reports its progress, and leaves a bound behind if it is stopped.
      if (task_.depth == 0 && round >= next_report_) {
        const double settled = admm_.estimate(2);
        if (settled > 0) prove_and_probe(admm_.dual_point(), 0.2 * std::abs(task_.goal() - settled) + task_.gap * task_.total());
        next_report_ = round + TUNE("rep", 0.5) * round;
      }
      admm_.renew_cuts(separate(solution.z, problem_, TUNE("tol", 1.5e-2), task_.random, task_.threads));
      admm_.balance_penalty();
      if (task_.depth == 0) adjust_bias(round);
    }
  }

 private:
  Iterate<Real> start() {
    if (const auto* parent = dynamic_cast<const Iterate<Real>*>(task_.warm))
      return inherit(*parent, problem_, task_.inherited_groups());
    return start_at<Real>(problem_, task_.incumbent_labels(), task_.upper(), task_.random);
  }

  // Refines the estimate until it moves by less than `precision`, or falls below `floor`.
  double settle_estimate(double precision, double floor) {
    double estimate = admm_.estimate(1);
    for (int step = 0; step < 12 && estimate > floor && !task_.control.stopped(); ++step) {
      const double before = std::exchange(estimate, admm_.estimate(1));
      if (before - estimate < std::max(precision, 0.05 * (estimate - task_.goal()))) break;
    }
    return estimate;
  }

  bool try_to_close() {
    const double goal = task_.goal(), margin = 0.02 * task_.gap * task_.total();
    const double estimate = settle_estimate(margin / 2, goal + margin);
    if (estimate < goal + margin) return admm_.track_closely(), false;
    DualPoint dual = admm_.dual_point();
    const auto bound = safe_bound(problem_, dual, goal + std::max(margin / 2, 0.05 * (estimate - goal)), task_.threads, task_.control);
    if (TUNE("log", 0)) printf("  close %d %.3e\n", bound.has_value(), 1 - estimate / task_.upper());
    if (bound) {
      task_.prove(*bound, std::move(dual).evidence());
    } else {
      // The estimate has missed some eigenvectors. A weaker bound's factorisation shows where they are.
      prove_and_probe(std::move(dual), 6 * (estimate - goal));
    }
    return task_.closed();
  }

  void prove_what_holds(const Control& control) {
    const double distance = std::abs(task_.goal() - admm_.estimate(1)) + 0.1 * task_.gap * task_.total();
    const double estimate = settle_estimate(0.005 * distance, task_.proven);
    if (estimate > task_.proven) prove_with_slack(admm_.dual_point(), 0.02 * distance, control);
  }

  void prove_and_probe(DualPoint dual, double slack) {
    std::vector<double> probes(std::min(16, problem_.points.n / 2) * problem_.points.n);
    for (double& value : probes) value = task_.random.uniform() - 0.5;
    if (prove_with_slack(std::move(dual), slack, task_.control, &probes)) admm_.widen(probes);
  }

  // Gives up ever more of the estimate until the rest is safe.
  bool prove_with_slack(DualPoint dual, double slack, const Control& control, std::vector<double>* probes = nullptr) {
    for (; dual.estimate - slack > (probes ? 0 : task_.proven) && !control.stopped(); slack *= 4)
      if (const auto bound = safe_bound(problem_, dual, dual.estimate - slack, task_.threads, control, probes)) {
        task_.prove(*bound, std::move(dual).evidence());
        return true;
      }
    return false;
  }

  Outcome wrap_up(int round) {
    if (round > 1 && problem_.points.n <= kQuickPoints) prove_what_holds(Control(0.3));
    return {};
  }

  void seek_incumbent(const SdpSolution& solution, int round) {
    if (round < next_rounding_) return;
    next_rounding_ = round + 1 + round / 4;
    task_.propose(solution.round(problem_, task_.random, task_.control));
    if (round > 4) task_.incumbent.search(task_.depth == 0 ? round : 2);
  }

  // The share of the shortfall that the last rounds have left.
  double progress(int window) const {
    const auto recent = shortfalls_.end() - window;
    const double before = *std::min_element(shortfalls_.begin(), recent);
    return before > 0 ? *std::min_element(recent, shortfalls_.end()) / before : 1;
  }

  // If the incumbent stays optimal under a small surcharge, the dual matrix for the true cost has a gap in
  // its spectrum, and proves the bound long before it converges. If not, the surcharge has to go.
  void adjust_bias(int round) {
    const bool in_the_way = round >= next_bias_check_ && progress(6) > 0.8;
    if (in_the_way) bias_ /= 3, next_bias_check_ = round + 6;
    if (round < 2 || !(in_the_way || biased_against_ != task_.total())) return;
    biased_against_ = task_.total();
    admm_.set_bias(task_.incumbent_labels(), bias_ * task_.upper() / (problem_.k - 1));
  }

  // Whether the last rounds closed so little of what is left that branching is the faster way.
  bool tailing_off() const {
    const int rounds = static_cast<int>(shortfalls_.size());
    const int window = std::max<int>(task_.depth == 0 ? TUNE("rootwin", 15) + problem_.points.n / 40 : TUNE("win", 3), rounds / 4);
    return rounds >= 2 * window && progress(window) > (task_.depth == 0 ? TUNE("roottail", 0.85) : TUNE("tail", 0.75));
  }

  NodeTask& task_;
  const Problem& problem_;
  Admm<Real> admm_;
  std::vector<double> shortfalls_;  // of each round's estimate from the goal
  double bias_ = TUNE("bias", 2.5e-3), biased_against_ = 0;
  int next_bias_check_ = 12, next_rounding_ = 2, next_report_ = TUNE("rep0", 10);
};

class SdpRelaxation : public Relaxation {
 public:
  const char* name() const override { return "sdp"; }
  Outcome solve(NodeTask& task) const override {
    return task.gap < kFinestSingleGap ? NodeSolver<double>(task).run() : NodeSolver<float>(task).run();
  }
  double bytes(const Problem& problem) const override {
    const double n = problem.points.n;
    return 48 * n * n + 1e4 * n;
  }
};

}  // namespace

std::unique_ptr<Relaxation> make_sdp_relaxation() { return std::make_unique<SdpRelaxation>(); }

}  // namespace mssc
