// Loops whose results do not depend on the number of threads: work is cut up by its size alone.
#pragma once

#include <algorithm>
#include <exception>
#include <vector>

namespace mssc {

// Threads pay only on this many multiplications.
inline int threads_for(double work, int threads) { return work > 3e5 ? threads : 1; }

// Runs body(i) for each i. An exception reaches the caller once the loop has ended.
template <class Body>
void parallel_for(int count, [[maybe_unused]] int threads, const Body& body) {
#ifdef _OPENMP
  if (threads > 1 && count > 1) {
    std::exception_ptr error;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int i = 0; i < count; ++i) {
      try {
        body(i);
      } catch (...) {
#pragma omp critical(mssc_error)
        error = std::current_exception();
      }
    }
    if (error) std::rethrow_exception(error);
    return;
  }
#endif
  for (int i = 0; i < count; ++i) body(i);
}

// The same for a body that cannot throw. A thread gets the same indices in every call, and so finds
// their data in its own cache.
template <class Body>
void parallel_for_fixed(int count, [[maybe_unused]] int threads, const Body& body) {
#ifdef _OPENMP
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1 && count > 1)
#endif
  for (int i = 0; i < count; ++i) body(i);
}

// Runs body(begin, end) over consecutive ranges of at most `grain` indices.
template <class Body>
void parallel_ranges(int size, int grain, int threads, const Body& body) {
  parallel_for((size + grain - 1) / grain, threads,
               [&](int i) { body(i * grain, std::min(size, (i + 1) * grain)); });
}

// Adds up body(begin, end) over those ranges, in order.
template <class Body>
double parallel_sum(int size, int grain, int threads, const Body& body) {
  if (size <= grain) return body(0, size);
  std::vector<double> parts((size + grain - 1) / grain);
  parallel_ranges(size, grain, threads, [&](int begin, int end) { parts[begin / grain] = body(begin, end); });
  double total = 0;
  for (double part : parts) total += part;
  return total;
}

}  // namespace mssc
