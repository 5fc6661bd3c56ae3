#include "base/memory.h"

#include <cstdint>
#include <new>

#include "base/parallel.h"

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

// Where the system has no huge pages, most pages still come at their first use.
void populate([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes,
              [[maybe_unused]] int threads) {
#ifdef MADV_HUGEPAGE
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (bytes < skipped + kHugePage) return;
  char* const first = static_cast<char*>(start) + skipped;
  const std::size_t pages = (bytes - skipped) / kHugePage;
  madvise(first, pages * kHugePage, MADV_HUGEPAGE);
  parallel_for(static_cast<int>(pages), threads, [&](int page) { first[page * kHugePage] = 0; });
#endif
}

}  // namespace mssc
