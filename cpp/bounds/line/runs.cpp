#include "bounds/line/runs.h"

namespace mssc {
namespace {

constexpr int kSharedEnds = 1024;  // from so many, threads share the search

// The lanes are starts.
template <bool kWide>
MSSC_INLINE Run scan_starts(const Intervals& line, const double* before, Span starts, int end) {
  const Intervals::View view = line.view();
  Run best{kInfinity, starts.first};
  int next = starts.first;
  if (next + kLanes <= starts.last) {
    double least[kLanes], where[kLanes] = {};
    MSSC_LANES(i) least[i] = kInfinity;
    for (; next + kLanes <= starts.last + 1; next += kLanes) {
      MSSC_LANES(i) {
        const double value = before[next + i] + view.cost<kWide>(next + i, end);
        where[i] = value < least[i] ? next : where[i];
        least[i] = lesser(value, least[i]);
      }
    }
    for (int i = 0; i < kLanes; ++i) {
      best.start = least[i] < best.value ? static_cast<int>(where[i]) + i : best.start;
      best.value = lesser(least[i], best.value);
    }
  }
  for (; next <= starts.last; ++next) {
    const double value = before[next] + view.cost<kWide>(next, end);
    best.start = value < best.value ? next : best.start;
    best.value = lesser(value, best.value);
  }
  return best;
}

// The lanes are ends.
template <bool kWide>
MSSC_INLINE void scan_both(const Intervals& line, const double* before, Span starts, Span ends,
                           double* values, int* chosen) {
  const Intervals::View view = line.view();
  double least[kLanes], where[kLanes], end[kLanes];
  MSSC_LANES(j) {
    least[j] = kInfinity;
    where[j] = starts.first;
    end[j] = ends.first + j;
  }
  for (int i = starts.first; i <= std::min(starts.last, ends.last - 1); ++i) {
    const double base = before[i], start = i;
    MSSC_LANES(j) {
      const double cost = base + view.cost<kWide>(i, ends.first + j),
                   value = start < end[j] ? cost : kInfinity;
      where[j] = value < least[j] ? start : where[j];
      least[j] = lesser(value, least[j]);
    }
  }
  for (int j = ends.first; j <= ends.last; ++j) {
    values[j] = least[j - ends.first];
    chosen[j] = static_cast<int>(where[j - ends.first]);
  }
}

}  // namespace

MSSC_KERNEL Run best_run(const Intervals& line, const double* before, Span starts, int end) {
  return line.is_wide() ? scan_starts<true>(line, before, starts, end)
                        : scan_starts<false>(line, before, starts, end);
}

MSSC_KERNEL void best_runs(const Intervals& line, const double* before, Span starts, Span ends,
                           double* values, int* chosen) {
  const int count = ends.last - ends.first + 1;
  if (count <= 0) return;
  if (count > 2 && count <= kLanes && starts.last - starts.first < 4 * kLanes) {
    if (line.is_wide()) return scan_both<true>(line, before, starts, ends, values, chosen);
    return scan_both<false>(line, before, starts, ends, values, chosen);
  }
  // Cut so that the lanes come out full.
  const int groups = (count + kLanes + 1) / (kLanes + 1);
  const int end = ends.first + (groups > 1 ? groups / 2 * (kLanes + 1) - 1 : count / 2);
  const Run best = best_run(line, before, {starts.first, std::min(starts.last, end - 1)}, end);
  values[end] = best.value;
  chosen[end] = best.start;
  const auto search = [&](int side) {
    if (side == 0) best_runs(line, before, {starts.first, best.start}, {ends.first, end - 1}, values, chosen);
    if (side == 1) best_runs(line, before, {best.start, starts.last}, {end + 1, ends.last}, values, chosen);
  };
  if (count >= kSharedEnds) return parallel_for(2, line.threads, search);
  search(0);
  search(1);
}

}  // namespace mssc
