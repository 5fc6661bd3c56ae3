#include "bounds/subsets/sharing.h"

#include <algorithm>
#include <numeric>

#include "bounds/subsets/tuning.h"

namespace mssc::subsets {
namespace {

// For each place, how near the point is to changing cluster: what moving both centers would save, over what
// the move costs at fixed centers.
MSSC_KERNEL std::vector<double> readiness(const Stock& stock) {
  const Points& points = stock.problem.points;
  std::vector<double> result(stock.size());
  for (int place = 0; place < stock.size(); ++place) {
    const int i = stock.part.points[place], own = stock.best.labels[i];
    const double near = stock.distance[place];
    if (own == stock.problem.k) continue;
    for (int c = 0; c < stock.problem.k; ++c) {
      if (c == own || stock.cluster_weight[c] == 0) continue;
      const double far =
          squared_distance(points.row(i), &stock.best.centers[std::size_t(c) * points.d], points.d);
      const double saved =
          stock.weight[place] * (near / stock.cluster_weight[own] + far / stock.cluster_weight[c]);
      result[place] = std::max(result[place], saved / (std::abs(far - near) + 1e-9 * far + kUnderflow));
    }
  }
  return result;
}

}  // namespace

double outlier_price(const Problem& problem, const Clustering& best) {
  const Points& points = problem.points;
  const auto& outliers = problem.outliers;
  const int k = problem.k;
  if (outliers.empty()) return 0;
  double dearest_kept = 0, cheapest_out = kInfinity;
  for (int i = 0; i < points.n; ++i) {
    const auto rate = [&](int c) {
      const double distance =
          squared_distance(points.row(i), &best.centers[std::size_t(c) * points.d], points.d);
      return points.w[i] * distance / outliers.rows[i];
    };
    if (best.labels[i] < k) dearest_kept = std::max(dearest_kept, rate(best.labels[i]));
    for (int c = 0; c < k && best.labels[i] == k; ++c) cheapest_out = std::min(cheapest_out, rate(c));
  }
  return std::min((dearest_kept + cheapest_out) / 2, kPriceRoom * dearest_kept) + kUnderflow * 1e20;
}

double Stock::ceiling(int place) const {
  const int i = part.points[place];
  return part.price > 0 ? part.price * problem.outliers.rows[i] / problem.points.w[i] : kInfinity;
}

Stock::Stock(const Problem& all, const Clustering& incumbent, Part whole)
    : problem(all), best(incumbent), part(std::move(whole)), cluster_weight(all.k + 1) {
  const Points& points = problem.points;
  for (int place = 0; place < size(); ++place) {
    const int i = part.points[place], c = best.labels[i];
    weight.push_back(points.w[i] * (1.0 * part.shares[place] / kWholeShare));
    distance.push_back(
        c == problem.k ? ceiling(place)
                       : squared_distance(points.row(i), &best.centers[std::size_t(c) * points.d], points.d));
    cluster_weight[c] += weight.back();
    total_weight += weight.back();
    cost += weight.back() * distance.back();
  }
}

double Stock::importance(int place) const {
  const double cluster = cluster_weight[best.labels[part.points[place]]];
  return kCopiesForWeight * (weight[place] / total_weight) +
         kCopiesForCost * (weight[place] * distance[place] / (cost + kUnderflow)) +
         kCopiesForRarity * (weight[place] / (cluster + kUnderflow)) / problem.k;
}

Part miniature(const Stock& stock, int size, Random& random) {
  const double least_chance = std::min(1.0, kCopiesForWeight * size / stock.size());
  Part sample = {};
  sample.price = stock.part.price;
  for (int place = 0; place < stock.size(); ++place) {
    const double chance = std::clamp(size * stock.importance(place), least_chance, 1.0);
    if (random.uniform() < chance)
      sample.add(stock.part.points[place], std::ceil(stock.part.shares[place] * (least_chance / chance)));
  }
  return sample;
}

std::vector<int> wanted_copies(const Stock& stock, bool borders) {
  const double whole_points =
      std::accumulate(stock.part.shares.begin(), stock.part.shares.end(), 0.0) / kWholeShare;
  std::vector<double> ready(stock.size());
  double threshold = kInfinity;
  if (borders) {
    std::vector<double> ranked = ready = readiness(stock);
    const auto last_shared = ranked.begin() + static_cast<int>(kBorderShare * stock.size());
    std::ranges::nth_element(ranked, last_shared, std::greater());
    threshold = *last_shared / 1.5 + kUnderflow;  // which rounds to two copies
  }
  std::vector<int> copies;
  for (int place = 0; place < stock.size(); ++place) {
    const double wanted = std::max(whole_points * stock.importance(place),
                                   std::min<double>(ready[place] / threshold, kMostBorderCopies));
    copies.push_back(std::clamp<double>(std::round(wanted), 1, std::min(kSeats, stock.part.shares[place])));
  }
  return copies;
}

}  // namespace mssc::subsets
