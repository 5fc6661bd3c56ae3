#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/threads/meter.h"

using namespace mssc;

namespace {

// Whether loops in loops in a loop ran each of their tasks once.
bool nests(int outer, int threads, Handout handout) {
  constexpr int kInner = 5;
  std::vector<int> runs(outer * kInner * kInner);
  const auto task = [&](int a) {
    parallel_for(kInner, threads, [&](int b) {
      parallel_for_fixed(kInner, threads, [&](int c) { ++runs[(a * kInner + b) * kInner + c]; });
    });
  };
  parallel_for(outer, threads, task, handout);
  return std::ranges::count(runs, 1) == std::ssize(runs);
}

// It ends only if all its tasks run at the same time.
void meet(int count, int threads) {
  std::atomic<int> arrived = 0;
  parallel_for(count, threads, [&](int) {
    ++arrived;
    while (arrived < count) std::this_thread::yield();
  });
}

}  // namespace

TEST_CASE("parallel loops run each task once, also when several threads lead them") {
  std::atomic<int> failures = 0;
  std::vector<std::thread> leaders;
  for (int threads : {1, 2, 5})
    leaders.emplace_back([&failures, threads] {
      for (int outer = 0; outer < 40; ++outer)
        for (Handout handout : {Handout::kOnDemand, Handout::kFixed})
          failures += !nests(outer % 8, threads + outer % 3, handout);
    });
  for (std::thread& leader : leaders) leader.join();
  CHECK(failures == 0);
}

TEST_CASE("idle threads help with an inner loop, up to its own limit") {
  std::atomic<int> running = 0;
  std::atomic<bool> crowded = false;
  parallel_for(2, 4, [&](int task) {
    if (task == 0) return;
    // A loop is shared once a thread is spare, which its first tasks give time for.
    std::atomic<bool> shared = false;
    while (!shared)
      parallel_for(8, 2, [&](int) {
        const int now = ++running;
        if (now > 1) shared = true;
        if (now > 2) crowded = true;
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        --running;
      });
  });
  CHECK(!crowded);
}

TEST_CASE("an exception from an inner loop reaches the caller, and the threads work on") {
  const auto fail = [](int a) {
    parallel_for(6, 3, [a](int b) {
      if (a == 1 && b > 2) throw std::length_error("task");
    });
  };
  for (int round = 0; round < 20; ++round) CHECK_THROWS_AS(parallel_for(2, 3, fail), std::length_error);
  meet(3, 3);
}

// Emulators cannot start threads in the child of a process that had some.
TEST_CASE("a forked child gets a pool of its own" * doctest::test_suite("fork") *
          doctest::skip(has_openmp())) {
  meet(3, 3);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    meet(3, 3);
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("the meter runs each task once, on the calling thread") {
  const auto caller = std::this_thread::get_id();
  int here = 0;
  start_metering(16);
  const bool nested = nests(7, 16, Handout::kOnDemand);
  parallel_for(50, 16, [&](int) { here += std::this_thread::get_id() == caller; });
  CHECK(stop_metering() >= 0);
  CHECK(nested);
  CHECK(here == 50);
}

TEST_CASE("the shared sort is stable, also where near ties span several threads' ranges") {
  Random random(1);
  std::vector<double> values(150'000);
  for (double& value : values)
    value = random.below(3) ? 1 + 1e-13 * random.below(50) : random.below(999) - 500.0;
  std::vector<int> expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](int i) { return values[i]; });
  CHECK(ascending_order(values, 3) == expected);
}
