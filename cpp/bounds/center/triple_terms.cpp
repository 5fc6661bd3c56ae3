#include "bounds/center/triple_terms.h"

#include "bounds/center/triple_choice.h"
#include "bounds/center/triples.h"

namespace mssc {

// For any slopes x in [0, 1], the gain is at most  gain(v) + x . (t - least),  with v = most - x (most -
// least). The soft choice, at the widest range's width, makes that about the least in the middle. No slope
// exceeds that of its term's own chord, so each number added is at most twice the point's price.
MSSC_KERNEL int classify(TripleTerms triples, int d, const Box& box, Quadratic& sure, Quadratic& chords,
                         double* __restrict marks) {
  constexpr double kOutOfReach = -1e12;
  const int size = (d + 2) * kLanes;
  double value[2][kLanes] = {}, weight[2][kLanes] = {}, undecided[kLanes] = {};
  for (int b = 0; b < triples.blocks; ++b, marks += kLanes) {
    const double *block = triples.data + b * Tolls::block_size(d), *tolls = block + 3 * size;
    double most[3][kLanes], range[3][kLanes], rise[3][kLanes], width[kLanes], slope[3][kLanes];
    MSSC_LANES(i) width[i] = 1e-9 * tolls[i] + kUnderflow;
    for (int p = 0; p < 3; ++p) {
      const double *point = block + p * size, *price = point + d * kLanes, *w = price + kLanes;
      const Ranges distance(point, d, box);
      MSSC_LANES(i) {
        most[p][i] = price[i] - w[i] * distance.near[i];
        range[p][i] = most[p][i] > 0 ? w[i] * (distance.far[i] - distance.near[i]) : 0;
        rise[p][i] = distance.far[i] - distance.central[i];
        width[i] = greater(width[i], greater(range[p][i], 1e-9 * most[p][i]));
      }
    }
    MSSC_LANES(i) {
      const double unit = 1 / width[i];
      const double m0 = most[0][i], m1 = most[1][i], m2 = most[2][i];
      const double r0 = range[0][i], r1 = range[1][i], r2 = range[2][i];
      const SoftChoice<double> x(m0 > 0 ? (m0 - r0 / 2) * unit : kOutOfReach,
                                 m1 > 0 ? (m1 - r1 / 2) * unit : kOutOfReach,
                                 m2 > 0 ? (m2 - r2 / 2) * unit : kOutOfReach, tolls[i] * unit);
      const double x0 = lesser(x.a, positive(m0) / (r0 + kUnderflow)),
                   x1 = lesser(x.b, positive(m1) / (r1 + kUnderflow)),
                   x2 = lesser(x.c, positive(m2) / (r2 + kUnderflow));
      const double* w = block + (d + 1) * kLanes + i;
      const double s0 = slope[0][i] = x0 * w[0], s1 = slope[1][i] = x1 * w[size],
                   s2 = slope[2][i] = x2 * w[2 * size];
      const double middle = triple_gain(m0 - x0 * r0, m1 - x1 * r1, m2 - x2 * r2, tolls[i]) +
                            s0 * rise[0][i] + s1 * rise[1][i] + s2 * rise[2][i];
      const double looseness = x0 * (1 - x0) * r0 + x1 * (1 - x1) * r1 + x2 * (1 - x2) * r2;
      const double open = looseness > 1e-12 * positive(greater(greater(m0, m1), m2)) ? 1 : 0;
      undecided[i] += marks[i] = open;
      value[0][i] += (1 - open) * middle;
      weight[0][i] += (1 - open) * (s0 + s1 + s2);
      value[1][i] += open * middle;
      weight[1][i] += open * (s0 + s1 + s2);
    }
    for (int t = 0; t < d; ++t) {
      const double *x = block + t * kLanes, middle = box.middle[t];
      double settled[kLanes], open[kLanes];
      MSSC_LANES(i) {
        const double pull = slope[0][i] * (x[i] - middle) + slope[1][i] * (x[size + i] - middle) +
                            slope[2][i] * (x[2 * size + i] - middle);
        settled[i] = (1 - marks[i]) * pull;
        open[i] = marks[i] * pull;
      }
      sure.pull[t] += lane_sum(settled);
      chords.pull[t] += lane_sum(open);
    }
  }
  sure.value += lane_sum(value[0]);
  sure.weight += lane_sum(weight[0]);
  chords.value += lane_sum(value[1]);
  chords.weight += lane_sum(weight[1]);
  return static_cast<int>(lane_sum(undecided));
}

MSSC_KERNEL double probe(TripleTerms triples, int d, const double* center, const double* marks) {
  double gain[kLanes] = {};
  for (int b = 0; b < triples.blocks; ++b) {
    const double *block = triples.data + b * Tolls::block_size(d), *tolls = block + 3 * (d + 2) * kLanes;
    double term[3][kLanes];
    Tolls::terms(block, d, center, term);
    MSSC_LANES(i)
    gain[i] += marks[b * kLanes + i] * triple_gain(term[0][i], term[1][i], term[2][i], tolls[i]);
  }
  return lane_sum(gain);
}

}  // namespace mssc
