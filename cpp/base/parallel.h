// Loops whose results do not depend on the number of threads: work is cut up by its size alone.
#pragma once

#include <algorithm>
#include <exception>
#include <vector>

namespace mssc {

// Threads pay only on this many multiplications.
inline int threads_for(double work, int threads) { return work > 3e5 ? threads : 1; }

// Whether this build's threads are OpenMP's.
bool has_openmp();

enum class Handout { kOnDemand, kFixed };

// Runs call(body, i) for each i.
void run_tasks(int count, int threads, Handout handout, void (*call)(const void*, int), const void* body);

// Runs body(i) for each i. An exception reaches the caller once no thread is left in the loop.
template <class Body>
void parallel_for(int count, int threads, const Body& body, Handout handout = Handout::kOnDemand) {
  // One thread goes this way too: a second, inlined copy of the body could fuse other products.
  const auto call = [](const void* erased, int i) { (*static_cast<const Body*>(erased))(i); };
  run_tasks(count, threads, handout, call, &body);
}

// The same, but a thread gets the same indices in every call, and so finds their data in its own cache.
template <class Body>
void parallel_for_fixed(int count, int threads, const Body& body) {
  parallel_for(count, threads, body, Handout::kFixed);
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

// The same for many sums, which start at zero: body(begin, end, own) adds a range to sums of its own.
template <class T, class Body>
void parallel_sums(int size, int grain, int threads, std::vector<T>& sums, const Body& body) {
  if (size <= grain) return body(0, size, sums.data());
  std::vector<std::vector<T>> parts((size + grain - 1) / grain);
  parallel_ranges(size, grain, threads, [&](int begin, int end) {
    parts[begin / grain].resize(sums.size());
    body(begin, end, parts[begin / grain].data());
  });
  for (const std::vector<T>& part : parts)
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += part[j];
}

}  // namespace mssc
