#include "heuristic/incumbent.h"

#include <algorithm>

#include "heuristic/limited/search.h"

namespace mssc {
namespace {

// Where boxes make a swap a local matter, swaps gain faster than trials that start from all the centers.
// Under limits they come with the kicks, which a population lacks.
bool suits_swaps(const Heuristic& heuristic) {
  const Problem& problem = heuristic.problem();
  if (heuristic.bins()) return !heuristic.coarse();
  return heuristic.in_blocks() && problem.points.d <= tuning::kBoxDimensions &&
         problem.k > tuning::kChainsMeet;
}

}  // namespace

void Incumbent::accept(Clustering found) {
  if (!(found.cost < best_->cost * (1 - 1e-14))) return;
  best_ = std::make_shared<const Clustering>(std::move(found));
  if (announce_) announce_(best_);
}

bool Incumbent::can_improve() const {
  return heuristic_ && (heuristic_->problem().k > 1 || !heuristic_->problem().outliers.empty()) &&
         best_->cost > 0 && best_->cost < kInfinity && !heuristic_->control().stopped();
}

Population::Record Incumbent::recorder() {
  return [this](double cost, const Population::Finish& finish) {
    if (!(cost < best_->cost * (1 + tuning::kSameCost))) return;
    if (std::abs(cost - best_->cost) <= tuning::kLeastGain * best_->cost) return;
    const double before = best_->cost;
    accept(finish(effort_));
    if (best_->cost < before) shared_cost_ = best_->cost;
  };
}

void Incumbent::start(const LpSolver& solve_lp, const std::function<void()>& before_population) {
  if (!heuristic_) return;
  // Small and planar problems are often proven in less time than a population would take.
  if (heuristic_->in_blocks()) {
    accept(heuristic_->start(random_, solve_lp, effort_));
    search(tuning::kSwapsPerCluster * heuristic_->problem().k);
    return;
  }
  // A first clustering at once. The work of a descent is better spent on the coarse copies' best.
  const Goal hasty{.rival = heuristic_->coarse() ? 0 : kInfinity};
  const bool has_bins = heuristic_->bins();
  if (has_bins) accept(limited::stopgap(*heuristic_, random_, effort_));
  if (!(has_bins && best_->cost < kInfinity && heuristic_->control().stopped()))
    accept(heuristic_->start(random_, solve_lp, effort_, hasty));
  if (!can_improve()) return;
  before_population();
  const auto first = best_;
  population_.emplace(*heuristic_);
  population_->evolve_from_coarse(random_, effort_, recorder());
  if (best_ == first && can_improve()) accept(heuristic_->from_labels(best_->labels, effort_));
  if (has_bins && !heuristic_->coarse()) search(tuning::kSwapsPerCluster * heuristic_->problem().k);
}

// A population that has settled is replaced. The new one meets the incumbent only once it has settled too,
// so that it first finds a valley of its own.
void Incumbent::evolve(double until) {
  const int patience = tuning::kPatience + 2 * heuristic_->problem().k;
  if (!population_) population_.emplace(*heuristic_);
  if (population_->idle_for(patience)) {
    if (best_->cost < shared_cost_) {
      population_->suggest(best_->centers);
      shared_cost_ = best_->cost;
    } else {
      population_.emplace(*heuristic_);
      shared_cost_ = kInfinity;
    }
  }
  population_->evolve(until, patience, random_, effort_, recorder());
}

void Incumbent::keep_searching(double work) {
  const double until = effort_.work + work - overdrawn_;
  while (effort_.work < until && can_improve()) {
    const double before = effort_.work;
    if (swap_credit_ > 0) {
      search(heuristic_->problem().k);
      swap_credit_ -= effort_.work - before;
    } else {
      evolve(std::min(until, before + tuning::kTurnWork));
      if (suits_swaps(*heuristic_)) swap_credit_ += effort_.work - before;
    }
  }
  overdrawn_ = positive(effort_.work - until);
}

void Incumbent::propose(Labels labels) {
  if (!heuristic_) return;
  Clustering found = heuristic_->from_labels(std::move(labels), effort_);
  const Centers donor = found.cost < best_->cost ? best_->centers : found.centers;
  const bool differs = found.cost < kInfinity && std::abs(found.cost - best_->cost) > 1e-12 * best_->cost;
  accept(std::move(found));
  const int k = heuristic_->problem().k;
  if (differs && k > tuning::kBorrowClusters)
    accept(heuristic_->improve(*best_, k / 2, random_, effort_, donor));
}

void Incumbent::search(int trials) {
  if (heuristic_) accept(heuristic_->improve(*best_, trials, random_, effort_));
}

}  // namespace mssc
