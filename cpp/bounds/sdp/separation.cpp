#include "bounds/sdp/separation.h"

#include <bit>

#include "base/parallel.h"

namespace mssc {
namespace {

constexpr float kBarred = -1e30f;

// Sets gain = from - row, and returns where it is largest. The index rides in the low bits of the value,
// so that one integer maximum finds both.
MSSC_INLINE int subtract_and_pick(const float* from, const float* row, float* gain, int size, int mask) {
  int best = 0;
#pragma omp simd reduction(max : best)
  for (int h = 0; h < size; ++h) {
    gain[h] = from[h] - row[h];
    best = greater(best, (std::bit_cast<int>(gain[h]) & ~mask) | h);
  }
  return best & mask;
}

// Grows stars greedily from random first members. Used points are barred, which spreads the cuts out.
MSSC_CLONES void find_stars(const Dense<float>& z, int apex, float tolerance, Random random, Cuts& found) {
  const int n = z.rows, size = z.stride,
            mask = static_cast<int>(std::bit_ceil(static_cast<unsigned>(size))) - 1;
  const float diagonal = z[apex][apex];
  Aligned<float> spokes(z[apex], z[apex] + size), gain(size);
  std::vector<int> firsts;
  std::vector<std::uint8_t> uses(n);
  spokes[apex] = kBarred;
  const float least = sdp::kLeastSpoke * diagonal;
  for (int j = 0; j < n; ++j)
    if (spokes[j] > least) firsts.push_back(j);

  struct Star {
    float depth;
    int count, members[kLargestStar];
  };
  std::vector<Star> stars;
  const int attempts = std::min(sdp::kAttempts, static_cast<int>(firsts.size()));
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::swap(firsts[attempt], firsts[attempt + random.below(static_cast<int>(firsts.size()) - attempt)]);
    int last = firsts[attempt];
    if (spokes[last] == kBarred) continue;
    Star star{spokes[last] - diagonal, 1, {last}};
    while (star.count < kLargestStar) {
      float* from = star.count == 1 ? spokes.data() : gain.data();
      const float held = std::exchange(from[last], kBarred);
      const int next = subtract_and_pick(from, z[last], gain.data(), size, mask);
      if (star.count == 1) from[last] = held;
      if (!(gain[next] > sdp::kLeastGain * diagonal)) break;
      star.depth += gain[next];
      star.members[star.count++] = last = next;
    }
    if (!(star.depth > tolerance * diagonal)) continue;
    star.depth /= std::sqrt(1 + 0.25f * star.count * (star.count + 1));
    for (int j : std::span(star.members, star.count))
      if (++uses[j] >= sdp::kMostUses) spokes[j] = kBarred;
    stars.push_back(star);
  }
  const auto kept = stars.begin() + std::min<std::size_t>(stars.size(), sdp::kStarsPerApex);
  std::partial_sort(stars.begin(), kept, stars.end(),
                    [](const Star& a, const Star& b) { return a.depth > b.depth; });
  for (auto star = stars.begin(); star != kept; ++star) {
    const std::span members(star->members, star->count);
    for (auto next = members.begin(); next != members.end(); ++next)
      std::iter_swap(next, std::min_element(next, members.end()));
    found.add({apex, members});
  }
}

// Adds, k times, the point that has least in common with those chosen so far.
MSSC_CLONES void find_clique(const Dense<float>& z, int first, int k, float floor, Cuts& found) {
  const int size = z.stride, mask = static_cast<int>(std::bit_ceil(static_cast<unsigned>(size))) - 1;
  Aligned<float> room(size, kBarred);
  std::fill_n(room.begin(), z.rows, floor);
  std::vector<int> members{first};
  for (float sum = 0; static_cast<int>(members.size()) <= k;) {
    room[members.back()] = kBarred;
    const int next = subtract_and_pick(room.data(), z[members.back()], room.data(), size, mask);
    if (!((sum += positive(floor - room[next])) < 0.8f * floor)) return;
    members.push_back(next);
  }
  std::sort(members.begin(), members.end());
  found.add({Cut::kClique, members});
}

}  // namespace

Cuts separate(const Dense<float>& z, const Problem& problem, double tolerance, Random& random, int threads) {
  const int n = z.rows;
  const float floor = static_cast<float>(clique_floor(problem));
  const std::uint64_t seed = random.next();
  std::vector<Cuts> parts(blocks_for(n));
  parallel_ranges(n, kLanes, n > 64 ? threads : 1, [&](int begin, int end) {
    Cuts& part = parts[begin / kLanes];
    for (int i = begin; i < end; ++i) {
      find_stars(z, i, static_cast<float>(tolerance), Random(seed, i), part);
      if (problem.k < sdp::kLargestClique) find_clique(z, i, problem.k, floor, part);
    }
  });
  Cuts found;
  for (const Cuts& part : parts) found.append(part);
  return found;
}

}  // namespace mssc
