#include "bounds/center/limited/region_choice.h"

#include <algorithm>

namespace mssc {
namespace {

// The way from a center to the other side of a region's faces.
struct Crossing {
  Crossing(const Corners& box, const std::vector<double>& center) {
    double depth = kInfinity;
    for (int t = 0; t < std::ssize(center); ++t) {
      const double inside = lesser(center[t] - box.low[t], box.high[t] - center[t]);
      if (inside < 0) squares += inside * inside;
      if (inside < depth) side = t;
      depth = lesser(depth, inside);
    }
    if (depth > 0) squares = depth * depth;
  }

  double squares = 0;  // of the distance
  int side = 0;        // of the nearest face, from inside
};

std::vector<double> across(const Region& region, std::vector<double> center) {
  const auto& [low, high] = region.box;
  if (region.holds(center.data())) {
    const int t = Crossing(region.box, center).side;
    center[t] = center[t] - low[t] < high[t] - center[t] ? low[t] : std::nextafter(high[t], kInfinity);
  } else {
    for (std::size_t t = 0; t < center.size(); ++t)
      center[t] = median(std::nextafter(low[t], kInfinity), center[t], high[t]);
  }
  return center;
}

// What it costs to move this much share, cheapest first. Moves are costs with their shares.
double cheapest(std::vector<std::pair<double, double>>& moves, double share) {
  std::ranges::sort(moves);
  double sum = 0;
  for (const auto& [cost, available] : moves) {
    sum += cost * lesser(available, share);
    if ((share -= available) <= 0) break;
  }
  return sum;
}

class Chooser {
 public:
  Chooser(const CenterStart& solved, double shortfall) : solved_(solved), shortfall_(shortfall) {
    for (const Column& column : solved.pool)
      if (column.share > 0) support.push_back(&column);
    std::ranges::stable_sort(support, std::greater(), &Column::share);
  }

  // A region scores by what it would cost each child to move centers across its faces.
  void consider(Corners box) {
    const Corners& root = solved_.root;
    for (std::size_t t = 0; t < box.low.size(); ++t) {
      if (box.low[t] <= root.low[t]) box.low[t] = -kInfinity;
      if (box.high[t] >= root.high[t]) box.high[t] = kInfinity;
    }
    Region region{std::move(box), {}};
    double count = 0;
    for (const Column* column : support) count += region.holds(column->center.data()) ? column->share : 0;
    const double part = count - std::floor(count);
    if (part < kLeastRegionFraction || part > 1 - kLeastRegionFraction) return;
    moves_[0].clear();
    moves_[1].clear();
    for (const Column* column : support) {
      const double cost = column->weight * Crossing(region.box, column->center).squares;
      moves_[region.holds(column->center.data())].emplace_back(cost, column->share);
    }
    const auto useful = [&](double cost) { return cost / (1 + cost / shortfall_); };
    const double fewer = useful(cheapest(moves_[1], part)), more = useful(cheapest(moves_[0], 1 - part));
    const double score =
        std::pow(lesser(fewer, more), kWeakerChild) * std::pow(greater(fewer, more), 1 - kWeakerChild);
    if (!(score > best_score_)) return;
    best_score_ = score;
    best = {std::move(region.box), static_cast<int>(count)};
  }

  std::vector<const Column*> support;  // the largest shares first
  std::optional<RegionSplit> best;

 private:
  const CenterStart& solved_;
  double shortfall_, best_score_ = kLeastRegionScore * shortfall_;
  std::vector<std::pair<double, double>> moves_[2];  // from outside, and from inside
};

}  // namespace

// The candidates are cubes around the columns with large shares, and half-spaces that end between columns.
std::optional<RegionSplit> choose_region(const CenterStart& solved, double shortfall, double cost) {
  Chooser chooser(solved, shortfall);
  const std::size_t d = solved.root.low.size();
  const Corners all{std::vector(d, -kInfinity), std::vector(d, kInfinity)};
  Corners spanned{all.high, all.low};
  double weight = kUnderflow;
  for (const Column* column : chooser.support) {
    weight += column->share * column->weight;
    for (std::size_t t = 0; t < d; ++t) {
      spanned.low[t] = lesser(spanned.low[t], column->center[t]);
      spanned.high[t] = greater(spanned.high[t], column->center[t]);
    }
  }
  for (std::size_t j = 0; j < std::min(chooser.support.size(), kRegionSeeds); ++j)
    for (double radius : kRegionRadii) {
      const std::vector<double>& center = chooser.support[j]->center;
      const double half = radius * std::sqrt(cost / weight);
      Corners cube = all;
      for (std::size_t t = 0; t < d; ++t) {
        if (center[t] - half > spanned.low[t]) cube.low[t] = center[t] - half;
        if (center[t] + half < spanned.high[t]) cube.high[t] = center[t] + half;
      }
      chooser.consider(std::move(cube));
    }
  for (std::size_t t = 0; t < d; ++t) {
    std::vector<double> places;
    for (const Column* column : chooser.support) places.push_back(column->center[t]);
    std::ranges::sort(places);
    const double least = (spanned.high[t] - spanned.low[t]) / kRegionSeeds;
    double last = spanned.low[t];
    for (std::size_t j = 1; j < places.size(); ++j)
      for (double share : kGapShares) {
        Corners below = all;
        below.high[t] = places[j - 1] + share * (places[j] - places[j - 1]);
        if (!(below.high[t] > last + least)) continue;
        last = below.high[t];
        chooser.consider(std::move(below));
      }
  }
  return std::move(chooser.best);
}

std::shared_ptr<CenterStart> start_child(const CenterStart& solved, const RegionSplit& split, bool more,
                                         int k) {
  auto start = std::make_shared<CenterStart>(solved);
  const double most = split.most;
  const Region region{split.box, more ? Range{most + 1, 1.0 * k} : Range{0, most}};
  start->regions.push_back(region);
  std::vector<std::pair<double, const Column*>> crossing;
  for (const Column& column : solved.pool)
    if (column.share > 0 && region.holds(column.center.data()) != more)
      crossing.emplace_back(Crossing(region.box, column.center).squares, &column);
  std::ranges::sort(crossing);
  double share = 0;
  for (const auto& [squares, column] : crossing) {
    start->pool.push_back(column->restarted(0));
    start->pool.back().center = across(region, column->center);
    if ((share += column->share) > kCrossingShare) break;
  }
  return start;
}

}  // namespace mssc
