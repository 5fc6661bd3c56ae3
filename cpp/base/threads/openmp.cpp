// The only file with an OpenMP region. It keeps to version 2, which is all that MSVC has.
#ifdef _OPENMP

#include <omp.h>

#include <utility>

#ifdef __linux__
#include <sched.h>
#endif

#include "base/parallel.h"
#include "base/threads/source.h"

namespace mssc {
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

void run_on_threads(int threads, Member member, void* team) {
  const LeadersCores& cores = cores_of_this_thread();
#pragma omp parallel num_threads(threads)
  {
    cores.adopt();
    member(team, omp_get_thread_num());
  }
}

}  // namespace mssc

#endif
