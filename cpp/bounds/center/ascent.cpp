#include "bounds/center/ascent.h"

#include <algorithm>
#include <optional>
#include <span>

#include "base/parallel.h"
#include "bounds/center/crowds.h"
#include "bounds/center/smoothed_outliers.h"
#include "bounds/center/smoothed_rents.h"
#include "bounds/center/smoothed_tolls.h"
#include "linalg/lbfgs.h"
#include "linalg/simplex.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 13;  // slots
constexpr float kNever = -1e30f;

// A column's terms at the starting prices, in the blocks that it can reach.
struct Footprint {
  std::span<int> blocks;
  std::span<float> terms;  // in units of each point's smoothing width
  double gain = 0;
};

// The memory of a run of columns' footprints.
struct Shelf {
  std::vector<int> blocks;
  Scratch<float> terms;
};

// The negated bound, as a function of x with  price = start + x * sqrt(scale * upper):
//   -sum price + max_y [ y . smoothed gains - |y - shares|^2 * stiffness / 2 ] + proximal term,
// where y >= 0 adds up to k. Each hinge max(0, t) is rounded off over a width of its own.
// The tolls' variables come after the prices' in x, and then the rents'.
// Only changes from the start are summed, for which single precision is enough at any gap.
class SmoothedBound {
 public:
  SmoothedBound(Dual& dual, double smoothing, const Pace& pace, double upper, int threads)
      : dual_(dual),
        slots_(dual.blocks.slots()),
        columns_(static_cast<int>(dual.pool.size())),
        upper_(upper),
        relative_width_(kHingeWidth * smoothing),
        stiffness_(pace.stiffness * smoothing * upper / dual.problem.k),
        proximal_(pace.proximal),
        width_(slots_),
        stride_(slots_),
        cap_(slots_),
        change_(slots_),
        footprints_(columns_),
        rents_(dual, kRentPace, stiffness_, relative_width_, upper),
        offsets_(columns_),
        gains_(columns_),
        shares_(columns_) {
    Aligned<double> highest(slots_);
    set_scales(kTrust * std::min(1.0, 5 * smoothing), highest.data());
    if (!dual.problem.outliers.empty()) allow_for_outliers();
    const Aligned<double> reach = dual.reach(highest);
    threads_ = threads_for(10.0 * columns_ * slots_, threads);
    tolls_.emplace(dual, width_, stride_, highest, upper, threads_);
    shelves_.resize((columns_ + column_grain() - 1) / column_grain());
    for_columns([&](int begin, int end) {
      lay_out(reach, begin, end);
      for (int j = begin; j < end; ++j) {
        measure(dual.pool[j], footprints_[j]);
        // Smoothing lifts some gains more than others. Taking that off makes the exact ones come out level.
        offsets_[j] = footprints_[j].gain - gain_change(footprints_[j], 1);
      }
    });
    deduct_charges([&](int j) -> double& { return offsets_[j]; });
    top_ = *std::max_element(offsets_.begin(), offsets_.end());
    for (const Footprint& footprint : footprints_) entries_ += footprint.terms.size();
    threads_ = threads_for(4 * entries_, threads);
  }

  double operator()(const Aligned<double>& variables, Aligned<double>& gradient) {
    ++evaluations_;
    if (!dual_.triples.empty()) dragged_ = variables;
    const Aligned<double>& x = dual_.triples.empty() ? variables : dragged_;
    double value = upper_ * tolls_->set_tolls(variables.data() + slots_, dragged_.data());
    value += parallel_sum(slots_, kGrain, threads_,
                          [&](int begin, int end) { return set_changes(x.data(), begin, end); });
    if (outliers_) value += outliers_->evaluate(x.data());
    tolls_->evaluate(change_);
    for_columns([&](int begin, int end) {
      for (int j = begin; j < end; ++j) gains_[j] = offsets_[j] - top_ + gain_change(footprints_[j], 1);
    });
    const int first_rent = slots_ + tolls_->variables();
    value += rents_.charge(x.data() + first_rent, gains_, gradient.data() + first_rent);
    for (int j = 0; j < columns_; ++j) {
      gains_[j] = (gains_[j] - upper_ * tolls_->loss(j)) / stiffness_;
      shares_[j] = dual_.pool[j].share + gains_[j];
    }
    shift_ = project_on_simplex(shares_, dual_.problem.k, dual_.problem.k, shift_);
    for (int j = 0; j < columns_; ++j) {
      const double moved = shares_[j] - dual_.pool[j].share;
      value += stiffness_ * (shares_[j] * gains_[j] - moved * moved / 2);
    }
    // No entry of the gradient depends on how the slots are cut up.
    parallel_ranges(slots_, std::min(kGrain, padded(slots_ / threads_ + 1)), threads_,
                    [&](int begin, int end) { set_gradient(x.data(), gradient.data(), begin, end); });
    if (outliers_) outliers_->add_gradient(1 / upper_, gradient.data());
    tolls_->add_gradient(shares_, gradient.data(), gradient.data() + slots_);
    rents_.add_gradient(shares_, gradient.data() + first_rent);
    return value / upper_;
  }

  // Writes the last point back, with exact gains.
  void commit() {
    parallel_ranges(dual_.blocks.n, kGrain, threads_, [&](int begin, int end) {
      for (int s = begin; s < end; ++s) {
        const double width = width_[s] * upper_;
        double price = positive(dual_.price[s] + width * lesser(change_[s], cap_[s]));
        if (outliers_) price = lesser(price, positive(outliers_->cap(s)));
        change_[s] = static_cast<float>((price - std::exchange(dual_.price[s], price)) / width);
      }
    });
    for_columns([&](int begin, int end) {
      for (int j = begin; j < end; ++j) {
        dual_.pool[j].gain = footprints_[j].gain + gain_change(footprints_[j], 0);
        dual_.pool[j].share = shares_[j];
      }
    });
    if (outliers_) outliers_->commit();
    tolls_->commit();
    rents_.commit();
    deduct_charges([&](int j) -> double& { return dual_.pool[j].gain; });
  }

  std::optional<CrowdMetric> metric() const {
    std::vector<Crowd> crowds = find_crowds(dual_);
    parallel_ranges(static_cast<int>(crowds.size()), slots_ > kGrain ? 1 : 16, threads_,
                    [&](int begin, int end) {
                      std::vector<int> place(dual_.blocks.count, -1);
                      for (int g = begin; g < end; ++g) set_slopes(crowds[g], place);
                    });
    tolls_->add_slopes(crowds);
    rents_.add_slopes(crowds, slots_ + tolls_->variables());
    const double stiffness = relative_width_ * upper_ / (kHingeCurvature * stiffness_);
    return CrowdMetric::make(std::move(crowds), variables() / kLanes, stiffness, kMostMetricWork * entries_,
                             threads_);
  }

  int variables() const { return slots_ + tolls_->variables() + rents_.variables(); }
  double work() const {
    return evaluations_ * (entries_ + 4.0 * slots_ + 8 * tolls_->entries()) +
           (outliers_ ? outliers_->work() : 0);
  }
  double first_step() const { return relative_width_; }

 private:
  int column_grain() const { return slots_ > kGrain ? 1 : std::clamp((columns_ + 3) / 4, 1, 128); }

  template <class Body>
  void for_columns(const Body& body) const {
    parallel_ranges(columns_, column_grain(), threads_, body);
  }

  // Gives each of these columns the blocks that are near it, and room for their terms.
  void lay_out(const Aligned<double>& reach, int begin, int end) {
    Shelf& shelf = shelves_[begin / column_grain()];
    std::vector<std::uint8_t> flags(reach.size());
    std::vector<int> near;
    std::vector<std::size_t> starts = {0};
    for (int j = begin; j < end; ++j) {
      dual_.blocks.flag_near(dual_.pool[j].center.data(), reach.data(), 1, flags.data());
      take_flags(flags.data(), static_cast<int>(flags.size()), near);
      shelf.blocks.insert(shelf.blocks.end(), near.begin(), near.end());
      starts.push_back(shelf.blocks.size());
    }
    shelf.terms.resize(shelf.blocks.size() * kLanes);
    for (int j = begin; j < end; ++j) {
      const std::size_t first = starts[j - begin], count = starts[j - begin + 1] - first;
      footprints_[j] = {std::span(shelf.blocks).subspan(first, count),
                        std::span(shelf.terms).subspan(first * kLanes, count * kLanes)};
    }
  }

  void allow_for_outliers() {
    Aligned<double> unit(slots_);
    for (int s = 0; s < dual_.blocks.n; ++s) {
      if (dual_.is_out(s)) stride_[s] = 0;
      unit[s] = upper_ * width_[s] * stride_[s];
    }
    outliers_.emplace(dual_, std::move(unit), relative_width_);
  }

  // Takes each column's rent and its exact loss to the triples off gain(column).
  template <class Gain>
  void deduct_charges(const Gain& gain) const {
    for (int j = 0; j < columns_; ++j) gain(j) -= rent_at(dual_.regions, dual_.pool[j].center.data());
    if (dual_.triples.empty()) return;
    const Tolls tolls(dual_.triples, dual_.blocks, dual_.price);
    for_columns([&](int begin, int end) {
      std::vector<int> near;
      double weight = 0;
      std::vector<double> pull(dual_.blocks.d);
      for (int j = begin; j < end; ++j) {
        tolls.list_near(dual_.pool[j].center.data(), near);
        gain(j) -= tolls.deduct(dual_.pool[j].center.data(), near, weight, pull.data());
      }
    });
  }

  MSSC_KERNEL void set_scales(double trust, double* __restrict highest) {
    // The points of a triple need one width.
    Aligned<double> own = dual_.triples.empty() ? Aligned<double>() : dual_.scale;
    for (const Triple& triple : dual_.triples) {
      double least = kInfinity;
      for (int i : triple.points) least = lesser(least, own[dual_.blocks.slot_of[i]]);
      for (int i : triple.points) own[dual_.blocks.slot_of[i]] = least;
    }
    const double *price = dual_.price.data(), *scale = (own.empty() ? dual_.scale : own).data();
    const int n = dual_.blocks.n;
    const auto set = [&](int s, double own_trust, double stride) {
      const double relative = greater(scale[s] / upper_, 1e-30), width = relative_width_ * relative;
      const double room = own_trust * greater(price[s] / upper_, relative);
      width_[s] = static_cast<float>(width);
      stride_[s] = static_cast<float>(stride * std::sqrt(relative) / width);
      cap_[s] = static_cast<float>(room / width);
      highest[s] = price[s] + (room + width / 2) * upper_;
    };
#pragma omp simd
    for (int s = 0; s < n; ++s) set(s, trust, 1);
    for (int s : dual_.unsettled) set(s, kBranchTrust, kBranchStride);
  }

  MSSC_KERNEL void measure(const Column& column, Footprint& footprint) const {
    const Blocks& blocks = dual_.blocks;
    std::size_t kept = 0;
    double gain[kLanes] = {};
    const double unit = 1 / upper_;
    for (int b : footprint.blocks) {
      double distance[kLanes];
      blocks.distances(b, column.center.data(), distance);
      const double *w = &blocks.w[b * kLanes], *price = &dual_.price[b * kLanes];
      const float *width = &width_[b * kLanes], *cap = &cap_[b * kLanes];
      float* out = &footprint.terms[kept * kLanes];
      int live = 0;
#pragma omp simd reduction(| : live)
      for (int i = 0; i < kLanes; ++i) {
        const double term = price[i] - w[i] * distance[i];
        gain[i] += positive(term);
        out[i] = greater(static_cast<float>(greater(term * unit, -1e30)) / (width[i] + 1e-37f), kNever);
        live |= out[i] + cap[i] > -0.5f;
      }
      footprint.blocks[kept] = b;
      kept += live;
    }
    footprint.blocks = footprint.blocks.first(kept);
    footprint.terms = footprint.terms.first(kept * kLanes);
    footprint.gain = lane_sum(gain);
    for (int j : column.excluded) {
      const int point = dual_.exclusion.points[j], slot = blocks.slot_of[point];
      footprint.gain -= positive(dual_.term(point, column.center.data()));
      const auto found = std::lower_bound(footprint.blocks.begin(), footprint.blocks.end(), slot / kLanes);
      if (found != footprint.blocks.end() && *found == slot / kLanes)
        footprint.terms[(found - footprint.blocks.begin()) * kLanes + slot % kLanes] = kNever;
    }
  }

  // `place` is -1 for each block, and is left so.
  MSSC_KERNEL void set_slopes(Crowd& mean, std::vector<int>& place) const {
    for (int j : mean.columns) {
      const float* terms = footprints_[j].terms.data();
      for (int b : footprints_[j].blocks) {
        if (place[b] < 0) {
          place[b] = static_cast<int>(mean.slopes.size());
          mean.blocks.push_back(b);
          mean.slopes.resize(mean.slopes.size() + kLanes);
        }
        float* sums = &mean.slopes[place[b]];
        MSSC_LANES(i) sums[i] += lesser(positive(terms[i] + 0.5f), 1.0f);
        terms += kLanes;
      }
    }
    const float part = 1.0f / mean.columns.size();
    for (int b : mean.blocks) {
      float* sums = &mean.slopes[std::exchange(place[b], -1)];
      MSSC_LANES(i) sums[i] *= part * width_[b * kLanes + i] * stride_[b * kLanes + i];
    }
  }

  // Returns the terms of the value that involve no column. Passing the cap is penalised, since the
  // footprints end there.
  MSSC_KERNEL double set_changes(const double* x, int begin, int end) {
    double sum = 0;
    const float *stride = stride_.data(), *cap = cap_.data(), *width = width_.data();
    float* changes = change_.data();
#pragma omp simd reduction(+ : sum)
    for (int s = begin; s < end; ++s) {
      const double change = changes[s] = static_cast<float>(x[s] * stride[s]),
                   over = positive(change - cap[s]);
      sum += width[s] * (over * over / 2 - change) + proximal_ / 2 * x[s] * x[s];
    }
    return sum * upper_;
  }

  // With `rounded` 1 the hinges are smoothed, and with 0 exact.
  MSSC_KERNEL double gain_change(const Footprint& footprint, float rounded) const {
    constexpr int kStretch = 64;  // blocks that are summed in single precision
    const int count = static_cast<int>(footprint.blocks.size()), *blocks = footprint.blocks.data();
    const float *changes = change_.data(), *widths = width_.data(), *all_terms = footprint.terms.data();
    double total = 0;
    for (int first = 0; first < count; first += kStretch) {
      float sums[kLanes] = {};
      for (int at = first, end = lesser(first + kStretch, count); at < end; ++at) {
        const float *terms = all_terms + at * kLanes, *change = changes + blocks[at] * kLanes,
                    *width = widths + blocks[at] * kLanes;
        MSSC_LANES(i) {
          const float term = terms[i], step = change[i], weight = width[i], sum = sums[i];
          const float above = positive(term), hinge = greater(step + (term - above), -above);
          const float bend = positive(0.5f * rounded - std::abs(term + step));
          sums[i] = sum + weight * (hinge + 0.5f * bend * bend);
        }
      }
      total += lane_sum(sums);
    }
    return total * upper_;
  }

  MSSC_KERNEL void set_gradient(const double* x, double* __restrict gradient, int begin, int end) const {
    alignas(64) float covered[kGrain];
    for (int s = begin; s < end; ++s) covered[s - begin] = positive(change_[s] - cap_[s]) - 1;
    for (int j = 0; j < columns_; ++j) {
      const float share = static_cast<float>(shares_[j]);
      if (share == 0) continue;
      const std::span<const int> blocks = footprints_[j].blocks;
      std::size_t at =
          begin ? std::lower_bound(blocks.begin(), blocks.end(), begin / kLanes) - blocks.begin() : 0;
      for (; at < blocks.size() && blocks[at] < end / kLanes; ++at) {
        const int first = blocks[at] * kLanes;
        const float *terms = &footprints_[j].terms[at * kLanes], *change = &change_[first];
        float* out = covered + (first - begin);
        MSSC_LANES(i) out[i] += share * lesser(positive(terms[i] + change[i] + 0.5f), 1.0f);
      }
    }
    for (int s = begin; s < end; ++s)
      gradient[s] = covered[s - begin] * width_[s] * stride_[s] + proximal_ * x[s];
  }

  Dual& dual_;
  int slots_, columns_, threads_ = 1;
  double upper_, relative_width_, stiffness_, proximal_, top_ = 0, shift_ = 0, entries_ = 0, evaluations_ = 0;
  Aligned<float> width_;                  // relative to `upper`
  Aligned<float> stride_, cap_, change_;  // of a price, in widths: for one unit of x, at most, and now
  Aligned<double> dragged_;
  std::vector<Shelf> shelves_;
  std::vector<Footprint> footprints_;
  SmoothedRents rents_;
  std::optional<SmoothedTolls> tolls_;
  std::optional<SmoothedOutliers> outliers_;
  std::vector<double> offsets_, gains_, shares_;
};

}  // namespace

double ascend(Dual& dual, double smoothing, const Pace& pace, double upper, int threads,
              const Control& control) {
  SmoothedBound bound(dual, smoothing, pace, upper, threads);
  Aligned<double> x(bound.variables());
  const std::optional<CrowdMetric> metric = bound.metric();
  const int steps = metric ? pace.steps : kStepsWithoutMetric * pace.steps;
  minimize(std::ref(bound), x, steps, bound.first_step(), threads, control, metric ? &*metric : nullptr);
  bound.commit();
  return bound.work() + (metric ? metric->work() : 0);
}

}  // namespace mssc
