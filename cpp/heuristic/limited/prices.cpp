#include "heuristic/limited/prices.h"

#include "heuristic/limited/search.h"

namespace mssc {

LimitPrices limit_prices(const Problem& problem, const Centers& centers, const Control& control,
                         Effort& effort) {
  if (problem.within(kCannotLinks)) return {};
  const Heuristic heuristic(problem, control, effort.threads);
  const limited::Bins& bins = *heuristic.bins();
  limited::Descent descent = limited::prepare(heuristic, centers, {}, effort);
  descent.settle_prices(control);
  effort.work += descent.take_work();
  const auto price = [&](int bin, int r) { return descent.prices()[bin * bins.columns + r]; };
  LimitPrices found;
  for (int c = 0; c < problem.k; ++c)
    for (int r = 0; r < problem.limits.count; ++r)
      found.limits.push_back(std::isfinite(problem.limits.of(c)[r].most(price(c, r))) ? price(c, r) : 0);
  if (problem.outliers.priced()) found.rate = problem.outliers.price;
  if (bins.out_column >= 0) found.rate = price(problem.k, bins.out_column);
  return found;
}

}  // namespace mssc
