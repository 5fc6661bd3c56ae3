#include "center/box_search.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>
#include <memory>

#include "base/parallel.h"
#include "center/conflict_terms.h"

namespace mssc {
namespace {

constexpr int kLeaf = -1;
constexpr int kDeepest = 2000;
constexpr double kKeptShare = 0.7;  // a list of terms is copied only if that shrinks it this much
constexpr double kMostBoxes = 5e7;  // which bounds the evidence
constexpr int kBoxOverhead = 64;    // in terms

// What all parts of a search read, and the budget that they share.
struct Context {
  const Dual& dual;
  const BoxGoal& goal;
  const Control& control;
  Terms terms;  // of the points without cannot-links
  double price_sum;
  double position_error;  // of any coordinate, for a checker that rotates the points itself
  std::atomic<std::int64_t> work = 0, boxes = 0;
  std::atomic<bool> failed = false;
};

// The longest side that floating point can still halve, or kLeaf.
int longest_side(const double* low, const double* high, int d) {
  int side = kLeaf;
  double longest = 0;
  for (int t = 0; t < d; ++t) {
    const double middle = (low[t] + high[t]) / 2;
    if (high[t] - low[t] > longest && low[t] < middle && middle < high[t])
      longest = high[t] - low[t], side = t;
  }
  return side;
}

// A depth-first search of one box. It shares no incumbent with other parts, so that threads change nothing.
class Part {
 public:
  Part(Context& context, std::vector<double> low, std::vector<double> high)
      : context_(context),
        d_(context.dual.blocks.d),
        low_(std::move(low)),
        high_(std::move(high)),
        best_(context.goal.known),
        conflicts_(context.dual) {}

  void run() {
    const std::size_t slots = context_.terms.blocks * std::size_t{kLanes};
    marks_ = std::make_unique_for_overwrite<double[]>(slots);
    places_ = std::make_unique_for_overwrite<int[]>(slots + 1);
    // Lists shrink geometrically, and each wastes less than one block.
    const auto stack = std::make_unique_for_overwrite<double[]>(
        static_cast<std::size_t>(context_.terms.blocks / (1 - kKeptShare) + 64) * Terms::block_size(d_) + 8);
    std::vector<double> nothing(d_);
    double* aligned = stack.get() + (64 - reinterpret_cast<std::uintptr_t>(stack.get()) % 64) / 8 % 8;
    visit(context_.terms, {0, 0, nothing.data()}, low_.data(), aligned, 0);
    settle_work();
    levels = static_cast<int>(scratch_.size());
    marks_.reset(), places_.reset(), scratch_.clear();
  }

  std::vector<int> boxes;
  std::vector<Column> found;
  double ceiling = 0;
  int levels = 0;

 private:
  double threshold() const {
    const BoxGoal& goal = context_.goal;
    return best_ < goal.enough ? std::max(goal.enough, best_ + 0.02 * goal.slack)
                               : best_ + goal.slack + 0.3 * (best_ - goal.known);
  }

  void settle_work() {
    const double work = static_cast<double>(context_.work += std::exchange(work_, 0));
    const double count = static_cast<double>(context_.boxes += std::exchange(visits_, 0));
    if (work > context_.goal.work_limit || count > kMostBoxes || context_.control.stopped())
      context_.failed = true;
  }

  void close(double bound) {
    ceiling = bound <= ceiling ? ceiling : bound < kInfinity ? bound : kInfinity;  // a NaN proves nothing
    boxes.push_back(kLeaf);
  }

  // The best cluster's center is its mean, so a box that cannot hold the mean needs no bound.
  bool misses_mean(const Box& box, const Quadratic& sure, const double* up, const double* down) const {
    const double margin =
        1e-8 * std::sqrt(sure.weight * context_.price_sum) + sure.weight * context_.position_error;
    for (int t = 0; t < d_; ++t)
      if (up[t] + sure.pull[t] + sure.weight * (box.middle[t] - box.low[t]) < -margin ||
          down[t] - sure.pull[t] + sure.weight * (box.high[t] - box.middle[t]) < -margin)
        return true;
    return false;
  }

  double value_at(const Quadratic& quadratic, const double* middle, const double* center) const {
    double value = quadratic.value;
    for (int t = 0; t < d_; ++t) {
      const double offset = center[t] - middle[t];
      value += offset * (2 * quadratic.pull[t] - quadratic.weight * offset);
    }
    return value;
  }

  // The maximum over the box of both quadratics together. It works in offsets, which round less than centers.
  double maximize(const Box& box, const Quadratic& sure, const Quadratic& chords, double* center) const {
    const double weight = sure.weight + chords.weight;
    double value = sure.value + chords.value;
    for (int t = 0; t < d_; ++t) {
      const double pull = sure.pull[t] + chords.pull[t];
      const double offset =
          std::clamp(pull / (weight + kUnderflow), box.low[t] - box.middle[t], box.high[t] - box.middle[t]);
      value += offset * (2 * pull - weight * offset);
      center[t] = box.middle[t] + offset;
    }
    return value;
  }

  // `settled` holds the terms that ancestors found positive and took off the list, around `origin`.
  void visit(Terms terms, Quadratic settled, const double* origin, double* stack, int depth) {
    ++visits_;
    if ((work_ += std::int64_t{terms.blocks * kLanes + kBoxOverhead + 8 * conflicts_.size()} * (d_ + 2)) >
        1 << 20)
      settle_work();
    if (context_.failed) return;
    if (depth == static_cast<int>(scratch_.size())) scratch_.emplace_back(6 * d_);
    double* memory = scratch_[depth].data();
    std::fill_n(memory, 6 * d_, 0.0);
    double *center = memory + d_, *up = memory + 2 * d_, *down = memory + 3 * d_;
    const Box box{low_.data(), high_.data(), memory};
    for (int t = 0; t < d_; ++t) box.middle[t] = (low_[t] + high_[t]) / 2;
    Quadratic sure{value_at(settled, origin, box.middle), settled.weight, memory + 4 * d_},
        chords{0, 0, memory + 5 * d_};
    for (int t = 0; t < d_; ++t)
      sure.pull[t] = settled.pull[t] - settled.weight * (box.middle[t] - origin[t]);

    const int undecided = classify(terms, d_, box, sure, chords, marks_.get());
    conflicts_.add_chords(box, chords, up, down);
    const double bound = maximize(box, sure, chords, center);
    if (!(bound > threshold())) return close(bound);

    const bool test_mean = d_ > 2 && sure.weight > 0;
    const double gain = value_at(sure, box.middle, center) + conflicts_.gain(center) +
                        probe(terms, d_, box, center, marks_.get(), test_mean ? up : nullptr, down);
    if (gain > best_) best_ = gain, found.push_back({{center, center + d_}});
    if (bound <= threshold() || depth == kDeepest) return close(bound);
    if (test_mean && misses_mean(box, sure, up, down)) return close(0);

    const int side = longest_side(box.low, box.high, d_);
    const int conflict = conflicts_.worth_splitting(bound - gain, side == kLeaf ? 0 : bound - threshold());
    if (side == kLeaf && conflict < 0) return close(bound);
    if (blocks_for(undecided) <= kKeptShare * terms.blocks) {
      terms = keep_undecided(terms, d_, marks_.get(), places_.get(), stack);
      stack += terms.blocks * Terms::block_size(d_);
      settled = sure, origin = box.middle;
    }
    boxes.push_back(conflict >= 0 ? d_ + conflict : side);
    for (int half = 0; half < 2; ++half) {
      if (conflict >= 0) {
        conflicts_.exclude(conflict, half, true);
        visit(terms, settled, origin, stack, depth + 1);
        conflicts_.exclude(conflict, half, false);
      } else {
        double& face = half ? low_[side] : high_[side];
        const double before = std::exchange(face, box.middle[side]);
        visit(terms, settled, origin, stack, depth + 1);
        face = before;
      }
    }
  }

  Context& context_;
  int d_;
  std::vector<double> low_, high_;
  double best_;
  ConflictTerms conflicts_;
  std::unique_ptr<double[]> marks_;
  std::unique_ptr<int[]> places_;
  std::deque<std::vector<double>> scratch_;  // by depth
  std::int64_t work_ = 0, visits_ = 0;
};

// Each part reports its own best centers, so many help the pool. But each starts with a pass over all points.
int part_levels(int n, int d, int k) {
  if (n < 64) return 0;
  return std::max<int>(d > 3 ? 7 : n > 256 && n < 20000 ? 6 : 4, std::bit_width(static_cast<unsigned>(k)));
}

// Cuts the top of the tree into parts. `outline` gets its preorder, with a leaf for each part.
void plan(Context& context, std::vector<double> low, std::vector<double> high, int levels,
          std::vector<int>& outline, std::deque<Part>& parts) {
  const int side = levels > 0 ? longest_side(low.data(), high.data(), static_cast<int>(low.size())) : kLeaf;
  outline.push_back(side);
  if (side == kLeaf) return void(parts.emplace_back(context, std::move(low), std::move(high)));
  std::vector<double> lower_top = high, upper_bottom = low;
  lower_top[side] = upper_bottom[side] = (low[side] + high[side]) / 2;
  plan(context, std::move(low), std::move(lower_top), levels - 1, outline, parts);
  plan(context, std::move(upper_bottom), std::move(high), levels - 1, outline, parts);
}

Aligned<double> list_terms(const Dual& dual) {
  const Blocks& blocks = dual.blocks;
  const int d = blocks.d;
  const std::size_t size = Terms::block_size(d);
  Aligned<double> terms(blocks.count * size);
  for (int b = 0; b < blocks.count; ++b) {
    double* out = std::copy_n(blocks.block(b), d * kLanes, &terms[b * size]);
    std::copy_n(&blocks.w[b * kLanes], kLanes, std::copy_n(&dual.price[b * kLanes], kLanes, out));
  }
  for (int i : dual.exclusion.points)
    terms[blocks.slot_of[i] / kLanes * size + d * kLanes + blocks.slot_of[i] % kLanes] = 0;
  return terms;
}

}  // namespace

std::optional<BoxProof> search_boxes(const Dual& dual, const BoxGoal& goal, int threads,
                                     const Control& control) {
  const Blocks& blocks = dual.blocks;
  const int d = blocks.d, k = dual.problem.k;
  std::vector<double> low(d), high(d);
  double extent = 0;
  for (int t = 0; t < d; ++t) {
    const std::size_t first = static_cast<std::size_t>(t) * padded(blocks.count);
    low[t] = *std::min_element(&blocks.low[first], &blocks.low[first] + blocks.count);
    high[t] = *std::max_element(&blocks.high[first], &blocks.high[first] + blocks.count);
    extent = std::max({extent, -low[t], high[t]});
  }
  const Aligned<double> terms = list_terms(dual);
  Context context{
      dual, goal, control, {terms.data(), blocks.count}, dual.price_sum(), rounding(64.0 * d) * extent};
  std::vector<int> outline;
  std::deque<Part> parts;
  plan(context, low, high, part_levels(blocks.n, d, k), outline, parts);
  parallel_for(static_cast<int>(parts.size()), threads, [&](int i) { parts[i].run(); });
  if (context.failed) return {};

  BoxProof proof{0, {}, {}, static_cast<double>(context.work)};
  double ceiling = 0;
  int levels = 0;
  auto part = parts.begin();
  for (int code : outline) {
    if (code != kLeaf) {
      proof.boxes.push_back(code);
      continue;
    }
    proof.boxes.insert(proof.boxes.end(), part->boxes.begin(), part->boxes.end());
    proof.found.insert(proof.found.end(), part->found.end() - std::min<std::size_t>(part->found.size(), 4),
                       part->found.end());
    levels = std::max(levels, part->levels);
    ceiling = std::max(ceiling, part++->ceiling);
  }
  // Every number that enters a box's bound is within a small multiple of one point's price.
  const double steps = blocks.n + dual.exclusion.graph.pairs().size() + (d + 8.0) * (levels + 8);
  proof.bound =
      context.price_sum - k * ceiling - (k + 1) * rounding(4 * steps) * context.price_sum - kUnderflow;
  return proof;
}

}  // namespace mssc
