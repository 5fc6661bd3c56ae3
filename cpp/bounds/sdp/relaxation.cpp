// The Peng-Wei semidefinite relaxation, tightened with cuts.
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
        admm_(problem_, start(), Random(task.random.next()), task.threads, task.control),
        prover_(task, admm_) {}

  std::optional<Outcome> advance() override {
    const int round = ++round_, n = problem_.points.n;
    const int iterations = is_root_ && n >= 128 ? sdp::kLongRound : sdp::kShortRound;
    for (int i = 0; i < iterations; ++i) {
      if (task_.control.stopped()) return wrap_up(round > 1 || i > 4);
      if (!admm_.step()) return Outcome{.gave_up = true};
    }
    if (admm_.estimate(1) > task_.goal() && prover_.try_to_close()) return Outcome{};
    solution_.set(admm_.solution_factor(), task_.threads);
    seek_incumbent(round);
    shortfalls_.push_back(std::min(task_.goal() - admm_.last_estimate(), task_.upper()));
    if (holds_incumbent_ && round >= next_report_) {
      prover_.report();
      next_report_ = round + 2 + round / 2;
    }
    if (task_.closed()) return Outcome{};
    if (tailing_off()) {
      const auto pair = solution_.branching_pair(problem_);
      if (!try_again(pair.has_value())) {
        prover_.prove_what_holds(task_.control);
        return Outcome{.question = pair ? std::optional<Question>(SameCluster{*pair}) : std::nullopt,
                       .warm = admm_.release()};
      }
    }
    admm_.renew_cuts(separate(solution_.z, problem_, sdp::kCutTolerance, task_.random, task_.threads));
    admm_.balance_penalty();
    if (is_root_) adjust_surcharge(round);
    return {};
  }

  // In operations, of which a core does about 4e9 in a second. The last term is the start and the
  // separations.
  double work() const {
    const double n = problem_.points.n;
    return admm_.work() + prover_.work() + n * (n * (25 + problem_.points.d) + round_ * (15 * n + 6000));
  }

 private:
  Iterate<Real> start() {
    if (const auto* parent = dynamic_cast<const Iterate<Real>*>(task_.warm))
      return inherit(*parent, problem_, task_.inherited_groups());
    return start_at_incumbent<Real>(task_);
  }

  Outcome wrap_up(bool has_progress) {
    if (has_progress && problem_.points.n <= sdp::kQuickPoints) prover_.prove_what_holds(Control(0.3));
    return {};
  }

  void seek_incumbent(int round) {
    if (round < next_rounding_) return;
    next_rounding_ = round + 1 + round / 4;
    task_.propose(solution_.round(problem_, task_.random, task_.control));
    if (round > 4) task_.incumbent.search(is_root_ ? round + 2 * problem_.k : problem_.k);
  }

  // The share of the shortfall that the last rounds have left.
  double left_after(int window) const {
    const auto recent = shortfalls_.end() - window;
    const double before = *std::min_element(shortfalls_.begin(), recent);
    return before > 0 ? *std::min_element(recent, shortfalls_.end()) / before : 1;
  }

  // If the incumbent stays optimal under a small surcharge, the dual matrix for the true cost has a gap in
  // its spectrum, and proves the bound long before it converges. If not, the surcharge has to go.
  void adjust_surcharge(int round) {
    if (surcharge_ == 0 || round < 2) return;
    constexpr int kWindow = sdp::kSurchargeWindow;
    if (round >= next_check_ && std::ssize(shortfalls_) > kWindow && left_after(kWindow) > 0.8) {
      next_check_ = round + kWindow;
      set_surcharge(surcharge_ / 3);
    } else if (charged_cost_ != task_.total()) {
      set_surcharge(surcharge_);
    }
  }

  void set_surcharge(double share) {
    surcharge_ = share;
    charged_cost_ = task_.total();
    admm_.set_surcharge(task_.incumbent_labels(), share * task_.upper() / (problem_.k - 1));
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
  double surcharge_ = sdp::kSurcharge, charged_cost_ = 0;
  int round_ = 0, next_rounding_ = 2, next_check_ = 2 * sdp::kSurchargeWindow, retries_ = 0;
  int next_report_ = problem_.points.n > sdp::kQuickPoints || problem_.k > 20 ? 1 : 10;
};

std::unique_ptr<Attempt> begin(NodeTask& task) {
  if (task.gap < sdp::kFinestSingleGap) return std::make_unique<NodeSolver<double>>(task);
  return std::make_unique<NodeSolver<float>>(task);
}

double worth(const Survey& survey, bool) {
  return survey.problem.points.n <= sdp::kMostPoints || survey.settings.method != "auto" ? kInfinity : 0;
}

}  // namespace

const Bound kSdpBound{
    .name = "sdp",
    .stage = Stage::kNodes,
    .supports = kCannotLinks,
    .bytes = [](const Problem& problem) { return problem.points.n * (52.0 * problem.points.n + 1e4); },
    .worth = worth,
    .prepare = [](const Survey&) -> Attempter { return begin; }};

}  // namespace mssc
