#include "heuristic/limited/border.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/parallel.h"
#include "base/random.h"
#include "heuristic/limited/tuning.h"
#include "heuristic/nearest.h"
#include "heuristic/tiles.h"
#include "heuristic/tuning.h"

namespace mssc::limited {
namespace {

using tuning::kRanked;

// A point's least costs with the prices, in order. Each carries its bin in its last bits, or is kFar.
struct Ranking {
  double key[kRanked];
};

std::uint64_t index_bits(const Bins& bins) {
  return std::bit_ceil(static_cast<std::uint64_t>(bins.count)) - 1;
}

// Each point scrambles those bits in its own way, so that equal points spread over bins that tie.
std::uint64_t scramble(int point) { return (point * 0x9e3779b97f4a7c15ULL) >> 33; }

MSSC_INLINE void rank_bin(const Bins& bins, const Prices& prices, int bin, const double* loads,
                          const std::uint64_t* scrambles, double (&values)[kLanes],
                          double (&best)[kRanked][kLanes]) {
  const std::uint64_t mask = ~index_bits(bins);
  for (int r = 0; r < bins.columns; ++r)
    if (const double price = prices[bin * bins.columns + r]; price != 0)
      MSSC_LANES(i) values[i] += price * loads[r * kLanes + i];
  MSSC_LANES(i) {
    const auto bits = std::bit_cast<std::uint64_t>(lesser(values[i] + kUnderflow, kFar / 2));
    values[i] = std::bit_cast<double>((bits & mask) | ((scrambles[i] ^ bin) & ~mask));
  }
#pragma GCC unroll 4
  for (int j = 0; j < kRanked; ++j) MSSC_LANES(i) {
      const double held = best[j][i];
      best[j][i] = lesser(held, values[i]);
      values[i] = greater(held, values[i]);
    }
}

MSSC_KERNEL void rank_bins(const Bins& bins, const Centers& centers, const Prices& prices, int begin, int end,
                           Ranking* found) {
  const Points& points = bins.problem.points;
  const std::size_t d = points.d;
  Scratch<double> tile((d + bins.columns) * kLanes);
  double* loads = tile.data() + d * kLanes;
  for (; begin < end; begin += kLanes) {
    const double *x[kLanes], *load[kLanes];
    double w[kLanes], out[kLanes], best[kRanked][kLanes];
    std::uint64_t scrambles[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      const int row = lesser(begin + i, end - 1);
      x[i] = points.row(row);
      load[i] = bins.load(row);
      w[i] = points.w[row];
      scrambles[i] = scramble(row);
      out[i] = bins.standing(row) == Standing::kOpen ? bins.out_cost(row) : kFar;
    }
    transpose(x, d, tile.data());
    transpose(load, bins.columns, loads);
    for (auto& keys : best) MSSC_LANES(i) keys[i] = kFar;
    for (int group = 0; group < bins.k; group += kTogether) {
      const double* some[kTogether];
      for (int j = 0; j < kTogether; ++j) some[j] = &centers[lesser(group + j, bins.k - 1) * d];
      double sums[kTogether][kLanes] = {};
      add_squares(tile.data(), d, some, sums);
#pragma GCC unroll 4
      for (int j = 0; j < kTogether; ++j) {
        if (group + j >= bins.k) break;
        MSSC_LANES(i) sums[j][i] *= w[i];
        rank_bin(bins, prices, group + j, loads, scrambles, sums[j], best);
      }
    }
    if (bins.count > bins.k) rank_bin(bins, prices, bins.k, loads, scrambles, out, best);
    for (int i = 0; i < lesser(kLanes, end - begin); ++i)
      for (int j = 0; j < kRanked; ++j) found[begin + i].key[j] = best[j][i];
  }
}

bool rank_all(const Bins& bins, const Centers& centers, const Prices& prices, Ranking* found,
              const Control& control, Effort& effort) {
  const Points& points = bins.problem.points;
  const double each =
      work_to_place(points.d, bins.k) + bins.count * (work::kRankedBin + work::kColumn * bins.columns);
  const int grain = padded(1 + static_cast<int>(mssc::tuning::kBatchWork / 4 / each));
  parallel_ranges(points.n, grain, effort.threads, [&](int begin, int end) {
    if (!control.stopped()) rank_bins(bins, centers, prices, begin, end, found);
  });
  effort.work += work::kStep + (each + work::kGathered) * points.n;
  return !control.stopped();
}

// For each bin, the margin below which about this share of its points lie.
template <class Margin>
std::vector<double> thresholds(const Bins& bins, const Labels& labels, double share, const Margin& margin) {
  std::vector<double> found(bins.count, kFar);
  if (share >= 1) return found;
  const int n = bins.problem.points.n, stride = 1 + n / bins.count / tuning::kMarginSample;
  std::vector<std::vector<double>> margins(bins.count);
  for (auto& some : margins) some.reserve(2 * n / stride / bins.count);
  for (int i = 0; i + stride <= n; i += stride) {
    const int drawn = stride == 1 ? i : i + static_cast<int>(mix(i) % stride);
    margins[labels[drawn]].push_back(margin(drawn, 1));
  }
  for (int bin = 0; bin < bins.count; ++bin) {
    std::vector<double>& some = margins[bin];
    const auto place = static_cast<std::ptrdiff_t>(tuning::kLeastBorder + share * std::ssize(some));
    if (place >= std::ssize(some)) continue;
    std::ranges::nth_element(some, some.begin() + place);
    found[bin] = some[place];
  }
  return found;
}

MSSC_KERNEL void measure_options(const Bins& bins, const Centers& centers, const int* rows,
                                 std::span<Option> options) {
  const Points& points = bins.problem.points;
  const std::size_t d = points.d;
  for (Option& option : options) {
    const int i = rows[option.owner];
    option.cost = option.bin == bins.k
                      ? bins.out_cost(i)
                      : points.w[i] * squared_distance(points.row(i), &centers[option.bin * d], points.d);
  }
}

}  // namespace

bool Border::gather(const Bins& bins, const Centers& centers, const Prices& prices, Reach reach,
                    Labels& labels, const Control& control, Effort& effort) {
  const Problem& problem = bins.problem;
  const int n = problem.points.n;
  Scratch<Ranking> ranked(n);
  if (!rank_all(bins, centers, prices, ranked.data(), control, effort)) return false;
  const std::uint64_t mask = index_bits(bins);
  const auto bin_at = [&](int i, int j) {
    return static_cast<int>((std::bit_cast<std::uint64_t>(ranked[i].key[j]) ^ scramble(i)) & mask);
  };
  // A margin is used up by the centers' moves in proportion to the weight, and by the prices' regardless.
  const auto margin = [&](int i, int j) {
    return (ranked[i].key[j] - ranked[i].key[0]) / (problem.points.w[i] / bins.mean_weight + 1);
  };
  if (labels.empty())
    for (int i = 0; i < n; ++i) labels.push_back(bins.standing(i) == Standing::kOut ? bins.k : bin_at(i, 0));
  const std::vector<double> threshold = thresholds(bins, labels, reach.share, margin);

  points.clear();
  options.clear();
  first.assign(1, 0);
  for (int i = 0; i < n; ++i) {
    const int own = labels[i];
    const bool linked = !problem.conflicts.of(i).empty(), content = own == bin_at(i, 0) && !linked;
    if ((content && margin(i, 1) > threshold[own]) || bins.standing(i) == Standing::kOut) continue;
    const auto offer = [&](int bin) {
      const auto is_it = [&](const Option& option) { return option.bin == bin; };
      if (std::none_of(options.begin() + first.back(), options.end(), is_it))
        options.push_back({bin, size(), 0});
    };
    offer(own);
    for (int j = 0; j < kRanked && ranked[i].key[j] < kFar / 4; ++j)
      if (!content || margin(i, j) <= tuning::kFartherOptions * threshold[own]) offer(bin_at(i, j));
    if (reach.wild) {
      const int choices = bins.standing(i) == Standing::kOpen ? bins.count : bins.k;
      // A flow can pass points on from bin to bin. Single moves need more choice.
      const int count = bins.is_flow() ? 1 : tuning::kRanked;
      for (int j = 0; j < count; ++j)
        offer(static_cast<int>((mix(i) % choices + reach.wild * count + j) % choices));
      if (linked && reach.wild > 1)
        for (int bin = 0; bin < std::min<int>(choices, kRanked + problem.conflicts.of(i).size()); ++bin)
          offer(bin);
    }
    points.push_back(i);
    first.push_back(static_cast<int>(options.size()));
  }
  chosen.resize(points.size());
  effort.work += work::kOption * std::ssize(options);
  return true;
}

void Border::measure(const Partition& partition, const Centers& centers, Effort& effort) {
  const int count = static_cast<int>(options.size());
  const double each = mssc::work::visit(partition.bins->problem.points.d);
  const int grain = 1 + static_cast<int>(mssc::tuning::kBatchWork / 4 / each);
  parallel_ranges(count, grain, effort.threads, [&](int begin, int end) {
    measure_options(*partition.bins, centers, points.data(), std::span(options).subspan(begin, end - begin));
  });
  for (int o = 0; o < count; ++o)
    if (options[o].bin == partition.labels[points[options[o].owner]]) chosen[options[o].owner] = o;
  effort.work += work::kStep + each * count;
}

void Border::bar_links(const Partition& partition) {
  const Problem& problem = partition.bins->problem;
  if (problem.conflicts.empty()) return;
  for (int p = 0; p < size(); ++p) {
    const int i = points[p];
    int open = first[p + 1] - first[p];
    // The own bin comes last. Of two points that share it, the first may stay.
    const auto bar = [&](int o) {
      const auto holds = [&](int j) {
        return partition.labels[j] == options[o].bin && (o != chosen[p] || j < i);
      };
      if (open == 1 || options[o].bin == problem.k || std::ranges::none_of(problem.conflicts.of(i), holds))
        return;
      options[o].cost = kInfinity;
      --open;
    };
    for (int o = first[p]; o < first[p + 1]; ++o)
      if (o != chosen[p]) bar(o);
    bar(chosen[p]);
  }
}

int Border::apply(Partition& partition, Effort& effort) const {
  int moved = 0;
  for (int p = 0; p < size(); ++p) {
    if (options[chosen[p]].bin == partition.labels[points[p]]) continue;
    partition.move(points[p], options[chosen[p]].bin, effort);
    ++moved;
  }
  partition.refresh(effort);
  return moved;
}

}  // namespace mssc::limited
