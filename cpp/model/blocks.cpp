#include "model/blocks.h"

#include <algorithm>

#include "base/parallel.h"

namespace mssc {
namespace {

constexpr std::size_t kLongRange = 4096;  // points whose sorting is worth a thread, and a look at the clock
constexpr int kGrain = 1 << 16;           // points that a thread takes at once, in a plain pass

struct Keyed {
  float key;
  int point;
};

// As std::nth_element, which spends most of its time on mispredicted branches.
void select(std::span<Keyed> range, std::size_t place) {
  while (range.size() > 8) {
    const float pivot = median(range[0].key, range[range.size() / 2].key, range.back().key);
    std::size_t below = 0;
    for (Keyed& item : range) {
      const Keyed moved = std::exchange(item, range[below]);
      range[below] = moved;
      below += moved.key < pivot;
    }
    if (below == place) return;
    const std::size_t size = range.size();
    range = place < below ? range.first(below) : range.subspan(below);
    place -= place < below ? 0 : below;
    if (range.size() > size - size / 32 - 1) break;  // ties, or a bad order
  }
  std::nth_element(range.begin(), range.begin() + place, range.end(),
                   [](Keyed a, Keyed b) { return a.key < b.key; });
}

// Halves a range at a block boundary, across the coordinate in which a sample spreads most.
std::size_t halve(const Points& points, std::span<Keyed> range, int threads) {
  const std::size_t step = std::max<std::size_t>(1, range.size() / 24);
  const double* origin = points.row(range[0].point);
  int widest = 0;
  double most = -1;
  for (int t = 0; t < points.d; ++t) {
    double sum = 0;
    double squares = 0;
    double count = 0;
    for (std::size_t i = 0; i < range.size(); i += step) {
      ++count;
      const double value = points.row(range[i].point)[t] - origin[t];
      sum += value;
      squares += value * value;
    }
    if (const double spread = squares - sum * sum / count; spread > most) {
      most = spread;
      widest = t;
    }
  }
  const auto set_keys = [&](int begin, int end) {
    for (Keyed& item : range.subspan(begin, end - begin))
      item.key = static_cast<float>(points.row(item.point)[widest] - origin[widest]);
  };
  parallel_ranges(static_cast<int>(range.size()), kGrain, threads, set_keys);
  const std::size_t middle = blocks_for(static_cast<int>(range.size())) / 2 * kLanes;
  select(range, middle);
  return middle;
}

void sort_spatially(const Points& points, std::span<Keyed> range, int threads, const Control& control) {
  if (range.size() <= kLanes || (range.size() > kLongRange && control.stopped())) return;
  const std::size_t middle = halve(points, range, threads);
  parallel_for(2, range.size() > kLongRange ? threads : 1, [&](int side) {
    sort_spatially(points, side ? range.subspan(middle) : range.first(middle), threads, control);
  });
}

MSSC_KERNEL void flag_boxes(const Blocks& blocks, const double* center, const double* reach, double scale,
                            std::uint8_t* __restrict flags, std::size_t begin, std::size_t end) {
  const std::size_t stride = padded(blocks.count);
  const double* lows = blocks.low.data();
  const double* highs = blocks.high.data();
  const int d = blocks.d;
  for (std::size_t first = begin; first < end; first += kLanes) {
    double room[kLanes];
    MSSC_LANES(i) room[i] = scale * reach[first + i];
    for (int t = 0; t < d; ++t) {
      const double* low = lows + t * stride + first;
      const double* high = highs + t * stride + first;
      const double c = center[t];
      MSSC_LANES(i) {
        const double outside = c - lesser(greater(c, low[i]), high[i]);
        room[i] -= outside * outside;
      }
    }
    int near[kLanes];
    MSSC_LANES(i) near[i] = room[i] > 0;
    MSSC_LANES(i) flags[first + i] |= static_cast<std::uint8_t>(near[i]);
  }
}

}  // namespace

std::vector<int> spatial_order(const Points& points, int threads, const Control& control) {
  Scratch<Keyed> keyed(points.n);
  parallel_ranges(points.n, kGrain, threads, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) keyed[i].point = i;
  });
  sort_spatially(points, keyed, threads, control);
  std::vector<int> order;
  grow(order, points.n, threads);
  parallel_ranges(points.n, kGrain, threads, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) order[i] = keyed[i].point;
  });
  return order;
}

Blocks::Blocks(const Points& points, int threads, const Control& control)
    : n(points.n), d(points.d), count(blocks_for(n)) {
  const std::vector<int> found =
      points.order.empty() ? spatial_order(points, threads, control) : std::vector<int>();
  const std::vector<int>& order = points.order.empty() ? found : points.order;
  const std::size_t stride = padded(count);
  grow(point_at, slots(), threads);
  grow(slot_of, n, threads);
  grow(x, static_cast<std::size_t>(slots()) * d, threads);
  grow(w, slots(), threads);
  low.resize(stride * d);
  high.resize(stride * d);
  parallel_ranges(slots(), 256 * kLanes, threads, [&](int begin, int end) {
    for (int slot = begin; slot < end; ++slot) {
      const int i = point_at[slot] = order[lesser(slot, n - 1)];
      const int lane = slot % kLanes;
      const std::size_t b = slot / kLanes;
      if (slot < n) {
        slot_of[i] = slot;
        w[slot] = points.w[i];
      }
      for (int t = 0; t < d; ++t) {
        const double value = points.row(i)[t];
        x[(b * d + t) * kLanes + lane] = value;
        low[t * stride + b] = lane ? lesser(low[t * stride + b], value) : value;
        high[t * stride + b] = lane ? greater(high[t * stride + b], value) : value;
      }
    }
  });
}

void Blocks::flag_near(const double* center, const double* reach, double scale, std::uint8_t* flags,
                       int begin, int end) const {
  flag_boxes(*this, center, reach, scale, flags, begin, end);
}

Points Blocks::coarsen() const {
  Points coarse{count, d, std::vector<double>(static_cast<std::size_t>(count) * d),
                std::vector<double>(count)};
  for (int b = 0; b < count; ++b) {
    const double* weights = &w[b * kLanes];
    coarse.w[b] = lane_sum(weights);
    for (int t = 0; t < d; ++t) {
      double terms[kLanes];
      MSSC_LANES(i) terms[i] = weights[i] * block(b)[t * kLanes + i];
      coarse.row(b)[t] = lane_sum(terms) / coarse.w[b];
    }
  }
  return coarse;
}

}  // namespace mssc
