#include "heuristic/box_sweep.h"

#include <algorithm>

#include "heuristic/nearest.h"
#include "heuristic/tuning.h"

namespace mssc {
namespace {

constexpr double kSlack = 1.0001;  // on a reach, for rounding

MSSC_INLINE void box_distances(const Blocks& blocks, int block, const double* columns, int width,
                               double* __restrict near, double* __restrict far) {
  const std::size_t stride = padded(blocks.count);
  for (int first = 0; first < width; first += kLanes) {
    double least[kLanes] = {}, most[kLanes] = {};
    for (int t = 0; t < blocks.d; ++t) {
      const double low = blocks.low[t * stride + block];
      const double high = blocks.high[t * stride + block];
      const double* c = columns + t * width + first;
      MSSC_LANES(j) {
        const double below = low - c[j];
        const double above = c[j] - high;
        const double outside = positive(greater(below, above));
        const double across = lesser(below, above);
        least[j] += outside * outside;
        most[j] += across * across;
      }
    }
    MSSC_LANES(j) {
      near[first + j] = least[j];
      far[first + j] = most[j];
    }
  }
}

// Reads the clock only now and then: it costs as much as a block.
bool stopped_at(std::size_t step, const Control& control) { return step % 256 == 255 && control.stopped(); }

}  // namespace

// For each point of a block, per unit of weight: the cost where it is, and at the best other cluster.
struct BoxSweep::Scan {
  double own[kLanes], other[kLanes], target[kLanes];
  bool any;
};

BoxSweep::BoxSweep(const Clusters& clusters)
    : columns_(clusters.weight.size() * clusters.d),
      reach_(padded(clusters.blocks->count)),
      moved_before_(clusters.moved),
      flags_(reach_.size()),
      near_(clusters.weight.size()),
      far_(clusters.weight.size()) {}

MSSC_KERNEL void BoxSweep::scan(Clusters& clusters, int block, bool hartigan, Scan& found) {
  const Blocks& blocks = *clusters.blocks;
  const int k = clusters.k;
  int* label = &clusters.label[block * kLanes];
  const double* weight = clusters.weight.data();
  const auto changed = [&](int c) { return clusters.moved[c] | moved_before_[c]; };
  double* near = near_.data();
  double* far = far_.data();
  if (blocks.d <= tuning::kBoxDimensions) {
    box_distances(blocks, block, columns_.data(), padded(k), near, far);
    // Points without a cluster yet start from a near center, which rules out most of the others.
    if (clusters.size[label[0]] == 0)
      std::fill_n(label, kLanes, static_cast<int>(std::min_element(far, far + k) - far));
  } else {
    std::fill_n(near, padded(k), 0.0);
    std::fill_n(far, padded(k), 1e200);
  }
  clusters.effort.work += work::kBlockScan + work::kBoxTest * padded(k);

  double w[kLanes], owner[kLanes];
  MSSC_LANES(i) {
    w[i] = hartigan ? blocks.w[block * kLanes + i] : 0;
    owner[i] = label[i];
  }
  double heaviest = 0;
#pragma omp simd reduction(max : heaviest)
  for (int i = 0; i < kLanes; ++i) heaviest = greater(heaviest, w[i]);
  double reach = 0;
  int owners = 0;
  bool owner_changed = false;
  for (int i = 0; i < kLanes; ++i) {
    if (i > 0 && label[i] == label[i - 1]) continue;
    reach = greater(reach, far[label[i]] * move_factor(weight[label[i]] + kUnderflow, -heaviest));
    ++owners;
    owner_changed |= changed(label[i]);
  }
  int rivals = 0;
  for (int first = 0; first < k; first += kLanes) {
#pragma omp simd reduction(+ : rivals)
    for (int c = first; c < first + kLanes; ++c) {
      near[c] *= (weight[c] + kUnderflow) / (weight[c] + heaviest + kUnderflow);
      rivals += (near[c] <= reach) & (c < k);
    }
  }
  reach_[block] = reach * kSlack + kUnderflow;
  found.any = false;
  if (rivals <= 1 && owners == 1) return;

  double own[kLanes] = {}, other[kLanes], target[kLanes] = {};
  MSSC_LANES(i) other[i] = kInfinity;
  int weighed = 0;
  for (int c = 0; c < k; ++c) {
    // A point has already weighed its own center against another, if neither has changed.
    if (near[c] > reach ||
        !(owner_changed || changed(c) || std::find(label, label + kLanes, c) != label + kLanes))
      continue;
    double distance[kLanes];
    blocks.distances(block, clusters.center(c), distance);
    const double total = weight[c] + kUnderflow;
    const double cluster = c;
    MSSC_LANES(i) {
      const bool home = owner[i] == cluster;
      const double value = distance[i] * move_factor(total, home ? -w[i] : w[i]);
      const double away = home ? kInfinity : value;
      own[i] = home ? value : own[i];
      target[i] = away < other[i] ? cluster : target[i];
      other[i] = lesser(away, other[i]);
    }
    ++weighed;
  }
  clusters.effort.work +=
      work::kBlockScan + k + weighed * (work::kBlockVisit + work::kBlockCoordinate * blocks.d);
  double farthest = 0;
  double gain = 0;
#pragma omp simd reduction(max : farthest, gain)
  for (int i = 0; i < kLanes; ++i) {
    found.own[i] = own[i];
    found.other[i] = other[i];
    found.target[i] = target[i];
    farthest = greater(farthest, own[i]);
    gain = greater(gain, own[i] - other[i]);
  }
  found.any = gain > 0;
  reach_[block] = (found.any ? reach : farthest) * kSlack + kUnderflow;
}

void BoxSweep::copy_center(const Clusters& clusters, int cluster) {
  if (clusters.d > tuning::kBoxDimensions) return;
  for (int t = 0; t < clusters.d; ++t) columns_[t * near_.size() + cluster] = clusters.center(cluster)[t];
}

void BoxSweep::list_unsettled(Clusters& clusters, bool hartigan) {
  const Blocks& blocks = *clusters.blocks;
  moved_before_ = clusters.moved;
  const auto moved = std::count(moved_before_.begin(), moved_before_.end(), 1);
  const bool boxes_help = blocks.d <= tuning::kBoxDimensions && 2 * moved <= clusters.k;
  if (!boxes_help) std::fill_n(flags_.begin(), blocks.count, 1);
  for (int c = 0; c < clusters.k; ++c) {
    if (!moved_before_[c]) continue;
    copy_center(clusters, c);
    if (!boxes_help) continue;
    const double scale = hartigan ? 1 + 2.0 / clusters.size[c] : 1;
    blocks.flag_near(clusters.center(c), reach_.data(), scale, flags_.data());
    clusters.effort.work += work::kBoxTest * blocks.count;
  }
  take_flags(flags_.data(), static_cast<int>(flags_.size()), unsettled_);
}

void BoxSweep::abandon(const Clusters& clusters, int cluster) {
  clusters.blocks->flag_near(clusters.center(cluster), reach_.data(), 1, flags_.data());
}

bool BoxSweep::assign(Clusters& clusters, const Control& control) {
  list_unsettled(clusters, false);
  Scan found;
  for (std::size_t step = 0; step < unsettled_.size(); ++step) {
    if (stopped_at(step, control)) return false;
    const int b = unsettled_[step];
    scan(clusters, b, false, found);
    for (int i = 0; found.any && i < kLanes && b * kLanes + i < clusters.n; ++i)
      if (found.other[i] < found.own[i]) clusters.relabel(b * kLanes + i, static_cast<int>(found.target[i]));
    flags_[b] = 1;
  }
  return true;
}

void BoxSweep::improve(Clusters& clusters, const Control& control) {
  list_unsettled(clusters, true);
  std::fill(clusters.moved.begin(), clusters.moved.end(), 0);
  Scan found;
  for (std::size_t step = 0; step < unsettled_.size() && !stopped_at(step, control); ++step) {
    const int b = unsettled_[step];
    scan(clusters, b, true, found);
    for (int i = 0; found.any && i < kLanes && b * kLanes + i < clusters.n; ++i) {
      const int slot = b * kLanes + i;
      const int from = clusters.label[slot];
      if (!(found.other[i] < found.own[i]) || !clusters.try_move(slot, static_cast<int>(found.target[i])))
        continue;
      copy_center(clusters, from);
      copy_center(clusters, clusters.label[slot]);
    }
  }
}

}  // namespace mssc
