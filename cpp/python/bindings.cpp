// The module mssc._core, which python/mssc/_core.pyi documents. It converts values and releases the GIL.
#include "base/parallel.h"
#include "base/threads/meter.h"
#include "bounds/line/quantise.h"
#include "python/checker.h"
#include "python/convert.h"
#include "python/job.h"
#include "python/scipy_lapack.h"
#include "python/sparse.h"
#include "python/stability.h"
#include "search/search.h"

namespace mssc {
namespace {

// A search, with the Python objects that it calls. Those calls take the GIL, and never hold the tree's lock.
class HostedSearch : Cluster {
 public:
  HostedSearch(const py::tuple& given, py::object keep, py::object solve_lp, py::object carrier, int exponent,
               int threads)
      : depot(std::move(keep)), solve_lp_(std::move(solve_lp)), carrier_(std::move(carrier)) {
    Job job = read_job(given, exponent, threads);
    if (!given[7].is_none()) job.proof = depot.from_python(given[7]);
    Cluster* cluster = carrier_.is_none() ? nullptr : this;
    const py::gil_scoped_release release;
    search.emplace(std::move(job), std::bind_front(&HostedSearch::call_lp, this), cluster, nullptr, threads);
  }

  Depot depot;
  std::optional<Search> search;

 private:
  LpSolution call_lp(const LinearProgram& lp) {
    const py::gil_scoped_acquire gil;
    const py::tuple answer =
        solve_lp_(to_array<double>(lp.cost), to_array<int>(lp.rows), to_array<int>(lp.columns),
                  to_array<double>(lp.values), to_array<double>(lp.lower), to_array<double>(lp.upper));
    return {to_vector<double>(answer[0]), to_vector<double>(answer[1])};
  }

  int slots() override {
    const py::gil_scoped_acquire gil;
    return carrier_.attr("slots")().cast<int>();
  }

  void submit(int ticket, Job job) override {
    const py::gil_scoped_acquire gil;
    const auto& [rows, k, links] = job.model;
    py::dict settings;
    for_each_setting(job.settings, [&](const char* name, const auto& value) { settings[name] = value; });
    carrier_.attr("submit")(
        ticket, py::make_tuple(to_array<double>(rows.x).reshape({rows.n, rows.d}), to_array<double>(rows.w),
                               to_array<int>(links.must_link), to_array<int>(links.cannot_link), k, settings,
                               py::make_tuple(to_array<int>(job.starts[0])), depot.to_python(job.proof),
                               conditions_to_python(links)));
  }

  void recall(int ticket) override {
    const py::gil_scoped_acquire gil;
    carrier_.attr("recall")(ticket);
  }

  std::vector<std::pair<int, Report>> finished() override {
    const py::gil_scoped_acquire gil;
    using Figures = std::tuple<double, double, std::int64_t, int, std::string, double>;
    const auto to_progress = [](const auto&... fields) { return Progress{fields...}; };
    std::vector<std::pair<int, Report>> reports;
    for (const auto& [ticket, ending, figures, labels, proof] :
         carrier_.attr("finished")()
             .cast<std::vector<std::tuple<int, std::string, Figures, py::object, py::tuple>>>())
      reports.push_back(
          {ticket,
           {static_cast<Ending>(std::ranges::find(kEndings, ending) - kEndings),
            std::apply(to_progress, figures), to_vector<int>(labels), depot.from_python(proof)}});
    return reports;
  }

  py::object solve_lp_, carrier_;
};

py::tuple evaluate_labels(const Array<double>& x, const Array<double>& w, const Array<int>& labels, int k,
                          int threads) {
  const auto view = [](const auto& array) { return std::span(array.data(), array.size()); };
  const Moments moments(view(x), view(w), view(labels), k, threads);
  return py::make_tuple(moments.total_cost(),
                        Array<double>({py::ssize_t{k}, x.shape(1)}, moments.centers.data()));
}

void quantise_rows(const Array<double>& values, const Array<double>& weights, Array<double> centers,
                   Array<int> labels, Array<double> costs) {
  const std::size_t n = values.shape(1), k = centers.shape(1);
  const py::gil_scoped_release release;
  for (py::ssize_t i = 0; i < values.shape(0); ++i)
    *costs.mutable_data(i) = quantise({values.data(i), n}, {weights.data(i % weights.shape(0)), n},
                                      {centers.mutable_data(i), k}, {labels.mutable_data(i), n});
}

void bind(py::module_& module) {
  load_scipy_lapack();
  module.attr("has_openmp") = has_openmp();
  module.def("start_metering", &start_metering);
  module.def("stop_metering", &stop_metering);
  using Self = HostedSearch;
  py::class_<Self>(module, "Search")
      .def(py::init<const py::tuple&, py::object, py::object, py::object, int, int>())
      .def(
          "run", [](Self& self) { return kEndings[static_cast<int>(self.search->run())]; },
          py::call_guard<py::gil_scoped_release>())
      .def("stop", [](Self& self) { self.search->stop(); })
      .def("progress",
           [](Self& self) {
             const Progress now = self.search->tree().progress();
             return py::make_tuple(now.objective, now.lower_bound, now.nodes, now.open_nodes, now.method,
                                   now.work);
           })
      .def("drain",
           [](Self& self) {
             self.depot.forget_unused();
             self.depot.drain(self.search->tree().proof());
           })
      .def("proof", [](Self& self) { return self.depot.to_python(self.search->proof()); })
      .def("labels", [](Self& self) { return to_array<int>(self.search->labels()); })
      .def("history", [](Self& self) { return to_array<double>(self.search->tree().history()); })
      .def("conflict", [](Self& self) { return to_array<int>(self.search->conflict); });
  bind_stability(module);
  module.def("quantise", &quantise_rows);
  module.def("evaluate", &evaluate_labels, py::arg("X"), py::arg("weights"), py::arg("labels"), py::arg("k"),
             py::arg("threads") = 1);
  bind_sparse(module);
  bind_checker(module);
}

}  // namespace
}  // namespace mssc

// The bindings are compiled once, and linked with the core for each instruction set.
PYBIND11_MODULE(_core_baseline, module) { mssc::bind(module); }
PYBIND11_MODULE(_core_avx2, module) { mssc::bind(module); }
PYBIND11_MODULE(_core_avx512, module) { mssc::bind(module); }
