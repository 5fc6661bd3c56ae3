#include "bounds/center/box_search.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <memory>

#include "base/parallel.h"
#include "bounds/center/box_tree.h"
#include "bounds/center/conflict_terms.h"
#include "bounds/center/triple_terms.h"

namespace mssc {
namespace {

constexpr double kKeptShare = 0.7;  // a list of terms is copied only if that shrinks it this much
constexpr int kLongList = 2048;     // blocks: past the cache, so passes and copies cost more
constexpr double kMostBoxes = 5e7;  // which bounds the evidence
constexpr int kBoxOverhead = 64;    // in terms
constexpr double kLoose = 0.15;     // in the weight in reach times the squared radius
constexpr int kRetryCellDepth = 2;  // in a cell that is searched again
constexpr int kTripleBlock = 4;     // a block of triples is no larger than this many of points

// The terms that a box has to look at.
struct Lists {
  Terms points;  // without those that have a cannot-link or are in a triple
  TripleTerms triples;
  bool conflicts;      // whether any point with a cannot-link is in reach
  bool loose = false;  // whether chords under the true distances would lose more than the boost
};

// The most roundings in a row behind the bound of a box.
double roundings(const Dual& dual, int depth) {
  return dual.blocks.n + dual.exclusion.graph.pairs().size() + (dual.blocks.d + 8.0) * (depth + 8);
}

// What all parts of a search read, and the budget that they share.
struct Context {
  const Dual& dual;
  const BoxGoal& goal;
  const Corners& root;
  Lists lists;
  double price_sum;
  double follow;       // of the boxes that do not use the true distances
  int cell_depth;      // in a part. Each box there reports its best center.
  int recorded_depth;  // the same for the cells of the record. Each has a threshold of its own.
  BoxBudget budget;
};

// A depth-first search of one box. It shares no incumbent with other parts, so that threads change nothing.
class Part {
 public:
  Part(Context& context, Corners box)
      : context_(context), d_(context.dual.blocks.d), box_(std::move(box)), conflicts_(context.dual) {}

  void run() {
    const auto [points, triples, conflicts, loose] = context_.lists;
    const std::size_t slots = points.blocks * std::size_t{kLanes};
    marks_ = std::make_unique_for_overwrite<double[]>(slots + triples.blocks * kLanes);
    triple_marks_ = marks_.get() + slots;
    places_ = std::make_unique_for_overwrite<int[]>(slots + 1);
    // Lists shrink geometrically.
    const auto room =
        static_cast<std::size_t>((points.blocks + kTripleBlock * triples.blocks) / (1 - kKeptShare));
    const auto stack = std::make_unique_for_overwrite<double[]>((room + 1) * Terms::block_size(d_) + 8);
    std::vector<double> nothing(d_);
    double* aligned = stack.get() + (64 - reinterpret_cast<std::uintptr_t>(stack.get()) % 64) / 8 % 8;
    enter(context_.lists, {0, 0, nothing.data()}, box_.low.data(), aligned, 0);
    settle_work();
    levels = static_cast<int>(scratch_.size());
    marks_.reset();
    places_.reset();
    scratch_.clear();
  }

  std::vector<int> boxes;
  std::vector<Column> found;
  std::vector<BoxCell> cells;
  double best = -kInfinity;
  int levels = 0;

 private:
  double threshold() const { return context_.goal.threshold(best_here_); }

  void settle_work() { context_.budget.spend(std::exchange(work_, 0), std::exchange(visits_, 0)); }

  void note(const double* center, double gain, int depth) {
    best = std::max(best, gain);
    best_here_ = std::max(best_here_, gain);
    if (depth <= cell_depth_) cell_best_ = context_.goal.promising;
    if (!(gain > cell_best_)) return;
    if (std::exchange(cell_best_, gain) == context_.goal.promising) found.emplace_back();
    found.back().center.assign(center, center + d_);
  }

  void close(double bound) {
    ceiling_ = bound <= ceiling_ ? ceiling_ : bound < kInfinity ? bound : kInfinity;  // a NaN proves nothing
    boxes.push_back(kLeaf);
  }

  // The best cluster's center is its mean, unless a rent holds it back.
  Box frame(double* memory, bool follows) {
    Box box{box_.low.data(), box_.high.data(), memory, memory + d_};
    for (int t = 0; t < d_; ++t) {
      box.middle[t] = (box.low[t] + box.high[t]) / 2;
      box.half[t] = greater(box.middle[t] - box.low[t], box.high[t] - box.middle[t]) * (1 + rounding(4));
      box.radius += box.half[t] * box.half[t];
    }
    if (follows) box.follow = context_.follow;
    return box;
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
  // `center` becomes the peak under the true distances.
  double maximize(const Box& box, const Quadratic& sure, const Quadratic& chords, double* center) const {
    const double weight = sure.weight + chords.weight, inverse = 1 / (weight + kUnderflow);
    double value = sure.value + chords.value + (box.follows() ? weight * box.boost() : 0);
    for (int t = 0; t < d_; ++t) {
      const double pull = sure.pull[t] + chords.pull[t];
      const double offset =
          std::clamp(pull * inverse, box.low[t] - box.middle[t], box.high[t] - box.middle[t]);
      value += box.follows() ? 2 * box.follow * std::abs(pull) * box.half[t]
                             : offset * (2 * pull - weight * offset);
      center[t] = box.middle[t] + offset;
    }
    return value;
  }

  // Copies the undecided terms to the stack.
  double* shrink(Lists& lists, double* stack) {
    const auto keep = [&](auto& list, std::size_t size, const double* marks) {
      list = {stack, keep_marked(list.data, list.blocks, size, marks, places_.get(), stack)};
      stack += list.blocks * size;
    };
    keep(lists.points, Terms::block_size(d_), marks_.get());
    keep(lists.triples, Tolls::block_size(d_), triple_marks_);
    return stack;
  }

  void enter(const Lists& lists, const Quadratic& settled, const double* origin, double* stack, int depth) {
    if (depth > context_.recorded_depth) return visit(lists, settled, origin, stack, depth);
    const std::size_t begin = boxes.size();
    best_here_ = context_.goal.known;
    ceiling_ = 0;
    visit(lists, settled, origin, stack, depth);
    if (depth == context_.recorded_depth || boxes.size() == begin + 1)
      cells.push_back({box_, ceiling_, begin, boxes.size()});
  }

  // `settled` holds the terms that ancestors decided and took off the lists, around `origin`.
  void visit(Lists lists, Quadratic settled, const double* origin, double* stack, int depth) {
    ++visits_;
    const int blocks = lists.points.blocks + kTripleBlock * lists.triples.blocks;
    if ((work_ += std::int64_t{blocks * kLanes + kBoxOverhead + 8 * conflicts_.size() * lists.conflicts} *
                  (d_ + 2)) > 1 << 20)
      settle_work();
    if (context_.budget.failed) return;
    if (depth == static_cast<int>(scratch_.size())) scratch_.emplace_back(5 * d_);
    double* memory = scratch_[depth].data();
    std::fill_n(memory, 5 * d_, 0.0);
    const Regions& regions = context_.dual.regions;
    const BoxRent rent(regions, box_, context_.root);
    const Box box = frame(memory, lists.loose && !rent.at_face);
    double* center = memory + 2 * d_;
    Quadratic sure{value_at(settled, origin, box.middle), settled.weight, memory + 3 * d_},
        chords{0, 0, memory + 4 * d_};
    for (int t = 0; t < d_; ++t)
      sure.pull[t] = settled.pull[t] - settled.weight * (box.middle[t] - origin[t]);

    Doubts doubts;
    int kept = blocks_for(classify(lists.points, d_, box, sure, chords, doubts, marks_.get()));
    if (lists.triples.blocks)
      kept +=
          kTripleBlock * blocks_for(classify(lists.triples, d_, box, sure, chords, doubts, triple_marks_));
    lists.conflicts = lists.conflicts && conflicts_.add_chords(box, chords, doubts);
    const double spread = (sure.weight + doubts.weight) * box.radius;
    const double margin = box.follows() ? rounding(8 * roundings(context_.dual, depth)) * spread : 0;
    const double bound = maximize(box, sure, chords, center) + margin - rent.least;
    if (!(bound > threshold())) return close(bound);

    // A long list in a wide box is only there to be halved, and the sure terms' gain will do.
    const bool wide = lists.points.blocks > kLongList && chords.weight > 0.3 * sure.weight;
    double gain = value_at(sure, box.middle, center) + (lists.conflicts ? conflicts_.gain(center) : 0);
    for (int t = 0; t < d_ && rent.at_face; ++t)  // a box lacks its low faces
      center[t] = std::max(center[t], std::nextafter(box.low[t], box.high[t]));
    gain -= rent_at(regions, center);
    if (!wide) gain += probe(lists.points, d_, center, marks_.get());
    if (lists.triples.blocks) gain += probe(lists.triples, d_, center, triple_marks_);
    // Far outliers leave nearly all points in one part, many levels down. The cells start from there.
    if (d_ <= 3 && lists.points.blocks > 16 && kept >= context_.lists.points.blocks - 1)
      cell_depth_ = depth + context_.cell_depth + 4;
    note(center, gain, depth);
    if (bound <= threshold() || depth == kDeepest) return close(bound);
    const double caution = context_.goal.caution;
    if (caution < 1 && !wide && gain + caution * (bound - gain) <= threshold()) return close(bound);
    lists.loose = doubts.looseness > kLoose * spread;

    const bool at_face = rent.face >= 0 && rent.doubt > kRentShare * (bound - gain);
    const int side = at_face ? rent.face / 2 % d_ : longest_side(box.low, box.high, d_);
    const double excess = side == kLeaf ? 0 : bound - threshold();
    const bool in_cell = depth >= context_.recorded_depth || side == kLeaf;
    const int conflict = lists.conflicts && in_cell ? conflicts_.worth_splitting(bound - gain, excess) : -1;
    if (side == kLeaf && conflict < 0) return close(bound);
    if (kept <= (blocks > kLongList ? 0.5 : kKeptShare) * blocks) {
      stack = shrink(lists, stack);
      settled = sure;
      origin = box.middle;
    }
    const int first_face = d_ + static_cast<int>(context_.dual.exclusion.graph.pairs().size());
    boxes.push_back(conflict >= 0 ? d_ + conflict : at_face ? first_face + rent.face : side);
    for (int half = 0; half < 2; ++half) {
      if (conflict >= 0) {
        conflicts_.exclude(conflict, half, true);
        enter(lists, settled, origin, stack, depth + 1);
        conflicts_.exclude(conflict, half, false);
      } else {
        double& face = half ? box_.low[side] : box_.high[side];
        const double before = std::exchange(face, at_face ? rent.place : box.middle[side]);
        enter(lists, settled, origin, stack, depth + 1);
        face = before;
      }
    }
  }

  Context& context_;
  int d_;
  Corners box_;
  double best_here_ = 0, ceiling_ = 0;  // in the recorded cell
  double cell_best_ = 0;
  int cell_depth_ = context_.cell_depth;
  ConflictTerms conflicts_;
  std::unique_ptr<double[]> marks_;
  double* triple_marks_ = nullptr;
  std::unique_ptr<int[]> places_;
  std::deque<std::vector<double>> scratch_;  // by depth
  std::int64_t work_ = 0, visits_ = 0;
};

Scratch<double> list_terms(const Dual& dual) {
  const Blocks& blocks = dual.blocks;
  const int d = blocks.d;
  const std::size_t size = Terms::block_size(d);
  Scratch<double> terms(blocks.count * size);
  parallel_ranges(blocks.count, kSlotsAtOnce / kLanes, dual.threads, [&](int begin, int end) {
    for (int b = begin; b < end; ++b) {
      double* out = std::copy_n(blocks.block(b), d * kLanes, &terms[b * size]);
      std::copy_n(&blocks.w[b * kLanes], kLanes, std::copy_n(&dual.price[b * kLanes], kLanes, out));
    }
  });
  const auto leave_out = [&](int i) {
    terms[blocks.slot_of[i] / kLanes * size + d * kLanes + blocks.slot_of[i] % kLanes] = 0;
  };
  std::ranges::for_each(dual.exclusion.points, leave_out);
  for (const Triple& triple : dual.triples) std::ranges::for_each(triple.points, leave_out);
  return terms;
}

// Whether the bound's proof applies to these prices and tolls.
bool is_valid(const Dual& dual) {
  const auto proper = [](double value) { return value >= 0 && value < kInfinity; };
  for (int slot = 0; slot < dual.blocks.slots(); ++slot)
    if (slot < dual.blocks.n ? !proper(dual.price[slot]) : dual.price[slot] != 0) return false;
  if (!rents_are_finite(dual.regions)) return false;
  std::vector<bool> taken(dual.blocks.n);
  for (int i : dual.exclusion.points) taken[i] = true;
  for (const auto& [points, toll] : dual.triples)
    for (int i : points) {
      if (!proper(toll) || i < 0 || i >= dual.blocks.n || taken[i]) return false;
      taken[i] = true;
    }
  return true;
}

}  // namespace

std::optional<BoxProof> search_boxes(const Dual& dual, const BoxGoal& goal, int threads,
                                     const Control& control, BoxRecord* earlier) {
  if (!is_valid(dual)) return {};
  const Blocks& blocks = dual.blocks;
  const int d = blocks.d, k = dual.problem.k;
  const BoxPlan plan(blocks);
  const Scratch<double> terms = list_terms(dual);
  const Tolls tolls(dual.triples, blocks, dual.price);
  const Lists lists{{terms.data(), blocks.count}, {tolls.block(0), tolls.count()}, dual.exclusion.size() > 0};
  BoxRecord record = earlier ? std::exchange(*earlier, {}) : BoxRecord();
  const bool again = carry_over(record, dual, goal.slack);
  if (!again) record = unsearched(plan, dual);
  const int cell_depth =
      again ? kRetryCellDepth : std::max<int>(0, std::bit_width(static_cast<unsigned>(k)) + 5 - plan.levels);
  // Levelling uses up room, and a cell with a lower ceiling then need not be searched again.
  BoxGoal tight = goal;
  if (!dual.triples.empty() && d < kDearDimensions)
    tight.enough -= kSpareRoom * positive(goal.enough - goal.known);
  Context context{dual,
                  tight,
                  plan.root,
                  lists,
                  dual.price_sum(),
                  std::min(0.5, 1 / std::sqrt(2.0 * d)),
                  cell_depth,
                  dual.triples.empty() ? 0 : cell_depth,
                  {goal.work_limit, kMostBoxes - record.boxes.size(), control}};
  std::deque<Part> parts;
  std::vector<std::size_t> places;
  for (std::size_t c = 0; c < record.cells.size(); ++c) {
    if (again && record.cells[c].ceiling <= goal.threshold(goal.known)) continue;
    parts.emplace_back(context, record.cells[c].box);
    places.push_back(c);
  }
  parallel_for(static_cast<int>(parts.size()), threads, [&](int i) { parts[i].run(); });
  if (context.budget.failed) return {};

  std::vector<Subtree> subtrees;
  for (Part& part : parts) subtrees.push_back({std::move(part.boxes), std::move(part.cells)});
  graft(std::move(subtrees), places, record);
  BoxProof proof{0, record.boxes, {}, goal.known, static_cast<double>(context.budget.work)};
  proof.follow = context.follow;
  double ceiling = 0;
  for (const BoxCell& cell : record.cells) ceiling = std::max(ceiling, cell.ceiling);
  int levels = 0;
  for (Part& part : parts) {
    std::ranges::move(part.found, std::back_inserter(proof.found));
    proof.best = std::max(proof.best, part.best);
    levels = std::max(levels, part.levels);
  }
  // Every number that enters a box's bound is within a small multiple of one point's price.
  const double steps = roundings(dual, levels);
  const double toll_sum = dual.toll_sum();
  const double error = record.error =
      std::max(record.error, rounding(4 * steps) * (context.price_sum + toll_sum));
  if (earlier && !dual.triples.empty()) {
    record.prices = dual.price;
    *earlier = std::move(record);
  }
  proof.bound = context.price_sum - toll_sum - k * ceiling - (k + 1) * error - kUnderflow;
  if (!dual.regions.empty()) {
    double size = context.price_sum + toll_sum + ceiling;
    for (const Region& region : dual.regions) {
      proof.bound -= region.count.most(region.rent);
      size += std::abs(region.rent);
    }
    proof.bound -= rounding(2.0 * dual.regions.size() + 8) * 2 * k * size;
  }
  if (const double correction = dual.correction(); correction != 0)
    proof.bound += correction - rounding(2) * (std::abs(proof.bound) + std::abs(correction));
  return proof;
}

}  // namespace mssc
