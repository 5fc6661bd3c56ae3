#include "sparse/trials.h"

#include "base/parallel.h"
#include "sparse/tuning.h"

namespace mssc::sparse {

Trials::Trials(const Rows& rows, int k, const Settings& settings, const Control& control)
    : rows_(rows), k_(k), settings_(settings), control_(control) {
  const double memory = static_cast<double>(settings.memory_limit);
  most_spares_ = std::min({k + 2, rows.n - k, tuning::kMostSpares});
  const auto bytes = [&] { return Clusters::bytes(rows.n, rows.x.width, k + most_spares_); };
  while (most_spares_ > 0 && bytes() > memory) --most_spares_;
  const double room = memory / bytes();
  if (room < 1) throw std::bad_alloc();
  at_once_ = static_cast<int>(std::min<double>({room, 1.0 * settings.threads, tuning::kTrialsInRound}));
}

Trials::Outcome Trials::attempt(Labels start, int spares, Random& random) const {
  Clusters clusters(rows_, std::move(start), control_);
  clusters.grow_to(k_, k_ + spares, random);
  if (spares > 0) {
    double best_gain = 0;
    clusters.descend([&](double gain) {
      best_gain = std::max(best_gain, gain);
      return gain < tuning::kRoughGain * best_gain;
    });
    if (control_.stopped() && !best_.labels.empty()) return {};
    clusters.shrink_to(k_);
  }
  clusters.descend([&](double gain) { return clusters.cost() - tuning::kHopefulPasses * gain > best_.cost; });
  const double work = clusters.work() + 4 * Clusters::pass_work(rows_, 1);
  return {{clusters.labels(), evaluate(rows_, clusters.labels(), k_)}, work};
}

// The first round starts from nothing, and so do all if there is no room for spares.
Trials::Outcome Trials::trial(int number) const {
  Random random(settings_.seed, static_cast<std::uint64_t>(rounds_) * tuning::kTrialsInRound + number);
  if (rounds_ == 0) return attempt(Labels(rows_.n), most_spares_, random);
  const int spares = std::min(most_spares_, 1 + random.below(most_spares_));
  return attempt(spares > 0 ? best_.labels : Labels(rows_.n), spares, random);
}

void Trials::accept(Outcome outcome) {
  work_ += outcome.work;
  if (outcome.found.cost < best_.cost * (1 - tuning::kProgress)) last_progress_ = rounds_;
  if (outcome.found.cost < best_.cost) best_ = std::move(outcome.found);
}

void Trials::start_from(const Labels& labels) {
  Random random(settings_.seed);
  accept(attempt(labels, 0, random));
}

void Trials::run_round() {
  std::vector<Outcome> outcomes(tuning::kTrialsInRound);
  parallel_for(tuning::kTrialsInRound, at_once_, [&](int number) {
    if (!control_.stopped() || (number == 0 && best_.labels.empty())) outcomes[number] = trial(number);
  });
  ++rounds_;
  for (Outcome& outcome : outcomes) accept(std::move(outcome));
}

bool Trials::finished() const {
  if (best_.labels.empty()) return false;
  if (!settings_.heuristics || k_ == 1) return true;
  const int idle = rounds_ - last_progress_;
  if (settings_.work_limit == kInfinity) return idle >= tuning::kLongPatience;
  const double budget = tuning::kHeuristicBudget + tuning::kBudgetedPasses * Clusters::pass_work(rows_, k_);
  return idle >= tuning::kPatience || work_ >= budget * tuning::budget_factor(settings_.work_limit);
}

}  // namespace mssc::sparse
