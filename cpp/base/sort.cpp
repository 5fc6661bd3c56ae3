#include "base/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

namespace mssc {

// A radix sort on the leading 33 bits, which is several times faster than comparing. Comparisons settle ties.
std::vector<int> ascending_order(std::span<const double> values) {
  constexpr int kDigitBits = 11, kDigits = 3, kIndexBits = 31;
  constexpr std::uint64_t kDigitMask = (1 << kDigitBits) - 1, kIndexMask = (1ULL << kIndexBits) - 1;
  const auto digit = [](std::uint64_t key, int place) {
    return key >> (kIndexBits + place * kDigitBits) & kDigitMask;
  };
  const std::size_t n = values.size();
  std::vector<std::uint64_t> keys(n), moved(n);
  std::array<std::array<int, kDigitMask + 1>, kDigits> starts = {};
  for (std::size_t i = 0; i < n; ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(values[i] + 0.0);  // -0 becomes 0
    keys[i] = ((bits ^ (-(bits >> 63) | 1ULL << 63)) & ~kIndexMask) | i;
    for (int place = 0; place < kDigits; ++place) ++starts[place][digit(keys[i], place)];
  }
  for (int place = 0; place < kDigits; ++place) {
    std::exclusive_scan(starts[place].begin(), starts[place].end(), starts[place].begin(), 0);
    for (std::uint64_t key : keys) moved[starts[place][digit(key, place)]++] = key;
    keys.swap(moved);
  }
  std::vector<int> order(n);
  for (std::size_t i = 0; i < n; ++i) order[i] = static_cast<int>(keys[i] & kIndexMask);
  for (std::size_t first = 0, last; first < n; first = last) {
    for (last = first + 1; last < n && (keys[last] ^ keys[first]) <= kIndexMask;) ++last;
    if (last - first > 1)
      std::sort(order.begin() + first, order.begin() + last,
                [&](int a, int b) { return std::pair(values[a], a) < std::pair(values[b], b); });
  }
  return order;
}

}  // namespace mssc
