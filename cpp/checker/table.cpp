#include "checker/table.h"

#include <algorithm>

namespace mssc::checker {

Table::Table(int width, int size) : width_(width), size_(size), numbers_(start(padded(size))) {
  if (size % kLanes) std::fill(numbers_.end() - start(kLanes), numbers_.end(), 0.0);
}

void Table::put(int entry, int number, const Terms& terms, int group) {
  for (int t = 0; t < terms.r; ++t) at(entry, number + t) = terms.y[t * terms.weights.size() + group];
  at(entry, number + terms.r) = terms.prices[group];
  at(entry, number + terms.r + 1) = terms.weights[group];
}

Table Table::marked(const double* marks, int count) const {
  Table kept(width_, count);
  int next = 0;
  for (int first = 0; first < count; first += kLanes) {
    const int lanes = std::min(kLanes, count - first);
    const double* sources[kLanes];
    for (int i = 0; i < lanes; ++next) {
      sources[i] = &numbers_[start(next)];
      i += marks[next] != 0;
    }
    double* out = &kept.at(first, 0);
    for (std::size_t row = 0; row < start(kLanes); row += kLanes)
      for (int i = 0; i < lanes; ++i) out[row + i] = sources[i][row];
  }
  return kept;
}

Linked::Linked(std::span<const int> conflicts) : groups_(conflicts.begin(), conflicts.end()) {
  std::ranges::sort(groups_);
  groups_.erase(std::unique(groups_.begin(), groups_.end()), groups_.end());
  for (int group : conflicts)
    positions_.push_back(static_cast<int>(std::ranges::lower_bound(groups_, group) - groups_.begin()));
}

double Linked::forgone(double* values) const {
  double packed = 0;
  for (std::size_t end = 0; end < positions_.size(); end += 2) {
    double &a = values[positions_[end]], &b = values[positions_[end + 1]];
    const double amount = lesser(a, b);
    if (amount == 0) continue;
    a -= amount;
    b -= amount;
    packed += amount;
  }
  return packed;
}

}  // namespace mssc::checker
