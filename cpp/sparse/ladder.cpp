#include "sparse/ladder.h"

#include <numeric>

#include "base/parallel.h"
#include "sparse/eigenpairs.h"
#include "sparse/tuning.h"

namespace mssc::sparse {
namespace {

constexpr double kBytesPerEntry = 36;  // a block's two copies, one of which grows by doubling

std::vector<int> heavy_rows(const Rows& rows) {
  const auto mass = [&](int i) { return rows.w[i] * rows.squares[i]; };
  const double total = std::inner_product(rows.w.begin(), rows.w.end(), rows.squares.begin(), 0.0);
  std::vector<int> heavy;
  for (int i = 0; i < rows.n; ++i)
    if (mass(i) > tuning::kHeavyRow * total / rows.n) heavy.push_back(i);
  std::ranges::stable_sort(heavy, std::greater(), mass);
  return heavy;
}

}  // namespace

Ladder::Ladder(const Rows& rows, int k, const Settings& settings, const Control& control)
    : rows_(rows),
      k_(k),
      settings_(settings),
      control_(control),
      rank_(std::min(
          {k - 1, tuning::kMostVectors, std::max(tuning::kUsualVectors, tuning::kMostNumbers / rows.n)})),
      heavy_(heavy_rows(rows)) {
  std::vector<double> filled(rows.x.width);
  for (int t : rows.x.column) row_pairs_ += ++filled[t];
  for (int i = 0; i < rows.n; ++i) column_pairs_ += std::pow(rows.x.start[i + 1] - rows.x.start[i], 2) / 2;
  if (rows.x.value.empty()) blocks_ = 0;
  if (k == 1 || blocks_ == 0) return;
  const int first =
      std::clamp(tuning::kFirstRowsPerCluster * k, tuning::kFirstBlock, tuning::kLargestFirstBlock);
  while (rows.n / blocks_ > first) blocks_ *= 2;
  // Under a tight memory limit, smaller blocks are better than none.
  while (obstacle(next()) && rows.n / blocks_ > tuning::kFirstRowsPerCluster * k) blocks_ *= 2;
}

double Ladder::block_work(int side, double entries, double pairs) const {
  const double products = 2 * entries * blocks_for(rank_ + tuning::kGuardVectors) * tuning::kUsualProducts;
  return std::pow(side, 3) / tuning::kCubesPerStep + pairs + products;
}

Ladder::Plan Ladder::on_rows(int blocks) const {
  const int own = (rows_.n + blocks - 1) / blocks;
  const int shared =
      blocks == 1 ? 0 : static_cast<int>(lesser<double>(heavy_.size(), tuning::kMostShared * own));
  const int side = own + shared;
  const double share = 1.0 * side / rows_.n;
  return {blocks, shared, side, false,
          blocks * block_work(side, share * rows_.x.entries(), share * share * row_pairs_)};
}

Ladder::Plan Ladder::on_columns() const {
  const int side = rows_.x.width;
  return {1, 0, side, true, block_work(side, rows_.x.entries(), column_pairs_)};
}

Ladder::Plan Ladder::next() const {
  const Plan rung = on_rows(blocks_);
  const Plan whole = on_columns();
  const double dearest = (blocks_ > 1 ? tuning::kShortcut : 1) * rung.work;
  return whole.work <= dearest && !obstacle(whole) ? whole : rung;
}

// Of one block.
double Ladder::bytes(const Plan& plan) const {
  const double entries = rows_.x.entries() * (plan.on_columns ? 1 : 1.0 * plan.side / rows_.n);
  const double depth = plan.on_columns ? rows_.n : std::min<double>(entries, rows_.x.width);
  const double iteration = (5.0 * plan.side + depth) * padded(rank_ + tuning::kGuardVectors);
  const double proof = k_ > 1 ? (1.0 * plan.side + rank_) * plan.side : 0;
  return kBytesPerEntry * entries + sizeof(double) * std::max(iteration, proof);
}

// Beside the evidence of two rungs, and a copy of one on its way out.
double Ladder::spare_memory() const {
  return static_cast<double>(settings_.memory_limit) - 3.0 * sizeof(double) * rows_.n * (rank_ + 1);
}

std::optional<Ending> Ladder::obstacle(const Plan& plan) const {
  const double budget = tuning::kLadderBudget + tuning::kLadderBudgetPerRow * rows_.n;
  if (k_ > 1 && plan.side > tuning::kMostSide) return Ending::kGaveUp;
  if (bytes(plan) > spare_memory()) return Ending::kMemoryLimit;
  if (k_ > 1 && work_ > 0 && work_ + plan.work > budget * tuning::budget_factor(settings_.work_limit))
    return Ending::kWorkLimit;
  return {};
}

std::optional<Ending> Ladder::ending() const { return blocks_ == 0 ? Ending::kGaveUp : obstacle(next()); }

std::vector<int> Ladder::deal(const Plan& plan, const Labels& labels) const {
  std::vector<int> blocks(rows_.n);
  for (int i = 0; i < plan.shared; ++i) blocks[heavy_[i]] = -1;
  std::vector<int> order(rows_.n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return labels[i]; });
  int dealt = 0;
  for (int i : order)
    if (blocks[i] == 0) blocks[i] = dealt++ % plan.blocks;
  return blocks;
}

// Lowers the largest eigenvalues to the last of them, and tries ceilings from just above that.
double Ladder::prove(const Gram& gram, int block, int threads, double& ceiling,
                     std::span<double> vectors) const {
  if (k_ == 1) return gram.prove(k_, vectors, ceiling = 0, threads, control_).value_or(0);
  if (gram.side() < k_) return 0;
  const Eigenpairs pairs = largest_eigenpairs(gram, rank_, k_, Random(settings_.seed, block), control_);
  if (pairs.values.empty()) return 0;
  const double level = positive(pairs.values.back());
  for (std::size_t i = 0; i < vectors.size(); ++i)
    vectors[i] = pairs.vectors[i] * std::sqrt(positive(pairs.values[i % rank_] - level));
  double margin = pairs.residual + gram.doubt();
  for (int attempt = 0; attempt < tuning::kAttempts && !control_.stopped(); ++attempt) {
    if ((k_ - 1) * (level + margin) >= gram.scatter()) break;
    if (const auto bound = gram.prove(k_, vectors, level + margin, threads, control_)) {
      ceiling = level + margin;
      return *bound;
    }
    margin = tuning::kWidening * std::max(margin, tuning::kLoss * gram.scatter() / k_);
  }
  return 0;
}

Rung Ladder::climb(const Labels& labels) {
  const Plan plan = next();
  work_ += plan.work;
  blocks_ = plan.blocks / 2;
  Rung rung{.ceilings = std::vector(plan.blocks, kInfinity)};
  if (plan.on_columns) {
    rung.vectors.resize(static_cast<std::size_t>(plan.side) * rank_);
    rung.bound =
        prove(Gram::of_columns(rows_.x, rows_.w), 0, settings_.threads, rung.ceilings[0], rung.vectors);
    return rung;
  }

  rung.blocks = deal(plan, labels);
  std::vector<std::vector<int>> members(plan.blocks);
  for (int i = 0; i < rows_.n; ++i) {
    if (rung.blocks[i] >= 0) members[rung.blocks[i]].push_back(i);
    if (rung.blocks[i] < 0)
      for (std::vector<int>& block : members) block.push_back(i);
  }
  std::vector<std::size_t> first{0};  // of each block's vectors
  for (const std::vector<int>& block : members) first.push_back(first.back() + block.size() * rank_);
  rung.vectors.resize(first.back());

  const bool solo = plan.side > tuning::kSoloSide || plan.blocks == 1;
  const int at_once =
      solo ? 1 : static_cast<int>(lesser<double>(settings_.threads, spare_memory() / bytes(plan)));
  std::vector<double> bounds(plan.blocks);
  parallel_for(plan.blocks, at_once, [&](int b) {
    if (control_.stopped()) return;
    std::vector<double> weights;
    for (int i : members[b]) weights.push_back(rows_.w[i] / (rung.blocks[i] < 0 ? plan.blocks : 1));
    bounds[b] = prove(Gram::of_rows(rows_.x, members[b], weights), b, settings_.threads, rung.ceilings[b],
                      std::span(rung.vectors).subspan(first[b], first[b + 1] - first[b]));
  });
  // For fixed centers the cost is linear in the weights, so the blocks' bounds add up.
  rung.bound = std::accumulate(bounds.begin(), bounds.end(), 0.0) * (1 - rounding(plan.blocks));
  return rung;
}

}  // namespace mssc::sparse
