#include "bounds/center/triple_terms.h"

#include "bounds/center/triple_choice.h"
#include "bounds/center/triples.h"

namespace mssc {
namespace {

// Where a block's terms lie. One that is out of reach stays at 0.
struct Span {
  MSSC_INLINE void set(int i, double price, double weight, double near, double far, double central) {
    most[i] = price - weight * near;
    range[i] = weight * (far - near);
    rise[i] = far - central;
  }
  MSSC_INLINE double at(int i, double slope) const { return most[i] - slope * range[i]; }
  MSSC_INLINE double mean(int i, double unit) const { return most[i] > 0 ? at(i, 0.5) * unit : -1e12; }
  MSSC_INLINE double held(int i, double slope) const {
    return lesser(slope, positive(most[i]) / (range[i] + kUnderflow));
  }

  double most[kLanes], range[kLanes], rise[kLanes];
};

}  // namespace

// For any slopes x in [0, 1], the gain is at most  gain(v) + x . (t - least),  with v = most - x (most -
// least). The soft choice, at the widest range's width, makes that about the least in the middle. No slope
// exceeds that of its term's own chord, so the numbers added are no larger than those of single terms.
// A choice is settled if it is best for any distances that the box or its parts can use.
MSSC_KERNEL int classify(TripleTerms triples, int d, const Box& box, Quadratic& sure, Quadratic& chords,
                         Doubts& doubts, double* __restrict marks) {
  const int size = (d + 2) * kLanes;
  double value[2][kLanes] = {}, weight[2][kLanes] = {}, undecided[kLanes] = {};
  double doubtful[kLanes] = {}, looseness[kLanes] = {};
  for (int b = 0; b < triples.blocks; ++b, marks += kLanes) {
    const double *block = triples.data + b * Tolls::block_size(d), *tolls = block + 3 * size;
    Span here[3], anywhere[3];
    double width[kLanes], weights[kLanes] = {}, slope[3][kLanes];
    MSSC_LANES(i) width[i] = 1e-9 * tolls[i] + kUnderflow;
    for (int p = 0; p < 3; ++p) {
      const double *point = block + p * size, *price = point + d * kLanes, *w = price + kLanes;
      const Ranges distance(point, d, box);
      MSSC_LANES(i) {
        const double live = price[i] > w[i] * distance.near[i] ? w[i] : 0, top = live > 0 ? price[i] : 0;
        const double central = distance.central[i];
        here[p].set(i, top, live, distance.first[i], distance.last[i], central);
        anywhere[p].set(i, top, live, distance.near[i] - box.radius, distance.far[i], central);
        width[i] = greater(width[i], greater(here[p].range[i], 1e-9 * here[p].most[i]));
        weights[i] += live;
      }
    }
    MSSC_LANES(i) {
      const double unit = 1 / width[i], toll = tolls[i];
      const SoftChoice<double> x(here[0].mean(i, unit), here[1].mean(i, unit), here[2].mean(i, unit),
                                 toll * unit);
      const double x0 = here[0].held(i, x.a), x1 = here[1].held(i, x.b), x2 = here[2].held(i, x.c);
      const double h0 = x0 > 0.5 ? 1 : 0, h1 = x1 > 0.5 ? 1 : 0, h2 = x2 > 0.5 ? 1 : 0;
      // The corner that suits this whole choice least.
      const double c0 = anywhere[0].at(i, h0), c1 = anywhere[1].at(i, h1), c2 = anywhere[2].at(i, h2);
      const double best = triple_gain(c0, c1, c2, toll);
      const double chosen = h0 * c0 + h1 * c1 + h2 * c2 - (h0 + h1 + h2 > 1 ? toll : 0);
      const double open = best - chosen > 1e-12 * best ? 1 : 0;
      const double* w = block + (d + 1) * kLanes + i;
      const double s0 = slope[0][i] = (open > 0 ? x0 : h0) * w[0];
      const double s1 = slope[1][i] = (open > 0 ? x1 : h1) * w[size];
      const double s2 = slope[2][i] = (open > 0 ? x2 : h2) * w[2 * size];
      const double settled =
          best + s0 * anywhere[0].rise[i] + s1 * anywhere[1].rise[i] + s2 * anywhere[2].rise[i];
      const double bound = triple_gain(here[0].at(i, x0), here[1].at(i, x1), here[2].at(i, x2), toll) +
                           s0 * here[0].rise[i] + s1 * here[1].rise[i] + s2 * here[2].rise[i];
      undecided[i] += marks[i] = open;
      doubtful[i] += open * weights[i];
      looseness[i] += x0 * (1 - x0) * here[0].range[i] + x1 * (1 - x1) * here[1].range[i] +
                      x2 * (1 - x2) * here[2].range[i];
      value[0][i] += open > 0 ? 0 : settled;
      weight[0][i] += (1 - open) * (s0 + s1 + s2);
      value[1][i] += open > 0 ? bound : 0;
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
  doubts.weight += lane_sum(doubtful);
  doubts.looseness += lane_sum(looseness) / (box.follow * box.follow);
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
