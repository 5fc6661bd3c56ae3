#include "python/stability.h"

#include "python/convert.h"
#include "python/job.h"
#include "python/sparse.h"
#include "stability/charged_bound.h"
#include "stability/margins.h"
#include "stability/rival.h"

namespace mssc {
namespace {

using stability::ChargedBound;
using stability::RivalSearch;

std::unique_ptr<RivalSearch> dense_search(const py::tuple& given, int exponent, std::vector<int> weightless,
                                          double tolerance) {
  Job job = read_job(given, exponent);
  const py::gil_scoped_release release;
  const auto make = [&](const Settings& settings, const Control& control) {
    return stability::dense_space(std::move(job.model), std::move(weightless), settings, control);
  };
  return std::make_unique<RivalSearch>(make, job.settings, std::move(job.starts), tolerance);
}

std::unique_ptr<RivalSearch> sparse_search(const py::object& rows, const py::object& weights, int k,
                                           const py::dict& given, const py::object& labels,
                                           double tolerance) {
  const auto make = [&](const Settings&, const Control& control) {
    return stability::sparse_space(to_rows(rows, weights), k, control);
  };
  return std::make_unique<RivalSearch>(make, read_settings(given),
                                       std::vector<Labels>{to_vector<int>(labels)}, tolerance);
}

Array<double> margins(const Array<double>& x, const Array<int>& labels, const Array<double>& centers,
                      int threads) {
  Array<double> found(labels.size());
  const Centers flat = to_vector<double>(centers);
  {
    const py::gil_scoped_release release;
    stability::find_margins({x.data(), static_cast<std::size_t>(x.size())},
                            {labels.data(), static_cast<std::size_t>(labels.size())}, flat,
                            found.mutable_data(), threads);
  }
  return found;
}

template <class Runner>
py::class_<Runner> bind_runner(py::module_& module, const char* name) {
  return py::class_<Runner>(module, name)
      .def(
          "run", [](Runner& self) { return kEndings[static_cast<int>(self.run())]; },
          py::call_guard<py::gil_scoped_release>())
      .def("stop", &Runner::stop);
}

}  // namespace

void bind_stability(py::module_& module) {
  module.def("margins", &margins);
  bind_runner<RivalSearch>(module, "RivalSearch")
      .def_static("dense", &dense_search)
      .def_static("sparse", &sparse_search)
      .def("reference_cost", &RivalSearch::reference_cost)
      .def("moved", [](const RivalSearch& self) { return self.best()->comparison.moved; })
      .def("met", [](const RivalSearch& self) { return to_array<double>(self.met()); })
      .def("best", [](const RivalSearch& self) {
        const auto best = self.best();
        return py::make_tuple(best->cost, to_array<int>(self.space().of_rows(best->labels)),
                              to_array<int>(best->comparison.match));
      });
  bind_runner<ChargedBound>(module, "ChargedBound")
      .def(py::init(
          [](const py::tuple& job, int exponent, double amount, double upper, const ChargedBound* before) {
            return std::make_unique<ChargedBound>(read_job(job, exponent), amount, upper, before);
          }))
      .def("budget", &ChargedBound::budget)
      .def_static("suits", &ChargedBound::suits)
      .def("bytes", &ChargedBound::bytes)
      .def("for_groups", &ChargedBound::for_groups)
      .def("bound", [](const ChargedBound& self) { return self.claim().first; })
      .def("arrays", [](const ChargedBound& self) { return arrays_to_python(self.claim().second->arrays); })
      .def_readonly("work", &ChargedBound::work)
      .def_readonly("proposals", &ChargedBound::proposals);
}

}  // namespace mssc
