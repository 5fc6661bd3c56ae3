#include "heuristic/row_sweep.h"

#include <cstring>
#include <functional>

#include "base/parallel.h"
#include "heuristic/tuning.h"

namespace mssc {
namespace {

struct Timetable {
  const int *own, *runner_up;
  const double *due, *travel;
};

// Returns the end of what it has kept.
template <class RowAt>
MSSC_KERNEL int* keep_due(Timetable table, int begin, int end, RowAt row_at, int* __restrict kept) {
  const auto [own, runner_up, due, travel] = table;
#pragma GCC unroll 4
  for (int j = begin; j < end; ++j) {
    const int row = row_at(j);
    const bool is_due = due[row] < travel[own[row]] + travel[runner_up[row]];
    *kept = row;
    kept += is_due;
  }
  return kept;
}

}  // namespace

RowSweep::RowSweep(const Clusters& clusters)
    : before_(clusters.centers), travelled_(clusters.k), horizon_(clusters.k) {
  grow(runner_up_, clusters.n, clusters.effort.threads);
  grow(due_, clusters.n, clusters.effort.threads, -kInfinity);
}

void RowSweep::schedule(int row, const NearestTwo& found) {
  runner_up_[row] = found.second;
  due_[row] = found.margin + travelled_[found.first] + travelled_[found.second];
}

bool RowSweep::assign(Clusters& clusters, const Control& control) {
  before_ = clusters.centers;
  std::fill(travelled_.begin(), travelled_.end(), 0.0);
  watch_passes_ = 0;
  std::vector<std::atomic<bool>> changed(clusters.k);
  const auto take = [&](int row, const NearestTwo& found) {
    schedule(row, found);
    if (found.first == clusters.label[row]) return;
    for (int c : {std::exchange(clusters.label[row], found.first), found.first})
      if (!changed[c]) changed[c] = true;
  };
  const bool finished =
      for_each_nearest(clusters.problem->points, clusters.centers, control, clusters.effort, take);
  for (int c = 0; c < clusters.k; ++c) clusters.moved[c] |= changed[c];
  return finished;
}

void RowSweep::unsettle(int row) {
  due_[row] = -kInfinity;
  watch_passes_ = 0;
}

void RowSweep::unsettle_all() {
  std::fill(due_.begin(), due_.end(), -kInfinity);
  watch_passes_ = 0;
}

// Those of row_at(0) to row_at(count - 1) that are due after so much travel, in order.
template <class RowAt>
void RowSweep::list_due(const Clusters& clusters, int count, const RowAt& row_at,
                        const std::vector<double>& travel, Scratch<int>& rows) const {
  constexpr int kGrain = tuning::kTestedRows / 4;
  std::vector<int> ends((count + kGrain - 1) / kGrain);
  rows.resize(count);
  parallel_ranges(count, kGrain, count > 2 * kGrain ? clusters.effort.threads : 1, [&](int begin, int end) {
    const int* last = keep_due({clusters.label.data(), runner_up_.data(), due_.data(), travel.data()}, begin,
                               end, row_at, &rows[begin]);
    ends[begin / kGrain] = static_cast<int>(last - rows.data());
  });
  int kept = 0;
  for (int part = 0; part < std::ssize(ends); ++part) {
    const int length = ends[part] - part * kGrain;
    std::memmove(rows.data() + kept, rows.data() + part * kGrain, length * sizeof(int));
    kept += length;
  }
  rows.resize(kept);
}

void RowSweep::charge_travel(Clusters& clusters) {
  const std::size_t d = clusters.d;
  const double share = std::pow(static_cast<double>(d), -tuning::kTravelPower);
  std::vector<double> step(clusters.k);
  double mean_step = 0;
  for (int c = 0; c < clusters.k; ++c) {
    step[c] = share * std::sqrt(squared_distance(clusters.center(c), &before_[c * d], clusters.d));
    mean_step += step[c] / clusters.k;
    travelled_[c] += step[c];
    if (travelled_[c] > horizon_[c]) watch_passes_ = 0;
  }
  before_ = clusters.centers;
  clusters.effort.work += clusters.k * work::visit(clusters.d);
  if (watch_passes_-- > 0) return;
  for (int c = 0; c < clusters.k; ++c)
    horizon_[c] = travelled_[c] + foresight_ * tuning::kWatchSteps * (step[c] + mean_step);
  list_due(clusters, clusters.n, std::identity(), horizon_, watched_);
  const double watched = 1.0 * watched_.size() / clusters.n;
  if (watched < tuning::kFewWatched) foresight_ = std::min(2 * foresight_, tuning::kMostForesight);
  if (watched > 3 * tuning::kFewWatched) foresight_ = 1;
  watch_passes_ = foresight_ * tuning::kWatchPasses;
  clusters.effort.work += work::kDueTest * clusters.n;
}

void RowSweep::improve(Clusters& clusters, const Control& control) {
  charge_travel(clusters);
  std::fill(clusters.moved.begin(), clusters.moved.end(), 0);
  const int watched = static_cast<int>(watched_.size());
  clusters.effort.work += work::kWatchedTest * watched;

  // The threads look for moves in a batch of rows. The moves are then checked and made one by one.
  const int batch =
      std::min(clusters.n / tuning::kLeastBatches + kLanes, rows_at_once(clusters.d, clusters.k));
  Scratch<int> due;
  list_due(clusters, watched, [rows = watched_.data()](int j) { return rows[j]; }, travelled_, due);
  Scratch<int> targets(batch);
  const int* label = clusters.label.data();
  for (std::size_t first = 0; first < due.size() && !control.stopped(); first += batch) {
    const auto rows = std::span(due).subspan(first, std::min<std::size_t>(batch, due.size() - first));
    const int count = static_cast<int>(rows.size());
    share_ranking(count, clusters.d, clusters.k, clusters.effort, [&](int begin, int end) {
      Scratch<NearestTwo> found(end - begin);
      rank_centers(clusters.problem->points, clusters.centers, rows.subspan(begin, end - begin),
                   {label, clusters.weight.data()}, found.data());
      for (int j = begin; j < end; ++j) {
        const NearestTwo& own = found[j - begin];
        schedule(rows[j], own);
        targets[j] = own.first == label[rows[j]] ? -1 : own.first;
      }
    });
    for (int j = 0; j < count; ++j) {
      if (targets[j] < 0) continue;
      clusters.try_move(rows[j], targets[j]);
      if (targets[j] != label[rows[j]]) due_[rows[j]] = -kInfinity;
    }
  }
}

}  // namespace mssc
