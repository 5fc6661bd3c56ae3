// Converts arrays and releases the GIL. python/mssc/_core.pyi documents each name.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "linalg/lapack.h"
#include "search/search.h"

namespace py = pybind11;

namespace mssc {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

// An Item is a T, or a struct of several: one row of the array.
template <class Item, class T>
std::vector<Item> to_vector(const Array<T>& array) {
  std::vector<Item> items(array.nbytes() / sizeof(Item));
  if (!items.empty()) std::memcpy(items.data(), array.data(), items.size() * sizeof(Item));
  return items;
}

template <class T, class Item>
Array<T> to_array(const std::vector<Item>& items) {
  std::vector<py::ssize_t> shape{static_cast<py::ssize_t>(items.size())};
  if (!std::is_same_v<T, Item>) shape.push_back(sizeof(Item) / sizeof(T));
  return Array<T>(shape, reinterpret_cast<const T*>(items.data()));
}

void load_lapack() {
  const auto load = [](const char* module, const char* name, auto& pointer) {
    const py::capsule capsule = py::module_::import(module).attr("__pyx_capi__")[name];
    pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(capsule.get_pointer());
  };
  load("scipy.linalg.cython_blas", "dgemm", lapack.dgemm);
  load("scipy.linalg.cython_blas", "dsyrk", lapack.dsyrk);
  load("scipy.linalg.cython_blas", "dtrsm", lapack.dtrsm);
  load("scipy.linalg.cython_lapack", "dpotrf", lapack.dpotrf);
  load("scipy.linalg.cython_lapack", "dsyevd", lapack.dsyevd);
}

// The handle owns nothing, so that it can be copied without the GIL: the Search keeps the function alive.
LpSolver lp_solver(py::handle function) {
  return [function](const LinearProgram& lp) {
    const py::gil_scoped_acquire gil;
    const py::tuple answer =
        function(to_array<double>(lp.cost), to_array<int>(lp.rows), to_array<int>(lp.columns),
                 to_array<double>(lp.values), to_array<double>(lp.lower), to_array<double>(lp.upper));
    return LpSolution{to_vector<double>(answer[0].cast<Array<double>>()),
                      to_vector<double>(answer[1].cast<Array<double>>())};
  };
}

std::unique_ptr<Search> make_search(const Array<double>& x, const Array<double>& w,
                                    const Array<int>& must_link, const Array<int>& cannot_link, int k,
                                    Settings settings, const py::object& solve_lp) {
  Points rows{static_cast<int>(x.shape(0)), static_cast<int>(x.shape(1)), to_vector<double>(x),
              to_vector<double>(w)};
  Constraints constraints{to_vector<Pair>(must_link), to_vector<Pair>(cannot_link)};
  LpSolver solver = lp_solver(solve_lp);
  const py::gil_scoped_release release;
  return std::make_unique<Search>(std::move(rows), k, std::move(constraints), std::move(settings),
                                  std::move(solver));
}

const char* run(Search& search) {
  constexpr const char* kNames[] = {"finished",   "too_large",    "infeasible", "time_limit",
                                    "node_limit", "memory_limit", "interrupted"};
  const py::gil_scoped_release release;
  return kNames[static_cast<int>(search.run())];
}

template <class Read>
auto locked(Search& search, const Read& read) {
  const std::lock_guard lock(search.journal().mutex);
  return read(search.journal());
}

py::tuple drain(Search& search) {
  auto [branches, found] = locked(search, [](Journal& journal) {
    return std::pair(std::exchange(journal.new_branches, {}), std::exchange(journal.new_evidence, {}));
  });
  py::list items;
  for (auto& [node, bound, evidence] : found) {
    py::dict arrays;
    for (const auto& [name, array] : std::exchange(evidence.arrays, {}))
      arrays[name.c_str()] = std::visit(
          []<class T>(const std::vector<T>& values) -> py::object { return to_array<T>(values); }, array);
    items.append(py::make_tuple(node, bound, evidence.kind, arrays));
  }
  return py::make_tuple(to_array<int>(branches), items);
}

py::tuple progress(Search& search) {
  const Progress now = locked(search, [](Journal& journal) { return journal.progress; });
  return py::make_tuple(now.objective, std::min(now.objective, now.lower_bound), now.nodes, now.open_nodes,
                        now.method);
}

py::tuple evaluate_labels(const Array<double>& x, const Array<double>& w, const Array<int>& labels, int k) {
  const Moments moments(view(x), view(w), view(labels), k);
  return py::make_tuple(moments.total_cost(),
                        Array<double>({py::ssize_t{k}, x.shape(1)}, moments.centers.data()));
}

void bind(py::module_& module) {
  load_lapack();
#ifdef _OPENMP
  module.attr("has_openmp") = true;
#else
  module.attr("has_openmp") = false;
#endif
  py::class_<Settings>(module, "Settings")
      .def(py::init())
      .def_readwrite("gap", &Settings::gap)
      .def_readwrite("time_limit", &Settings::time_limit)
      .def_readwrite("node_limit", &Settings::node_limit)
      .def_readwrite("memory_limit", &Settings::memory_limit)
      .def_readwrite("method", &Settings::method)
      .def_readwrite("threads", &Settings::threads)
      .def_readwrite("seed", &Settings::seed)
      .def_readwrite("heuristics", &Settings::heuristics);
  py::class_<Search>(module, "Search")
      .def(py::init(&make_search), py::keep_alive<1, 8>())
      .def("offer",
           [](Search& search, const Array<int>& labels) {
             locked(search, [&](Journal& journal) { journal.offers.push_back(to_vector<int>(labels)); });
           })
      .def("restore",
           [](Search& search, const Array<int>& branches, const Array<double>& bounds) {
             search.restore(Tree(to_vector<Branch>(branches), to_vector<double>(bounds)));
           })
      .def("run", &run)
      .def("stop", &Search::stop)
      .def("progress", &progress)
      .def("drain", &drain)
      .def("labels", [](Search& search) { return to_array<int>(search.labels()); })
      .def("merges", [](Search& search) { return to_array<int>(search.merges()); })
      .def("history",
           [](Search& s) { return to_array<double>(locked(s, [](Journal& j) { return j.history; })); })
      .def("conflict",
           [](Search& s) { return to_array<int>(locked(s, [](Journal& j) { return j.conflict; })); });
  module.def("evaluate", &evaluate_labels);
}

}  // namespace
}  // namespace mssc

PYBIND11_MODULE(_core, module) { mssc::bind(module); }
