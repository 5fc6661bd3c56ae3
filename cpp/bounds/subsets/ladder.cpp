// Two things keep the subsets' sum below the optimum: each has cheaper centers of its own (it overfits), and
// each is solved only to some gap. Each rung of the ladder aims at a smaller sum of the two, with the
// smallest subsets that allow it. It replaces the rung before one table at a time, so the bound rises all the
// while. A table is some subsets that are dealt together. Until the first rung has solved some points, a
// sketch stands in for them.
#include <numeric>

#include "base/parallel.h"
#include "bounds/subsets/deal.h"
#include "bounds/subsets/safe_bound.h"
#include "bounds/subsets/sketch.h"
#include "bounds/subsets/solver.h"
#include "bounds/subsets/tuning.h"
#include "bounds/subsets/unlimited.h"

namespace mssc::subsets {
namespace {

// The points of all these parts, with their shares added up.
Part pooled(std::span<const Parts::value_type> parts) {
  std::vector<Pair> all;
  for (const auto& part : parts)
    for (std::size_t place = 0; place < part->points.size(); ++place)
      all.push_back({part->points[place], part->shares[place]});
  std::ranges::sort(all);
  Part pool = {};
  for (auto [point, share] : all) pool.add(point, share);
  return pool;
}

double sum_of_bounds(const Parts& parts) {
  return std::accumulate(parts.begin(), parts.end(), 0.0,
                         [](double sum, const auto& part) { return sum + part->bound; });
}

double points_in(const Parts& parts) {
  return std::accumulate(parts.begin(), parts.end(), 0.0,
                         [](double sum, const auto& part) { return sum + part->points.size(); });
}

// An even number of subsets, so that two threads finish together.
int count_for(const std::vector<int>& copies, int size) {
  int count = 2;
  const auto add = [&](double sum, int wanted) { return sum + std::min(wanted, count); };
  while (count < kSeats && std::accumulate(copies.begin(), copies.end(), 0.0, add) > 1.0 * count * size)
    count += 2;
  return count;
}

bool is_worth_sketching(const Problem& problem) {
  return problem.outliers.empty() && problem.points.n * usual_work(problem.k, kFirstTarget) > kSketchedRung;
}

class Ladder : public Attempt {
 public:
  Ladder(NodeTask& task, const Survey& survey)
      : task_(task), problem_(task.problem()), solver_(task, survey.settings) {
    while (largest_ > 0 &&
           bytes_for(largest_, problem_.points.d) > kMemoryShare * survey.settings.memory_limit)
      largest_ -= 1 + largest_ / 64;
    may_widen_ =
        survey.dimension() <= kMostWideDimensions && width() <= std::min(largest_, n_ / kLeastWideSubsets);
    // A checkpoint's parts, or an early sketch, stand for the first rung as far as they go.
    std::vector<int> left(n_, kWholeShare);
    for (const auto& part : task.parts) {
      for (std::size_t place = 0; place < part->shares.size(); ++place)
        left[part->points[place]] -= part->shares[place];
      if (!part->shares.empty()) (is_sketch(*part) ? unsolved_ : done_).push_back(part);
    }
    sketches_ = !unsolved_.empty() || (is_worth_sketching(problem_) && gap() > kSketchedGap);
    Part rest = {};
    for (int i = 0; i < n_; ++i)
      if (left[i] > 0) rest.add(i, left[i]);
    resize(std::max<int>(least_size(), points_in(done_) / (done_.size() + 1)));
    if (!rest.points.empty()) unsolved_.push_back(std::make_shared<const Part>(std::move(rest)));
    aim_first_rung();
  }

  std::optional<Outcome> advance() override {
    if (task_.closed() || task_.control.stopped()) return Outcome{};
    if (sketches_ && !unsolved_.empty() && !is_sketch(*unsolved_.back())) {
      sketch_unsolved();
      return {};
    }
    if (problem_.k > kMostClusters) return Outcome{.gave_up = true};
    if (size_ <= 2 * problem_.k || (rung_is_over() && !start_rung()))
      return Outcome{.gave_up = true, .short_of_memory = largest_ < most_points(n_)};
    if (phase_ == Phase::kProbing) {
      probe();
    } else if (!unsolved_.empty() && std::ssize(unsolved_.back()->points) > table_points()) {
      split_coarsely();
    } else {
      solve_table();
      if (work() > published_at_ + kWorkBetweenReports * n_ || rung_is_over() || task_.control.stopped())
        publish();
    }
    return {};
  }

  void conclude() override { publish(); }
  bool is_gaining() const override { return !unsolved_.empty(); }
  double work() const override { return dealing_work_ + solver_.work(); }

 private:
  enum class Phase {
    kProbing,  // a rung first chooses its bound,
    kSizing,   // then the size of its subsets, on its first table,
    kRunning,  // and keeps both for the others
  };

  bool rung_is_over() const { return unsolved_.empty() && old_.empty(); }
  // A first rung that cannot be the last takes a larger gap rather than large subsets.
  bool is_rough() const { return !unsolved_.empty() && target_ == kFirstTarget; }
  int least_size() const { return std::max(kLeastPoints, kPointsPerCluster * problem_.k); }
  int width() const { return std::max(kWidePoints, kWidePointsPerCluster * problem_.k); }
  void resize(double size) { size_ = std::min<double>(size, largest_); }
  double table_points() const {
    return 1.0 * size_ * std::clamp(kTablePoints / size_, kFewestSeats, kUsualSeats);
  }
  Stock stock_of(const Part& part) const {
    return {problem_, *task_.incumbent.best(), {part.points, part.shares, {}, 0, price_}};
  }
  double gap() const { return 1 - task_.proven / task_.upper(); }
  double final_target() const { return kFinalShare * (1 - task_.goal() / task_.upper()); }
  void aim_first_rung() { target_ = std::max(final_target(), std::min(kFirstTarget, gap() / 2)); }

  void publish() {
    Parts parts = done_;
    parts.insert(parts.end(), old_.begin(), old_.end());
    std::ranges::copy_if(unsolved_, std::back_inserter(parts),
                         [](const auto& part) { return is_sketch(*part); });
    const double bound = safe_bound(n_, parts, problem_.outliers);
    own_gap_ = 1 - bound / task_.upper();
    published_at_ = work();
    task_.prove(bound, {"subsets", {}, std::move(parts)});
  }

  void sketch_unsolved() {
    const auto first = std::ranges::find_if_not(unsolved_, [](const auto& part) { return is_sketch(*part); });
    const std::span fresh(first, unsolved_.end());
    parallel_for(static_cast<int>(fresh.size()), task_.threads, [&](int j) {
      fresh[j] = std::make_shared<const Part>(sketch(stock_of(*fresh[j]), task_.control, task_.threads));
    });
    for (const auto& part : fresh) dealing_work_ += sketch_work(problem_, part->points.size());
    if (done_.empty()) publish();
    if (phase_ == Phase::kProbing) aim_first_rung();
  }

  // False once the subsets can be no larger, and a finer gap has stopped paying.
  bool start_rung() {
    publish();
    const bool gained = own_gap_ < kPoorRung * std::exchange(gap_before_, own_gap_);
    if (done_.empty() || (!gained && size_ == largest_)) return false;
    if (!gained) resize(kGrowth * size_);
    const double aim = gap() / kTighten < kLastLeap * final_target() ? final_target() : gap() / kTighten;
    target_ = std::max(std::min(aim, kLeastTighten * target_), final_target() / kTighten);
    // Pooled at random, the errors of the old tables cancel.
    old_ = std::exchange(done_, {});
    task_.random.shuffle(old_);
    solver_.start_rung();
    // The bound gives back the highest price for all rows, so old subsets lose by a new one until they are
    // gone.
    if (const double wanted = outlier_price(problem_, *task_.incumbent.best());
        std::abs(wanted - price_) > kPriceDrift * price_)
      price_ = wanted;
    phase_ = Phase::kProbing;
    return true;
  }

  void probe() {
    phase_ = Phase::kSizing;
    if (!may_widen_) return;
    const bool was_wide = solver_.is_wide();
    if (old_.empty()) {  // the first rung is for speed alone
      const Part sample = miniature(stock_of(*unsolved_.back()), width(), task_.random);
      solver_.probe(sample, target_, target_);
    } else {
      const auto count =
          std::min<std::size_t>(old_.size(), std::ceil(width() * old_.size() / points_in(old_) - 0.25));
      Part sample = pooled(std::span(old_).first(std::max<std::size_t>(1, count)));
      sample.price = price_;
      const double finest = gap() > 2 * kFirstLeapEnd ? std::min(target_, kFirstLeapEnd) : 0;
      solver_.probe(sample, target_, std::max(final_target(), finest));
    }
    if (solver_.is_wide() != was_wide)
      resize(was_wide ? kGrowth * kGrowth * least_size() : std::max(size_, width()));
  }

  void split_coarsely() {
    const Stock stock = stock_of(*unsolved_.back());
    unsolved_.pop_back();
    const int count = std::min<double>(kSeats, 1 + kSharingRoom * stock.size() / table_points());
    Deal deal(stock, wanted_copies(stock, false), count, false, task_.random, task_.control);
    deal.even_out();
    for (Part& part : deal.parts())
      if (!part.points.empty()) unsolved_.push_back(std::make_shared<const Part>(std::move(part)));
    dealing_work_ += deal.work();
  }

  // Moves subsets of the rung before to `replaced`, until they fill one of some equal tables.
  void take_old(Parts& replaced) {
    double held = points_in(replaced);
    const double all = held + points_in(old_), wanted = all / std::ceil(all / table_points());
    for (; !old_.empty() && held < wanted; old_.pop_back())
      held += replaced.emplace_back(old_.back())->points.size();
  }

  Balanced deal_table(Parts& replaced) {
    for (int growths = 0;; ++growths, resize(kGrowth * size_)) {
      if (unsolved_.empty()) take_old(replaced);
      const Stock stock = stock_of(unsolved_.empty() ? pooled(replaced) : *unsolved_.back());
      const std::vector<int> copies = wanted_copies(stock, target_ < kBorderTarget);
      const double per_point = std::max(kBalanceShare * solver_.table_work(),
                                        kFirstBalance * usual_work(problem_.k, kFirstTarget));
      Balanced table = balance(task_, stock, copies, count_for(copies, size_), kGoodOverfit * target_,
                               per_point * stock.size());
      dealing_work_ += table.work;
      const double first_share = is_rough() ? kMostRoughOverfit : kMostFirstOverfit;
      const bool fits = table.overfit < (unsolved_.empty() ? kMostOverfit : first_share) * target_;
      if (phase_ == Phase::kRunning || fits || growths == kMostGrowths || size_ == largest_ ||
          task_.control.stopped())
        return table;
    }
  }

  void solve_table() {
    Parts replaced;
    Balanced table = deal_table(replaced);
    const double target = is_rough() ? std::max(target_, table.overfit + kRoughGap) : target_;
    if (!unsolved_.empty()) {
      if (is_sketch(*unsolved_.back())) replaced = {unsolved_.back()};
      unsolved_.pop_back();
    }
    phase_ = Phase::kRunning;
    const Centers rival = std::move(table.better);
    const Parts solved = solver_.solve(std::move(table), target);
    const bool repriced = !replaced.empty() && replaced[0]->price != price_;
    const Parts& better = repriced || sum_of_bounds(solved) >= sum_of_bounds(replaced) ? solved : replaced;
    done_.insert(done_.end(), better.begin(), better.end());
    // A table resembles the whole, so what beats the incumbent there is worth a try, now and then.
    if (rival.empty() || work() < next_proposal_ || task_.control.stopped()) return;
    task_.propose(nearest_centers(problem_.points, rival, task_.threads));
    next_proposal_ = (1 + kProposalPause) * work();
  }

  NodeTask& task_;
  const Problem& problem_;
  Solver solver_;
  int n_ = problem_.points.n;
  int size_ = 0, largest_ = most_points(n_);  // points in a subset: on this rung, and at most
  bool may_widen_;
  double price_ = outlier_price(problem_, *task_.incumbent.best());
  Phase phase_ = Phase::kProbing;
  double target_;                                // the gap that this rung should leave
  double own_gap_ = 1, gap_before_ = kInfinity;  // that the subsets leave: now, and as this rung began
  double dealing_work_ = 0, published_at_ = 0, next_proposal_ = 0;
  bool sketches_;
  Parts unsolved_;    // on the first rung, the points that no subset has yet
  Parts old_, done_;  // of the rung before, and of this one
};

Worth worth(const Survey& survey, bool) {
  const Problem& problem = survey.problem;
  const bool sketches = is_worth_sketching(problem);
  if (survey.settings.scope != "whole" || (problem.k > kMostClusters && !sketches)) return {};
  const double due = std::max(kLeastDelay, kSketchDelay * sketch_work(problem, problem.points.n));
  return {.limit = kInfinity, .share = 1, .due = sketches ? due : kInfinity};
}

// Without limits it works on a copy of the problem.
double bytes(const Problem& problem) {
  return problem.limits.empty() ? 0 : problem.points.n * (8.0 * problem.points.d + 40);
}

Attempter prepare(const Survey& survey) {
  const Attempter begin = [&survey](NodeTask& task) { return std::make_unique<Ladder>(task, survey); };
  if (survey.problem.limits.empty()) return begin;
  return [&survey, begin](NodeTask& task) { return without_limits(task, survey, begin); };
}

}  // namespace
}  // namespace mssc::subsets

const mssc::Bound mssc::kSubsetBound{.name = "subsets",
                                     .stage = Stage::kRoot,
                                     .supports = kCannotLinks | kLimits | kOutliers,
                                     .bytes = subsets::bytes,
                                     .worth = subsets::worth,
                                     .prepare = subsets::prepare};
