// Each run crosses the middle of one block in a binary division of the points. Its cost is put together from
// two runs that grow away from that middle, so no sum ever cancels.
#include "checker/line.h"

#include <bit>
#include <vector>

#include "base/parallel.h"
#include "base/simd.h"
#include "checker/checks.h"
#include "checker/sum.h"
#include "checker/tuning.h"

namespace mssc::checker {
namespace {

struct Run {
  double cost;
  double mean;       // its distance from the middle
  double lightness;  // 1 / weight
};

double joining(const Run& a, const Run& b) {
  return (a.mean + b.mean) * (a.mean + b.mean) / (a.lightness + b.lightness);
}

// Takes points at growing distances from the middle. Only non-negative terms are added.
class Growth {
 public:
  Growth(double middle, double first) : middle_(middle), last_(first) {}

  Run add(double x, double weight) {
    pull_.add(weight_.value() * std::abs(x - last_));
    weight_.add(weight);
    moment_.add(weight * std::abs(x - middle_));
    const double lightness = 1 / weight_.value();
    cost_.add(pull_.value() * lightness_ * pull_.value() * (weight * lightness));
    last_ = x;
    lightness_ = lightness;
    return {cost_.value(), moment_.value() * lightness, lightness};
  }

 private:
  double middle_, last_, lightness_ = 0;
  Sum weight_, pull_, moment_, cost_;
};

struct Block {
  int middle() const { return begin + (end - begin) / 2; }
  int begin, end;
};

class Crossings {
 public:
  Crossings(const double* x, const double* weights, const double* f, const Control& control)
      : x_(x), weights_(weights), f_(f), control_(control) {}

  // The greatest of `known` and the excesses of the runs across the middle. None that costs over `budget`
  // exceeds `known`.
  MSSC_KERNEL double excess(Block block, double known, double budget) {
    const int middle = block.middle();
    starts_.clear();
    ends_.clear();
    Growth left(x_[middle], x_[middle - 1]), right(x_[middle], x_[middle]);
    for (int i = middle - 1; i >= block.begin; --i) {
      const Run run = left.add(x_[i], weights_[i]);
      if (run.cost > budget) break;
      starts_.push_back({run.cost + f_[i], run.mean, run.lightness});
    }
    // So each end has a start at a modest cost, and the rounding of the dear ones cannot mislead the search.
    for (int j = middle; j < block.end; ++j) {
      const Run run = right.add(x_[j], weights_[j]);
      if (run.cost + joining(starts_[0], run) > budget) break;
      ends_.push_back({run.cost - f_[j + 1], run.mean, run.lightness});
    }
    if (ends_.empty()) return known;
    keep_hopeful(starts_, ends_, known);
    keep_hopeful(ends_, starts_, known);
    return greater(known, -least(ends_, starts_));
  }

 private:
  // Drops the runs that would fall short even if joining were free. The first one stays.
  static void keep_hopeful(std::vector<Run>& runs, const std::vector<Run>& others, double known) {
    const double limit = -known - std::ranges::min(others, {}, &Run::cost).cost;
    const auto hopeless = [&](const Run& run) { return run.cost > limit; };
    runs.erase(std::remove_if(runs.begin() + 1, runs.end(), hopeless), runs.end());
  }

  // Costs are Monge: a farther end has a nearer best start. So the middle end's best start splits the rest.
  double least(std::span<const Run> ends, std::span<const Run> starts) const {
    if (ends.empty() || control_.interrupted()) return kInfinity;
    const std::size_t half = ends.size() / 2;
    std::size_t best = 0;
    double lowest = kInfinity;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const double cost = starts[i].cost + joining(starts[i], ends[half]);
      best = cost < lowest ? i : best;
      lowest = lesser(cost, lowest);
    }
    const double nearer = least(ends.first(half), starts.subspan(best));
    const double farther = least(ends.subspan(half + 1), starts.first(best + 1));
    return lesser(lowest + ends[half].cost, lesser(nearer, farther));
  }

  const double *x_, *weights_, *f_;
  const Control& control_;
  std::vector<Run> starts_, ends_;  // with the potentials in their costs
};

}  // namespace

double greatest_excess(std::span<const double> x, std::span<const double> weights, std::span<const double> f,
                       int threads, const Control& control) {
  require(!x.empty() && weights.size() == x.size() && f.size() == x.size() + 1,
          "it needs a potential for each end of a run");
  require(x.size() < kMostEntries, "it is too large");
  require_within(x, -kLargestDatum, kLargestDatum);
  require_within(weights, kTiny, kLargestDatum);
  require_within(f, -kLargestMultiplier, kLargestMultiplier);
  require(std::ranges::is_sorted(x), "its points must ascend");
  const int m = static_cast<int>(x.size());
  double greatest = 0, size = std::abs(f[0]);
  for (int i = 0; i < m; ++i) {
    greatest = greater(greatest, f[i + 1] - f[i]);
    size = greater(size, std::abs(f[i + 1]));
  }

  // A level knows only what the levels before it found, so the threads change nothing.
  for (std::vector<Block> blocks{{0, m}}; !blocks.empty() && !control.stopped();) {
    const int count = static_cast<int>(blocks.size());
    const int grain = 1 + tuning::kPointsAtOnce / (blocks[0].end - blocks[0].begin);
    std::vector<double> found(count, -1);  // stays negative if f rises too little in the whole block
    parallel_ranges(count, grain, threads, [&](int first, int last) {
      Crossings crossings(x.data(), weights.data(), f.data(), control);
      for (int b = first; b < last; ++b) {
        const auto [begin, end] = blocks[b];
        const auto [low, high] = std::ranges::minmax(f.subspan(begin, end - begin + 1));
        if (end - begin > 1 && high - low > greatest)
          found[b] = crossings.excess(blocks[b], greatest, high - low - greatest);
      }
    });
    std::vector<Block> halves;
    for (int b = 0; b < count; ++b) {
      if (found[b] < 0) continue;
      greatest = greater(greatest, found[b]);
      halves.push_back({blocks[b].begin, blocks[b].middle()});
      halves.push_back({blocks[b].middle(), blocks[b].end});
    }
    blocks = std::move(halves);
  }
  // A start that can win is off by at most 300 roundings of `size`, and each halving of the ends may lose
  // two.
  const double halvings = static_cast<double>(std::bit_width(x.size() - 1));
  return control.stopped() ? kInfinity : greatest + error_of(600 * (halvings + 1)) * size;
}

}  // namespace mssc::checker
