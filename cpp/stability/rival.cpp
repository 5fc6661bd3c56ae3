#include "stability/rival.h"

#include <algorithm>
#include <numeric>

#include "stability/pass.h"
#include "stability/pick.h"
#include "stability/tuning.h"

namespace mssc::stability {

RivalSearch::RivalSearch(const MakeSpace& make_space, Settings settings, std::vector<Labels> starts,
                         double tolerance)
    : settings_(std::move(settings)),
      control_(settings_.time_limit),
      space_(make_space(settings_, control_)),
      starts_(std::move(starts)),
      reference_(space_->of_points(starts_[0]), space_->problem().points.w, space_->problem().k),
      random_(settings_.seed),
      effort_{settings_.threads},
      origin_(judge(reference_.labels())),
      tolerated_((1 + tolerance) * origin_->cost),
      best_(origin_) {}

std::shared_ptr<const Candidate> RivalSearch::best() const {
  const std::lock_guard lock(mutex_);
  return best_;
}

Ending RivalSearch::search() {
  const Problem& problem = space_->problem();
  const double budget =
      kBaseWork + kBudgetedPasses * (space_->pass_work() + kStepsPerPoint * problem.points.n);
  const auto may_go_on = [&] { return effort_.work < budget && !control_.stopped(); };
  for (std::size_t s = 1; s < starts_.size() && may_go_on(); ++s) {
    const Labels labels = space_->of_points(starts_[s]);
    push_from(labels);
    push_from(space_->descend(labels, random_, effort_));
  }
  for (int number = 0; number < kMostTrials && settings_.heuristics && may_go_on(); ++number) trial(number);
  return control_.interrupted() ? Ending::kInterrupted
         : control_.stopped()   ? Ending::kTimeLimit
                                : Ending::kFinished;
}

// Points that cross a border both ways leave the centers where they are, and gain nothing from their moving.
// So a push from the reference first lets the points flow one way.
void RivalSearch::trial(int number) {
  switch (number % 4) {
    case 0: {
      std::vector<int> ranks(number > 0 ? space_->problem().k + 1 : 0);
      std::iota(ranks.begin(), ranks.end(), 0);
      random_.shuffle(ranks);
      return push(origin_, std::move(ranks));
    }
    case 1:
      return push_from(space_->restart(random_, effort_));
    case 2:
      return push_from(kicked(best_->labels));
    default:
      return push_from(kicked(origin_->labels));
  }
}

// A local optimum after one cluster has been dissolved, and founded anew at a random point.
Labels RivalSearch::kicked(const Labels& labels) {
  const int k = space_->problem().k, cluster = random_.below(k);
  const std::vector<Reach> reaches = space_->reaches(labels, labels);
  effort_.work += space_->pass_work();
  if (reaches.empty() || k == 1) return {};
  Labels changed = labels;
  for (std::size_t i = 0; i < labels.size(); ++i)
    if (labels[i] == cluster) changed[i] = reaches[i].away;
  changed[random_.below(space_->problem().points.n)] = cluster;
  return space_->descend(std::move(changed), random_, effort_);
}

std::shared_ptr<const Candidate> RivalSearch::judge(Labels labels) {
  const double cost = space_->cost(labels);
  Comparison comparison = reference_.compare(labels);
  met_.push_back({cost, comparison.overlap});
  return std::make_shared<Candidate>(Candidate{std::move(labels), cost, std::move(comparison)});
}

bool RivalSearch::improves(const Candidate& next, const Candidate& last) const {
  return next.cost <= tolerated_ &&
         std::pair(-next.comparison.moved, next.cost) < std::pair(-last.comparison.moved, last.cost);
}

// The labels may be anything. A clustering that was met before has been pushed already.
void RivalSearch::push_from(Labels labels) {
  const Problem& problem = space_->problem();
  if (labels.empty() || !problem.allows(labels)) return;
  std::vector<int> sizes(problem.k + 1);
  for (int label : labels) ++sizes[label];
  if (std::count(sizes.begin(), sizes.end() - 1, 0) > 0) return;
  const auto start = judge(std::move(labels));
  if (start->cost <= tolerated_ && std::ranges::count(met_, met_.back()) == 1) push(start, {});
}

// After each pass the centers follow their points, which frees some of the tolerance for the next.
void RivalSearch::push(std::shared_ptr<const Candidate> at, std::vector<int> ranks) {
  const Problem& problem = space_->problem();
  bool gaining = true;
  for (int number = 0;; ++number) {
    if (improves(*at, *best_)) {
      const std::lock_guard lock(mutex_);
      best_ = at;
    }
    if (!gaining || number == kMostPasses) return;
    const Labels homes = pick(at->comparison.match, reference_.labels());
    const std::vector<Reach> reaches = space_->reaches(at->labels, homes);
    const Pass pass{problem, at->labels, homes, reaches, ranks, tolerated_ - at->cost};
    effort_.work += space_->pass_work();
    std::shared_ptr<const Candidate> next;
    for (Daring daring : {Daring::kBold, Daring::kSafe, Daring::kSingle}) {
      if (control_.stopped()) return;
      effort_.work += kStepsPerPoint * problem.points.n;
      next = judge(pass.plan(daring));
      if (improves(*next, *at)) break;
      next = nullptr;
    }
    if (!next) return;
    gaining = next->comparison.moved > (1 + kLeastGain) * at->comparison.moved ||
              at->cost - next->cost > kLeastSaving * (tolerated_ - origin_->cost);
    at = std::move(next);
    ranks.clear();
  }
}

}  // namespace mssc::stability
