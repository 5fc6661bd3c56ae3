// Memory that starts at a cache line, and in huge pages if it is large and the system has them.
#pragma once

#include <cstddef>

namespace mssc {

void* allocate_aligned(std::size_t bytes);
void free_aligned(void* start, std::size_t bytes) noexcept;

}  // namespace mssc
