#include "bounds/center/triples.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace mssc {
namespace {

template <int D>
MSSC_INLINE double deduct_in(const Tolls& tolls, const double* center, const std::vector<int>& near,
                             double& weight, double* pull) {
  const int d = D ? D : tolls.dimension(), size = (d + 2) * kLanes;
  double lost[kLanes] = {}, lighter[kLanes] = {}, pulls[D ? D : 1][kLanes] = {};
  for (int b : near) {
    const double *data = tolls.block(b), *w = data + (d + 1) * kLanes;
    double term[3][kLanes], dropped[3][kLanes];
    Tolls::terms(data, d, center, term);
    MSSC_LANES(i) {
      const double t0 = positive(term[0][i]), t1 = positive(term[1][i]), t2 = positive(term[2][i]);
      const double rest = lesser(t0, t1) + lesser(greater(t0, t1), t2), toll = data[3 * size + i];
      const double unpaid = rest < toll ? 1 : 0, w0 = w[i] * unpaid, w1 = w[size + i] * unpaid,
                   w2 = w[2 * size + i] * unpaid;
      lost[i] += lesser(rest, toll);
      // All but the first of the greatest terms are given up.
      const double others = greater(t1, t2), live0 = t0 > 0 ? w0 : 0, live1 = t1 > 0 ? w1 : 0,
                   live2 = t2 > 0 ? w2 : 0;
      const double unless_second = t1 < t2 ? live1 : 0;
      dropped[0][i] = t0 < others ? live0 : 0;
      dropped[1][i] = t1 <= t0 ? live1 : unless_second;
      dropped[2][i] = t2 <= greater(t0, t1) ? live2 : 0;
      lighter[i] += dropped[0][i] + dropped[1][i] + dropped[2][i];
    }
    for (int t = 0; t < d; ++t) {
      const double *x = data + t * kLanes, c = center[t];
      double* sum = pulls[D ? t : 0];
      MSSC_LANES(i)
      sum[i] += dropped[0][i] * (x[i] - c) + dropped[1][i] * (x[size + i] - c) +
                dropped[2][i] * (x[2 * size + i] - c);
      if (!D) {
        pull[t] -= lane_sum(sum);
        std::fill_n(sum, kLanes, 0.0);
      }
    }
  }
  for (int t = 0; t < D; ++t) pull[t] -= lane_sum(pulls[t]);
  weight -= lane_sum(lighter);
  return lane_sum(lost);
}

}  // namespace

void Tolls::sort(std::vector<Triple>& triples, const Points& points) {
  if (triples.size() <= kLanes) return;
  Points sums{static_cast<int>(triples.size()), points.d, {}, std::vector<double>(triples.size(), 1)};
  for (const auto& [at, toll] : triples)
    for (int t = 0; t < points.d; ++t)
      sums.x.push_back(points.row(at[0])[t] + points.row(at[1])[t] + points.row(at[2])[t]);
  const std::vector<int> order = spatial_order(sums, 1);
  const std::vector<Triple> unsorted = triples;
  for (int s = 0; s < sums.n; ++s) triples[s] = unsorted[order[s]];
}

Tolls::Tolls(const std::vector<Triple>& triples, const Blocks& blocks, const Aligned<double>& prices)
    : d_(blocks.d),
      count_(blocks_for(static_cast<int>(triples.size()))),
      data_(count_ * block_size(d_)),
      low_(padded(count_) * d_, kInfinity),
      high_(low_.size(), -kInfinity) {
  const int size = (d_ + 2) * kLanes;
  for (std::size_t s = 0; s < triples.size(); ++s) {
    double *lane = &data_[s / kLanes * block_size(d_) + s % kLanes], radius[3];
    lane[3 * size] = triples[s].toll;
    for (int p = 0; p < 3; ++p) {
      const int slot = blocks.slot_of[triples[s].points[p]];
      for (int t = 0; t < d_; ++t)
        lane[p * size + t * kLanes] = blocks.block(slot / kLanes)[t * kLanes + slot % kLanes];
      lane[p * size + d_ * kLanes] = prices[slot];
      lane[p * size + (d_ + 1) * kLanes] = blocks.w[slot];
      radius[p] = std::sqrt(prices[slot] / blocks.w[slot]);
    }
    for (int t = 0; t < d_; ++t) {
      const double* x = lane + t * kLanes;
      const std::size_t at = t * padded(count_) + s / kLanes;
      low_[at] = lesser(low_[at], median(x[0] - radius[0], x[size] - radius[1], x[2 * size] - radius[2]));
      high_[at] = greater(high_[at], median(x[0] + radius[0], x[size] + radius[1], x[2 * size] + radius[2]));
    }
  }
}

MSSC_KERNEL void Tolls::list_near(const double* center, std::vector<int>& near) const {
  near.clear();
  const int stride = padded(count_);
  for (int first = 0; first < stride; first += kLanes) {
    double outside[kLanes] = {};
    for (int t = 0; t < d_; ++t) {
      const double *low = &low_[t * stride + first], *high = &high_[t * stride + first], c = center[t];
      MSSC_LANES(i) outside[i] += positive(greater(low[i] - c, c - high[i]));
    }
    unsigned inside = 0;
#pragma omp simd reduction(| : inside)
    for (int i = 0; i < kLanes; ++i) inside |= static_cast<unsigned>(outside[i] == 0) << i;
    for (; inside; inside &= inside - 1) near.push_back(first + std::countr_zero(inside));
  }
}

MSSC_KERNEL double Tolls::deduct(const double* center, const std::vector<int>& near, double& weight,
                                 double* pull) const {
  if (d_ == 2) return deduct_in<2>(*this, center, near, weight, pull);
  if (d_ == 3) return deduct_in<3>(*this, center, near, weight, pull);
  return deduct_in<0>(*this, center, near, weight, pull);
}

}  // namespace mssc
