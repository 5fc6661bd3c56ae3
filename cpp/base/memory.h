// Memory that starts at a cache line, and in huge pages if it is large and the system has them.
#pragma once

#include <cstddef>

namespace mssc {

void* allocate_aligned(std::size_t bytes);
void free_aligned(void* start, std::size_t bytes) noexcept;

// Has the system supply pages for unused memory, which takes longer than filling it.
void populate(void* start, std::size_t bytes, int threads);

// Gives an empty vector its size, as `resize` would, and the threads share the page faults.
template <class Vector>
void grow(Vector& values, std::size_t size, int threads, const auto&... value) {
  values.reserve(size);
  populate(values.data(), size * sizeof(values[0]), threads);
  values.resize(size, value...);
}

}  // namespace mssc
