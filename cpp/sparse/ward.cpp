#include "sparse/ward.h"

#include <algorithm>
#include <numeric>

namespace mssc::sparse {

Labels merge_by_ward(std::vector<double> gram, std::vector<double> weights, int count,
                     const Control& control) {
  const int size = static_cast<int>(weights.size());
  const auto at = [&](int a, int b) -> double& { return gram[static_cast<std::size_t>(a) * size + b]; };
  Labels into(size);
  std::iota(into.begin(), into.end(), 0);
  std::vector<int> alive = into;

  // A merge brings no other cluster nearer, so only those that lost their partner look for a new one.
  std::vector<int> partner(size, -1);
  std::vector<double> price(size);
  const auto find_partner = [&](int a, bool hurried) {
    for (int b : alive) {
      if (b == a) continue;
      const double ratio = weights[b] / weights[a];
      const double rise = (at(a, a) * ratio + at(b, b) / ratio - 2 * at(a, b)) / (weights[a] + weights[b]);
      if (partner[a] >= 0 && !(rise < price[a])) continue;
      partner[a] = b;
      price[a] = rise;
      if (hurried) return;
    }
  };

  while (static_cast<int>(alive.size()) > count) {
    for (int a : alive)
      if (partner[a] < 0) find_partner(a, control.stopped());
    const int gone = std::ranges::min(alive, {}, [&](int a) { return price[a]; });
    const int kept = partner[gone];
    for (int a : alive) at(kept, a) += at(gone, a);
    for (int a : alive) at(a, kept) += at(a, gone);
    weights[kept] += weights[gone];
    std::erase(alive, gone);
    std::ranges::replace(into, gone, kept);
    for (int a : alive)
      if (a == kept || partner[a] == kept || partner[a] == gone) partner[a] = -1;
  }
  for (int& label : into) label = static_cast<int>(std::ranges::lower_bound(alive, label) - alive.begin());
  return into;
}

}  // namespace mssc::sparse
