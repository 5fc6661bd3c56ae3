#include "checker/chords.h"

#include "checker/checks.h"
#include "checker/slopes.h"

namespace mssc::checker {
namespace {

// A block of terms over a box. Each stays between price - far and price - near. Distances are taken from the
// faces, where nothing cancels, and rounded outward, so a term whose sign seems certain has that sign.
struct Span {
  MSSC_INLINE Span(const double* block, int r, const Cell& cell)
      : y(block), price(y + std::size_t{kLanes} * r), weight(price + kLanes) {
    for (int t = 0; t < r; ++t, block += kLanes) {
      const double low = cell.low(t), high = cell.high(t);
      MSSC_LANES(i) {
        const double under = low - block[i], over = block[i] - high;
        const double gap = positive(greater(under, over)), reach = lesser(under, over);
        near[i] += gap * gap;
        far[i] += reach * reach;
      }
    }
    const double error = error_of(r + 12);
    MSSC_LANES(i) {
      near[i] *= weight[i] * (1 - error);
      far[i] *= weight[i] * (1 + error);
      size[i] = price[i];
    }
  }

  // Changes to linear distances, but for the terms that are out, which the best cluster lacks. What a term
  // adds is then at most a few times its `size`.
  MSSC_INLINE void straighten(int r, const Distances& distances) {
    double central[kLanes] = {}, slant[kLanes] = {};
    for (int t = 0; t < r; ++t) {
      const double middle = distances.cell.middle(t), half = distances.cell.half(t), *own = y + t * kLanes;
      MSSC_LANES(i) {
        const double offset = own[i] - middle;
        central[i] += offset * offset;
        slant[i] += std::abs(offset) * half;
      }
    }
    const double follow = distances.follow, radius = distances.radius, error = error_of(2 * r + 24);
    MSSC_LANES(i) {
      const double w = weight[i], own = price[i], mean = central[i] - (1 - 2 * follow) * radius;
      const double swing = 2 * follow * slant[i] + error * (central[i] + radius);
      const bool out = own <= near[i];
      near[i] = out ? near[i] : w * (mean - swing);
      far[i] = out ? far[i] : w * (mean + swing);
      size[i] = 4 * (own + w * radius);
    }
  }

  // Makes room for the linear distances of any box inside.
  MSSC_INLINE void widen(const Distances& distances) {
    MSSC_LANES(i) {
      const double room = price[i] > near[i] ? 2 * weight[i] * distances.radius : 0;
      near[i] -= room;
      size[i] += 2 * room;
    }
  }

  MSSC_INLINE double most(int i) const { return positive(price[i] - near[i]); }
  MSSC_INLINE double least(int i) const { return positive(price[i] - far[i]); }
  MSSC_INLINE double range(int i) const { return price[i] > near[i] ? far[i] - near[i] : 0; }

  const double *y, *price, *weight;
  alignas(64) double near[kLanes] = {}, far[kLanes] = {}, size[kLanes];
};

// Adds slope * (top - weight |y - c|^2) for each term.
MSSC_INLINE void add_lines(const Span& span, const double* slope, const double* top, int r, const Cell& cell,
                           double* __restrict sums) {
  double weight[kLanes], distance[kLanes] = {};
  MSSC_LANES(i) weight[i] = slope[i] * span.weight[i];
  const double* y = span.y;
  for (int t = 0; t < r; ++t, y += kLanes, sums += kLanes) {
    const double middle = cell.middle(t);
    MSSC_LANES(i) {
      const double offset = y[i] - middle;
      sums[i] += weight[i] * offset;
      distance[i] += offset * offset;
    }
  }
  MSSC_LANES(i) {
    const double size = span.size[i];
    sums[i] += slope[i] * top[i] - weight[i] * distance[i];
    sums[kLanes + i] += weight[i];
    sums[2 * kLanes + i] += slope[i] > 0 ? size : 0;
  }
}

// For any slopes x, a triple gains at most G(most - x range) + x . (t - (most - range)). Holding each slope
// to its own chord's keeps the errors relative to the prices. With `marks`, undecided triples are not added.
template <bool kSettling>
MSSC_INLINE int pass_triples(const Table& triples, int r, const Distances& distances, double* __restrict sums,
                             double* __restrict marks) {
  constexpr double kOutOfReach = -1e12, kNarrowest = 1e-9, kDecided = 1e-12;
  const Cell& cell = distances.cell;
  const std::size_t rows = std::size_t{kLanes} * (r + 2);
  double count[kLanes] = {}, constants[kLanes] = {}, prices[kLanes] = {};
  for (int block = 0; block < triples.blocks(); ++block) {
    const double *numbers = triples.block(block), *tolls = numbers + 3 * rows;
    Span a(numbers, r, cell), b(numbers + rows, r, cell), c(numbers + 2 * rows, r, cell);
    if (distances.follow < 1)
      for (Span* span : {&a, &b, &c}) kSettling ? span->widen(distances) : span->straighten(r, distances);
    double slopes[3][kLanes];
    MSSC_LANES(i) {
      const double m0 = a.most(i), m1 = b.most(i), m2 = c.most(i), top = greater(greater(m0, m1), m2);
      const double r0 = a.range(i), r1 = b.range(i), r2 = c.range(i), toll = lesser(tolls[i], m0 + m1 + m2);
      const double t0 = m0 - r0 / 2, t1 = m1 - r1 / 2, t2 = m2 - r2 / 2;
      // The middle's choice is right throughout the box if it is right at the corner that suits it least.
      const HardSlopes hard(t0, t1, t2, toll);
      const double c0 = m0 - hard.x0 * r0, c1 = m1 - hard.x1 * r1, c2 = m2 - hard.x2 * r2;
      const double worth = hard.x0 * c0 + hard.x1 * c1 + hard.x2 * c2 - hard.paid;
      const bool decided = tolled(c0, c1, c2, toll) - worth <= kDecided * top;
      double x0 = hard.x0, x1 = hard.x1, x2 = hard.x2, share = 1;
      if constexpr (kSettling) {
        share = decided ? 1 : 0;
        count[i] += marks[block * kLanes + i] = 1 - share;
      } else {
        const double unit = 1 / (greater(greater(r0, r1), greater(r2, kNarrowest * top)) + kTiny);
        const SoftSlopes soft(m0 > 0 ? t0 * unit : kOutOfReach, m1 > 0 ? t1 * unit : kOutOfReach,
                              m2 > 0 ? t2 * unit : kOutOfReach, toll * unit);
        x0 = decided ? x0 : soft.x0;
        x1 = decided ? x1 : soft.x1;
        x2 = decided ? x2 : soft.x2;
      }
      slopes[0][i] = x0 = share * lesser(x0, m0 / (r0 + kTiny));
      slopes[1][i] = x1 = share * lesser(x1, m1 / (r1 + kTiny));
      slopes[2][i] = x2 = share * lesser(x2, m2 / (r2 + kTiny));
      constants[i] += share * tolled(m0 - x0 * r0, m1 - x1 * r1, m2 - x2 * r2, toll);
      const double p0 = a.size[i], p1 = b.size[i], p2 = c.size[i];
      prices[i] += share * ((m0 > 0 ? p0 : 0) + (m1 > 0 ? p1 : 0) + (m2 > 0 ? p2 : 0));
    }
    add_lines(a, slopes[0], a.far, r, cell, sums);
    add_lines(b, slopes[1], b.far, r, cell, sums);
    add_lines(c, slopes[2], c.far, r, cell, sums);
  }
  sums += std::size_t{kLanes} * r;
  MSSC_LANES(i) {
    sums[i] += constants[i];
    sums[2 * kLanes + i] += prices[i];
  }
  return static_cast<int>(lane_sum(count));
}

}  // namespace

Distances::Distances(const Cell& box, double share) : cell(box), follow(share) {
  const int r = static_cast<int>(cell.sides.size() / 2);
  for (int t = 0; t < r; ++t) radius += cell.half(t) * cell.half(t);
  radius *= 1 + error_of(r + 4);
}

void Quadratic::recenter(const Quadratic& other, const Cell& cell) {
  value = other.value;
  weight = other.weight;
  price = other.price;
  for (int t = 0; t < std::ssize(pull); ++t) {
    origin[t] = cell.middle(t);
    const double step = origin[t] - other.origin[t];
    value += step * (2 * other.pull[t] - weight * step);
    pull[t] = other.pull[t] - weight * step;
  }
}

double Quadratic::maximum(const Distances& distances) const {
  const auto& [cell, follow, radius] = distances;
  double most = value;
  if (follow < 1) {
    for (int t = 0; t < std::ssize(pull); ++t) most += 2 * follow * std::abs(pull[t]) * cell.half(t);
    return most + (1 - 2 * follow) * radius * weight;
  }
  for (int t = 0; t < std::ssize(pull) && weight > 0; ++t) {
    const double step = std::clamp(pull[t] / weight, cell.low(t) - origin[t], cell.high(t) - origin[t]);
    most += step * (2 * pull[t] - weight * step);
  }
  return most;
}

MSSC_KERNEL void Chords::collect(Quadratic& total) {
  const double* row = lanes_.data();
  for (int t = 0; t < r_; ++t, row += kLanes) total.pull[t] += lane_sum(row);
  total.value += lane_sum(row);
  total.weight += lane_sum(row + kLanes);
  total.price += lane_sum(row + 2 * kLanes);
  std::ranges::fill(lanes_, 0.0);
}

MSSC_KERNEL void Chords::add_terms(const Table& terms, const Distances& distances, double* least) {
  const Cell& cell = distances.cell;
  for (int b = 0; b < terms.blocks(); ++b) {
    Span span(terms.block(b), r_, cell);
    if (distances.follow < 1) span.straighten(r_, distances);
    double slope[kLanes], top[kLanes];
    MSSC_LANES(i) {
      const double most = span.most(i);
      top[i] = greater(span.far[i], span.price[i]);
      slope[i] = most / (most > 0 ? most + (top[i] - span.price[i]) : 1);
    }
    if (least) MSSC_LANES(i) least[b * kLanes + i] = span.least(i);
    add_lines(span, slope, top, r_, cell, lanes_.data());
  }
}

MSSC_KERNEL int Chords::settle_terms(const Table& terms, const Cell& cell, double* marks) {
  double count[kLanes] = {};
  for (int b = 0; b < terms.blocks(); ++b) {
    const Span span(terms.block(b), r_, cell);
    double slope[kLanes];
    MSSC_LANES(i) {
      slope[i] = span.least(i) > 0 ? 1 : 0;
      count[i] += marks[b * kLanes + i] = span.most(i) > 0 ? 1 - slope[i] : 0;
    }
    add_lines(span, slope, span.price, r_, cell, lanes_.data());
  }
  return static_cast<int>(lane_sum(count));
}

MSSC_KERNEL void Chords::add_triples(const Table& triples, const Distances& distances) {
  pass_triples<false>(triples, r_, distances, lanes_.data(), nullptr);
}

MSSC_KERNEL int Chords::settle_triples(const Table& triples, const Distances& distances, double* marks) {
  return pass_triples<true>(triples, r_, distances, lanes_.data(), marks);
}

MSSC_KERNEL void Pulls::add(const Table& terms, const Cell& cell, bool free) {
  const double threshold = free ? 0 : kInfinity;
  for (int b = 0; b < terms.blocks(); ++b) {
    const Span span(terms.block(b), r_, cell);
    double maybe[kLanes], sure[kLanes], price[kLanes];
    MSSC_LANES(i) {
      const double weight = span.weight[i], own = span.price[i];
      maybe[i] = span.most(i) > 0 ? weight : 0;
      sure[i] = span.least(i) > threshold ? weight : 0;
      price[i] = span.least(i) > threshold ? own : 0;
    }
    const double* y = span.y;
    double* __restrict sums = lanes_.data();
    for (int t = 0; t < r_; ++t, y += kLanes, sums += 2 * kLanes) {
      const double low = cell.low(t), high = cell.high(t);
      MSSC_LANES(i) {
        sums[i] += greater(maybe[i] * (y[i] - low), sure[i] * (y[i] - low));
        sums[kLanes + i] += greater(maybe[i] * (high - y[i]), sure[i] * (high - y[i]));
      }
    }
    MSSC_LANES(i) {
      sums[i] += sure[i];
      sums[kLanes + i] += price[i];
    }
  }
}

}  // namespace mssc::checker
