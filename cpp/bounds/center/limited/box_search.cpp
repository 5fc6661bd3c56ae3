#include "bounds/center/limited/box_search.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "base/parallel.h"
#include "bounds/center/box_tree.h"
#include "bounds/center/limited/leaf.h"

namespace mssc {
namespace {

constexpr double kMostNumbers = 3e7;  // of all boxes, half of which the evidence holds

// A center that bounds a box, and the points that it takes.
struct Probe {
  Column column;
  std::vector<float> shift;  // from the box's middle
  double boost = 0;
  Tally tally = {};
};

// A depth-first search of one box, for one kind. It only guesses, but for its splits and `close`.
class Part {
 public:
  Part(const Market& market, const BoxGoal& goal, BoxBudget& budget, int kind, Corners box,
       const Corners& root)
      : best(goal.known),
        dual_(market.dual),
        goal_(goal),
        budget_(budget),
        kind_(kind),
        d_(dual_.blocks.d),
        base_(dual_.loads->kinds[kind].base),
        total_scale_(market.mean_scale * dual_.blocks.n),
        total_weight_(std::accumulate(dual_.blocks.w.begin(), dual_.blocks.w.end(), 0.0)),
        root_(root),
        box_(std::move(box)),
        selection_(market),
        leaf_(market),
        pull_(d_),
        squares_(d_),
        step_(d_),
        mean_(d_),
        spread_(d_) {}

  void run() {
    const Column column{.center = low_,
                        .weight = total_weight_ / dual_.problem.k,
                        .kind = kind_,
                        .multipliers = std::vector<double>(dual_.loads->count)};
    visit({column, std::vector<float>(d_)}, 0);
    settle_work();
  }

  BoxProof proof = {};          // its trees, leaves and finds
  double best;                  // without the base,
  double ceiling = -kInfinity;  // and with it

 private:
  double threshold() const { return base_ + rent_ + goal_.threshold(best); }

  double unsettled_work() const {
    return selection_.work() + leaf_.work + kBoxOverheadWork * visits_ - settled_;
  }

  void settle_work() {
    const double work = unsettled_work();
    budget_.spend(static_cast<std::int64_t>(work), visits_);
    settled_ += work - kBoxOverheadWork * std::exchange(visits_, 0);
  }

  // The least boost that the box allows.
  double squared_radius() const { return squared_distance(low_.data(), high_.data(), d_) / 4; }

  // The hinges may hide a small part of what the boost adds.
  void evaluate(Probe& probe) {
    Column& column = probe.column;
    probe.boost = place_center(low_, high_, probe.shift, column.center);
    column.excluded = barred_;
    const double added = column.weight * squared_radius(), level = threshold();
    const double softness = kBoxSoftness * std::sqrt((added + goal_.slack) * dual_.problem.k / total_scale_);
    const double precision = 0.1 * std::min(added, total_scale_) + 0.005 * goal_.slack;
    probe.tally = selection_.choose(column, probe.boost, {softness, precision, level, level});
  }

  void weigh(Probe& probe) {
    Column& column = probe.column;
    selection_.weigh(column, pull_.data(), squares_.data());
    for (int t = 0; t < d_; ++t) {
      const double offset = pull_[t] / (column.weight + kUnderflow);
      mean_[t] = column.center[t] + offset;
      spread_[t] = positive(squares_[t] / (column.weight + kUnderflow) - offset * offset);
    }
  }

  // Looks at the best center for the points that the probe takes.
  void note(const Probe& probe) {
    const Column& column = probe.column;
    const auto cost = [&](const std::vector<double>& a, const std::vector<double>& b) {
      return column.weight * squared_distance(a.data(), b.data(), d_);
    };
    const double at_mean = probe.tally.taken - column.weight * probe.boost + cost(column.center, mean_);
    const double notable = std::min(goal_.promising, best);
    if (!(column.weight > 0 && at_mean - base_ - rent_ > notable)) return;
    Column found = column;
    found.center = mean_;
    if (!dual_.regions.empty()) {
      for (int t = 0; t < d_; ++t)
        found.center[t] = median(std::nextafter(low_[t], kInfinity), mean_[t], high_[t]);
      found.center = toward_mean(dual_.regions, found.center, mean_, column.weight);
    }
    const double deduction = dual_.deduction(found);
    found.gain = at_mean - cost(found.center, mean_) - deduction;
    if (!(found.gain > notable)) return;
    if (found.gain > best + 0.01 * goal_.slack) {
      const Finish finish{dual_.softness, 0.005 * goal_.slack, deduction + best};
      found.gain = selection_.choose(found, 0, finish).exact - deduction;
      best = std::max(best, found.gain);
    }
    const double cell = kCellShare * column.weight * std::accumulate(spread_.begin(), spread_.end(), 0.0);
    const auto near = std::find_if(proof.found.rbegin(), proof.found.rend(), [&](const Column& other) {
      return cost(other.center, found.center) <= cell;
    });
    if (near == proof.found.rend()) {
      if (std::ssize(proof.found) < kMostFinds + dual_.problem.k) proof.found.push_back(std::move(found));
    } else if (found.gain > near->gain) {
      *near = std::move(found);
    }
  }

  // If the taken points' mean is outside the box, moving the center away from it lowers the bound. This is
  // a step of Polyak's length, longer in the coordinates in which they spread less. False if there is none.
  bool shift_away(Probe& probe) {
    double rate = 0;
    for (int t = 0; t < d_; ++t) {
      const double shift = probe.shift[t], half = (high_[t] - low_[t]) / 2;
      const double slope = mean_[t] - (shift > 0   ? low_[t]
                                       : shift < 0 ? high_[t]
                                                   : median(low_[t], mean_[t], high_[t]));
      step_[t] = slope / (spread_[t] + 1e-3 * half * half + kUnderflow);
      rate += 2 * probe.column.weight * slope * step_[t];
    }
    const double length = kShiftOvershoot * (probe.tally.exact - threshold()) / rate;
    if (!(length > 0 && length < kInfinity)) return false;
    for (int t = 0; t < d_; ++t) {
      const double shift = median(-1e30, probe.shift[t] - length * step_[t], 1e30);
      probe.shift[t] = shift * probe.shift[t] < 0 ? 0 : static_cast<float>(shift);
    }
    return true;
  }

  // Leaves the probe with the lowest bound that a few steps find.
  void improve(Probe& probe) {
    evaluate(probe);
    for (int step = 0; probe.tally.exact > threshold(); ++step) {
      weigh(probe);
      note(probe);
      if (step >= kMostBoxShifts) return;
      trial_ = probe;
      if (!shift_away(trial_)) return;
      evaluate(trial_);
      const double excess = probe.tally.exact - threshold(), saved = probe.tally.exact - trial_.tally.exact;
      if (!(saved > 0)) return;
      std::swap(probe, trial_);
      if (saved < kLeastShiftGain * excess) step = kMostBoxShifts;
    }
  }

  // The side at which the boost overstates most, and where to cut it. The mean can hardly move in a
  // coordinate in which its points spread little. Halving that would often leave both halves open, so a slab
  // is cut off.
  std::pair<int, float> choose_cut(const Probe& probe, int longest) const {
    const auto error = [&](int t) {
      const double side = high_[t] - low_[t];
      return positive((mean_[t] - low_[t]) * (high_[t] - mean_[t])) + kSideShare * side * side;
    };
    int side = longest;
    for (int t = 0; t < d_; ++t)
      if (error(t) > error(side) && longest_side(&low_[t], &high_[t], 1) == 0) side = t;
    const double length = high_[side] - low_[side], at = (mean_[side] - low_[side]) / length;
    const double ease = spread_[side] / std::accumulate(spread_.begin(), spread_.end(), kUnderflow);
    const double excess = (probe.tally.exact - threshold()) / (probe.column.weight + kUnderflow);
    const double margin = kPeelMargin * std::sqrt(positive(excess) * ease) / length + ease / 2;
    const double share = at < 0.5 ? at + margin : at - margin;
    const bool peel = at < 0.5 ? share < kLargestKept : share > 1 - kLargestKept;
    return {side, peel && margin < 0.3 ? static_cast<float>(median(0.15, share, 0.85)) : 0.5f};
  }

  void close(const Probe& probe, double bound) {
    ceiling = std::max(ceiling, bound - rent_ + rounding(2) * (std::abs(bound) + std::abs(rent_)));
    proof.boxes.push_back(kLeaf);
    proof.shifts.insert(proof.shifts.end(), probe.shift.begin(), probe.shift.end());
    for (int r = 0; r < dual_.loads->count; ++r)
      proof.load_prices.push_back(probe.column.multipliers[r] * dual_.loads->factors[r]);
  }

  void split_box(Probe& probe, int side, double at, int depth) {
    probe.shift[side] = 0;
    for (double* face : {&high_[side], &low_[side]}) {
      const double before = std::exchange(*face, at);
      visit(probe, depth + 1);
      *face = before;
    }
  }

  void split_conflict(const Probe& probe, int conflict, int depth) {
    proof.boxes.push_back(d_ + conflict);
    const Pair pair = dual_.exclusion.graph.pairs()[conflict];
    for (int end : {pair.a, pair.b}) {
      barred_.push_back(end);
      visit(probe, depth + 1);
      barred_.pop_back();
    }
  }

  void visit(Probe probe, int depth) {
    ++visits_;
    if (unsettled_work() > 1 << 20) settle_work();
    if (budget_.failed) return;
    const BoxRent rent(dual_.regions, box_, root_);
    rent_ = rent.least;
    improve(probe);
    const int longest = longest_side(low_.data(), high_.data(), d_);
    // What halving could still save.
    const bool solved = probe.tally.exact - probe.tally.taken < goal_.slack && depth > 0;
    const double added =
        longest == kLeaf ? 0 : (solved ? probe.column.weight : total_weight_) * squared_radius();
    const bool low = probe.tally.exact <= threshold();
    if (!low && rent.doubt > kRentShare * added) {
      proof.boxes.push_back(d_ + static_cast<int>(dual_.exclusion.graph.pairs().size()) + rent.face);
      return split_box(probe, rent.face / 2 % d_, rent.place, depth);
    }
    const bool last = !(added > 0.002 * goal_.slack) || depth >= kDeepest;
    if (low || last) {
      const double bound = leaf_(probe.column, probe.boost, barred_);
      if (bound <= threshold() + 0.002 * goal_.slack) return close(probe, bound);
      const bool loose = bound - probe.tally.exact > 0.5 * added && barred_.size() < kMostBarred;
      if (const int conflict = loose ? leaf_.loosest_conflict(probe.column) : -1; conflict >= 0)
        return split_conflict(probe, conflict, depth);
      if (last) return close(probe, bound);
    }
    const auto [side, share] = low ? std::pair(longest, 0.5f) : choose_cut(probe, longest);
    proof.boxes.push_back(side);
    proof.splits.push_back(share);
    split_box(probe, side, median(low_[side], (1.0 - share) * low_[side] + share * high_[side], high_[side]),
              depth);
  }

  const Dual& dual_;
  const BoxGoal& goal_;
  BoxBudget& budget_;
  int kind_, d_;
  double base_, total_scale_, total_weight_;
  const Corners& root_;
  Corners box_;
  std::vector<double>&low_ = box_.low, &high_ = box_.high;
  double rent_ = 0;          // the least in the box
  std::vector<int> barred_;  // by splits on cannot-links
  Selection selection_;
  LeafBound leaf_;
  Probe trial_;
  std::vector<double> pull_, squares_, step_;
  std::vector<double> mean_, spread_;  // of the points that the best probe takes
  double settled_ = 0;
  std::int64_t visits_ = 0;
};

}  // namespace

std::optional<BoxProof> search_boxes_under_limits(const Dual& dual, const BoxGoal& goal, int threads,
                                                  const Control& control) {
  const Blocks& blocks = dual.blocks;
  const std::vector<Kind>& kinds = dual.loads->kinds;
  double sum = 0, size = 0;
  for (int slot = 0; slot < blocks.n; ++slot) {
    sum += dual.price[slot];
    size += std::abs(dual.price[slot]);
  }
  if (!std::isfinite(size) || !rents_are_finite(dual.regions)) return {};
  const Market market(dual, dual.price);
  BoxBudget budget{goal.work_limit, kMostNumbers / (blocks.d + dual.loads->count), control};
  const BoxPlan plan(blocks);
  const int cells = static_cast<int>(plan.parts.size());
  struct Result {
    BoxProof proof;
    double best, ceiling;
  };
  std::vector<Result> results(kinds.size() * cells);
  parallel_for(static_cast<int>(results.size()), threads, [&](int i) {
    Part part(market, goal, budget, i / cells, plan.parts[i % cells], plan.root);
    part.run();
    results[i] = {std::move(part.proof), part.best, part.ceiling};
  });
  if (budget.failed) return {};

  BoxProof proof{0, {}, {}, goal.known, static_cast<double>(budget.work)};
  auto result = results.begin();
  for (const Kind& kind : kinds) {
    double ceiling = -kInfinity;
    for (int code : plan.outline) {
      if (code != kLeaf) {
        proof.boxes.push_back(code);
        proof.splits.push_back(0.5);
        continue;
      }
      std::ranges::copy(result->proof.boxes, std::back_inserter(proof.boxes));
      std::ranges::copy(result->proof.splits, std::back_inserter(proof.splits));
      std::ranges::copy(result->proof.shifts, std::back_inserter(proof.shifts));
      std::ranges::copy(result->proof.load_prices, std::back_inserter(proof.load_prices));
      std::ranges::move(result->proof.found, std::back_inserter(proof.found));
      proof.best = std::max(proof.best, result->best);
      ceiling = std::max(ceiling, result++->ceiling);
    }
    sum -= kind.clusters.size() * ceiling;
    size += kind.clusters.size() * std::abs(ceiling);
  }
  for (const Region& region : dual.regions) {
    sum -= region.count.most(region.rent);
    size += std::abs(region.count.most(region.rent));
  }
  const double correction = dual.correction();
  proof.bound = sum + correction -
                rounding(blocks.n + kinds.size() + dual.regions.size() + 8.0) * (size + std::abs(correction));
  return proof;
}

}  // namespace mssc
