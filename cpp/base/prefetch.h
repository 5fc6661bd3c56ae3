#pragma once

#include "base/simd.h"

namespace mssc {

// Asks for the cache line that holds this address.
MSSC_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(address);
#endif
}

// The same for values that start a line.
template <class Real>
MSSC_INLINE void prefetch(const Real* values, std::size_t count) {
  for (std::size_t i = 0; i < count; i += 64 / sizeof(Real)) prefetch(values + i);
}

}  // namespace mssc
