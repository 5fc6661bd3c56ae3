// One hash table of all rows would mostly wait for memory. So many rows are first sorted into buckets by some
// bits of their hashes, and each bucket gets a table that fits in the cache.
#include "model/equal_rows.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 15;  // rows that a thread takes at once; fewer need no buckets
constexpr int kBucketsAtOnce = 32;

// Bits of the hash, above the row's number.
std::uint64_t key_of(const Points& rows, int i) {
  std::uint64_t hash = 0;
  for (int t = 0; t < rows.d; ++t)
    hash += mix(t + std::bit_cast<std::uint64_t>(rows.row(i)[t] + 0.0));  // -0 becomes 0
  return (hash & ~kIndexMask) | i;
}

// Equal rows come in ascending order. Sets `first` for those that repeat one, and returns their number.
int find_repeats(const Points& rows, std::span<const std::uint64_t> keys, const std::vector<bool>& skipped,
                 std::vector<std::uint64_t>& table, int* first) {
  constexpr std::uint64_t kFree = -1;
  table.assign(std::bit_ceil(4 * keys.size()), kFree);
  const std::size_t mask = table.size() - 1;
  int repeats = 0;
  for (std::uint64_t key : keys) {
    const int i = static_cast<int>(key & kIndexMask);
    if (skipped[i]) continue;
    const auto is_like = [&](std::uint64_t other) {
      return (key ^ other) <= kIndexMask &&
             std::equal(rows.row(i), rows.row(i + 1), rows.row(other & kIndexMask));
    };
    std::size_t slot = key >> (kIndexBits + kDigitBits) & mask;
    while (table[slot] != kFree && !is_like(table[slot])) slot = (slot + 1) & mask;
    if (table[slot] == kFree) {
      table[slot] = key;
    } else {
      first[i] = static_cast<int>(table[slot] & kIndexMask);
      ++repeats;
    }
  }
  return repeats;
}

}  // namespace

std::vector<Pair> equal_rows(const Points& rows, int count, const std::vector<bool>& skipped, int threads) {
  Scratch<std::uint64_t> keys(count);
  Scratch<int> first(count);
  parallel_ranges(count, kGrain, threads, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) keys[i] = key_of(rows, i);
    std::fill(first.begin() + begin, first.begin() + end, -1);
  });
  std::vector<int> starts{0, count};
  if (count > kGrain) {
    Scratch<std::uint64_t> sorted(count);
    starts = sort_by_digit(keys, 0, sorted.data(), threads);
    keys.swap(sorted);
  }
  const int buckets = static_cast<int>(starts.size()) - 1;
  const double repeats = parallel_sum(buckets, kBucketsAtOnce, threads, [&](int begin, int end) {
    std::vector<std::uint64_t> table;
    int found = 0;
    for (int b = begin; b < end; ++b)
      found += find_repeats(rows, std::span(keys).subspan(starts[b], starts[b + 1] - starts[b]), skipped,
                            table, first.data());
    return found;
  });
  std::vector<Pair> pairs;
  pairs.reserve(static_cast<std::size_t>(repeats));
  for (int i = 0; pairs.size() < repeats; ++i)
    if (first[i] >= 0) pairs.push_back({first[i], i});
  return pairs;
}

}  // namespace mssc
