#include "python/job.h"

#include "base/parallel.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 12;  // rows

std::vector<double> scaled_copy(const Array<double>& values, int exponent, int threads) {
  const int n = static_cast<int>(values.shape(0));
  const std::size_t size = values.size(), d = values.ndim() > 1 ? values.shape(1) : 1;
  std::vector<double> copy;
  grow(copy, size, threads);
  // In two steps, because the whole factor may be out of range.
  const double first = std::ldexp(1.0, exponent / 2), second = std::ldexp(1.0, exponent - exponent / 2);
  parallel_ranges(n, kGrain, threads_for(size, threads), [&](int begin, int end) {
    std::transform(values.data() + begin * d, values.data() + end * d, copy.data() + begin * d,
                   [=](double value) { return value * first * second; });
  });
  return copy;
}

}  // namespace

Settings read_settings(const py::dict& given) {
  Settings settings;
  for_each_setting(settings, [&]<class T>(const char* name, T& value) { value = py::cast<T>(given[name]); });
  return settings;
}

Job read_job(const py::tuple& given, int exponent, int threads) {
  const auto x = given[0].cast<Array<double>>(), w = given[1].cast<Array<double>>();
  Job job;
  job.model.rows = {static_cast<int>(x.shape(0)), static_cast<int>(x.shape(1)), {}, {}};
  job.model.constraints.must_link = to_vector<int, Pair>(given[2]);
  job.model.constraints.cannot_link = to_vector<int, Pair>(given[3]);
  job.model.k = given[4].cast<int>();
  job.settings = read_settings(given[5]);
  for (py::handle labels : given[6]) job.starts.push_back(to_vector<int>(labels));
  if (!given[8].is_none()) read_conditions(given[8], job.model.constraints);
  const py::gil_scoped_release release;
  job.model.rows.x = scaled_copy(x, exponent, threads);
  job.model.rows.w = scaled_copy(w, 0, threads);
  return job;
}

}  // namespace mssc
