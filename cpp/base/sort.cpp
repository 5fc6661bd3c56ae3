#include "base/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/parallel.h"
#include "base/simd.h"

namespace mssc {
namespace {

constexpr int kDigits = 3;
constexpr std::uint64_t kDigitMask = (1 << kDigitBits) - 1;
constexpr int kGrain = 1 << 15;  // keys that a thread takes at once

// Leading bits that sort as the value does, above its index.
std::uint64_t key_of(double value, int index) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // -0 becomes 0
  return ((bits ^ (-(bits >> 63) | 1ULL << 63)) & ~kIndexMask) | index;
}

}  // namespace

// A counting sort. Each range of keys gets its own stretch within each digit's.
std::vector<int> sort_by_digit(std::span<const std::uint64_t> keys, int place, std::uint64_t* sorted,
                               int threads) {
  const int n = static_cast<int>(keys.size());
  const int shift = kIndexBits + place * kDigitBits;
  std::vector<std::array<int, kDigitMask + 1>> starts((n + kGrain - 1) / kGrain);
  parallel_ranges(n, kGrain, threads, [&](int begin, int end) {
    int* counts = starts[begin / kGrain].data();
    for (std::uint64_t key : keys.subspan(begin, end - begin)) ++counts[key >> shift & kDigitMask];
  });
  std::vector<int> firsts(kDigitMask + 2, n);
  int next = 0;
  for (std::size_t digit = 0; digit <= kDigitMask; ++digit) {
    firsts[digit] = next;
    for (auto& range : starts) next += std::exchange(range[digit], next);
  }
  parallel_ranges(n, kGrain, threads, [&](int begin, int end) {
    int* places = starts[begin / kGrain].data();
    for (std::uint64_t key : keys.subspan(begin, end - begin))
      sorted[places[key >> shift & kDigitMask]++] = key;
  });
  return firsts;
}

// A radix sort on the leading 33 bits, which is several times faster than comparing. Comparisons settle ties.
std::vector<int> ascending_order(std::span<const double> values, int threads) {
  const int n = static_cast<int>(values.size());
  Scratch<std::uint64_t> keys(n), moved(n);
  parallel_ranges(n, kGrain, threads, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) keys[i] = key_of(values[i], i);
  });
  for (int place = 0; place < kDigits; ++place) {
    sort_by_digit(keys, place, moved.data(), threads);
    keys.swap(moved);
  }
  const auto ties_last = [&](int i) { return i > 0 && i < n && (keys[i] ^ keys[i - 1]) <= kIndexMask; };
  std::vector<int> order;
  grow(order, n, threads);
  // A run of ties belongs to the range in which it starts.
  parallel_ranges(n, kGrain, threads, [&](int first, int end) {
    while (first < end && ties_last(first)) ++first;
    for (int last = first; first < end; first = last) {
      do {
        order[last] = static_cast<int>(keys[last] & kIndexMask);
      } while (ties_last(++last));
      if (last - first > 1)
        std::sort(order.begin() + first, order.begin() + last,
                  [&](int a, int b) { return std::pair(values[a], a) < std::pair(values[b], b); });
    }
  });
  return order;
}

}  // namespace mssc
