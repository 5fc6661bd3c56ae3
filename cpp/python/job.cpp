#include "python/job.h"

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace mssc {
namespace {

std::vector<double> scaled_copy(std::span<const double> values, int exponent) {
  std::vector<double> copy;
  copy.reserve(values.size());
#ifdef MADV_HUGEPAGE  // or page faults take most of the time
  constexpr std::uintptr_t kPage = 1 << 21;
  const auto start = (reinterpret_cast<std::uintptr_t>(copy.data()) + kPage) & -kPage;
  if (values.size_bytes() > 4 * kPage)
    madvise(reinterpret_cast<void*>(start), values.size_bytes() - 2 * kPage, MADV_HUGEPAGE);
#endif
  copy.assign(values.begin(), values.end());
  // In two steps, because the whole factor may be out of range.
  const double first = std::ldexp(1.0, exponent / 2), second = std::ldexp(1.0, exponent - exponent / 2);
  for (double& value : copy) value = value * first * second;
  return copy;
}

}  // namespace

Settings read_settings(const py::dict& given) {
  Settings settings;
  for_each_setting(settings, [&]<class T>(const char* name, T& value) { value = py::cast<T>(given[name]); });
  return settings;
}

Job read_job(const py::tuple& given, int exponent) {
  const auto x = given[0].cast<Array<double>>();
  Job job;
  job.model.rows = {
      static_cast<int>(x.shape(0)), static_cast<int>(x.shape(1)), {}, to_vector<double>(given[1])};
  job.model.constraints.must_link = to_vector<int, Pair>(given[2]);
  job.model.constraints.cannot_link = to_vector<int, Pair>(given[3]);
  job.model.k = given[4].cast<int>();
  job.settings = read_settings(given[5]);
  for (py::handle labels : given[6]) job.starts.push_back(to_vector<int>(labels));
  if (!given[8].is_none()) read_conditions(given[8], job.model.constraints);
  const py::gil_scoped_release release;
  job.model.rows.x = scaled_copy({x.data(), static_cast<std::size_t>(x.size())}, exponent);
  return job;
}

}  // namespace mssc
