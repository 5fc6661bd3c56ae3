#include "python/checker.h"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "checker/gains.h"
#include "checker/groups.h"
#include "checker/line.h"

namespace mssc {
namespace {

namespace py = pybind11;

using Reals = py::array_t<double, py::array::c_style | py::array::forcecast>;
using Ints = py::array_t<int, py::array::c_style | py::array::forcecast>;
using Rows = py::array_t<std::int64_t, py::array::c_style | py::array::forcecast>;
using Terms = std::tuple<int, Reals, Reals, Reals, Ints>;
using Boxes = std::tuple<Ints, Reals, Reals, Reals, double>;

template <class T, int Flags>
std::span<const T> view(const py::array_t<T, Flags>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

int view(int number) { return number; }
double view(double number) { return number; }

template <class Struct, class Fields>
Struct to_struct(const Fields& fields) {
  return std::apply([](const auto&... field) { return Struct{view(field)...}; }, fields);
}

template <class Extra, class... Fields>
double greatest_gain(const Terms& terms, const Boxes& boxes, const std::tuple<Fields...>& extra, int threads,
                     const Control& control) {
  const auto own_terms = to_struct<checker::Terms>(terms);
  const auto own_boxes = to_struct<checker::Boxes>(boxes);
  const auto own_extra = to_struct<Extra>(extra);
  const py::gil_scoped_release release;
  return checker::greatest_gain(own_terms, own_boxes, own_extra, threads, control);
}

double greatest_excess(const Reals& x, const Reals& weights, const Reals& f, int threads,
                       const Control& control) {
  const py::gil_scoped_release release;
  return checker::greatest_excess(view(x), view(weights), view(f), threads, control);
}

Rows find_groups(py::ssize_t n, const Rows& pairs) {
  Rows group(n);
  checker::find_groups(view(pairs), {group.mutable_data(), view(group).size()});
  return group;
}

py::tuple pool(const Reals& x, const Reals& weights, const Rows& group, py::ssize_t m) {
  Reals points({m, x.shape(1)}), totals(m);
  checker::Scatters sums{};
  {
    const py::gil_scoped_release release;
    sums = checker::pool(view(x), view(weights), view(group), {points.mutable_data(), view(points).size()},
                         {totals.mutable_data(), view(totals).size()});
  }
  return py::make_tuple(points, totals, sums.about_points, sums.about_means, sums.missed);
}

}  // namespace

void bind_checker(py::module_& module) {
  py::class_<Control>(module, "Control").def(py::init()).def("stop", &Control::interrupt);
  module.def("check_boxes", &greatest_gain<checker::Triples, Ints, Reals>);
  module.def("check_limited_boxes", &greatest_gain<checker::Limits, Ints, Reals, Reals, Reals, Reals>);
  module.def("check_runs", &greatest_excess);
  module.def("find_groups", &find_groups);
  module.def("pool", &pool);
}

}  // namespace mssc
