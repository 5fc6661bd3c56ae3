#include "heuristic/local_search.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "heuristic/assignment.h"

namespace mssc {
namespace {

constexpr int kMostPasses = 2000;
constexpr double kLeastGain = 1e-11;  // relative, for a move
constexpr double kHope = 6;           // passes at the present rate that a descent may need to beat its rival

MSSC_INLINE void box_distances(const Blocks& blocks, int block, const double* columns, int width,
                               double* __restrict near, double* __restrict far) {
  const std::size_t stride = padded(blocks.count);
  for (int first = 0; first < width; first += kLanes) {
    double least[kLanes] = {}, most[kLanes] = {};
    for (int t = 0; t < blocks.d; ++t) {
      const double low = blocks.low[t * stride + block], high = blocks.high[t * stride + block];
      const double* c = columns + t * width + first;
      MSSC_LANES(j) {
        const double below = low - c[j], above = c[j] - high;
        const double outside = positive(greater(below, above)), across = lesser(below, above);
        least[j] += outside * outside;
        most[j] += across * across;
      }
    }
    MSSC_LANES(j) near[first + j] = least[j], far[first + j] = most[j];
  }
}

}  // namespace

// For each point of a block, per unit of weight: the cost where it is, and at the best other cluster.
struct LocalSearch::Scan {
  double own[kLanes], other[kLanes], target[kLanes];
  bool any;
};

LocalSearch::LocalSearch(const Problem& problem, const Blocks& blocks)
    : problem_(&problem),
      blocks_(&blocks),
      label_(blocks.slots()),
      centers_(static_cast<std::size_t>(problem.k) * blocks.d),
      columns_(static_cast<std::size_t>(padded(problem.k)) * blocks.d),
      weight_(padded(problem.k)),
      cost_(problem.k),
      size_(problem.k),
      reach_(padded(blocks.count)),
      moved_(problem.k, 1),
      moved_before_(moved_),
      flags_(reach_.size()),
      near_(weight_.size()),
      far_(weight_.size()) {}

MSSC_CLONES void LocalSearch::scan(int block, bool hartigan, Scan& found) {
  const int k = problem_->k, *label = &label_[block * kLanes];
  double *near = near_.data(), *far = far_.data();
  if (blocks_->d <= kBoxDimensions) {
    box_distances(*blocks_, block, columns_.data(), padded(k), near, far);
  } else {
    std::fill_n(near, padded(k), 0.0), std::fill_n(far, padded(k), 1e200);
  }

  // Leaving a cluster of weight W saves W / (W - w) times the distance; joining costs W / (W + w) times.
  double w[kLanes], owner[kLanes], heaviest = 0, reach = 0;
  MSSC_LANES(i) w[i] = hartigan ? blocks_->w[block * kLanes + i] : 0, owner[i] = label[i];
#pragma omp simd reduction(max : heaviest)
  for (int i = 0; i < kLanes; ++i) heaviest = greater(heaviest, w[i]);
  int owners = 0;
  bool owner_changed = false;
  for (int i = 0; i < kLanes; ++i) {
    if (i > 0 && label[i] == label[i - 1]) continue;
    const double total = weight_[label[i]] + kUnderflow;
    reach = greater(reach, far[label[i]] * (total / greater(total - heaviest, 1e-15 * total)));
    ++owners;
    owner_changed |= changed(label[i]);
  }
  int rivals = 0;
  for (int first = 0; first < k; first += kLanes) {
#pragma omp simd reduction(+ : rivals)
    for (int c = first; c < first + kLanes; ++c) {
      near[c] *= (weight_[c] + kUnderflow) / (weight_[c] + heaviest + kUnderflow);
      rivals += (near[c] <= reach) & (c < k);
    }
  }
  reach_[block] = reach * 1.0001 + kUnderflow;
  found.any = false;
  if (rivals <= 1 && owners == 1) return;

  double own[kLanes] = {}, other[kLanes], target[kLanes] = {};
  MSSC_LANES(i) other[i] = kInfinity;
  for (int c = 0; c < k; ++c) {
    // A point has already weighed its own center against another, if neither has changed.
    if (near[c] > reach ||
        !(owner_changed || changed(c) || std::find(label, label + kLanes, c) != label + kLanes))
      continue;
    double distance[kLanes];
    blocks_->distances(block, center(c), distance);
    const double total = weight_[c] + kUnderflow, cluster = c;
    MSSC_LANES(i) {
      const bool home = owner[i] == cluster;
      const double value = distance[i] * (total / greater(home ? total - w[i] : total + w[i], 1e-15 * total));
      const double away = home ? kInfinity : value;
      own[i] = home ? value : own[i];
      target[i] = away < other[i] ? cluster : target[i];
      other[i] = lesser(away, other[i]);
    }
  }
  double farthest = 0, gain = 0;
#pragma omp simd reduction(max : farthest, gain)
  for (int i = 0; i < kLanes; ++i) {
    found.own[i] = own[i], found.other[i] = other[i], found.target[i] = target[i];
    farthest = greater(farthest, own[i]);
    gain = greater(gain, own[i] - other[i]);
  }
  found.any = gain > 0;
  reach_[block] = (found.any ? reach : farthest) * 1.0001 + kUnderflow;
}

void LocalSearch::publish_center(int cluster) {
  const std::size_t width = weight_.size();
  for (int t = 0; t < blocks_->d; ++t) columns_[t * width + cluster] = center(cluster)[t];
  moved_[cluster] = 1;
}

void LocalSearch::relabel(int slot, int to) {
  moved_[label_[slot]] = moved_[to] = 1;
  label_[slot] = to;
  if (slot == blocks_->n - 1) std::fill(label_.begin() + slot, label_.end(), to);
}

void LocalSearch::try_move(int slot, int to) {
  const int from = label_[slot], d = blocks_->d;
  const double w = blocks_->w[slot], *x = point(slot), rest = weight_[from] - w;
  if (size_[from] == 1 || rest <= 1e-14 * w) return;
  const auto price = [&](int c) {
    return w * squared_distance(x, center(c), d) * (weight_[c] / (weight_[c] + w));
  };
  if (const auto others = problem_->conflicts.of(blocks_->point_at[slot]); !others.empty()) {
    for (int c = 0; c < problem_->k; ++c) near_[c] = price(c);
    for (int i : others) near_[label_[blocks_->slot_of[i]]] = kInfinity;
    near_[from] = kInfinity;
    to = static_cast<int>(std::min_element(near_.begin(), near_.begin() + problem_->k) - near_.begin());
    if (near_[to] == kInfinity) return;
  }
  const double saved = w * squared_distance(x, center(from), d) * (weight_[from] / rest), paid = price(to);
  if (!(paid < saved * (1 - kLeastGain))) return;
  const double push = w / rest, pull = w / (weight_[to] + w);
  for (int t = 0; t < d; ++t) {
    center(from)[t] -= push * (x[t] - center(from)[t]);
    center(to)[t] += pull * (x[t] - center(to)[t]);
  }
  weight_[from] = rest, cost_[from] -= saved, --size_[from];
  weight_[to] += w, cost_[to] += paid, ++size_[to];
  relabel(slot, to);
  publish_center(from);
  publish_center(to);
}

// One pass, with sums around each cluster's first point.
MSSC_CLONES void LocalSearch::recompute_moved() {
  const int k = problem_->k, d = blocks_->d;
  std::vector<const double*> origin(k);
  for (int c = 0; c < k; ++c)
    if (moved_[c]) weight_[c] = cost_[c] = size_[c] = 0, std::fill_n(center(c), d, 0.0);
  for (int b = 0; b < blocks_->count; ++b) {
    const int* label = &label_[b * kLanes];
    unsigned waiting = (1u << std::min(kLanes, blocks_->n - b * kLanes)) - 1;
    while (waiting) {
      const int lane = std::countr_zero(waiting), c = label[lane];
      unsigned members = 0;
#pragma omp simd reduction(| : members)
      for (int i = 0; i < kLanes; ++i) members |= static_cast<unsigned>(label[i] == c) << i;
      members &= waiting;
      waiting ^= members;
      if (!moved_[c]) continue;
      if (!origin[c]) origin[c] = point(b * kLanes + lane);
      double w[kLanes], squares[kLanes] = {};
      MSSC_LANES(i) w[i] = blocks_->w[b * kLanes + i] * (label[i] == c);
      for (int t = 0; t < d; ++t) {
        const double *x = blocks_->block(b) + t * kLanes, from = origin[c][t];
        double terms[kLanes];
        MSSC_LANES(i) terms[i] = w[i] * (x[i] - from), squares[i] += terms[i] * (x[i] - from);
        center(c)[t] += lane_sum(terms);
      }
      weight_[c] += lane_sum(w), cost_[c] += lane_sum(squares), size_[c] += std::popcount(members);
    }
  }
  for (int c = 0; c < k; ++c) {
    if (!origin[c]) continue;
    for (int t = 0; t < d; ++t) {
      const double shift = center(c)[t] / weight_[c];
      cost_[c] -= shift * center(c)[t];
      center(c)[t] = origin[c][t] + shift;
    }
    publish_center(c);
  }
}

void LocalSearch::fill_empty() {
  const int k = problem_->k;
  std::vector<int> empty;
  for (int c = 0; c < k; ++c)
    if (size_[c] == 0) empty.push_back(c);
  if (empty.empty()) return;
  std::vector<std::pair<double, int>> costliest;
  for (int slot = 0; slot < blocks_->n; ++slot)
    costliest.emplace_back(blocks_->w[slot] * squared_distance(point(slot), center(label_[slot]), blocks_->d),
                           slot);
  // At most one point of each cluster is passed over.
  std::partial_sort(costliest.begin(), costliest.begin() + k, costliest.end(), std::greater<>());
  for (int i = 0; !empty.empty(); ++i) {
    const int slot = costliest[i].second;
    if (--size_[label_[slot]] == 0) continue;
    relabel(slot, empty.back());
    reach_[slot / kLanes] = kInfinity;
    empty.pop_back();
  }
  recompute_moved();
}

void LocalSearch::list_unsettled(bool hartigan) {
  moved_before_ = moved_;
  const int k = problem_->k;
  if (blocks_->d > kBoxDimensions || 2 * std::count(moved_.begin(), moved_.end(), 1) > k) {
    std::fill_n(flags_.begin(), blocks_->count, 1);  // boxes would rule out too little
  } else {
    for (int c = 0; c < k; ++c)
      if (moved_[c])
        blocks_->flag_near(center(c), reach_.data(), hartigan ? 1 + 2.0 / size_[c] : 1, flags_.data());
  }
  take_flags(flags_.data(), static_cast<int>(flags_.size()), unsettled_);
}

bool LocalSearch::adopt(const Labels& labels) {
  bool any = false;
  for (int i = 0; i < blocks_->n; ++i) {
    const int slot = blocks_->slot_of[i];
    if (labels[i] == label_[slot]) continue;
    relabel(slot, labels[i]);
    reach_[slot / kLanes] = kInfinity;
    any = true;
  }
  return any;
}

void LocalSearch::set_labels(const Labels& labels) {
  adopt(labels);
  recompute_moved();
  fill_empty();
}

void LocalSearch::move_center(int cluster, const double* position) {
  if (size_[cluster] > 0) blocks_->flag_near(center(cluster), reach_.data(), 1, flags_.data());
  std::copy_n(position, blocks_->d, center(cluster));
  publish_center(cluster);
}

bool LocalSearch::reassign() {
  list_unsettled(false);
  Scan found;
  for (int b : unsettled_) {
    scan(b, false, found);
    for (int i = 0; found.any && i < kLanes && b * kLanes + i < blocks_->n; ++i)
      if (found.other[i] < found.own[i]) relabel(b * kLanes + i, static_cast<int>(found.target[i]));
    flags_[b] = 1;
  }
  if (!problem_->conflicts.empty()) {
    Labels allowed = labels();
    if (!assign_greedily(*problem_, centers_, allowed)) return false;
    exchange_chains(*problem_, centers_, allowed);
    adopt(allowed);
  }
  recompute_moved();
  fill_empty();
  return true;
}

void LocalSearch::descend(const Control& control, double rival) {
  Scan found;
  double before = cost();
  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (std::find(moved_.begin(), moved_.end(), 1) == moved_.end()) {
      if (problem_->conflicts.empty()) return;
      Labels exchanged = labels();
      if (!exchange_chains(*problem_, centers_, exchanged)) return;
      set_labels(exchanged);
    }
    list_unsettled(true);
    std::fill(moved_.begin(), moved_.end(), 0);
    for (int b : unsettled_) {
      if (b % 1024 == 1023 && control.stopped()) return;
      scan(b, true, found);
      for (int i = 0; found.any && i < kLanes && b * kLanes + i < blocks_->n; ++i)
        if (found.other[i] < found.own[i]) try_move(b * kLanes + i, static_cast<int>(found.target[i]));
    }
    const double after = cost();
    if ((pass > 0 && after - rival > kHope * (before - after)) || control.stopped()) return;
    before = after;
  }
}

void LocalSearch::refresh() {
  const auto moved = moved_;
  std::fill(moved_.begin(), moved_.end(), 1);
  recompute_moved();
  moved_ = moved;
}

double LocalSearch::cost() const { return std::accumulate(cost_.begin(), cost_.end(), 0.0); }

Labels LocalSearch::labels() const {
  Labels labels(blocks_->n);
  for (int slot = 0; slot < blocks_->n; ++slot) labels[blocks_->point_at[slot]] = label_[slot];
  return labels;
}

}  // namespace mssc
