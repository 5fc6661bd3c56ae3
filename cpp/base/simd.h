// Portable vectorisation: plain loops over lanes. The whole core is compiled once for each instruction set.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "base/memory.h"

// A kernel holds hot loops. It has one copy, so it rounds alike for every caller and shows in a profile.
// Its loops vectorise only if all that they call is inlined.
#ifdef _MSC_VER
#define MSSC_KERNEL __declspec(noinline)
#define MSSC_INLINE __forceinline
#else
#define MSSC_KERNEL __attribute__((noinline))
#define MSSC_INLINE inline __attribute__((always_inline))
#endif

#define MSSC_PRAGMA(text) _Pragma(#text)
#define MSSC_LANES(i) MSSC_PRAGMA(omp simd) for (int i = 0; i < ::mssc::kLanes; ++i)

namespace mssc {

constexpr int kLanes = 16;  // points in a block, and the side of a matrix tile

constexpr int blocks_for(int count) { return (count + kLanes - 1) / kLanes; }
constexpr int padded(int count) { return blocks_for(count) * kLanes; }

// By value, unlike std::min and std::max, whose references keep loops from vectorising.
template <class T>
MSSC_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}
template <class T>
MSSC_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}
template <class T>
MSSC_INLINE T median(T a, T b, T c) {
  return greater(lesser(a, b), lesser(greater(a, b), c));
}
template <class T>
MSSC_INLINE T positive(T a) {
  return a > T(0) ? a : T(0);
}

template <class T>
MSSC_INLINE T lane_sum(const T* lanes) {
  T half[8];
#pragma omp simd
  for (int i = 0; i < 8; ++i) half[i] = lanes[i] + lanes[i + 8];
  return ((half[0] + half[4]) + (half[2] + half[6])) + ((half[1] + half[5]) + (half[3] + half[7]));
}

template <class T>
struct CacheAligned {
  using value_type = T;
  CacheAligned() = default;
  template <class U>
  CacheAligned(const CacheAligned<U>&) {}
  T* allocate(std::size_t n) { return static_cast<T*>(allocate_aligned(n * sizeof(T))); }
  void deallocate(T* p, std::size_t n) { free_aligned(p, n * sizeof(T)); }
  bool operator==(const CacheAligned&) const { return true; }
};

template <class T>
using Aligned = std::vector<T, CacheAligned<T>>;

template <class T>
struct Unfilled : CacheAligned<T> {
  using CacheAligned<T>::CacheAligned;
  void construct(T*) {}
};

// For what is written before it is read: the threads that write it then share the page faults.
template <class T>
using Scratch = std::vector<T, Unfilled<T>>;

}  // namespace mssc
