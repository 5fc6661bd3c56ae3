#include "base/memory.h"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace mssc {
namespace {

constexpr std::size_t kCacheLine = 64, kHugePage = 1 << 21;

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t(bytes >= kHugePage ? kHugePage : kCacheLine);
}

}  // namespace

// With small pages, faults and misses of the address cache take a fifth of a large SDP's time.
void* allocate_aligned(std::size_t bytes) {
  void* start = ::operator new(bytes, alignment_for(bytes));
#ifdef MADV_HUGEPAGE
  if (bytes >= kHugePage) madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
  return start;
}

void free_aligned(void* start, std::size_t bytes) noexcept { ::operator delete(start, alignment_for(bytes)); }

}  // namespace mssc
