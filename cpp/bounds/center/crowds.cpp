#include "bounds/center/crowds.h"

#include <numeric>

#include "base/parallel.h"

namespace mssc {
namespace {

MSSC_KERNEL void add_overlaps(const std::vector<Crowd>& crowds, int g,
                              const std::vector<std::vector<Pair>>& by_block, Skyline& gram) {
  const float* own = crowds[g].slopes.data();
  for (int b : crowds[g].blocks) {
    for (auto [h, first] : by_block[b]) {
      if (h > g) break;
      const float* other = &crowds[h].slopes[first];
      float products[kLanes];
      MSSC_LANES(i) products[i] = own[i] * other[i];
      gram(g, h) += lane_sum(products);
    }
    own += kLanes;
  }
}

MSSC_KERNEL double product(const Crowd& crowd, const float* vector) {
  float sums[kLanes] = {};
  const float* slopes = crowd.slopes.data();
  for (int b : crowd.blocks) {
    MSSC_LANES(i) sums[i] += slopes[i] * vector[b * kLanes + i];
    slopes += kLanes;
  }
  return lane_sum(sums);
}

MSSC_KERNEL void subtract(const Crowd& crowd, float weight, float* __restrict vector) {
  const float* slopes = crowd.slopes.data();
  for (int b : crowd.blocks) {
    MSSC_LANES(i) vector[b * kLanes + i] -= weight * slopes[i];
    slopes += kLanes;
  }
}

}  // namespace

void Crowd::add_slope(int variable, float slope) {
  if (slope == 0) return;
  if (blocks.empty() || blocks.back() != variable / kLanes) {
    blocks.push_back(variable / kLanes);
    slopes.resize(slopes.size() + kLanes);
  }
  slopes.end()[variable % kLanes - kLanes] += slope;
}

// A column joins the nearest crowd whose first column is in reach and pays the same rents.
std::vector<Crowd> find_crowds(const Dual& dual) {
  std::vector<std::pair<double, int>> support;
  for (int j = 0; j < std::ssize(dual.pool); ++j)
    if (dual.pool[j].share > 0) support.emplace_back(dual.pool[j].center[0], j);
  std::ranges::sort(support);
  const int d = dual.blocks.d;
  std::vector<Crowd> crowds;
  Centers leaders;
  for (auto [first, j] : support) {
    const Column& column = dual.pool[j];
    double least = kCrowdRadius * kCrowdRadius * column.gain / (column.weight + kUnderflow);
    std::size_t nearest = crowds.size();
    for (std::size_t g = crowds.size(); g-- > 0;) {
      const double* leader = &leaders[g * d];
      if (!((first - leader[0]) * (first - leader[0]) < least)) break;
      const double distance = squared_distance(column.center.data(), leader, d);
      const auto divides = [&](const Region& each) {
        return each.holds(leader) != each.holds(column.center.data());
      };
      if (!(distance < least) || std::ranges::any_of(dual.regions, divides)) continue;
      least = distance;
      nearest = g;
    }
    if (nearest == crowds.size()) {
      crowds.emplace_back();
      leaders.insert(leaders.end(), column.center.begin(), column.center.end());
    }
    crowds[nearest].columns.push_back(j);
  }
  return crowds;
}

std::vector<std::vector<Pair>> crowds_by_block(const std::vector<Crowd>& crowds, int blocks) {
  std::vector<std::vector<Pair>> by_block(blocks);
  for (int g = 0; g < std::ssize(crowds); ++g)
    for (int at = 0; at < std::ssize(crowds[g].blocks); ++at)
      by_block[crowds[g].blocks[at]].push_back({g, at * kLanes});
  return by_block;
}

std::optional<CrowdMetric> CrowdMetric::make(std::vector<Crowd> crowds, int blocks, double stiffness,
                                             double most_work, int threads) {
  const int count = static_cast<int>(crowds.size());
  const auto by_block = crowds_by_block(crowds, blocks);
  std::vector<int> firsts(count);
  double work = 0;
  for (int g = 0; g < count; ++g) {
    firsts[g] = g;
    for (int b : crowds[g].blocks) {
      firsts[g] = std::min(firsts[g], by_block[b][0].a);
      work += kLanes / 2.0 * by_block[b].size();
    }
    work += 0.5 * (g - firsts[g]) * (g - firsts[g]);
  }
  if (count == 0 || work > most_work) return {};
  Skyline gram(std::move(firsts));
  parallel_for(count, threads_for(work, threads), [&](int g) {
    gram(g, g) = 1 / (stiffness * crowds[g].columns.size());
    add_overlaps(crowds, g, by_block, gram);
  });
  CrowdMetric metric(std::move(crowds), std::move(gram), threads);
  metric.work_ = work;
  return metric;
}

CrowdMetric::CrowdMetric(std::vector<Crowd> crowds, Skyline gram, int threads)
    : crowds_(std::move(crowds)), factor_(std::move(gram)), level_(crowds_.size(), 1) {
  for (const Crowd& crowd : crowds_) entries_ += crowd.slopes.size();
  threads_ = threads_for(entries_, threads);
  factor_.factorise();
  factor_.solve(level_.data());
  const double sum = std::accumulate(level_.begin(), level_.end(), 0.0);
  for (double& each : level_) each /= sum;
}

std::vector<double> CrowdMetric::products(const float* vector) const {
  std::vector<double> result(crowds_.size());
  const int count = static_cast<int>(crowds_.size());
  parallel_ranges(count, threads_ > 1 ? 1 : count, threads_, [&](int begin, int end) {
    for (int g = begin; g < end; ++g) result[g] = product(crowds_[g], vector);
  });
  work_ += entries_ + 4.0 * factor_.entries();
  return result;
}

// Woodbury's identity, with weights that add up to 0 for the mean that is taken off.
std::vector<double> CrowdMetric::weights(std::vector<double> products) const {
  factor_.solve(products.data());
  const double sum = std::accumulate(products.begin(), products.end(), 0.0);
  for (std::size_t g = 0; g < products.size(); ++g) products[g] -= sum * level_[g];
  return products;
}

void CrowdMetric::solve(float* vector) const {
  const std::vector<double> amounts = weights(products(vector));
  for (std::size_t g = 0; g < amounts.size(); ++g)
    subtract(crowds_[g], static_cast<float>(amounts[g]), vector);
}

double CrowdMetric::discount(const float* vector) const {
  const std::vector<double> along = products(vector);
  return std::inner_product(along.begin(), along.end(), weights(along).begin(), 0.0);
}

}  // namespace mssc
