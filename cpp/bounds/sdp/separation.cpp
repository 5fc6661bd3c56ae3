#include "bounds/sdp/separation.h"

#include <bit>

#include "base/parallel.h"
#include "bounds/sdp/solution.h"

namespace mssc {
namespace {

constexpr float kBarred = -1e30f;

// In a search for the largest value, the index rides in these low bits, so that one integer maximum finds
// both.
int index_mask(const Dense<float>& z) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(z.stride))) - 1;
}

// Subtracts the row from `gain`, and returns where that is largest.
MSSC_INLINE int subtract_and_pick(const float* row, float* gain, int size, int mask) {
  int best = 0;
#pragma omp simd reduction(max : best)
  for (int h = 0; h < size; ++h) {
    gain[h] -= row[h];
    best = greater(best, (std::bit_cast<int>(gain[h]) & ~mask) | h);
  }
  return best & mask;
}

// The point that deepens a star most, among every `hop`-th block from `first` on.
MSSC_INLINE int pick_member(const Dense<float>& z, const float* spokes, std::span<const int> members,
                            int first, int hop, int mask) {
  int lanes[kLanes] = {}, best = 0;
  for (int block = first * kLanes; block < z.stride; block += hop * kLanes) {
    float gain[kLanes];
    MSSC_LANES(h) gain[h] = spokes[block + h];
    for (int member : members) {
      const float* row = z[member] + block;
      MSSC_LANES(h) gain[h] -= row[h];
    }
    MSSC_LANES(h) lanes[h] = greater(lanes[h], (std::bit_cast<int>(gain[h]) & ~mask) | (block + h));
  }
#pragma omp simd reduction(max : best)
  for (int h = 0; h < kLanes; ++h) best = greater(best, lanes[h]);
  return best & mask;
}

// Grows stars greedily from random first members. A point between two clusters needs a cut for nearly every
// member of them, so deep cuts earn more attempts, and no two share a member.
MSSC_KERNEL void find_stars(const Dense<float>& z, int apex, bool thorough, Random random, Cuts& found) {
  const int mask = index_mask(z),
            hop = std::max(1, z.stride / kLanes / (thorough ? sdp::kThoroughBlocks : sdp::kQuickBlocks));
  const float diagonal = z[apex][apex], least = static_cast<float>(sdp::kLeastSpoke) * diagonal;
  std::vector<float> spokes(z[apex], z[apex] + z.stride);
  spokes[apex] = kBarred;
  std::vector<int> firsts(z.rows);
  int left = 0;
  for (int j = 0; j < z.rows; ++j) {
    firsts[left] = j;
    left += spokes[j] > least;
  }
  for (double attempts = thorough ? sdp::kThoroughAttempts : sdp::kQuickAttempts; attempts > 0 && left > 0;
       --left) {
    int members[kLargestStar] = {std::exchange(firsts[random.below(left)], firsts[left - 1])}, count = 1;
    if (spokes[members[0]] == kBarred) continue;
    --attempts;
    float depth = std::exchange(spokes[members[0]], kBarred) - diagonal;
    for (const int first = random.below(hop); count < kLargestStar; ++count) {
      const int next = pick_member(z, spokes.data(), std::span(members, count), first, hop, mask);
      float gain = spokes[next];
      for (int member : std::span(members, count)) gain -= z[member][next];
      const double needed = thorough ? sdp::kLeastGain
                                     : greater(count == 1 ? 2 * sdp::kLeastGain : sdp::kQuickGain,
                                               sdp::kQuickGrowth * depth / diagonal);
      if (!(gain > needed * diagonal)) break;
      depth += gain;
      spokes[next] = kBarred;
      members[count] = next;
    }
    const std::span star(members, count);
    if (depth > sdp::kCutTolerance * diagonal) {
      attempts += lesser(sdp::kReward * depth / diagonal, 1.0);
      for (auto next = star.begin(); next != star.end(); ++next)
        std::iter_swap(next, std::min_element(next, star.end()));
      found.add({apex, star});
    } else {
      for (int member : star) spokes[member] = z[apex][member];
    }
  }
}

// Adds, k times, the point that has least in common with those chosen so far.
MSSC_KERNEL void find_clique(const Dense<float>& z, int first, int k, float floor, Cuts& found) {
  const int size = z.stride, mask = index_mask(z);
  Aligned<float> room(size, kBarred);
  std::fill_n(room.begin(), z.rows, floor);
  std::vector<int> members{first};
  for (float sum = 0; static_cast<int>(members.size()) <= k;) {
    room[members.back()] = kBarred;
    const int next = subtract_and_pick(z[members.back()], room.data(), size, mask);
    if (!((sum += positive(floor - room[next])) < 0.8f * floor)) return;
    members.push_back(next);
  }
  std::sort(members.begin(), members.end());
  found.add({Cut::kClique, members});
}

}  // namespace

Cuts separate(const Dense<float>& z, const Problem& problem, bool whole, bool thorough, Random& random,
              int threads) {
  const int n = z.rows;
  const float floor = static_cast<float>(clique_floor(problem));
  const std::uint64_t seed = random.next();
  std::vector<Cuts> parts(blocks_for(n));
  parallel_ranges(n, kLanes, n > 64 ? threads : 1, [&](int begin, int end) {
    Cuts& part = parts[begin / kLanes];
    for (int i = begin; i < end; ++i) {
      if (!whole && row_sum(z, problem.points, i) < sdp::kAbsent) continue;
      find_stars(z, i, thorough, Random(seed, i), part);
      if (whole && problem.k < sdp::kLargestClique && (seed + i) % sdp::kCliqueSpacing == 0)
        find_clique(z, i, problem.k, floor, part);
    }
  });
  Cuts found;
  for (const Cuts& part : parts) found.append(part);
  return found;
}

}  // namespace mssc
