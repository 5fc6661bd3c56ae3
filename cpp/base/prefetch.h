#pragma once

#include "base/simd.h"

namespace mssc {

// Asks for the cache line that holds this address.
MSSC_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(address);
#endif
}

}  // namespace mssc
