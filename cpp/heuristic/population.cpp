#include "heuristic/population.h"

#include <algorithm>

#include "base/parallel.h"
#include "heuristic/limited/placing.h"
#include "heuristic/limited/search.h"
#include "heuristic/limited/tuning.h"

namespace mssc {
namespace {

double pass_work(const Problem& problem) {
  const double weight = problem.within(kCannotLinks) ? 1 : limited::tuning::kPassWeight;
  return weight * problem.points.n * work_to_place(problem.points.d, problem.k);
}

int brood_size(const Heuristic& heuristic) {
  if (pass_work(heuristic.problem()) < tuning::kLoneTrial) return tuning::kBrood;
  // A flow takes only one thread, and a pass over blocks often has too little to share.
  return heuristic.in_blocks() || heuristic.bins() ? tuning::kChains : 1;
}

}  // namespace

struct Population::Trial {
  Centers centers;  // if suggested
  bool from_seeds = false;
  Effort effort;
  std::optional<LocalSearch> search;
  std::optional<limited::Descent> descent;  // in its place, under limits or outliers
  Member member;
};

const Member& Population::pick(Random& random) const {
  const int size = static_cast<int>(members_.size());
  const int first = random.below(size);
  return members_[std::min(first, random.below(size))];
}

void Population::run(Trial& trial, Random random) const {
  const limited::Bins* bins = heuristic_->bins();
  limited::Prices prices;
  if (trial.centers.empty() && trial.from_seeds) {
    trial.centers = heuristic_->seeds(random, trial.effort);
  } else if (trial.centers.empty()) {
    const Member& first = pick(random);
    trial.centers = breed(*heuristic_, first, pick(random), random, trial.effort);
    if (bins) prices = limited::inherit_prices(*bins, first, trial.centers, trial.effort);
  }
  const double rival = std::ssize(members_) < tuning::kMembers ? kInfinity : members_.back().cost;
  const Goal goal{rival, tuning::kTrialHope, tuning::kTrialGain};
  if (bins) {
    trial.descent = limited::try_centers(*heuristic_, trial.centers, std::move(prices), goal, trial.effort);
    if (trial.descent && trial.descent->cost() < rival)
      trial.member = Member(*trial.descent, random, trial.effort);
    return;
  }
  if (!trial.centers.empty()) trial.search = heuristic_->place(trial.centers, trial.effort);
  if (!trial.search) return;
  trial.search->descend(heuristic_->control(), goal);
  trial.effort.work += trial.search->take_work();
  if (trial.search->cost() < rival) trial.member = Member(trial.search->clusters(), random, trial.effort);
}

Clustering Population::finish(Trial& trial, Effort& effort) const {
  return trial.descent ? limited::finish(*heuristic_, *trial.descent, effort)
                       : heuristic_->finish(*trial.search, effort);
}

// Of two members that are nearly the same only the cheaper stays, or copies of the best would soon be all.
void Population::admit(Member member) {
  const Control& control = heuristic_->control();
  const auto same = [&](const Member& other) {
    return std::abs(other.cost - member.cost) <= tuning::kSameCost * member.cost ||
           std::max(displacement(member, other, control), displacement(other, member, control)) <=
               tuning::kSameCenters * member.cost / member.means.n;
  };
  const auto place = std::ranges::upper_bound(members_, member.cost, {}, &Member::cost) - members_.begin();
  if (std::any_of(members_.begin(), members_.begin() + place, same)) return;
  members_.erase(std::remove_if(members_.begin() + place, members_.end(), same), members_.end());
  members_.insert(members_.begin() + place, std::move(member));
  if (std::ssize(members_) > tuning::kMembers) members_.pop_back();
}

void Population::evolve(double until, int patience, Random& random, Effort& effort, const Record& record) {
  const Problem& problem = heuristic_->problem();
  const Control& control = heuristic_->control();
  const int brood = brood_size(*heuristic_);
  while (effort.work < until && !idle_for(patience) && !control.stopped()) {
    std::vector<Trial> trials(brood);
    for (Trial& trial : trials) {
      trial.effort.threads = effort.threads;
      trial.from_seeds = trials_++ < tuning::kMembers || members_.empty();
      if (suggestions_.empty()) continue;
      trial.centers = std::move(suggestions_.front());
      suggestions_.erase(suggestions_.begin());
    }
    const std::uint64_t seed = random.next();
    parallel_for(brood, effort.threads, [&](int j) { run(trials[j], Random(seed, j)); });
    for (Trial& trial : trials) {
      effort.work += work::kTrial + trial.effort.work;
      ++idle_;
      if (trial.member.cost == kInfinity) continue;
      const double best = members_.empty() ? kInfinity : members_[0].cost;
      if (trial.member.cost < best * (1 - tuning::kProgress)) idle_ = 0;
      if (record && trial.member.cost < best)
        record(trial.member.cost, [&](Effort& own) { return finish(trial, own); });
      if (control.stopped()) return;
      effort.work += 2.0 * std::ssize(members_) * problem.k * work_to_place(problem.points.d, problem.k);
      admit(std::move(trial.member));
    }
  }
}

void Population::evolve_from_coarse(Random& random, Effort& effort, const Record& record) {
  const Problem& problem = heuristic_->problem();
  if (heuristic_->coarse()) {
    Population below(*heuristic_->coarse());
    below.evolve_from_coarse(random, effort);
    for (const Member& member : below.members()) suggest(member.means.x);
    // The copy has explored from seeds already.
    trials_ = tuning::kMembers;
  }
  const double budget = std::min(tuning::kFirstWork, tuning::kFirstPasses * pass_work(problem));
  const double until = effort.work + budget;
  const int suggested = static_cast<int>(suggestions_.size());
  // Trials that keep ending in the same one or two optima show an easy problem, which a bound may prove at
  // once.
  const auto deserved = [&] {
    const int optima = std::max({1, suggested, static_cast<int>(members_.size())});
    const int most = tuning::kFirstPatience + problem.k;
    // Limits lead many starts to one optimum, even if it is not the best.
    if (!problem.limits.empty() && !suggested) return most;
    return std::min(tuning::kEasyPatience * optima * optima, most);
  };
  for (int patience = 0; patience < deserved();) {
    patience = deserved();
    evolve(until, patience, random, effort, record);
  }
}

}  // namespace mssc
