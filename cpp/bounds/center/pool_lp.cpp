#include <algorithm>

#include "bounds/center/ascent.h"

namespace mssc {
namespace {

constexpr double kLargestProgram = 20000;  // points times columns

// What an open point's price exceeds its cap by does not count. Price s moves by step * size[s] * x_s.
void add_caps(const Dual& dual, const std::vector<double>& size, double step, LinearProgram& lp) {
  const Outliers& outliers = dual.problem.outliers;
  if (!outliers.priced() && outliers.count == 0) return;
  const double rate = outliers.rate(dual.prices_by_point()), room = outliers.priced() ? 0 : 1;
  const int rise = lp.add_variable(outliers.count, -room, room);
  for (int s = 0; s < dual.blocks.n; ++s) {
    const int i = dual.blocks.point_at[s];
    const double over = (dual.price[s] + outliers.fee[i] - rate * outliers.rows[i]) / step;
    if (outliers.standing[i] != Standing::kOpen || over < -size[s] - room * outliers.rows[i]) continue;
    const int hinge = lp.add_variable(1, -positive(over), kInfinity);
    const int above = lp.add_row(over - positive(over), kInfinity);
    lp.set(above, hinge, 1);
    lp.set(above, s, -size[s]);
    lp.set(above, rise, outliers.rows[i]);
  }
}

}  // namespace

// Price i becomes price + step * (scale / mean scale) * x_i, and the best gain becomes top + step * g.
// Only a term that can change its sign within the radius needs a variable of its own.
bool ascend_by_lp(Dual& dual, double radius, const LpSolver& solve_lp) {
  const Blocks& blocks = dual.blocks;
  const int n = blocks.n;
  if (!solve_lp || dual.loads || !dual.triples.empty() || !dual.regions.empty() ||
      1.0 * n * dual.pool.size() > kLargestProgram)
    return false;
  double step = 0, top = 0;
  for (int s = 0; s < n; ++s) step += radius * dual.scale[s] / n;
  for (const Column& column : dual.pool) top = std::max(top, column.gain);

  LinearProgram lp;
  std::vector<double> size(n);
  for (int s = 0; s < n; ++s)
    lp.add_variable(-(size[s] = dual.is_out(s) ? 0 : radius * dual.scale[s] / step), -1, 1);
  const int best_gain = lp.add_variable(dual.problem.k, -kInfinity, kInfinity);
  add_caps(dual, size, step, lp);
  std::vector<int> rows;
  std::vector<std::vector<double>> terms;
  for (const Column& column : dual.pool) {
    std::vector<double>& term = terms.emplace_back(n);
    for (int s = 0; s < n; ++s) term[s] = dual.term(blocks.point_at[s], column.center.data()) / step;
    for (int j : column.excluded) term[blocks.slot_of[dual.exclusion.points[j]]] = -kInfinity;
    const int row = rows.emplace_back(lp.add_row(-kInfinity, top / step));
    lp.set(row, best_gain, -1);
    for (int s = 0; s < n; ++s) {
      if (term[s] >= size[s]) {
        lp.set(row, s, size[s]);
        lp.upper[row] -= term[s];
      } else if (term[s] > -size[s]) {
        const int hinge = lp.add_variable(0, 0, kInfinity), above = lp.add_row(term[s], kInfinity);
        lp.set(row, hinge, 1);
        lp.set(above, hinge, 1);
        lp.set(above, s, -size[s]);
      }
    }
  }
  const auto [x, y] = solve_lp(lp);
  if (x.empty() || std::none_of(rows.begin(), rows.end(), [&y = y](int row) { return y[row] > 1e-4; }))
    return false;

  for (int s = 0; s < n; ++s) dual.price[s] = positive(dual.price[s] + step * size[s] * x[s]);
  for (std::size_t j = 0; j < rows.size(); ++j) {
    Column& column = dual.pool[j];
    column.share = y[rows[j]] > 1e-4 ? y[rows[j]] : 0;
    column.gain = 0;
    for (int s = 0; s < n; ++s) column.gain += step * positive(terms[j][s] + size[s] * x[s]);
  }
  return true;
}

}  // namespace mssc
