#include "sparse/search.h"

#include "sparse/tuning.h"

namespace mssc::sparse {

Search::Search(Rows rows, std::optional<Rows> bounded, int k, Settings settings, std::vector<Labels> starts)
    : rows_(std::move(rows)),
      bounded_(std::move(bounded)),
      k_(k),
      settings_(std::move(settings)),
      starts_(std::move(starts)),
      control_(settings_.time_limit) {}

Search::Findings Search::findings() const {
  const std::lock_guard lock(mutex_);
  return findings_;
}

void Search::publish(const Found& best) {
  const std::lock_guard lock(mutex_);
  if (best.cost < findings_.best->cost) findings_.best = std::make_shared<Found>(best);
}

void Search::publish(Rung rung) {
  const std::lock_guard lock(mutex_);
  if (rung.bound > findings_.rung->bound) findings_.rung = std::make_shared<Rung>(std::move(rung));
}

Ending Search::run() {
  Trials trials(rows_, k_, settings_, control_);
  Ladder ladder(bounded_ ? *bounded_ : rows_, k_, settings_, control_);
  for (const Labels& start : starts_) trials.start_from(start);
  if (!trials.finished()) trials.run_round();
  while (true) {
    publish(trials.best());
    if (findings().rung->bound >= trials.best().cost * (1 - settings_.gap)) return Ending::kFinished;
    if (control_.stopped()) return control_.interrupted() ? Ending::kInterrupted : Ending::kTimeLimit;
    const std::optional<Ending> ending = ladder.ending();
    if (ending && trials.finished()) return *ending;
    if (!ending && (trials.finished() || ladder.work_after_next() <= tuning::kLadderShare * trials.work()))
      publish(ladder.climb(trials.best().labels));
    else
      trials.run_round();
  }
}

}  // namespace mssc::sparse
