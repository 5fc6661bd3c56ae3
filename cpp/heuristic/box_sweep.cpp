#include "heuristic/box_sweep.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/prefetch.h"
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

// On many points, a scan would wait for these.
MSSC_INLINE void prefetch_block(const Clusters& clusters, int block) {
  const Blocks& blocks = *clusters.blocks;
  prefetch(&clusters.label[block * kLanes]);
  prefetch(&blocks.w[block * kLanes], kLanes);
  prefetch(blocks.block(block), blocks.d * kLanes);
}

// Reads the clock only now and then: it costs as much as a block.
bool stopped_at(std::size_t step, const Control& control) { return step % 256 == 255 && control.stopped(); }

}  // namespace

struct BoxSweep::Scan {
  int target[kLanes];  // for each point of a block: the best cluster if it is not there yet, or -1
  bool any;            // without it, the targets are not set
  double work;
};

BoxSweep::BoxSweep(const Clusters& clusters)
    : columns_(clusters.weight.size() * clusters.d),
      reach_(padded(clusters.blocks->count)),
      moved_before_(clusters.moved),
      flags_(reach_.size()),
      distances_(2 * clusters.weight.size()) {}

// It writes only what belongs to its block. `distances` is room for those from each center to the box.
MSSC_KERNEL void BoxSweep::scan(Clusters& clusters, int block, bool hartigan, double* distances,
                                Scan& found) {
  const Blocks& blocks = *clusters.blocks;
  const int k = clusters.k;
  int* label = &clusters.label[block * kLanes];
  const double* weight = clusters.weight.data();
  const auto changed = [&](int c) { return clusters.moved[c] | moved_before_[c]; };
  double* near = distances;
  double* far = distances + padded(k);
  if (blocks.d <= tuning::kBoxDimensions) {
    box_distances(blocks, block, columns_.data(), padded(k), near, far);
    // Points without a cluster yet start from a near center, which rules out most of the others.
    if (clusters.size[label[0]] == 0)
      std::fill_n(label, kLanes, static_cast<int>(std::min_element(far, far + k) - far));
  } else {
    std::fill_n(near, padded(k), 0.0);
    std::fill_n(far, padded(k), 1e200);
  }
  found.work = work::kBlockScan + work::kBoxTest * padded(k);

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

  // Per unit of weight: the cost of each point where it is, and at the best other cluster.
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
  found.work += work::kBlockScan + k + weighed * (work::kBlockVisit + work::kBlockCoordinate * blocks.d);
  double farthest = 0;
  double gain = 0;
#pragma omp simd reduction(max : farthest, gain)
  for (int i = 0; i < kLanes; ++i) {
    found.target[i] = static_cast<int>(other[i] < own[i] ? target[i] : -1);
    farthest = greater(farthest, own[i]);
    gain = greater(gain, own[i] - other[i]);
  }
  found.any = gain > 0;
  reach_[block] = (found.any ? reach : farthest) * kSlack + kUnderflow;
}

void BoxSweep::copy_center(const Clusters& clusters, int cluster) {
  if (clusters.d > tuning::kBoxDimensions) return;
  for (int t = 0; t < clusters.d; ++t)
    columns_[t * clusters.weight.size() + cluster] = clusters.center(cluster)[t];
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
    if (boxes_help) clusters.effort.work += work::kBoxTest * blocks.count;
  }
  const int flagged = boxes_help ? padded(blocks.count) : 0;
  const int threads = threads_for(4 * work::kBoxTest * flagged * moved, clusters.effort.threads);
  parallel_ranges(flagged, tuning::kFlaggedBlocks, threads, [&](int begin, int end) {
    for (int c = 0; c < clusters.k; ++c) {
      if (!moved_before_[c]) continue;
      const double scale = hartigan ? 1 + 2.0 / clusters.size[c] : 1;
      blocks.flag_near(clusters.center(c), reach_.data(), scale, flags_.data(), begin, end);
    }
  });
  take_flags(flags_.data(), static_cast<int>(flags_.size()), unsettled_);
}

void BoxSweep::abandon(const Clusters& clusters, int cluster) {
  clusters.blocks->flag_near(clusters.center(cluster), reach_.data(), 1, flags_.data());
}

// Calls move(slot, target) for each point of the unsettled blocks that has a better cluster, in order.
template <class Move>
bool BoxSweep::sweep(Clusters& clusters, bool hartigan, const Control& control, const Move& move) {
  const auto take = [&](int block, const Scan& found) {
    clusters.effort.work += found.work;
    for (int i = 0; found.any && i < kLanes && block * kLanes + i < clusters.n; ++i)
      if (found.target[i] >= 0) move(block * kLanes + i, found.target[i]);
  };
  if (clusters.blocks->count < tuning::kSharedBlocks) {
    Scan found;
    for (std::size_t step = 0; step < unsettled_.size(); ++step) {
      if (stopped_at(step, control)) return false;
      scan(clusters, unsettled_[step], hartigan, distances_.data(), found);
      take(unsettled_[step], found);
    }
    return true;
  }
  // The threads scan a batch, whose moves are then checked and made one by one. Its tasks lie all over the
  // space, so that each center moves by small steps, and later batches see them.
  constexpr int kTask = tuning::kBoxTask;
  const int tasks = (static_cast<int>(unsettled_.size()) + kTask - 1) / kTask;
  const int batches = std::max(std::clamp(tasks / tuning::kLeastBoxTasks, 1, tuning::kBoxBatches),
                               tasks / tuning::kMostBoxTasks);
  Scratch<Scan> found((tasks + batches - 1) / batches * kTask);
  for (int batch = 0; batch < batches; ++batch) {
    if (control.stopped()) return false;
    const auto for_each_block = [&](int task, const auto& body) {
      const std::size_t first = (task * batches + batch) * kTask;
      for (std::size_t j = first; j < std::min(first + kTask, unsettled_.size()); ++j)
        body(j, found[task * kTask + j - first]);
    };
    const int count = (tasks - batch + batches - 1) / batches;
    parallel_for(count, count < tuning::kLeastBoxTasks ? 1 : clusters.effort.threads, [&](int task) {
      Scratch<double> distances(distances_.size());
      for_each_block(task, [&](std::size_t j, Scan& own) {
        if (j + 1 < unsettled_.size()) prefetch_block(clusters, unsettled_[j + 1]);
        scan(clusters, unsettled_[j], hartigan, distances.data(), own);
      });
    });
    for (int task = 0; task < count; ++task)
      for_each_block(task, [&](std::size_t j, const Scan& own) { take(unsettled_[j], own); });
  }
  return true;
}

bool BoxSweep::assign(Clusters& clusters, const Control& control) {
  list_unsettled(clusters, false);
  for (int block : unsettled_) flags_[block] = 1;
  return sweep(clusters, false, control, [&](int slot, int target) { clusters.relabel(slot, target); });
}

void BoxSweep::improve(Clusters& clusters, const Control& control) {
  list_unsettled(clusters, true);
  std::fill(clusters.moved.begin(), clusters.moved.end(), 0);
  sweep(clusters, true, control, [&](int slot, int target) {
    const int from = clusters.label[slot];
    if (!clusters.try_move(slot, target)) return;
    copy_center(clusters, from);
    copy_center(clusters, clusters.label[slot]);
  });
}

}  // namespace mssc
