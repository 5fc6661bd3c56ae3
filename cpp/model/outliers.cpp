#include "model/outliers.h"

#include <algorithm>

namespace mssc {

bool Outliers::allow(std::span<const int> labels, int k) const {
  if (empty()) return true;
  double left_out = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (standing[i] == (labels[i] == k ? Standing::kKept : Standing::kOut)) return false;
    if (labels[i] == k && standing[i] == Standing::kOpen) left_out += rows[i];
  }
  return priced() || left_out == count;
}

double Outliers::cost(std::span<const int> labels, int k) const {
  double sum = 0;
  for (std::size_t i = 0; i < standing.size(); ++i)
    if (standing[i] == Standing::kOpen) sum += labels[i] == k ? price * rows[i] : fee[i];
  return sum;
}

double Outliers::rate(std::span<const double> values) const {
  if (priced()) return price;
  std::vector<std::pair<double, double>> open;  // rates, with their rows
  for (std::size_t i = 0; i < standing.size(); ++i)
    if (standing[i] == Standing::kOpen) open.emplace_back((values[i] + fee[i]) / rows[i], rows[i]);
  const auto last = open.begin() + std::min<std::size_t>(count, open.size());
  std::ranges::partial_sort(open, last, std::greater());
  double found = kInfinity, reached = 0;
  for (auto next = open.begin(); next != last && reached < count; ++next) {
    found = next->first;
    reached += next->second;
  }
  return found;
}

// At any rate t, an open point adds either its fee, or t for each row less its value. Where the rows are
// counted, t is given back once for each. So `rate` may be wrong without harm.
double Outliers::correction(std::span<const double> values) const {
  if (empty()) return 0;
  const double t = rate(values);
  const bool counted = !priced() && count > 0;
  double sum = counted ? -t * count : 0, size = std::abs(sum);
  for (std::size_t i = 0; i < standing.size(); ++i) {
    if (standing[i] == Standing::kKept) continue;
    const bool out = standing[i] == Standing::kOut;
    const double term = out ? -values[i] : std::min(fee[i], t * rows[i] - values[i]);
    sum += term;
    size += std::abs(term) + 2 * std::abs(values[i]);
  }
  const double safe = sum - rounding(standing.size() + 8.0) * size;
  return std::isfinite(safe) ? safe : -kInfinity;
}

}  // namespace mssc
