#include "center/ascent.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/tune.h"
#include "linalg/lbfgs.h"
#include "linalg/simplex.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 13;  // slots

// A column's costs in the blocks that it can reach, in units of each point's smoothing width.
struct Footprint {
  std::vector<int> blocks;
  Aligned<float> costs;
};

// The negated bound, as a function of x with  price = start + x * sqrt(scale * upper):
//   -sum price + max_y [ y . smoothed gains - |y - shares|^2 * stiffness / 2 ] + proximal term,
// where y >= 0 adds up to k. Each hinge max(0, t) is rounded off over a width of its own.
class SmoothedBound {
 public:
  SmoothedBound(Dual& dual, double smoothing, double upper, int threads)
      : dual_(dual), slots_(dual.blocks.slots()), columns_(static_cast<int>(dual.pool.size())), threads_(threads), upper_(upper),
        relative_width_(TUNE("width", 0.3) * smoothing), stiffness_(TUNE("stiff", 0.1) * smoothing * upper / dual.problem.k), width_(slots_),
        start_(slots_), stride_(slots_), cap_(slots_), level_(slots_), footprints_(columns_), gains_(columns_), shares_(columns_) {
    const double trust = TUNE("trust", 0.3) * std::min(1.0, 5 * smoothing);
    Aligned<double> highest(slots_);
    for (int s = 0; s < dual.blocks.n; ++s) {
      const double price = dual.price[s], scale = dual.scale[s];
      width_[s] = relative_width_ * scale;
      start_[s] = price / width_[s] + 0.5;
      stride_[s] = std::sqrt(scale * upper) / width_[s];
      cap_[s] = start_[s] + trust * std::max(price, scale) / width_[s];
      highest[s] = cap_[s] * width_[s];
    }
    const Aligned<double> reach = dual.reach(highest);
    parallel_ranges(columns_, slots_ > kGrain ? 1 : 16, threads_for(10.0 * columns_ * slots_, threads), [&](int begin, int end) {
      std::vector<std::uint8_t> flags(reach.size());
      for (int j = begin; j < end; ++j) {
        dual.blocks.flag_near(dual.pool[j].center.data(), reach.data(), 1, flags.data());
        take_flags(flags.data(), static_cast<int>(flags.size()), footprints_[j].blocks);
        measure(dual.pool[j], footprints_[j]);
      }
    });
    for (const Footprint& footprint : footprints_) entries_ += footprint.costs.size();
    threads_ = threads_for(10 * entries_, threads);
  }

  double operator()(const Aligned<double>& x, Aligned<double>& gradient) {
    double value = parallel_sum(slots_, kGrain, threads_, [&](int begin, int end) { return set_levels(x.data(), begin, end); });
    compute_gains(1);
    ++evaluations_;
    for (int j = 0; j < columns_; ++j) shares_[j] = dual_.pool[j].share + (gains_[j] - gains_[0]) / stiffness_;
    project_on_simplex(shares_, dual_.problem.k, dual_.problem.k);
    for (int j = 0; j < columns_; ++j) {
      const double change = shares_[j] - dual_.pool[j].share;
      value += shares_[j] * gains_[j] - stiffness_ / 2 * change * change;
    }
    parallel_ranges(slots_, kGrain, threads_, [&](int begin, int end) { set_gradient(x.data(), gradient.data(), begin, end); });
    return value / upper_;
  }

  // Writes the last point back, with exact gains.
  void commit() {
    for (int s = 0; s < slots_; ++s) {
      level_[s] = positive(lesser(level_[s], cap_[s]) - 0.5);
      dual_.price[s] = level_[s] * width_[s];
    }
    compute_gains(0);
    for (int j = 0; j < columns_; ++j) dual_.pool[j].gain = gains_[j], dual_.pool[j].share = shares_[j];
  }

  double work() const { return evaluations_ * (entries_ + 4.0 * slots_); }
  double first_step() const { return relative_width_; }

 private:
  MSSC_CLONES void measure(const Column& column, Footprint& footprint) const {
    const Blocks& blocks = dual_.blocks;
    footprint.costs.resize(footprint.blocks.size() * kLanes);
    std::size_t kept = 0;
    for (int b : footprint.blocks) {
      double cost[kLanes], room = 0;
      blocks.distances(b, column.center.data(), cost);
      float* out = &footprint.costs[kept * kLanes];
      const double *w = &blocks.w[b * kLanes], *width = &width_[b * kLanes], *cap = &cap_[b * kLanes];
#pragma omp simd reduction(max : room)
      for (int i = 0; i < kLanes; ++i) {
        const double scaled = lesser(cost[i] * w[i] / (width[i] + kUnderflow), 1e30);
        out[i] = static_cast<float>(scaled);
        room = greater(room, cap[i] - scaled);
      }
      if (room > 0) footprint.blocks[kept++] = b;
    }
    footprint.blocks.resize(kept);
    footprint.costs.resize(kept * kLanes);
    for (int j : column.excluded) {
      const int slot = blocks.slot_of[dual_.exclusion.points[j]];
      const auto found = std::lower_bound(footprint.blocks.begin(), footprint.blocks.end(), slot / kLanes);
      if (found != footprint.blocks.end() && *found == slot / kLanes)
        footprint.costs[(found - footprint.blocks.begin()) * kLanes + slot % kLanes] = 1e30f;
    }
  }

  // Returns the terms of the value that involve no column. Passing the cap is penalised, since the
  // footprints end there.
  MSSC_CLONES double set_levels(const double* x, int begin, int end) {
    double sum = 0;
    const double proximal = TUNE("prox", 0.3) * upper_ / 2;
#pragma omp simd reduction(+ : sum)
    for (int s = begin; s < end; ++s) {
      const double level = level_[s] = start_[s] + x[s] * stride_[s], over = positive(level - cap_[s]);
      sum += width_[s] * (over * over / 2 - level) + proximal * x[s] * x[s];
    }
    return sum;
  }

  MSSC_CLONES double gain(const Footprint& footprint, double rounded) const {
    double sums[kLanes] = {};
    const float* costs = footprint.costs.data();
    for (int b : footprint.blocks) {
      const double *level = &level_[b * kLanes], *width = &width_[b * kLanes];
      MSSC_LANES(i) {
        const double t = positive(level[i] - costs[i]), u = lesser(t, rounded);
        sums[i] += width[i] * (t - u + u * u / 2);
      }
      costs += kLanes;
    }
    return lane_sum(sums);
  }

  void compute_gains(double rounded) {
    parallel_ranges(columns_, slots_ > kGrain ? 1 : (columns_ + 3) / 4, threads_, [&](int begin, int end) {
      for (int j = begin; j < end; ++j) gains_[j] = gain(footprints_[j], rounded);
    });
  }

  MSSC_CLONES void set_gradient(const double* x, double* __restrict gradient, int begin, int end) const {
    for (int s = begin; s < end; ++s) gradient[s] = positive(level_[s] - cap_[s]) - 1;
    for (int j = 0; j < columns_; ++j) {
      const double share = shares_[j];
      if (share == 0) continue;
      const std::vector<int>& blocks = footprints_[j].blocks;
      std::size_t at = begin ? std::lower_bound(blocks.begin(), blocks.end(), begin / kLanes) - blocks.begin() : 0;
      for (; at < blocks.size() && blocks[at] < end / kLanes; ++at) {
        const int first = blocks[at] * kLanes;
        const float* costs = &footprints_[j].costs[at * kLanes];
        const double* level = &level_[first];
        MSSC_LANES(i) gradient[first + i] += share * lesser(positive(level[i] - costs[i]), 1.0);
      }
    }
    const double unit = 1 / upper_, proximal = TUNE("prox", 0.3);
    for (int s = begin; s < end; ++s) gradient[s] = gradient[s] * width_[s] * stride_[s] * unit + proximal * x[s];
  }

  Dual& dual_;
  int slots_, columns_, threads_;
  double upper_, relative_width_, stiffness_, entries_ = 0, evaluations_ = 0;
  // A level is a price in units of its width, plus a half, so that the hinge bends between 0 and 1.
  Aligned<double> width_, start_, stride_, cap_, level_;
  std::vector<Footprint> footprints_;
  std::vector<double> gains_, shares_;
};

}  // namespace

double ascend(Dual& dual, double smoothing, double upper, int threads, const Control& control) {
  SmoothedBound bound(dual, smoothing, upper, threads);
  Aligned<double> x(dual.blocks.slots());
  minimize(std::ref(bound), x, TUNE("lbfgs", 30), bound.first_step(), threads, control);
  bound.commit();
  return bound.work();
}

}  // namespace mssc
