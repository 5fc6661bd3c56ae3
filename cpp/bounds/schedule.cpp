#include "bounds/schedule.h"

#include <algorithm>

namespace mssc {

Schedule::Schedule(const Survey& survey, std::initializer_list<Stage> stages) {
  const std::string& method = survey.settings.method;
  bool alone = true;
  // From the last to be tried to the first, so that each knows whether another stands behind it.
  for (const Bound* bound : {&kSubsetBound, &kSdpBound, &kCenterBound, &kSpectralBound, &kLineBound}) {
    const bool optional = bound->stage == Stage::kNodes || bound->stage == Stage::kBeforeHeuristic;
    if (optional && method != "auto" && method != bound->name) continue;
    if (std::ranges::count(stages, bound->stage) == 0 || !survey.problem.within(bound->supports)) continue;
    const double work = bound->worth(survey, alone), bytes = bound->bytes(survey.problem);
    if (work == 0) continue;
    if (bytes > survey.settings.memory_limit) {
      short_of_memory_ = true;
      continue;
    }
    entries_.insert(entries_.begin(), {bound, bound->prepare(survey), work});
    node_bytes_ = std::max(node_bytes_, bytes);
    alone &= bound->stage != Stage::kNodes;
  }
}

Outcome Schedule::solve(NodeTask& task, const Bound*& used) const {
  for (const auto& [bound, begin, work_limit] : entries_) {
    if (bound->stage != Stage::kNodes && task.depth > 0) continue;
    task.work_limit = work_limit;
    const std::unique_ptr<Attempt> attempt = begin(task);
    std::optional<Outcome> outcome;
    while (!outcome) outcome = attempt->advance();
    if (outcome->gave_up) continue;
    used = bound;
    return std::move(*outcome);
  }
  return {.gave_up = true};
}

void Schedule::prefer(const Bound* bound) {
  std::ranges::stable_partition(entries_, [&](const Entry& entry) { return entry.bound == bound; });
}

}  // namespace mssc
