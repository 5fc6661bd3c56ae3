// Most nodes try one bound after the other. At the root of a large problem none can be trusted to report
// soon, so they take turns, and one that narrows the gap gets more of the work than one that does not.
#include "bounds/schedule.h"

#include <algorithm>

namespace mssc {
namespace {

constexpr int kLargePoints = 2000;       // above this, the root's bounds take turns
constexpr double kLeastGain = 0.002;     // of what the node lacks
constexpr double kGainingWeight = 0.25;  // of work that led to a gain, against 1 for work that has not yet
constexpr double kNearGap = 2e-3;  // from here only a proof is missing, which may come in one long step,
constexpr double kNearIdleWeight = 0.35;   // so that a bound's work without gain counts less
constexpr double kSearchPatience = 8e9;    // after so much work without gain, the heuristic's counts twice
constexpr double kLeastTurn = 5e8;         // of work: for a step of a bound, and for the heuristic's search
constexpr double kTurnGrowth = 2;          // a step may take so many times its bound's longest
constexpr double kGainingTurnGrowth = 10;  // or so many, if it is on its way to a higher bound
constexpr double kFirstStep = 300;  // for each point and cluster, of a bound that can branch. It has no limit
constexpr double kMostWork = 2e12;  // after which a bound whose steps never fit is dropped

}  // namespace

// A bound's attempt on one node, or the heuristic's search if there is no entry.
struct Schedule::Runner {
  // The runner for which this is least goes next.
  double debt(double idle_weight) const {
    if (worth.share == 0) return kInfinity;
    const double charged = std::max(spent, first_step);
    return positive(idle_weight * (since_gain + retry) + kGainingWeight * charged / worth.share - worth.lead);
  }

  double turn() const {
    const double growth = attempt && attempt->is_gaining() ? kGainingTurnGrowth : kTurnGrowth;
    return std::max({kLeastTurn, worth.lead - since_gain, retry, growth * longest});
  }

  // One step, which it charges to itself and to the task.
  std::optional<Outcome> step(NodeTask& task) {
    const auto all_work = [&] { return task.incumbent.work() + (attempt ? attempt->work() : 0); };
    const double lacking = task.goal() - task.proven, before = all_work();
    task.work_limit = std::min(task.work_limit, task.budget_left);
    if (!entry) task.incumbent.keep_searching(kLeastTurn);
    if (entry && !attempt) attempt = entry->begin(task);
    std::optional<Outcome> outcome = attempt ? attempt->advance() : std::nullopt;
    last = all_work() - before;
    spent += last;
    longest = std::max(longest, last);
    const bool gained = task.goal() - task.proven < (1 - kLeastGain) * lacking;
    since_gain = gained || (attempt && attempt->is_gaining()) ? 0 : since_gain + last;
    return outcome;
  }

  const Entry* entry;
  Worth worth;
  double first_step = 0;  // the work that it must be able to afford before it starts
  std::unique_ptr<Attempt> attempt = {};
  double spent = 0, since_gain = 0, last = 0, longest = 0;  // work: in all, since a gain, and of single steps
  double retry = 0;  // the turn for a step that ran out of work, which it has to wait for
};

Schedule::Schedule(const Survey& survey, std::initializer_list<Stage> stages) {
  const std::string& method = survey.settings.method;
  large_ =
      survey.problem.points.n > kLargePoints && method == "auto" && std::ranges::count(stages, Stage::kRoot);
  bool alone = true;
  // From the last to be tried to the first, so that each knows whether another stands behind it.
  for (const Bound* bound :
       {&kSubsetBound, &kSdpBound, &kCenterBound, &kSpectralBound, &kSketchBound, &kLineBound}) {
    const bool optional = bound->stage == Stage::kNodes || bound->stage == Stage::kBeforeHeuristic;
    if (optional && method != "auto" && method != bound->name) continue;
    if (std::ranges::count(stages, bound->stage) == 0 || !survey.problem.within(bound->supports)) continue;
    const Worth worth = bound->worth(survey, alone);
    const double bytes = bound->bytes(survey.problem);
    if (worth.limit == 0 && !(large_ && worth.share > 0)) continue;
    if (bytes > survey.settings.memory_limit) {
      short_of_memory_ = true;
      continue;
    }
    entries_.insert(entries_.begin(), {bound, bound->prepare(survey), worth});
    node_bytes_ = std::max(node_bytes_, bytes + worth.extra_bytes);
    alone &= bound->stage != Stage::kNodes;
  }
}

Outcome Schedule::solve(NodeTask& task, const Bound*& used) const {
  const bool in_turns = large_ && task.depth == 0;
  const double first_step = kFirstStep * task.problem().points.n * task.problem().k;
  std::vector<Runner> runners;
  for (const Entry& entry : entries_)
    if (in_turns || (entry.worth.limit > 0 && (entry.bound->stage == Stage::kNodes || task.depth == 0)))
      runners.push_back({&entry, entry.worth, entry.bound->stage == Stage::kNodes ? first_step : 0});
  Runner search{.entry = nullptr, .worth = {.share = 1}, .spent = task.incumbent.work()};
  Outcome none{.gave_up = true, .short_of_memory = short_of_memory_};
  while (!runners.empty()) {
    const bool near = task.goal() - task.proven < kNearGap * task.total();
    const auto debt = [&](const Runner& each) { return each.debt(near ? kNearIdleWeight : 1); };
    double spent = search.spent;
    for (const Runner& each : runners) spent += each.spent;
    const auto due = std::ranges::find_if(runners, [&](const Runner& each) {
      return !each.attempt && task.proven == 0 && each.worth.due <= spent;
    });
    const auto next = !in_turns              ? runners.begin()
                      : due != runners.end() ? due
                                             : std::ranges::min_element(runners, {}, debt);
    // The heuristic keeps pace with the bound that has had most, and leaves the ending to the bounds.
    const double pace =
        std::min(debt(*next), kGainingWeight * std::ranges::max_element(runners, {}, &Runner::spent)->spent);
    Runner& runner = in_turns && next != due && search.debt(1 + search.since_gain / kSearchPatience) < pace &&
                             !task.control.stopped() && !task.closed()
                         ? search
                         : *next;
    if (in_turns) task.work_limit = next->turn();
    if (!in_turns && !runner.attempt) task.work_limit = runner.worth.limit;

    std::optional<Outcome> outcome = runner.step(task);
    const bool again = in_turns && outcome && outcome->out_of_work && runner.spent < kMostWork;
    runner.retry = again ? kTurnGrowth * std::max(runner.last, runner.retry) : 0;
    if (again) outcome.reset();
    if (runner.last >= task.budget_left && (!outcome || outcome->gave_up)) {
      for (Runner& each : runners)
        if (each.attempt && !(outcome && &each == &runner)) each.attempt->conclude();
      outcome.emplace();
    }
    task.spend(runner.last);

    if (!outcome) continue;
    if (!outcome->gave_up && !(outcome->hopeless && in_turns)) {
      if (runner.entry) used = runner.entry->bound;
      return std::move(*outcome);
    }
    none.short_of_memory |= outcome->short_of_memory;
    if (runner.entry->bound->stage == Stage::kRoot)
      for (Runner& other : runners) other.worth.share += other.worth.share == 0;
    runners.erase(next);
  }
  return none;
}

void Schedule::prefer(const Bound* bound) {
  std::stable_partition(entries_.begin(), entries_.end(),
                        [&](const Entry& entry) { return entry.bound == bound; });
}

}  // namespace mssc
