#include "python/sparse.h"

#include "python/job.h"
#include "sparse/search.h"

namespace mssc {
namespace {

sparse::Matrix to_matrix(const py::object& csr) {
  return {csr.attr("shape").cast<std::pair<int, int>>().second, to_vector<std::int64_t>(csr.attr("indptr")),
          to_vector<int>(csr.attr("indices")), to_vector<double>(csr.attr("data"))};
}

std::unique_ptr<sparse::Search> make_search(const py::object& rows, const py::object& bounded,
                                            const py::object& weights, int k, const py::dict& given,
                                            std::vector<Labels> starts) {
  std::optional<sparse::Rows> part;
  if (!bounded.is(rows)) part = to_rows(bounded, weights);
  return std::make_unique<sparse::Search>(to_rows(rows, weights), std::move(part), k, read_settings(given),
                                          std::move(starts));
}

py::tuple evidence_of(const sparse::Search& search) {
  const auto rung = search.findings().rung;
  py::dict arrays;
  arrays["blocks"] = to_array<int>(rung->blocks);
  arrays["ceilings"] = to_array<double>(rung->ceilings);
  arrays["vectors"] = to_array<double>(rung->vectors);
  return py::make_tuple(rung->bound, arrays);
}

py::tuple evaluate_sparse(const py::object& csr, const py::object& weights, const py::object& labels, int k) {
  const sparse::Rows rows = to_rows(csr, weights);
  // Pages of zeros cost nothing until they are written.
  Array<double> centers = py::module_::import("numpy").attr("zeros")(py::make_tuple(k, rows.x.width));
  const std::span<double> room(centers.mutable_data(), centers.size());
  return py::make_tuple(sparse::evaluate(rows, to_vector<int>(labels), k, room), centers);
}

Array<double> sparse_distances(const py::object& csr, const Array<double>& centers) {
  const sparse::Matrix x = to_matrix(csr);
  const py::ssize_t k = centers.shape(0);
  Array<double> squares({k, py::ssize_t{x.height()}});
  double* out = squares.mutable_data();
  {
    const py::gil_scoped_release release;
    sparse::Center center(x.width);
    for (py::ssize_t j = 0; j < k; ++j) {
      center.clear();
      for (int t = 0; t < x.width; ++t) center.set(t, centers.data()[j * x.width + t]);
      for (int i = 0; i < x.height(); ++i) *out++ = center.distance(x, i);
    }
  }
  return squares;
}

}  // namespace

sparse::Rows to_rows(const py::object& csr, const py::object& weights) {
  return {to_matrix(csr), to_vector<double>(weights)};
}

void bind_sparse(py::module_& module) {
  using Self = sparse::Search;
  py::class_<Self>(module, "SparseSearch")
      .def(py::init(&make_search))
      .def(
          "run", [](Self& self) { return kEndings[static_cast<int>(self.run())]; },
          py::call_guard<py::gil_scoped_release>())
      .def("stop", &Self::stop)
      .def("progress",
           [](const Self& self) {
             const Self::Findings now = self.findings();
             return py::make_tuple(now.best->cost, now.rung->bound);
           })
      .def("clustering",
           [](const Self& self) {
             const auto best = self.findings().best;
             return py::make_tuple(best->cost, to_array<int>(best->labels));
           })
      .def("evidence", &evidence_of);
  module.def("sparse_memory", &sparse::Clusters::bytes);
  module.def("evaluate_sparse", &evaluate_sparse);
  module.def("sparse_distances", &sparse_distances);
}

}  // namespace mssc
