// The set-partitioning bound, by a dual ascent over centers. docs/bounds.md has the method and a glossary.
#include "bounds/center/relaxation.h"

#include <algorithm>

#include "bounds/center/ascent.h"
#include "bounds/center/branching.h"
#include "bounds/center/coarse.h"
#include "bounds/center/limited/ascent.h"
#include "bounds/center/limited/region_tree.h"
#include "bounds/center/mean_shift.h"
#include "bounds/center/pool.h"
#include "bounds/center/prover.h"
#include "bounds/center/region_choice.h"
#include "bounds/center/separation.h"
#include "bounds/center/solution.h"
#include "bounds/center/trend.h"
#include "heuristic/limited/prices.h"

namespace mssc {
namespace {

double greatest_gain(const std::vector<Column>& columns) {
  double top = 0;
  for (const Column& column : columns) top = std::max(top, column.gain);
  return top;
}

// What a round does besides its step.
enum class Phase {
  kAscending,  // nothing
  kReporting,  // a proof that cannot close the node, but shows progress and finds centers
  kClosing,    // the guess is past the goal, so a proof should close the node
  kStalled,    // the ascent has stopped short of the goal: a last proof, then cuts or a branch
};

// What the survey tells every node.
struct Prospects {
  bool cuts = false;       // whether they are allowed
  double search_work = 0;  // until a box search has shown it
};

// The ascent on one node, or on a coarse copy of it, which has no frame and proves nothing.
class Ascent : public Attempt {
 public:
  Ascent(NodeTask& task, Problem framed, std::optional<Frame> frame, Prospects prospects,
         const Seats* seats = nullptr)
      : task_(task),
        framed_(std::move(framed)),
        frame_(std::move(frame)),
        dual_(framed_, task.threads),
        trend_(task),
        k_(framed_.k),
        prospects_(prospects) {
    if (frame_) prover_.emplace(task, dual_, *frame_);
    if (parent_) {
      parent_->hand_to(dual_, task.inherited_groups(), task.node.constant - parent_->constant);
      inexactness_ = dual_.loads ? std::min(parent_->inexactness, kFirstInexactness) : parent_->inexactness;
      if (!parent_->triples.empty()) tactics_ = cutting();
      next_proof_ = tactics_->first_warm_proof;
      prover_->earn(parent_->search_work);
    } else if (k_ > 1 && dual_.has_coarse_copy()) {
      start_from_coarse_copy(seats ? *seats : incumbent_seats());
    } else {
      start_at_centers(dual_, seats ? *seats : incumbent_seats(), task.upper());
    }
    if (frame_ && !dual_.loads) take_counts();
    set_precision();
    measure_columns(Field(dual_), dual_.pool, task.threads);
    if (dual_.loads) align_kinds(dual_, task.upper() / k_);
  }

  std::optional<Outcome> advance() override {
    if (task_.control.stopped()) return Outcome{};
    if (++round_ > 1 && has_cuts()) skim();
    std::vector<Column> candidates = climb_from(starting_points(dual_, tactics_->climbs, task_.random));
    scout(candidates);
    measure(candidates);
    const Verdict verdict = examine(candidates);
    if (verdict == Verdict::kDone) return Outcome{};
    if (verdict == Verdict::kProofFailed)
      return task_.control.stopped() ? Outcome{} : Outcome{.gave_up = true, .out_of_work = true};
    // In a tree with cuts, a node that holds a better clustering will stall sooner or later.
    if (!is_cut_child() || verdict == Verdict::kExhausted) seek_incumbent();
    // Neither the step nor the children need find the last proof's centers again.
    if (prover_ && !prover_->found.empty()) {
      std::ranges::move(climb_from({}), std::back_inserter(candidates));
      top_ = std::max(top_, greatest_gain(candidates));
    }
    if (verdict == Verdict::kPostponed)
      return Outcome{.postponed = true, .warm = warm_start(std::move(candidates), inexactness_)};
    if (verdict == Verdict::kExhausted && !start_cutting()) {
      if (try_lp()) return {};
      if (!round_thoroughly()) return branch(std::move(candidates));
    }
    step(std::move(candidates));
    if (dual_.loads && !std::isfinite(dual_.bound(dual_.mean_gain()))) return Outcome{.gave_up = true};
    return {};
  }

  // Cuts start where the other bounds would stall too, and end once the outlook stops rising.
  bool is_gaining() const override { return has_cuts(); }

  double work() const override {
    return work_ + kStepWork * dual_.work + (prover_ ? kBoxWork * prover_->work() : 0);
  }

 private:
  enum class Verdict { kGoOn, kDone, kExhausted, kPostponed, kProofFailed };

  bool has_cuts() const { return tactics_->rounds_between_cuts > 0; }
  const Tactics* cutting() const { return dual_.has_coarse_copy() ? &kCuttingMany : &kCutting; }
  bool is_case() const { return dual_.loads && !dual_.regions.empty(); }  // of a tree of regions under limits
  bool has_dear_searches() const {
    return prover_ && framed_.points.d >= kDearDimensions && !dual_.loads && task_.gap < kCheapGap;
  }
  bool awaits_dear_search() const { return has_dear_searches() && prover_->last_work() == 0; }
  bool is_large_child() const { return is_cut_child() && dual_.has_coarse_copy(); }
  bool is_cut_child() const { return parent_ && has_cuts(); }
  double resolution() const { return tactics_->resolution * inexactness_ * task_.upper() / k_; }
  double point_cost() const { return task_.total() / dual_.blocks.n; }
  bool is_hopeless() const {
    return dual_.blocks.n > kFewestHopeless && trend_.shortfall() > kHopelessPoints * point_cost();
  }
  Centers incumbent_centers() const { return evaluate(framed_.points, task_.incumbent_labels(), k_).centers; }

  Seats incumbent_seats() {
    Seats seats{incumbent_centers()};
    Effort effort{task_.threads};
    if (dual_.loads) seats.multipliers = limit_prices(framed_, seats.centers, task_.control, effort).limits;
    work_ += effort.work;
    return seats;
  }

  // A warm start has the regions of all branches but the last, with their rents.
  void take_counts() {
    const Regions all = frame_->regions(task_.counts, task_.blur, k_);
    for (std::size_t q = dual_.regions.size(); q < all.size(); ++q)
      confine(all[q], dual_.regions, dual_.pool);
  }

  void set_precision() {
    dual_.softness = kHingeWidth * std::sqrt(inexactness_) / kSharpening;
    dual_.precision = kPrecision * resolution();
  }

  // Under limits or outliers a clustering of the copy is none of the points, so it has no heuristic.
  void start_from_coarse_copy(Seats seats) {
    const bool plain = framed_.within(kCannotLinks);
    const Reduction coarse = plain ? Reduction(dual_.blocks.coarsen(), k_, {})
                                   : coarse_copy(dual_, start_at_centers(dual_, seats, task_.upper()));
    std::optional<Heuristic> heuristic;
    if (plain) heuristic.emplace(coarse.problem, task_.control, task_.threads);
    const auto first = std::make_shared<const Clustering>(
        plain ? heuristic->from_centers(seats.centers)
              : coarse_incumbent(dual_, coarse.problem.points, task_.incumbent_labels()));
    Incumbent incumbent(plain ? &*heuristic : nullptr, first, Random(task_.random.next()), task_.threads);
    const double gap = std::max(task_.gap, kCoarseGap);
    NodeTask task{coarse, coarse, incumbent,     task_.control,
                  gap,    0,      task_.threads, Random(task_.random.next())};
    Ascent ascent(task, coarse.problem, {}, {}, plain ? nullptr : &seats);
    while (!ascent.advance()) continue;
    work_ += ascent.work() + incumbent.work();
    if (incumbent.best()->cost < first->cost * (1 - kCoarseGap)) {
      task_.propose(nearest_centers(framed_.points, incumbent.best()->centers));
      seats = incumbent_seats();
    }
    start_at_coarse(dual_, ascent.dual_, seats);
    inexactness_ = std::max(ascent.inexactness_, task_.gap);
    next_rounding_ = kCoarseFirstRounding;
    next_proof_ = kCoarseFirstProof;
  }

  // With cuts, the gain has more narrow peaks than mean shift can find.
  void skim() {
    const double bias = inexactness_ * task_.upper();
    prover_->skim(kSkimSlack * bias, kSkimMargin * bias,
                  trend_.deficit() < 0 ? kClosingSkimCaution : kSkimCaution);
  }

  // Climbs from the starts, and from where the last search found high gains.
  std::vector<Column> climb_from(std::vector<Column> starts) {
    if (prover_) std::ranges::move(std::exchange(prover_->found, {}), std::back_inserter(starts));
    return find_columns(dual_, std::move(starts), resolution(), task_.threads, task_.control);
  }

  void scout(std::vector<Column>& candidates) {
    if (!has_dear_searches()) return;
    const double each = 1.0 * kMostShifts * framed_.points.x.size();
    const double search = prover_->last_work() > 0 ? prover_->last_work() : prospects_.search_work;
    const int count = static_cast<int>(std::min<double>(kScoutShare * search / each, kMostScouts));
    if (count < kFewestScouts) return;
    std::ranges::move(climb_from(scouts(dual_, count, task_.random)), std::back_inserter(candidates));
    work_ += count * each;
  }

  void measure(const std::vector<Column>& candidates) {
    const double pool_top = greatest_gain(dual_.pool);
    top_ = std::max(pool_top, greatest_gain(candidates));
    lag_ = k_ * (top_ - pool_top);
    trend_.add(dual_.bound(dual_.mean_gain()), dual_.bound(top_));
  }

  Verdict examine(const std::vector<Column>& candidates) {
    // Levelling is dear under cuts, so it waits until its result could matter.
    if (has_cuts() && trend_.deficit() > 0 && !outlook_has_settled() && round_ < next_proof_)
      return Verdict::kGoOn;
    Levelling prices(dual_, candidates, top_, task_.threads);
    trend_.revise(prices.guess());
    const Phase now = phase();
    if (!prover_)
      return now == Phase::kStalled || trend_.shortfall() < -task_.allowance() / 2 ? Verdict::kDone
                                                                                   : Verdict::kGoOn;
    if (now == Phase::kAscending) return Verdict::kGoOn;
    if (now == Phase::kStalled && !is_worth_proving()) return Verdict::kExhausted;
    if (!prove(prices, now)) return Verdict::kProofFailed;
    if (task_.closed()) return Verdict::kDone;
    // Other nodes may now be weaker, and so matter more if the search ends early.
    if (now == Phase::kReporting && is_large_child() &&
        gap_above(proven()) < kWorthProving * gap_above(parent_->proven))
      return Verdict::kPostponed;
    if (now == Phase::kReporting) return Verdict::kGoOn;
    if (now == Phase::kStalled && (may_cut() || proof_confirms_guess())) return Verdict::kExhausted;
    return ++misses_ > (prover_->was_surprised() ? kMostSurprises : kMostMisses) ? Verdict::kExhausted
                                                                                 : Verdict::kGoOn;
  }

  Phase phase() const {
    // Rounds are cheap beside such a search, and each may find the center that would spoil it.
    const bool quiet = lag_ < kQuietLag * task_.allowance();
    if (awaits_dear_search() && !quiet && round_ < kScoutingRounds &&
        work_ < kScoutingWork * prospects_.search_work)
      return Phase::kAscending;
    if (trend_.guess_is_past_goal(tactics_->surplus))
      return gains_room() ? Phase::kAscending : Phase::kClosing;
    if (outlook_has_settled() && outlook_is_credible()) return Phase::kStalled;
    if (trend_.guesses_have_stalled(tactics_->stall_window, inexactness_ * task_.upper()))
      return Phase::kStalled;
    return round_ < next_proof_ || !is_worth_proving() ? Phase::kAscending : Phase::kReporting;
  }

  // The share of the deficit that a branch or two on regions may close.
  double region_gain() const { return kRegionReach / k_; }

  double proven() const {
    return std::max(task_.node.constant + task_.proven, parent_ ? parent_->proven : 0);
  }

  double gap_above(double bound) const { return task_.node.constant + task_.goal() - bound; }

  // The proof at a node that branches counts only if the search ends early, so it must improve much on the
  // last.
  bool is_worth_proving() const {
    if (!parent_ || dual_.loads) return true;
    if (task_.node.constant + trend_.guess() > (1 + kLargeRise) * proven()) return true;
    if (has_cuts() && gap_above(proven()) < kLeastCutGap * task_.allowance()) return false;
    if (!has_cuts() && trend_.deficit() < kNearlyClosed * task_.allowance()) return true;
    const double share = is_hopeless() ? std::max(kWorthProving, 1 - region_gain()) : kWorthProving;
    return trend_.shortfall() < share * gap_above(proven());
  }

  // In several dimensions a box search costs many rounds, and far less if the guess is well past the goal.
  bool gains_room() const {
    return framed_.points.d >= kDearDimensions && (task_.gap >= kRoomyGap || dual_.loads) &&
           round_ < kRoomRounds && trend_.shortfall() > -kWantedRoom * task_.allowance();
  }

  // Under limits, prices may have to move far beyond their scales. Then the outlook rises steadily, and no
  // new center undoes that.
  bool is_held_back() const {
    return dual_.loads && trend_.progress() > std::max({kSteadyShare * trend_.progress(1), lag_,
                                                        kLeastProgress * std::abs(trend_.deficit())});
  }

  Patience patience() const {
    if (tactics_ == &kPlain && !dual_.regions.empty()) return kRentPatience;
    return parent_ ? tactics_->warm : tactics_->cold;
  }

  bool outlook_has_settled() const { return !is_held_back() && trend_.outlook_has_settled(patience()); }

  // A cold start and new cuts both shake the pool, and its outlook means little until the guess is near it.
  // Nor is an outlook enough to give up on.
  bool outlook_is_credible() const {
    if (dual_.loads) return trend_.shortfall() < kLimitedCredit * trend_.deficit() + task_.allowance();
    if (is_hopeless() && !may_cut() && !may_ask_regions()) return false;
    // On many points it is cheaper to go on than to cut or branch, while that gains more.
    if (is_hopeless() || is_large_child())
      return trend_.shortfall() < (1 + region_gain()) * trend_.deficit() + task_.allowance();
    if (parent_) return true;
    if (has_cuts()) return trend_.shortfall() < kCutTrust * std::max(trend_.deficit(), task_.allowance());
    return trend_.shortfall() < kColdTrust * trend_.deficit();
  }

  // Under limits, a fine search in several dimensions may never end. Rough ones come first, and cost little.
  bool report_early(const Levelling& prices, double wanted) {
    if (framed_.points.d < kDearDimensions) return true;
    const double least = kRoughStep * std::max(wanted, task_.allowance());
    for (double slack = kRoughSlack * task_.total(); slack > least; slack /= kRoughStep)
      if (task_.proven < prices.guess() - 2 * slack && !prover_->prove_roughly(prices, slack)) return false;
    return true;
  }

  // Searches the boxes. Centers that spoil a search are levelled for another. False if one cannot finish.
  bool prove(Levelling& prices, Phase now) {
    const double allowance = task_.allowance();
    const double slack = now == Phase::kClosing ? kClosingSlack * allowance
                                                : (awaits_dear_search() ? kFirstSlack : tactics_->slack) *
                                                          std::abs(trend_.shortfall()) +
                                                      0.01 * allowance;
    if (dual_.loads && !parent_ && !report_early(prices, slack)) return false;
    std::vector<Column> levelled;
    double dearest = 0;
    const int closing_retries = has_cuts() ? kCutClosingRetries : kClosingRetries;
    for (int retries = now == Phase::kClosing                       ? closing_retries
                       : now == Phase::kStalled || is_large_child() ? tactics_->retries
                                                                    : 0;
         ; --retries) {
      if (!prover_->prove(prices, slack, kReportedLag * lag_)) return false;
      dearest = std::max(dearest, prover_->last_work());
      if (retries == 0 || task_.closed() || !prover_->was_surprised()) break;
      std::vector<Column> found = climb_from({});
      for (const Column& column : found) levelled.push_back(column.restarted(0));
      prices.lower(std::move(found));
      trend_.revise(prices.guess());
      if (now == Phase::kClosing && trend_.shortfall() > 0) break;
    }
    std::ranges::move(levelled, std::back_inserter(prover_->found));
    // The search also finds centers that mean shift misses, so it gets a steady share of the work.
    const double rounds = kAscentPerProof * dearest / step_work_;
    next_proof_ = round_ + 1 + static_cast<int>(std::min<double>(rounds, round_));
    return true;
  }

  // On many points a branch gains little, so the proof has to come closer to the guess first.
  bool proof_confirms_guess() const {
    const double tolerance = (is_hopeless()           ? 0.12
                              : dual_.blocks.n > 3000 ? 0.25
                                                      : 0.6) *
                             std::abs(trend_.shortfall());
    return task_.proven > trend_.guess() - tolerance - 0.05 * task_.allowance();
  }

  // The smoothing shrinks with the shortfall, but no faster than the pool catches up.
  void step(std::vector<Column> candidates) {
    const Tactics& now = *tactics_;
    const bool last = trend_.outlook_is_past_goal();
    if (has_cuts() && !last && round_ % now.rounds_between_cuts == 0)
      renew_triples(dual_, kHingeWidth * std::sqrt(inexactness_), task_.random, task_.threads, task_.control);
    const double upper = task_.upper(), shortfall = trend_.shortfall();
    // Limits split groups of near-equal points, and the bias of those is of first order in the smoothing.
    const double finest = 0.02 * task_.gap * (dual_.loads ? task_.gap : std::min(1.0, 1e4 * task_.gap));
    const bool biased = round_ > now.stall_window && is_held_back() && lag_ < kSmallLag * shortfall;
    const double decay = biased ? kQuickDecay : last ? now.last_decay : now.decay;
    const double least =
        std::max(finest, std::max(now.lag_share * lag_, now.shortfall_share * shortfall) / upper);
    const double wanted = std::min((shortfall + task_.allowance()) / upper, decay * inexactness_);
    inexactness_ = std::min(inexactness_, std::max(least, wanted));
    renew_pool(dual_, std::move(candidates), top_, resolution(), now.most_idle);
    set_precision();
    const Pace& pace = last ? now.last_pace : now.pace;
    const double smoothing = std::sqrt(inexactness_);
    if (dual_.loads) {
      const double factor = is_held_back() ? kBolder : lag_ > trend_.progress() ? 1 / kBolder : 1;
      boldness_ = std::clamp(factor * boldness_, 1.0, kBoldest);
      step_work_ =
          ascend_under_limits(dual_, smoothing, pace, boldness_, upper, task_.threads, task_.control);
    } else {
      step_work_ = ascend(dual_, smoothing, pace, upper, task_.threads, task_.control);
    }
    task_.work_limit -= step_work_;
    work_ += kStepWork * step_work_ +
             (dual_.loads ? 0 : kColumnWork * dual_.pool.size() * framed_.points.x.size()) + kRoundWork;
  }

  // Cuts pay where a deficit is the sum of many local ones, each of which would double the tree. They also
  // pay where every node is dear.
  bool may_cut() const {
    const double least = framed_.points.d <= kMostCutDimensions ? kLeastCutDeficit : kLeastDearDeficit;
    return prospects_.cuts && !has_cuts() && trend_.deficit() > least * point_cost();
  }

  bool start_cutting() {
    if (!may_cut()) return false;
    inexactness_ = kCutInexactness * trend_.deficit() / task_.total();
    trend_.restart();
    tactics_ = cutting();
    return true;
  }

  void seek_incumbent() {
    if ((!prover_ && !framed_.within(kCannotLinks)) || is_case()) return;
    if (round_ < next_rounding_ || trend_.shortfall() < 0) return;
    next_rounding_ = round_ + tactics_->rounds_between_roundings + round_ / 10;
    task_.propose(CenterSolution(dual_).rounded_labels(task_.random));
    if (is_cut_child()) return;
    task_.incumbent.search(task_.depth == 0 ? std::min(round_ / 2, kMostSwapsPerCluster) * k_ : k_ / 2);
  }

  // Before a dear tree, the root is worth many roundings. Whether they have changed its deficit much.
  bool round_thoroughly() {
    if (parent_ || !has_cuts() || std::exchange(has_rounded_, true)) return false;
    const CenterSolution solution(dual_);
    const double before = task_.total();
    const double share = std::min(kMostRoundingShare, kRoundingShare * trend_.deficit() / point_cost());
    const double until = task_.incumbent.work() + share * work();
    for (int count = 0; count < k_ && task_.incumbent.work() < until && !task_.control.stopped(); ++count)
      task_.propose(solution.rounded_labels(task_.random));
    return task_.total() < before - task_.allowance();
  }

  // Smoothing leaves a bias, which matters when next to nothing is missing. The LP has none.
  bool try_lp() {
    return trend_.shortfall() <= kLpShortfall * task_.total() && ++lp_calls_ <= kMostLps &&
           ascend_by_lp(dual_, kLpRadius, task_.solve_lp);
  }

  std::shared_ptr<CenterStart> warm_start(std::vector<Column> candidates, double inexactness) {
    renew_pool(dual_, std::move(candidates), top_, resolution(), tactics_->most_idle);
    const auto start = std::make_shared<CenterStart>(dual_, task_.node.constant, inexactness);
    start->deficit = trend_.deficit();
    start->proven = proven();
    start->search_work = prover_->last_work();
    return start;
  }

  Outcome branch(std::vector<Column> candidates) {
    if (is_hopeless() && !dual_.loads && !may_ask_regions()) return {.hopeless = true};
    const double inexactness =
        has_cuts() ? kCutChildInexactness * std::max(trend_.deficit(), task_.allowance()) / task_.total()
                   : std::max(inexactness_, (dual_.loads ? kLimitedChildInexactness : kChildInexactness) *
                                                trend_.shortfall() / task_.total());
    const auto start = warm_start(std::move(candidates), inexactness);
    const CenterSolution solution(dual_);
    if (is_case()) start->rounded = solution.rounded_labels(task_.random);
    const std::vector<Candidate> options =
        is_case() ? std::vector<Candidate>() : list_branches(solution, *start);
    if (!options.empty()) {
      const Candidate best = best_by_trial(options, dual_, *start, task_, work_);
      if (const Pair* pair = std::get_if<Pair>(&best)) return {.question = SameCluster{*pair}, .warm = start};
      return {.question = frame_->question(std::get<RegionSplit>(best)), .warm = start};
    }
    if (is_hopeless() || is_case()) return {.hopeless = true, .warm = start};
    const auto [score, point] = solution.doubtful_point();
    if (score > 0) return {.question = LeftOut{point}, .warm = start};
    return {.warm = start};
  }

  // A pair gains about one point's cost, and a region a share of the deficit.
  bool may_ask_regions() const {
    if (dual_.loads || dual_.blocks.n < kFewestRegionPoints) return false;
    if (framed_.points.d > kMostRegionDimensions) return false;
    if (!frame_ || !frame_->has_axes()) return false;
    if (dual_.regions.size() != task_.counts.size()) return false;  // then a child would ignore them too
    const double gain = std::min(1.0, region_gain()) * trend_.deficit();
    const double least = dual_.blocks.n < kSmallNode ? kLeastSmallRegionGain : kLeastRegionGain;
    return dual_.regions.size() < kMostRegions && gain > least * point_cost();
  }

  std::vector<Candidate> list_branches(const CenterSolution& solution, const CenterStart& start) {
    std::vector<Candidate> options;
    if (may_ask_regions())
      for (RegionSplit& split :
           propose_regions(start, trend_.deficit(),
                           has_coarse_trials(dual_) ? kCoarseRegionTrials : kRegionTrials, task_.random))
        options.emplace_back(std::move(split));
    // Trials of pairs take no account of outliers.
    const bool plain = framed_.within(kCannotLinks);
    if (is_hopeless() || (!options.empty() && (!plain || has_coarse_trials(dual_)))) return options;
    if (const std::optional<Pair> pair = solution.branching_pair(task_.random)) options.emplace_back(*pair);
    return options;
  }

  NodeTask& task_;
  const Problem framed_;
  const std::optional<Frame> frame_;
  Dual dual_;
  Trend trend_;
  int k_;
  Prospects prospects_;
  bool has_rounded_ = false;
  std::optional<CenterProver> prover_;
  const CenterStart* parent_ = dynamic_cast<const CenterStart*>(task_.warm);  // null for a cold start
  const Tactics* tactics_ = dual_.loads ? &kLimited : &kPlain;
  double work_ = 0, step_work_ = 1;
  double inexactness_ = kFirstInexactness;  // the relative error that the smoothing may cause
  double boldness_ = 1;                     // see ascend_under_limits
  double top_ = 0, lag_ = 0;  // the best gain seen, and what the pool's lack of that center hides
  int round_ = 0, next_rounding_ = kFirstRounding, next_proof_ = kFirstProof, misses_ = 0, lp_calls_ = 0;
};

}  // namespace

// A fit to real tables, good to a factor of three. Evenly spread points take more.
double search_work(const Survey& survey) {
  const double n = survey.problem.points.n;
  return 15 * std::pow(n, 1.2) * std::exp2(survey.components(kFrameShare) + 0.7 * survey.dimension());
}

double cut_bytes(const Survey& survey) {
  const Problem& problem = survey.problem;
  if (!problem.limits.empty() || problem.points.n > kMostCutPoints) return 0;
  if (problem.k < kLeastCutClusters && survey.components(kFrameShare) <= kMostCutDimensions) return 0;
  const double bytes = kCutBytes * problem.points.n;
  return bytes > kCutMemoryShare * survey.settings.memory_limit ? 0 : bytes;
}

Attempter prepare_ascent(const Survey& survey) {
  const auto usual = std::make_shared<const Frame>(survey.problem.points, *survey.spectrum,
                                                   survey.settings.gap * survey.upper);
  const Prospects prospects{cut_bytes(survey) > 0, search_work(survey)};
  const Attempter ascend = [usual, prospects](NodeTask& task) {
    // A tree that was resumed may have branched on other axes than the usual ones.
    const Frame frame = task.counts.empty() ? *usual : usual->with_axes(task.counts[0].axes);
    const Problem& problem = task.problem();
    return std::make_unique<Ascent>(task,
                                    Problem{frame.project(problem.points), problem.k, problem.conflicts,
                                            problem.limits, problem.outliers},
                                    frame, prospects);
  };
  if (survey.problem.limits.empty()) return ascend;

  return [ascend, settings = survey.settings](NodeTask& task) {
    return branch_on_regions(task, ascend, settings);
  };
}

}  // namespace mssc
