// How threads share a loop. The outermost loop gathers a team, whose idle members help with the loops inside.
#include <exception>

#include "base/parallel.h"
#include "base/threads/meter.h"
#include "base/threads/signal.h"
#include "base/threads/source.h"

namespace mssc {
namespace {

class Team;
class Loop;

// Where this thread is at work.
struct Place {
  Team* team = nullptr;
  const Loop* loop = nullptr;
};
thread_local Place here;

// Tasks `first` to `last` - 1, in consecutive shares. A thread starts with its own share and goes on to the
// others.
class Loop {
 public:
  Loop(int first, int last, int shares, int most_threads, Task call, const void* body)
      : seats(most_threads), call_(call), body_(body), shares_(shares) {
    const long long count = last - first;
    for (int s = 0; s < shares; ++s) {
      shares_[s].next = first + static_cast<int>((count * s + shares - 1) / shares);
      shares_[s].end = first + static_cast<int>((count * (s + 1) + shares - 1) / shares);
    }
  }

  void run(int number) noexcept {
    const Loop* const before = here.loop;
    here.loop = this;
    for (std::size_t step = 0; step < shares_.size(); ++step) {
      Share& share = shares_[(number + step) % shares_.size()];
      for (int i; share.next < share.end && (i = share.next++) < share.end;) run_task(i);
    }
    here.loop = before;
  }

  bool has_tasks() const {
    return std::any_of(shares_.begin(), shares_.end(), [](const Share& s) { return s.next < s.end; });
  }

  bool is_inside(const Loop& other) const { return outer_ && (outer_ == &other || outer_->is_inside(other)); }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

  const int seats;
  Loop* next_offer = nullptr;
  alignas(64) std::atomic<int> workers = 0;

 private:
  struct alignas(64) Share {
    std::atomic<int> next;
    int end;
  };

  void run_task(int i) noexcept {
    try {
      call_(body_, i);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  alignas(64) const Task call_;
  const void* const body_;
  const Loop* const outer_ = here.loop;
  std::vector<Share> shares_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

// It is held for a few instructions, and sleeping would cost more than most loops.
class SpinLock {
 public:
  void lock() {
    while (held_ || held_.exchange(true)) std::this_thread::yield();
  }
  void unlock() { held_ = false; }

 private:
  std::atomic<bool> held_ = false;
};

class Team {
 public:
  explicit Team(Loop& outermost) : outermost_(outermost) {}

  static void serve(void* erased, int number) noexcept {
    Team& team = *static_cast<Team*>(erased);
    here.team = &team;
    ++team.outermost_.workers;
    team.work_and_leave(team.outermost_, number);
    team.help_until_done(team.outermost_);
    here.team = nullptr;
  }

  bool has_spare_members() const { return outermost_.workers < outermost_.seats; }

  void share(Loop& inner) {
    ++inner.workers;
    offer(inner);
    inner.run(0);
    withdraw(inner);
    --inner.workers;
    help_until_done(inner);
  }

 private:
  // The loop may be gone as soon as its last worker has left.
  void work_and_leave(Loop& loop, int number) {
    loop.run(number);
    if (--loop.workers == 0) changed_.raise();
  }

  // It helps only with loops inside this one. Any other could keep it long after this one is done.
  void help_until_done(const Loop& loop) {
    for (unsigned seen = changed_.count(); loop.workers > 0; seen = changed_.count()) {
      if (Loop* inner = take_seat_inside(loop)) {
        work_and_leave(*inner, 0);
      } else {
        changed_.wait(seen);
      }
    }
  }

  // The oldest offer tends to have the longest tasks.
  Loop* take_seat_inside(const Loop& loop) {
    if (!ever_offered_) return nullptr;
    const std::lock_guard guard(lock_);
    for (Loop* inner = offers_; inner; inner = inner->next_offer) {
      if (inner->workers >= inner->seats || !inner->has_tasks() || !inner->is_inside(loop)) continue;
      ++inner->workers;
      return inner;
    }
    return nullptr;
  }

  void offer(Loop& inner) {
    {
      const std::lock_guard guard(lock_);
      link_to(nullptr) = &inner;
      ever_offered_ = true;
    }
    changed_.raise();
  }

  void withdraw(Loop& inner) {
    const std::lock_guard guard(lock_);
    link_to(&inner) = inner.next_offer;
  }

  Loop*& link_to(const Loop* loop) {
    Loop** link = &offers_;
    while (*link != loop) link = &(*link)->next_offer;
    return *link;
  }

  Loop& outermost_;
  Signal changed_;
  SpinLock lock_;
  Loop* offers_ = nullptr;
  std::atomic<bool> ever_offered_ = false;
};

}  // namespace

void run_tasks(int count, int threads, Handout handout, Task call, const void* body) {
  if (threads < 2 || count < 2) {
    for (int i = 0; i < count; ++i) call(body, i);
  } else if (is_metering()) {
    run_metered(count, threads, call, body);
  } else if (Team* const team = here.team) {
    // Sharing costs time, so it waits until someone could help.
    int next = 0;
    while (next < count && (next == count - 1 || !team->has_spare_members())) call(body, next++);
    if (next == count) return;
    Loop loop(next, count, 1, threads, call, body);
    team->share(loop);
    loop.rethrow();
  } else {
    Loop loop(0, count, handout == Handout::kFixed ? std::min(count, threads) : 1, threads, call, body);
    Team gathered(loop);
    run_on_threads(threads, Team::serve, &gathered);
    loop.rethrow();
  }
}

}  // namespace mssc
