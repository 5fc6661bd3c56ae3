#include "linalg/lbfgs.h"

#include "base/parallel.h"
#include "linalg/dot.h"

namespace mssc {
namespace {

constexpr std::size_t kMemory = 8;  // corrections
constexpr int kGrain = 1 << 14;

// The direction only has to be roughly right, so its history is kept in single precision.
struct Correction {
  Scratch<float> step, change;  // of x, and of the gradient
  double curvature = 0, weight = 0;
};

// p = scale * (p + factor * add), and its inner product with `next`.
MSSC_KERNEL double update_and_dot(float* __restrict p, float scale, float factor, const float* add,
                                  const float* next, int size) {
  float sums[kLanes] = {};
  for (int first = 0; first < size; first += kLanes) MSSC_LANES(i)
  sums[i] += (p[first + i] = scale * (p[first + i] + factor * add[first + i])) * next[first + i];
  return lane_sum(sums);
}

MSSC_KERNEL void advance(const double* x, const float* direction, double length, double* __restrict out,
                         int size) {
  for (int i = 0; i < size; ++i) out[i] = x[i] - length * direction[i];
}

MSSC_KERNEL void subtract(const double* a, const double* b, double factor, float* __restrict out, int size) {
  for (int i = 0; i < size; ++i) out[i] = static_cast<float>(a[i] - factor * b[i]);
}

}  // namespace

void minimize(const Objective& objective, Aligned<double>& x, int steps, double first_step, int threads,
              const Control& control, const Metric* metric) {
  const int n = static_cast<int>(x.size());
  const auto over = [&](const auto& body) {
    return parallel_sum(n, kGrain, threads, [&](int begin, int end) { return body(begin, end - begin); });
  };
  Aligned<double> gradient(n), next_x(n), next_gradient(n);
  Scratch<float> slope(n), direction(n);
  std::vector<Correction> history;
  const auto chain = [&](double scale, double factor, const Scratch<float>& add, const Scratch<float>& next) {
    return over([&](int i, int size) {
      return update_and_dot(&direction[i], static_cast<float>(scale), static_cast<float>(factor), &add[i],
                            &next[i], size);
    });
  };

  double value = objective(x, gradient), scale = first_step;
  for (int step = 0; step < steps && !control.stopped(); ++step) {
    over([&](int i, int size) {
      std::fill_n(&direction[i], size, 0.0f);
      subtract(&gradient[i], &gradient[i], 0, &slope[i], size);
      return 0.0;
    });
    // The two-loop recursion, each update fused with the next inner product.
    const int count = static_cast<int>(history.size());
    double product = chain(count ? 1 : scale, 1, slope, count ? history.back().step : slope);
    for (int j = count - 1; j >= 0; --j) {
      history[j].weight = product / history[j].curvature;
      product = chain(j ? 1 : scale, -history[j].weight, history[j].change,
                      j ? history[j - 1].step : history[0].change);
    }
    if (metric) {
      metric->solve(direction.data());
      product = chain(1, 0, slope, count ? history[0].change : slope);
    }
    for (int j = 0; j < count; ++j)
      product = chain(1, history[j].weight - product / history[j].curvature, history[j].step,
                      j + 1 < count ? history[j + 1].change : slope);
    if (!(product > 1e-7 * std::abs(value) + 1e-15)) return;

    double next_value = 0;
    for (double length = 1;;) {
      over([&](int i, int size) {
        advance(&x[i], &direction[i], length, &next_x[i], size);
        return 0.0;
      });
      next_value = objective(next_x, next_gradient);
      if (next_value <= value - 1e-4 * length * product) break;
      if (length < 1e-6 || control.stopped()) return void(objective(x, gradient));
      const double excess = next_value - value + length * product;
      length *= greater(lesser(length * product / (2 * excess), 0.5), 0.05);
    }

    if (history.size() < kMemory) {
      history.push_back({Scratch<float>(n), Scratch<float>(n)});
    } else {
      std::rotate(history.begin(), history.begin() + 1, history.end());
    }
    Correction& last = history.back();
    last.curvature = over([&](int i, int size) {
      subtract(&next_x[i], &x[i], 1, &last.step[i], size);
      subtract(&next_gradient[i], &gradient[i], 1, &last.change[i], size);
      return dot(&last.step[i], &last.change[i], size);
    });
    double squares = over([&](int i, int size) { return dot(&last.change[i], &last.change[i], size); });
    if (metric) squares -= metric->discount(last.change.data());
    if (last.curvature > 0 && squares > 0) {
      scale = last.curvature / squares;
    } else {
      history.pop_back();
    }
    x.swap(next_x);
    gradient.swap(next_gradient);
    value = next_value;
  }
}

}  // namespace mssc
