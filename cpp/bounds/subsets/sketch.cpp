// The points are dealt into small blocks, whose bounds add up. In each, all points get the same gain.
#include "bounds/subsets/sketch.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "bounds/bound.h"
#include "bounds/subsets/neighbours.h"
#include "bounds/subsets/safe_bound.h"
#include "bounds/subsets/tuning.h"
#include "heuristic/coarse.h"
#include "heuristic/nearest.h"

namespace mssc::subsets {
namespace {

double pair_work(const Problem& problem) { return kPairWork + kPairCoordinateWork * problem.points.d; }

// Newton's steps end above the price at which a point gains `wanted`. The gain is convex, and 0 at the price
// 0, so scaling down ends below. Also gives the weights that add to the gains.
void find_prices(const Neighbours& neighbours, double wanted, double start, double (&prices)[kLanes],
                 double (&weight)[kLanes]) {
  std::ranges::fill(prices, start);
  for (int step = 0; step <= kPriceSteps; ++step) {
    double gain[kLanes];
    neighbours.gains(prices, gain, weight);
    for (int i = 0; i < kLanes; ++i)
      prices[i] =
          step < kPriceSteps ? prices[i] - (gain[i] - wanted) / weight[i] : prices[i] * wanted / gain[i];
  }
}

// At the best gain, the clusters that the points would each like to have add up to k.
double best_gain(const Points& block, int k, double cost, double start, const Control& control) {
  const int tiles = std::min(blocks_for(block.n), kSampledTiles), sampled = tiles * kLanes;
  std::vector<double> clusters(kTriedGains);
  const auto gain_at = [&](double step) { return kHighestGain * cost / k * std::exp2(-step); };
  Neighbours neighbours(block);
  for (int tile = 0; tile < tiles && !control.stopped(); ++tile) {
    int rows[kLanes];
    for (int i = 0; i < kLanes; ++i)
      rows[i] = static_cast<int>((tile * kLanes + i + 0.5) * block.n / sampled);
    neighbours.measure(rows);
    for (int step = 0; step < kTriedGains; ++step) {
      double prices[kLanes], weight[kLanes];
      find_prices(neighbours, gain_at(step), start, prices, weight);
      for (int i = 0; i < kLanes; ++i) clusters[step] += block.w[rows[i]] / weight[i] * block.n / sampled;
    }
  }
  return gain_at(std::ranges::count_if(clusters, [&](double count) { return count < k; }) - 0.5);
}

int sketch_block(const Problem& problem) {
  const double affordable = kFreeSketch / problem.points.n / pair_work(problem);
  return static_cast<int>(std::max({1.0 * kLeastBlock, 1.0 * kBlockPerCluster * problem.k, affordable}));
}

}  // namespace

double sketch_work(const Problem& problem, double points) {
  const double pairs =
      std::min<double>(points, sketch_block(problem)) * (points + kSampledTiles * kLanes * kTriedGains);
  return points * kSketchedPointWork + pairs * pair_work(problem);
}

Part sketch(const Stock& stock, const Control& control, int threads) {
  const Problem& problem = stock.problem;
  const int n = stock.size(), k = problem.k, count = (n - 1) / sketch_block(problem) + 1;
  Labels labels;
  for (int i : stock.part.points) labels.push_back(stock.best.labels[i]);
  // Dealt in this order, each block resembles the whole.
  const std::vector<int> places = rows_by_cell(labels, k, threads);
  const auto block_at = [&](int b) {
    Points block{0, problem.points.d, {}, {}};
    for (int j = b; j < n; j += count)
      append(block, problem.points.row(stock.part.points[places[j]]), stock.weight[places[j]]);
    return block;
  };
  const double start = stock.cost / stock.total_weight;
  const double gain = best_gain(block_at(0), k, stock.cost / count, start, control);
  const Pricer guess = [&](const Neighbours& neighbours, double (&prices)[kLanes]) {
    double weight[kLanes];
    find_prices(neighbours, gain, start, prices, weight);
  };
  std::vector<int> blocks(n);
  std::vector<double> prices(n);
  const double sum = parallel_sum(count, 1 + count / kSketchTasks, threads, [&](int begin, int end) {
    double own = 0;
    for (int b = begin; b < end; ++b) {
      std::vector<double> found((n - 1 - b) / count + 1);
      if (!control.stopped()) own += bound_by_neighbours(block_at(b), k, guess, found, control);
      for (int j = b; j < n; j += count) {
        blocks[places[j]] = b;
        prices[places[j]] = found[j / count];
      }
    }
    return own;
  });
  Part part = stock.part;
  part.bound = sum * (1 - rounding(count + 2.0));
  Evidence evidence{kSketchKind};
  evidence.arrays["blocks"] = std::move(blocks);
  evidence.arrays["prices"] = std::move(prices);
  part.proof.claims.push_back({0, part.bound, std::make_shared<Evidence>(std::move(evidence))});
  return part;
}

namespace {

// Where the heuristic will take long, and the spectral bound is 0.
Worth worth_early(const Survey& survey, bool) {
  const auto& [problem, settings, spectrum, upper] = survey;
  const bool wanted = settings.scope == "whole" && settings.node_limit > 0 && settings.method == "auto";
  const bool slow = problem.points.n * work_to_place(problem.points.d, problem.k) > kLongPass;
  return {wanted && slow && problem.k > problem.points.d ? kInfinity : 0};
}

Outcome sketch_early(NodeTask& task) {
  const Problem& problem = task.problem();
  const int n = problem.points.n;
  Part whole{std::vector<int>(n), std::vector<int>(n, kWholeShare), {}, 0};
  std::iota(whole.points.begin(), whole.points.end(), 0);
  const Stock stock(problem, *task.incumbent.best(), std::move(whole));
  const Parts parts{std::make_shared<const Part>(sketch(stock, task.control, task.threads))};
  task.prove(safe_bound(n, parts), {"subsets", {}, parts});
  return {.gave_up = true};
}

}  // namespace
}  // namespace mssc::subsets

const mssc::Bound mssc::kSketchBound{
    .name = "subsets",
    .stage = Stage::kBeforePopulation,
    .supports = kCannotLinks | kLimits,  // by ignoring them
    .worth = subsets::worth_early,
    .prepare = [](const Survey&) { return in_one_step(subsets::sketch_early); }};
