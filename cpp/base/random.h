#pragma once

#include <cstdint>
#include <utility>

namespace mssc {

// SplitMix64's finaliser: also a good hash.
constexpr std::uint64_t mix(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
  return z ^ (z >> 31);
}

// The standard distributions differ between platforms, and their engines are slow to seed.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(seed) + mix(~stream)) {}
  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15ULL); }
  int below(int bound) { return static_cast<int>(((next() >> 32) * bound) >> 32); }
  double uniform() { return (next() >> 11) * 0x1p-53; }

  template <class Items>
  void shuffle(Items& items) {
    for (int i = 1; i < static_cast<int>(items.size()); ++i) std::swap(items[i], items[below(i + 1)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace mssc
