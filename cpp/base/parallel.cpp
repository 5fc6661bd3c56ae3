// The only file that is compiled with OpenMP. It keeps to version 2, which is all that MSVC has.
#include "base/parallel.h"

#include <exception>
#include <mutex>
#include <utility>

#if defined(_OPENMP) && defined(__linux__)
#include <omp.h>
#include <sched.h>
#endif

namespace mssc {

#ifdef _OPENMP
namespace {

// Undoes OMP_PROC_BIND, so that a team runs wherever the thread that starts it may. Binding would put every
// solve's first thread on the same core, and all threads there if another OpenMP library was loaded first.
class LeadersCores {
#ifdef __linux__
 public:
  LeadersCores() {
    rebind_ = sched_getaffinity(0, sizeof cores_, &cores_) == 0 && CPU_COUNT(&cores_) > 1 &&
              omp_get_proc_bind() != omp_proc_bind_false;
  }

  void adopt() const {
    thread_local bool adopted = false;
    if (rebind_ && !std::exchange(adopted, true)) sched_setaffinity(0, sizeof cores_, &cores_);
  }

 private:
  cpu_set_t cores_;
  bool rebind_;
#else
 public:
  void adopt() const {}
#endif
};

const LeadersCores& cores_of_this_thread() {
  thread_local const LeadersCores cores{};
  return cores;
}

}  // namespace

bool has_openmp() { return true; }

void run_tasks(int count, int threads, Handout handout, void (*call)(const void*, int), const void* body) {
  if (threads < 2 || count < 2) {
    for (int i = 0; i < count; ++i) call(body, i);
    return;
  }
  const LeadersCores& cores = cores_of_this_thread();
  std::exception_ptr error;
  std::mutex error_lock;
  const auto run = [&](int i) {
    try {
      call(body, i);
    } catch (...) {
      const std::lock_guard guard(error_lock);
      error = std::current_exception();
    }
  };
#pragma omp parallel num_threads(threads)
  {
    cores.adopt();
    if (handout == Handout::kFixed) {
#pragma omp for schedule(static) nowait
      for (int i = 0; i < count; ++i) run(i);
    } else {
#pragma omp for schedule(dynamic) nowait
      for (int i = 0; i < count; ++i) run(i);
    }
  }
  if (error) std::rethrow_exception(error);
}

#else

bool has_openmp() { return false; }

void run_tasks(int count, int, Handout, void (*call)(const void*, int), const void* body) {
  for (int i = 0; i < count; ++i) call(body, i);
}

#endif

}  // namespace mssc
