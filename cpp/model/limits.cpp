#include "model/limits.h"

#include <algorithm>
#include <functional>
#include <map>

namespace mssc {

bool Limits::admit(int cluster, const double* sums) const {
  for (const Range& range : of(cluster))
    if (!range.holds(*sums++)) return false;
  return true;
}

std::vector<double> Limits::sums(std::span<const int> labels, int k) const {
  std::vector<double> result(static_cast<std::size_t>(k) * count);
  for (int i = 0; i < std::ssize(labels); ++i)
    for (int r = 0; r < count && labels[i] < k; ++r) result[labels[i] * count + r] += load(i)[r];
  return result;
}

std::vector<std::vector<int>> Limits::kinds(int k) const {
  std::map<std::vector<Range>, std::size_t> numbers;
  std::vector<std::vector<int>> result;
  for (int c = 0; c < k; ++c) {
    const auto [entry, is_new] = numbers.try_emplace({of(c).begin(), of(c).end()}, result.size());
    if (is_new) result.emplace_back();
    result[entry->second].push_back(c);
  }
  return result;
}

// A bipartite matching, by augmenting paths from the present numbers.
bool Limits::arrange(std::vector<int>& labels, int k) const {
  if (empty()) return true;
  const std::vector<double> held = sums(labels, k);
  std::vector<int> holder(k), homeless;
  for (int c = 0; c < k; ++c) {
    holder[c] = admit(c, &held[c * count]) ? c : -1;
    if (holder[c] < 0) homeless.push_back(c);
  }
  std::vector<bool> tried;
  const std::function<bool(int)> place = [&](int cluster) {
    for (int number = 0; number < k; ++number) {
      if (tried[number] || !admit(number, &held[cluster * count])) continue;
      tried[number] = true;
      if (holder[number] >= 0 && !place(holder[number])) continue;
      holder[number] = cluster;
      return true;
    }
    return false;
  };
  for (int cluster : homeless) {
    tried.assign(k, false);
    if (!place(cluster)) return false;
  }
  std::vector<int> number_of(k + 1, k);
  for (int number = 0; number < k; ++number) number_of[holder[number]] = number;
  for (int& label : labels) label = number_of[label];
  return true;
}

void Limits::order_by_appearance(std::vector<int>& labels, int k) const {
  std::vector<std::vector<int>> unused = kinds(k);
  std::vector<int> kind_of(k), number(k, -1);
  for (int kind = 0; kind < std::ssize(unused); ++kind) {
    for (int c : unused[kind]) kind_of[c] = kind;
    std::ranges::reverse(unused[kind]);
  }
  number.push_back(k);
  for (int& label : labels) {
    if (number[label] < 0) {
      number[label] = unused[kind_of[label]].back();
      unused[kind_of[label]].pop_back();
    }
    label = number[label];
  }
}

}  // namespace mssc
