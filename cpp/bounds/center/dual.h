// The center bound's dual: with a price l_i for each point, every clustering costs at least
//   sum_i l_i - k max_c F(c),   where   F(c) = sum_i max(0, l_i - w_i |x_i - c|^2)   is the center's gain.
// Outliers add their correction to the sum of the prices. limited/loads.h has the gain under limits.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "bounds/center/exclusion.h"
#include "bounds/center/limited/loads.h"
#include "bounds/center/regions.h"
#include "bounds/center/triples.h"
#include "bounds/center/tuning.h"

namespace mssc {

// A center in the pool.
struct Column {
  // As a start for mean shift.
  Column restarted(double own_share) const {
    return {.center = center, .share = own_share, .kind = kind, .multipliers = multipliers, .grain = grain};
  }

  std::vector<double> center;
  std::vector<int> excluded =
      {};  // points that it leaves out for their cannot-links, as Exclusion numbers them
  double gain = 0;
  double weight = 0;  // of the points that it collects
  double share = 0;   // in the fractional clustering; shares add up to k
  int idle = 0;       // rounds without a share

  // Under limits.
  int kind = 0;
  std::vector<double> multipliers = {};
  double grain = 0;  // the mean scale of its points, or 0 if that is not known
};

struct Dual {
  Dual(const Problem& framed, int team)
      : problem(framed),
        threads(team),
        blocks(framed.points, threads),
        exclusion(framed.conflicts),
        left_out(framed.outliers.empty() ? 0 : blocks.slots()) {
    grow(price, blocks.slots(), threads);
    grow(scale, blocks.slots(), threads);
    if (!framed.limits.empty()) loads.emplace(framed, blocks);
  }

  // Whether one point for each block is enough to stand for the problem.
  bool has_coarse_copy() const {
    return blocks.count > std::max(kCoarseBlocks, kCoarseBlocksPerCluster * problem.k);
  }

  double price_sum() const;
  double toll_sum() const;
  std::vector<double> prices_by_point() const;

  // What the outliers add to the sum of the prices. It is safe under rounding.
  double correction() const;

  // Whether a decision has left this slot's point out. Its price stays 0.
  bool is_out(int slot) const {
    return !problem.outliers.empty() && problem.outliers.standing[blocks.point_at[slot]] == Standing::kOut;
  }

  // The bound if no center gains more than this.
  double bound(double gain) const;

  // The nearest price that the bound allows. Only limits make use of negative ones.
  double allowed(double wanted) const { return loads ? wanted : positive(wanted); }

  // Of the pool's columns, by their shares.
  double mean_gain() const;

  // Point i's term in the gain of a center.
  double term(int i, const double* center) const {
    const Points& points = problem.points;
    return price[blocks.slot_of[i]] - points.w[i] * squared_distance(points.row(i), center, points.d);
  }

  double term(int i, const Column& column) const {
    const double plain = term(i, column.center.data());
    return loads ? plain - loads->charge(blocks.slot_of[i], column.multipliers.data()) : plain;
  }

  // Under limits: what a column's gain leaves out of what its points give it.
  double deduction(const Column& column) const {
    return loads->kinds[column.kind].base + rent_at(regions, column.center.data());
  }

  // Lowers the prices of a triple that is dropped, so that no center gains by the loss of its toll.
  void waive(const Triple& triple);

  // For each block, the squared radius within which `prices` (by slot) can make a term positive.
  Aligned<double> reach(const Aligned<double>& prices) const;

  const Problem& problem;
  int threads;  // for passes over all points
  Blocks blocks;
  Exclusion exclusion;
  Aligned<double> price;       // by slot
  Aligned<double> scale;       // by slot: a typical price for such a point, which sets step sizes
  Aligned<double> left_out;    // by slot, under outliers: an open point's share that is in no cluster
  std::vector<int> unsettled;  // slots whose prices a branch may move far
  std::vector<Triple> triples;
  std::vector<Column> pool;
  Regions regions;

  // Under limits.
  std::optional<Loads> loads;
  double softness = 1, precision = 0;          // with which a center's gain is found; see Finish
  mutable std::atomic<std::int64_t> work = 0;  // multiplications, of all mean shifts
};

}  // namespace mssc
