#include "python/scipy_lapack.h"

#include <pybind11/pybind11.h>

#include <string>

#include "linalg/lapack.h"

namespace mssc {
namespace {

namespace py = pybind11;

// An argument on its way to a routine with 64-bit integers. It lives until the call has returned.
template <class T>
struct Wide {
  using Type = T;
  Type get() const { return given; }
  T given;
};

template <>
struct Wide<Lapack::Int> {
  using Type = const std::int64_t*;
  explicit Wide(Lapack::Int given) : value(*given) {}
  Type get() const { return &value; }
  std::int64_t value;
};

template <>
struct Wide<int*> {
  using Type = std::int64_t*;
  explicit Wide(int* given) : result(given) {}
  ~Wide() { *result = static_cast<int>(value); }
  Type get() { return &value; }
  int* result;
  std::int64_t value = 0;
};

// One for each entry of the table.
template <auto Entry, class... Arguments>
struct WideRoutine {
  static inline void (*routine)(typename Wide<Arguments>::Type...);
  static void call(Arguments... arguments) { routine(Wide<Arguments>{arguments}.get()...); }
};

// A regular expression for a parameter in Cython's spelling, where SciPy's name for double ends in "_d".
template <class T>
std::string pattern_of(const std::string& integer) {
  using Value = std::remove_const_t<std::remove_pointer_t<T>>;
  if (std::is_same_v<Value, char>) return "char \\*";
  if (std::is_same_v<Value, double>) return "(double|\\w+_d) \\*";
  return integer + " \\*";
}

template <class... Arguments>
bool matches(const std::string& signature, const std::string& integer) {
  std::string parameters;
  for (const std::string& parameter : {pattern_of<Arguments>(integer)...})
    parameters += (parameters.empty() ? "" : ", ") + parameter;
  return !py::module_::import("re").attr("fullmatch")("void \\(" + parameters + "\\)", signature).is_none();
}

template <auto Entry, class... Arguments>
void load_as(const char* module, const char* name, void (*&entry)(Arguments...)) {
  const py::capsule capsule = py::module_::import(module).attr("__pyx_capi__")[name];
  const std::string signature = capsule.name() ? capsule.name() : "";
  if (matches<Arguments...>(signature, "int")) {
    entry = reinterpret_cast<void (*)(Arguments...)>(capsule.get_pointer());
  } else if (matches<Arguments...>(signature, "(\\w*int64(_t)?|long long|PY_LONG_LONG)")) {
    using Adapter = WideRoutine<Entry, Arguments...>;
    Adapter::routine = reinterpret_cast<decltype(Adapter::routine)>(capsule.get_pointer());
    entry = Adapter::call;
  } else {
    throw py::import_error(std::string("mssc cannot use this build of SciPy: ") + module + "." + name +
                           " has the unknown signature '" + signature + "'. Install one of SciPy's wheels");
  }
}

template <auto Entry>
void load(const char* module, const char* name) {
  load_as<Entry>(module, name, lapack.*Entry);
}

}  // namespace

void load_scipy_lapack() {
  load<&Lapack::dgemm>("scipy.linalg.cython_blas", "dgemm");
  load<&Lapack::dsyrk>("scipy.linalg.cython_blas", "dsyrk");
  load<&Lapack::dtrsm>("scipy.linalg.cython_blas", "dtrsm");
  load<&Lapack::dpotrf>("scipy.linalg.cython_lapack", "dpotrf");
  load<&Lapack::dsyevd>("scipy.linalg.cython_lapack", "dsyevd");
}

}  // namespace mssc
