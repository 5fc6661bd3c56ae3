#include "bounds/center/region_choice.h"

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

// The columns with a share, and what a branch would ask of them.
class Support {
 public:
  struct Effect {
    double count;        // of the centers in the box
    double part;         // its fraction
    double fewer, more;  // what it would cost each child to move centers across the faces
  };

  explicit Support(const std::vector<Column>& pool) {
    for (const Column& column : pool)
      if (column.share > 0) columns.push_back(&column);
    std::ranges::stable_sort(columns, std::greater(), &Column::share);
  }

  // Nothing if the box holds a whole number of centers.
  std::optional<Effect> effect(const Corners& box) {
    const Region region{box, {}};
    double count = 0;
    for (const Column* column : columns) count += region.holds(column->center.data()) ? column->share : 0;
    const double part = count - std::floor(count);
    if (part < kLeastRegionFraction || part > 1 - kLeastRegionFraction) return {};
    moves_[0].clear();
    moves_[1].clear();
    for (const Column* column : columns) {
      const double cost = column->weight * Crossing(box, column->center).squares;
      moves_[region.holds(column->center.data())].emplace_back(cost, column->share);
    }
    return Effect{count, part, cheapest(moves_[1], part), cheapest(moves_[0], 1 - part)};
  }

  // The share that is in just one of two boxes.
  double difference(const Corners& first, const Corners& second) const {
    const Region a{first, {}}, b{second, {}};
    double sum = 0;
    for (const Column* column : columns)
      if (a.holds(column->center.data()) != b.holds(column->center.data())) sum += column->share;
    return sum;
  }

  std::vector<const Column*> columns;  // the largest shares first

 private:
  std::vector<std::pair<double, double>> moves_[2];  // from outside, and from inside
};

Corners opened(Corners box, const Corners& root) {
  for (std::size_t t = 0; t < box.low.size(); ++t) {
    if (box.low[t] <= root.low[t]) box.low[t] = -kInfinity;
    if (box.high[t] >= root.high[t]) box.high[t] = kInfinity;
  }
  return box;
}

// Limits hold the centers in place, so a region scores by what it would cost to move them across its faces.
class Chooser {
 public:
  Chooser(const CenterStart& solved, double shortfall)
      : support(solved.pool), root_(solved.root), shortfall_(shortfall) {}

  void consider(Corners box) {
    box = opened(std::move(box), root_);
    const std::optional<Support::Effect> effect = support.effect(box);
    if (!effect) return;
    const auto useful = [&](double cost) { return cost / (1 + cost / shortfall_); };
    const double fewer = useful(effect->fewer), more = useful(effect->more);
    const double score =
        std::pow(lesser(fewer, more), kWeakerChild) * std::pow(greater(fewer, more), 1 - kWeakerChild);
    if (!(score > best_score_)) return;
    best_score_ = score;
    best = {std::move(box), static_cast<int>(effect->count)};
  }

  Support support;
  std::optional<RegionSplit> best;

 private:
  const Corners& root_;
  double shortfall_, best_score_ = kLeastRegionScore * shortfall_;
};

// Grows a box of a random shape around a random column, until it holds about half a center or one and a half.
std::optional<Corners> draw_box(const Support& support, const Corners& root, Random& random) {
  const std::size_t d = root.low.size();
  const std::vector<double>& seed =
      support.columns[random.below(static_cast<int>(support.columns.size()))]->center;
  std::vector<double> pace(2 * d);  // of each face
  for (double& each : pace)
    each = random.uniform() < kOpenFaces ? kInfinity : 1 + (kMostAspect - 1) * random.uniform();
  std::vector<std::pair<double, double>> arrivals;  // the size at which a column is reached, and its share
  for (const Column* column : support.columns) {
    double size = 0;
    for (std::size_t t = 0; t < d; ++t) {
      const double offset = column->center[t] - seed[t];
      size = greater(size, std::abs(offset) / pace[2 * t + (offset > 0)]);
    }
    arrivals.emplace_back(size, column->share);
  }
  std::ranges::sort(arrivals);
  double wanted = random.below(2) + 0.5 + kCountSpread * (2 * random.uniform() - 1);
  auto next = arrivals.begin();
  while (next != arrivals.end() && wanted > 0) wanted -= next++->second;
  if (next == arrivals.end()) return {};
  // Columns gather on both sides of earlier faces. A new face there would leave a sliver that rounding
  // decides.
  const double last = next[-1].first, room = next->first - last;
  if (!(room > kLeastFaceRoom * (root.high[0] - root.low[0]))) return {};
  const double size = last + (2 + random.uniform()) / 5 * room;
  Corners box;
  for (std::size_t t = 0; t < d; ++t) {
    box.low.push_back(seed[t] - size * pace[2 * t]);
    box.high.push_back(seed[t] + size * pace[2 * t + 1]);
  }
  return opened(std::move(box), root);
}

}  // namespace

// The candidates are cubes around the columns with large shares, and half-spaces that end between columns.
std::optional<RegionSplit> choose_region(const CenterStart& solved, double shortfall, double cost) {
  Chooser chooser(solved, shortfall);
  const std::size_t d = solved.root.low.size();
  const Corners all{std::vector(d, -kInfinity), std::vector(d, kInfinity)};
  Corners spanned{all.high, all.low};
  double weight = kUnderflow;
  for (const Column* column : chooser.support.columns) {
    weight += column->share * column->weight;
    for (std::size_t t = 0; t < d; ++t) {
      spanned.low[t] = lesser(spanned.low[t], column->center[t]);
      spanned.high[t] = greater(spanned.high[t], column->center[t]);
    }
  }
  for (std::size_t j = 0; j < std::min(chooser.support.columns.size(), kRegionSeeds); ++j)
    for (double radius : kRegionRadii) {
      const std::vector<double>& center = chooser.support.columns[j]->center;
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
    for (const Column* column : chooser.support.columns) places.push_back(column->center[t]);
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

// Without limits a child can also shift its shares far from the box, at a cost in the square of the shift.
std::vector<RegionSplit> propose_regions(const CenterStart& solved, double shortfall, std::size_t count,
                                         Random& random) {
  Support support(solved.pool);
  std::vector<std::pair<double, RegionSplit>> scored;
  for (int draw = 0; draw < kBoxDraws && !support.columns.empty(); ++draw) {
    std::optional<Corners> box = draw_box(support, solved.root, random);
    const std::optional<Support::Effect> effect = box ? support.effect(*box) : std::nullopt;
    if (!effect) continue;
    const auto useful = [&](double cost, double share) {
      return 1 / (shortfall / cost + 1 / (share * share));
    };
    const double score = useful(effect->fewer, effect->part) * useful(effect->more, 1 - effect->part);
    if (score > 0) scored.push_back({score, {std::move(*box), static_cast<int>(effect->count)}});
  }
  std::ranges::stable_sort(scored, std::greater(), [](const auto& each) { return each.first; });
  std::vector<RegionSplit> chosen;
  for (const auto& each : scored) {
    const auto alike = [&](const RegionSplit& other) {
      return support.difference(each.second.box, other.box) < kLeastBoxDifference;
    };
    if (chosen.size() < count && std::ranges::none_of(chosen, alike)) chosen.push_back(each.second);
  }
  return chosen;
}

void confine(Region region, Regions& regions, std::vector<Column>& pool) {
  const bool more = region.count.low > 0;
  std::vector<std::pair<double, std::size_t>> crossing;
  for (std::size_t j = 0; j < pool.size(); ++j)
    if (pool[j].share > 0 && region.holds(pool[j].center.data()) != more)
      crossing.emplace_back(Crossing(region.box, pool[j].center).squares, j);
  std::ranges::sort(crossing);
  double share = 0;
  for (const auto& [squares, j] : crossing) {
    pool.push_back(pool[j].restarted(0));
    pool.back().center = across(region, pool[j].center);
    if ((share += pool[j].share) > kCrossingShare) break;
  }
  regions.push_back(std::move(region));
}

}  // namespace mssc
