#include "heuristic/merging.h"

#include <algorithm>

#include "heuristic/tuning.h"

namespace mssc {
namespace {

struct Partner {
  double cost = kInfinity;
  int cluster = 0;
  bool stale = false;  // it has since merged. Merging cheapest first lowers no cost, so this one is a bound.
};

MSSC_KERNEL Partner cheapest_partner(const Points& means, int a, Effort& effort) {
  Partner best{kInfinity, a ? 0 : 1};
  for (int b = 0; b < means.n; ++b)
    if (const double cost = merging_cost(means, a, b); b != a && cost < best.cost) best = {cost, b};
  effort.work += means.n * work::visit(means.d);
  return best;
}

// Merges b into a, and moves the last cluster to b's place.
void merge(Points& means, std::vector<Partner>& partners, int a, int b) {
  const int last = --means.n;
  means.w[a] += means.w[b];
  const double share = means.w[b] / means.w[a];
  for (int t = 0; t < means.d; ++t) {
    means.row(a)[t] += share * (means.row(b)[t] - means.row(a)[t]);
    means.row(b)[t] = means.row(last)[t];
  }
  means.w[b] = means.w[last];
  for (Partner& partner : partners) {
    partner.stale |= partner.cluster == a || partner.cluster == b;
    if (partner.cluster == last) partner.cluster = b;
  }
  partners[a].stale = true;
  partners[b] = partners[last];
  partners.pop_back();
}

}  // namespace

Centers merge_down(Points means, int k, const Control& control, Effort& effort) {
  std::vector<Partner> partners(means.n, {0, 0, true});
  while (means.n > k && !control.stopped()) {
    const int a = static_cast<int>(std::ranges::min_element(partners, {}, &Partner::cost) - partners.begin());
    const int b = partners[a].cluster;
    if (partners[a].stale) {
      partners[a] = cheapest_partner(means, a, effort);
    } else {
      merge(means, partners, std::min(a, b), std::max(a, b));
    }
  }
  means.x.resize(static_cast<std::size_t>(k) * means.d);
  return std::move(means.x);
}

}  // namespace mssc
