// Values between the core and Python. python/mssc/_core.pyi documents their forms.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "bounds/job.h"

namespace mssc {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// An Item is a T, or a struct of several: one row of the array.
template <class T, class Item = T>
std::vector<Item> to_vector(py::handle values) {
  const auto array = values.cast<Array<T>>();
  const Item* first = reinterpret_cast<const Item*>(array.data());
  return {first, first + array.nbytes() / sizeof(Item)};
}

template <class T, class Item>
Array<T> to_array(const std::vector<Item>& items) {
  std::vector<py::ssize_t> shape{static_cast<py::ssize_t>(items.size())};
  if (!std::is_same_v<T, Item>) shape.push_back(sizeof(Item) / sizeof(T));
  return Array<T>(shape, reinterpret_cast<const T*>(items.data()));
}

template <class Visit>
void for_each_setting(Settings& settings, const Visit& visit) {
  visit("gap", settings.gap);
  visit("time_limit", settings.time_limit);
  visit("work_limit", settings.work_limit);
  visit("node_limit", settings.node_limit);
  visit("memory_limit", settings.memory_limit);
  visit("method", settings.method);
  visit("scope", settings.scope);
  visit("threads", settings.threads);
  visit("seed", settings.seed);
  visit("heuristics", settings.heuristics);
}

using BranchRow = std::array<int, 4>;  // the node, two arguments, and the kind of question

// A box adds a slab for each axis: the axis, and then its low and its high face.
inline BranchRow to_row(const Branch& branch, py::list& slabs) {
  const int kind = static_cast<int>(branch.question.index());
  if (const auto* pair = std::get_if<SameCluster>(&branch.question))
    return {branch.node, pair->rows.a, pair->rows.b, kind};
  if (const auto* out = std::get_if<LeftOut>(&branch.question)) return {branch.node, out->row, 0, kind};
  const auto& [axes, box, most, more] = std::get<FewCenters>(branch.question).count;
  const std::size_t r = box.low.size(), d = axes.size() / r;
  for (std::size_t t = 0; t < r; ++t) {
    std::vector<double> slab(axes.data() + t * d, axes.data() + (t + 1) * d);
    slab.insert(slab.end(), {box.low[t], box.high[t]});
    slabs.append(to_array<double>(slab));
  }
  return {branch.node, most, static_cast<int>(r), kind};
}

inline Branch from_row(const BranchRow& row, py::iterator& slabs) {
  const auto [node, a, b, kind] = row;
  if (kind == 0) return {node, SameCluster{{a, b}}};
  if (kind == 1) return {node, LeftOut{a}};
  CenterCount count{{}, {}, a};
  for (int t = 0; t < b; ++t, ++slabs) {
    const std::vector<double> slab = to_vector<double>(*slabs);
    count.axes.insert(count.axes.end(), slab.begin(), slab.end() - 2);
    count.box.low.push_back(slab.end()[-2]);
    count.box.high.push_back(slab.back());
  }
  return {node, FewCenters{std::move(count)}};
}

// All of the constraints but the links.
inline py::tuple conditions_to_python(const Constraints& given) {
  return py::make_tuple(given.limits.count, to_array<double>(given.limits.loads),
                        to_array<double>(given.limits.ranges), given.outliers, given.price,
                        to_array<double>(given.extent));
}

inline void read_conditions(const py::tuple& given, Constraints& into) {
  into.limits = {given[0].cast<int>(), to_vector<double>(given[1]), to_vector<double, Range>(given[2])};
  into.outliers = given[3].cast<int>();
  into.price = given[4].cast<double>();
  into.extent = to_vector<double>(given[5]);
}

constexpr const char* kEndings[] = {"finished",   "gave_up",    "infeasible",   "time_limit",
                                    "work_limit", "node_limit", "memory_limit", "interrupted"};

inline py::dict arrays_to_python(const std::map<std::string, Evidence::Array>& arrays) {
  py::dict converted;
  for (const auto& [name, array] : arrays)
    converted[name.c_str()] = std::visit(
        []<class T>(const std::vector<T>& values) -> py::object { return to_array<T>(values); }, array);
  return converted;
}

// Holds the arrays of the evidence that the core still points to, in whatever form `keep` gives them.
class Depot {
 public:
  explicit Depot(py::object keep) : keep_(std::move(keep)) {}

  // Takes the arrays of new evidence out of the core.
  void drain(const Proof& proof) {
    for (const auto& [node, bound, evidence] : proof.claims) {
      for (const auto& part : evidence->parts) drain(part->proof);
      if (held_.contains(evidence)) continue;
      held_[evidence] = keep_(arrays_to_python(std::exchange(evidence->arrays, {})));
    }
  }
  void forget_unused() {
    std::vector<py::object>
        unused;  // letting go runs Python, and so other threads, which must not see the loop
    for (auto& [evidence, arrays] : held_)
      if (evidence.use_count() == 1) unused.push_back(std::move(arrays));
    std::erase_if(held_, [](const auto& entry) { return !entry.second; });
  }

  py::tuple to_python(const Proof& proof) {
    drain(proof);
    std::vector<BranchRow> branches;
    py::list claims, parts, slabs;
    for (const Branch& branch : proof.branches) branches.push_back(to_row(branch, slabs));
    for (const auto& [node, bound, evidence] : proof.claims) {
      if (evidence->parts.empty())
        claims.append(py::make_tuple(node, bound, evidence->kind, held_[evidence]));
      for (const auto& part : evidence->parts)
        parts.append(py::make_tuple(to_array<int>(part->points), to_array<int>(part->shares), part->price,
                                    to_python(part->proof)));
    }
    return py::make_tuple(to_array<int>(proof.merges), to_array<int>(branches), claims, parts, slabs);
  }

  Proof from_python(const py::tuple& given) {
    Proof proof{to_vector<int, Pair>(given[0]), {}, {}};
    py::iterator slabs = py::iter(given[4]);
    for (const BranchRow& row : to_vector<int, BranchRow>(given[1]))
      proof.branches.push_back(from_row(row, slabs));
    for (const auto& [node, bound, kind, arrays] :
         given[2].cast<std::vector<std::tuple<int, double, std::string, py::object>>>()) {
      proof.claims.push_back({node, bound, std::make_shared<Evidence>(Evidence{kind})});
      held_[proof.claims.back().evidence] = keep_(arrays);
    }
    Parts parts;
    for (const auto& [points, shares, price, tree] : given[3].cast<std::vector<std::array<py::object, 4>>>())
      parts.push_back(std::make_shared<Part>(
          Part{to_vector<int>(points), to_vector<int>(shares), from_python(tree), 0, price.cast<double>()}));
    if (!parts.empty())
      proof.claims.push_back({0, 0, std::make_shared<Evidence>(Evidence{"subsets", {}, parts})});
    return proof;
  }

 private:
  py::object keep_;
  std::unordered_map<std::shared_ptr<Evidence>, py::object> held_;
};

}  // namespace mssc
