#include "base/threads/meter.h"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>
#include <utility>
#include <vector>

namespace mssc {
namespace {

std::atomic<int> metered_cores = 0;
std::mutex total_lock;
double total_saved = 0;
thread_local double* saved_in_task = nullptr;  // by the loops inside the task that is running

double seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

void start_metering(int cores) { metered_cores = cores; }

double stop_metering() {
  metered_cores = 0;
  const std::lock_guard guard(total_lock);
  return std::exchange(total_saved, 0);
}

bool is_metering() { return metered_cores > 0; }

// Each task goes to the thread that is free first. Inner loops shorten it, as far as the cores suffice.
void run_metered(int count, int threads, Task call, const void* body) {
  struct Restore {
    ~Restore() { saved_in_task = outer; }
    double* outer;
  } const restore{saved_in_task};
  const int cores = std::max(1, metered_cores.load());
  std::vector<double> busy_until(std::min(threads, cores));
  const double start = seconds();
  double now = start;
  for (int i = 0; i < count; ++i) {
    double saved = 0;
    saved_in_task = &saved;
    call(body, i);
    const double before = std::exchange(now, seconds());
    *std::min_element(busy_until.begin(), busy_until.end()) += now - before - saved;
  }
  const double work = now - start;
  const double taken = std::max(work / cores, *std::max_element(busy_until.begin(), busy_until.end()));
  const std::lock_guard guard(total_lock);
  (restore.outer ? *restore.outer : total_saved) += work - taken;
}

}  // namespace mssc
