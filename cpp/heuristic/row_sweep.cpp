#include "heuristic/row_sweep.h"

#include "base/parallel.h"
#include "heuristic/tuning.h"

namespace mssc {

RowSweep::RowSweep(const Clusters& clusters)
    : before_(clusters.centers),
      travelled_(clusters.k),
      horizon_(clusters.k),
      runner_up_(clusters.n),
      due_(clusters.n, -kInfinity) {}

void RowSweep::schedule(int row, const NearestTwo& found) {
  runner_up_[row] = found.second;
  due_[row] = found.margin + travelled_[found.first] + travelled_[found.second];
}

bool RowSweep::assign(Clusters& clusters, const Control& control) {
  before_ = clusters.centers;
  std::fill(travelled_.begin(), travelled_.end(), 0.0);
  watch_passes_ = 0;
  return for_each_nearest(clusters.problem->points, clusters.centers, control, clusters.effort,
                          [&](int row, const NearestTwo& found) {
                            if (found.first != clusters.label[row]) clusters.relabel(row, found.first);
                            schedule(row, found);
                          });
}

void RowSweep::unsettle(int row) {
  due_[row] = -kInfinity;
  watch_passes_ = 0;
}

void RowSweep::unsettle_all() {
  std::fill(due_.begin(), due_.end(), -kInfinity);
  watch_passes_ = 0;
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
    horizon_[c] = travelled_[c] + tuning::kWatchSteps * (step[c] + mean_step);
  watch_passes_ = tuning::kWatchPasses;
  list_watched(clusters);
}

void RowSweep::list_watched(Clusters& clusters) {
  const int grain = static_cast<int>(tuning::kTaskWork);
  const int* label = clusters.label.data();
  std::vector<int> ends((clusters.n + grain - 1) / grain);
  watched_.resize(clusters.n);
  parallel_ranges(clusters.n, grain, clusters.effort.threads, [&](int begin, int end) {
    int next = begin;
    for (int row = begin; row < end; ++row) {
      watched_[next] = row;
      next += is_due(row, label[row], horizon_);
    }
    ends[begin / grain] = next;
  });
  int count = ends[0];
  for (int part = 1; part < std::ssize(ends); ++part)
    for (int j = part * grain; j < ends[part]; ++j) watched_[count++] = watched_[j];
  watched_.resize(count);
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
  Scratch<int> rows(batch);
  Scratch<NearestTwo> found(batch);
  const int* label = clusters.label.data();
  for (int next = 0; next < watched && !control.stopped();) {
    int count = 0;
    for (; next < watched && count < batch; ++next) {
      const int row = watched_[next];
      rows[count] = row;
      count += is_due(row, label[row], travelled_);
    }
    find_nearest(clusters.problem->points, clusters.centers, std::span(rows).first(count), found.data(),
                 clusters.effort, {label, clusters.weight.data()});
    for (int j = 0; j < count; ++j) {
      const int row = rows[j];
      schedule(row, found[j]);
      if (found[j].first == label[row]) continue;
      clusters.try_move(row, found[j].first);
      if (found[j].first != label[row]) due_[row] = -kInfinity;
    }
  }
}

}  // namespace mssc
