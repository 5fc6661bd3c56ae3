#include "bounds/center/terms.h"

#include <algorithm>
#include <bit>

namespace mssc {
namespace {

// With the true distances, each number added is at most twice the point's price.
// Otherwise it is at most three prices and five times the weight times the box's squared radius.
template <int D>
MSSC_INLINE int classify_in(Terms terms, int dims, const Box& box, Quadratic& sure, Quadratic& chords,
                            Doubts& doubts, double* __restrict marks) {
  constexpr int kFixed = D ? D : 1, kStretch = 32;
  const int d = D ? D : dims;
  const std::size_t size = Terms::block_size(d);
  double value[2][kLanes] = {}, weight[2][kLanes] = {}, pull[2][kFixed][kLanes] = {}, undecided[kLanes] = {};
  double doubtful[kLanes] = {}, looseness[kLanes] = {};
  for (int first = 0; first < terms.blocks; first += kStretch) {
    const int count = std::min(kStretch, terms.blocks - first);
    double slopes[kStretch][2][kLanes];
    for (int b = 0; b < count; ++b) {
      const double* block = terms.data + (first + b) * size;
      const Ranges distance(block, d, box);
      const double *near = distance.near, *far = distance.far, *central = distance.central;
      MSSC_LANES(i) {
        const double price = block[d * kLanes + i], w = block[(d + 1) * kLanes + i];
        const double most = price - w * near[i], least = price - w * far[i];
        const double live = most > 0 ? w : 0, inside = least >= 0 ? live : 0, open = live - inside;
        const Chord chord(price - w * distance.last[i], price - w * distance.first[i]);
        const double taken = open > 0 ? chord.slope : 0, middle = price - w * central[i];
        value[0][i] += inside > 0 ? middle : 0;
        value[1][i] += taken * (middle + chord.rise);
        weight[0][i] += slopes[b][0][i] = inside;
        weight[1][i] += slopes[b][1][i] = taken * w;
        undecided[i] += open > 0 ? 1 : 0;
        looseness[i] += positive(lesser(most, -least));
        doubtful[i] += marks[(first + b) * kLanes + i] = open;
      }
      for (int t = 0; t < D; ++t) {
        MSSC_LANES(i) {
          const double offset = block[t * kLanes + i] - box.middle[t];
          pull[0][t][i] += slopes[b][0][i] * offset, pull[1][t][i] += slopes[b][1][i] * offset;
        }
      }
    }
    for (int t = 0; !D && t < d; ++t) {
      double inside[kLanes] = {}, open[kLanes] = {};
      for (int b = 0; b < count; ++b) {
        const double *x = terms.data + (first + b) * size + t * kLanes, middle = box.middle[t];
        MSSC_LANES(i) {
          inside[i] += slopes[b][0][i] * (x[i] - middle);
          open[i] += slopes[b][1][i] * (x[i] - middle);
        }
      }
      sure.pull[t] += lane_sum(inside);
      chords.pull[t] += lane_sum(open);
    }
  }
  for (int t = 0; t < D; ++t) sure.pull[t] += lane_sum(pull[0][t]), chords.pull[t] += lane_sum(pull[1][t]);
  sure.value += lane_sum(value[0]);
  sure.weight += lane_sum(weight[0]);
  chords.value += lane_sum(value[1]);
  chords.weight += lane_sum(weight[1]);
  doubts.weight += lane_sum(doubtful);
  doubts.looseness += lane_sum(looseness) / 2;
  return static_cast<int>(lane_sum(undecided));
}

}  // namespace

MSSC_KERNEL int classify(Terms terms, int d, const Box& box, Quadratic& sure, Quadratic& chords,
                         Doubts& doubts, double* marks) {
  if (d == 2) return classify_in<2>(terms, d, box, sure, chords, doubts, marks);
  if (d == 3) return classify_in<3>(terms, d, box, sure, chords, doubts, marks);
  return classify_in<0>(terms, d, box, sure, chords, doubts, marks);
}

MSSC_KERNEL double probe(Terms terms, int d, const double* center, const double* marks) {
  const std::size_t size = Terms::block_size(d);
  double gain[kLanes] = {};
  for (int b = 0; b < terms.blocks; ++b) {
    const double* block = terms.data + b * size;
    double distance[kLanes] = {};
    for (int t = 0; t < d; ++t) {
      const double *x = block + t * kLanes, c = center[t];
      MSSC_LANES(i) distance[i] += (x[i] - c) * (x[i] - c);
    }
    MSSC_LANES(i) {
      const double w = marks[b * kLanes + i], term = positive(block[d * kLanes + i] - w * distance[i]);
      gain[i] += w > 0 ? term : 0;
    }
  }
  return lane_sum(gain);
}

MSSC_KERNEL int keep_marked(const double* data, int blocks, std::size_t size, const double* marks,
                            int* places, double* __restrict out) {
  int count = 0, whole = 0;
  for (int b = 0; b < blocks; ++b) {
    unsigned marked = 0;
#pragma omp simd reduction(| : marked)
    for (int i = 0; i < kLanes; ++i) marked |= static_cast<unsigned>(marks[b * kLanes + i] > 0) << i;
    if (std::popcount(marked) == kLanes) {
      out = std::copy_n(data + b * size, size, out);
      ++whole;
    } else {
      for (; marked; marked &= marked - 1) places[count++] = b * kLanes + std::countr_zero(marked);
    }
  }
  if (count % kLanes) std::fill_n(out + count / kLanes * size, size, 0.0);
  for (unsigned j = 0; j < static_cast<unsigned>(count); ++j) {
    const unsigned place = places[j];
    const double* from = data + place / kLanes * size + place % kLanes;
    double* to = out + j / kLanes * size + j % kLanes;
    for (std::size_t at = 0; at < size; at += kLanes) to[at] = from[at];
  }
  return whole + blocks_for(count);
}

}  // namespace mssc
