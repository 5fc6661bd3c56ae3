#include "heuristic/breeding.h"

#include <algorithm>
#include <numeric>

#include "heuristic/limited/placing.h"
#include "heuristic/limited/tuning.h"
#include "heuristic/merging.h"
#include "heuristic/sampling.h"

namespace mssc {
namespace {

std::vector<NearestTwo> nearest_means(const Member& from, const Member& to, const Control& control) {
  std::vector<NearestTwo> found(from.means.n);
  Effort effort;
  for_each_nearest(from.means, to.means.x, control, effort,
                   [&](int c, const NearestTwo& nearest) { found[c] = nearest; });
  return found;
}

class Breeder {
 public:
  Breeder(const Heuristic& heuristic, const Member& parent, Random& random, Effort& effort)
      : heuristic_(heuristic), parent_(parent), random_(random), effort_(effort) {}

  // Moves a center to a costly row. Of a few centers, it takes the one that would be missed least.
  Centers swap() {
    int removed = 0;
    double least = kInfinity;
    for (int entrants = 1 << random_.below(4); entrants > 0; --entrants) {
      const int c = random_.below(k_);
      for (int other = 0; other < k_; ++other) {
        const double loss = merging_cost(parent_.means, c, other);
        if (other == c || loss >= least) continue;
        least = loss;
        removed = c;
      }
    }
    Centers centers = parent_.means.x;
    centers.erase(centers.begin() + removed * d_, centers.begin() + (removed + 1) * d_);
    add_center(centers);
    // The others keep their numbers, and so their ranges.
    if (heuristic_.bins()) std::rotate(centers.begin() + removed * d_, centers.end() - d_, centers.end());
    return centers;
  }

  // Adds centers at costly rows, and then merges as many clusters.
  Centers grow() {
    Centers pool = parent_.means.x;
    for (int count = 1 + random_.below(tuning::kMostAdded); count > 0; --count) add_center(pool);
    return reduce(pool);
  }

  // Lets both parents' centers share out the points, and then merges them.
  Centers pool(const Member& other) {
    Centers both = parent_.means.x;
    both.insert(both.end(), other.means.x.begin(), other.means.x.end());
    return reduce(both);
  }

  // Takes the other parent's centers around a place where the two differ.
  Centers transplant(const Member& other) {
    std::vector<double> difference;
    for (const NearestTwo& found : nearest_means(other, parent_, heuristic_.control()))
      difference.push_back(other.means.w[difference.size()] * found.distance);
    const std::vector<Drawn> drawn = draw_by_score(difference, 1, random_);
    if (drawn.empty()) return swap();
    const double* place = other.means.row(drawn[0].index);
    const int count = 1 + random_.below(k_ - 1);
    const std::vector<int> out = nearest_few(parent_.means.x, place, static_cast<int>(d_), count);
    const std::vector<int> in = nearest_few(other.means.x, place, static_cast<int>(d_), count);
    Centers centers = parent_.means.x;
    for (int j = 0; j < count; ++j) std::copy_n(other.means.row(in[j]), d_, &centers[out[j] * d_]);
    return centers;
  }

  // Sends a few neighbouring centers to rows near them. Under limits, that turns their borders.
  Centers shake() {
    const int count = 2 + random_.below(limited::tuning::kMostShaken - 1);
    const Points& points = heuristic_.problem().points;
    Centers centers = parent_.means.x;
    const std::vector<int> near = nearest_few(centers, parent_.means.row(random_.below(k_)), points.d, count);
    for (int c : near) {
      // Of so many random rows, the nearest lies in the cluster or next to it.
      const double* nearest = nullptr;
      double least = kInfinity;
      for (int draws = 0; draws < (k_ + 1) / 2; ++draws) {
        const double* x = points.row(random_.below(points.n));
        const double distance = squared_distance(x, parent_.means.row(c), points.d);
        if (distance < least || !nearest) nearest = x;
        least = std::min(least, distance);
      }
      std::copy_n(nearest, d_, &centers[c * d_]);
    }
    return centers;
  }

  // Lets two clusters trade their ranges.
  Centers trade(const std::vector<std::vector<int>>& kinds) {
    const int count = static_cast<int>(kinds.size()), first = random_.below(count);
    const auto any_of = [&](int kind) {
      return kinds[kind][random_.below(static_cast<int>(kinds[kind].size()))];
    };
    const int a = any_of(first);
    const int b = any_of((first + 1 + random_.below(count - 1)) % count);
    Centers centers = parent_.means.x;
    std::swap_ranges(&centers[a * d_], &centers[a * d_] + d_, &centers[b * d_]);
    return centers;
  }

  // Merging knows nothing of limits, and would keep far rows that are better left out.
  Centers under_limits(const Member& other) {
    const Problem& problem = heuristic_.problem();
    const std::vector<std::vector<int>> kinds = problem.limits.kinds(k_);
    if (kinds.size() > 1 && random_.uniform() < limited::tuning::kTradeShare) return trade(kinds);
    if (&parent_ != &other && k_ > 2 && random_.uniform() < limited::tuning::kCrossShare)
      return limited::match_ranges(problem, transplant(other), effort_);
    if (problem.limits.empty() && random_.below(2))
      return limited::swap_freely(heuristic_, swap(), random_, effort_);
    return problem.limits.empty() || random_.below(2) ? swap() : shake();
  }

 private:
  // At the row itself it serves a far row or group. Near the row's center it splits the cluster instead.
  void add_center(Centers& centers) {
    const auto [row, cluster] = parent_.costly[random_.below(static_cast<int>(parent_.costly.size()))];
    const double* x = heuristic_.problem().points.row(row);
    const double* center = parent_.means.row(cluster);
    const double share = random_.below(2) ? 1 : tuning::kSplitShare;
    for (std::ptrdiff_t t = 0; t < d_; ++t) centers.push_back(center[t] + share * (x[t] - center[t]));
  }

  Centers reduce(Centers pool) {
    pool.resize(std::min(pool.size(), heuristic_.problem().points.x.size()));
    std::optional<LocalSearch> search = heuristic_.place(pool, effort_);
    if (!search) return {};
    for (int pass = 0; pass < tuning::kPoolPasses; ++pass) search->pass(heuristic_.control());
    effort_.work += search->take_work();
    return merge_down(search->clusters().means(), k_, heuristic_.control(), effort_);
  }

  const Heuristic& heuristic_;
  const Member& parent_;
  Random& random_;
  Effort& effort_;
  const int k_ = parent_.means.n;
  const std::ptrdiff_t d_ = parent_.means.d;
};

}  // namespace

Member::Member(const Clusters& clusters, Random& random, Effort& effort)
    : cost(clusters.total_cost()), means(clusters.means()) {
  for (Drawn drawn : draw_by_score(clusters.point_costs(), tuning::kCostlyRows, random, effort.threads))
    costly.push_back({clusters.row_at(drawn.index), clusters.label[drawn.index]});
  if (costly.empty()) costly.push_back({clusters.row_at(0), clusters.label[0]});
  effort.work += clusters.n * (work::visit(clusters.d) + work::kDraw);
}

Member::Member(const limited::Descent& descent, Random& random, Effort& effort)
    : cost(descent.cost()), prices(descent.prices()) {
  const limited::Partition& partition = descent.partition();
  const Points& points = partition.bins->problem.points;
  const int k = partition.bins->k;
  means = {k, points.d, partition.means, partition.weight};
  for (double& weight : means.w) weight += kUnderflow;
  std::vector<double> costs = partition.point_costs(effort);
  // Rows that are left out may deserve a cluster, but their distance says nothing about that.
  const double most = std::ranges::max(costs);
  for (int i = 0; i < points.n; ++i)
    if (partition.labels[i] == k) costs[i] = most;
  for (Drawn drawn : draw_by_score(costs, tuning::kCostlyRows, random))
    costly.push_back({drawn.index, partition.labels[drawn.index] % k});
  if (costly.empty()) costly.push_back({0, 0});
  effort.work += points.n * work::kDraw;
}

double displacement(const Member& a, const Member& b, const Control& control) {
  const std::vector<NearestTwo> found = nearest_means(a, b, control);
  double sum = 0;
  for (int c = 0; c < a.means.n; ++c) sum += a.means.w[c] * found[c].distance;
  return sum;
}

Centers breed(const Heuristic& heuristic, const Member& first, const Member& second, Random& random,
              Effort& effort) {
  Breeder breeder(heuristic, first, random, effort);
  if (heuristic.bins()) return breeder.under_limits(second);
  if (&first != &second && random.uniform() < tuning::kCrossShare)
    return random.uniform() < tuning::kPoolShare ? breeder.pool(second) : breeder.transplant(second);
  return random.uniform() < tuning::kGrowShare ? breeder.grow() : breeder.swap();
}

}  // namespace mssc
