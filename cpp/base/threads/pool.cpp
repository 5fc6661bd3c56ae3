// Threads for compilers without OpenMP. Each thread that leads loops has a pool, which ends with it.
#ifndef _OPENMP

#include <memory>
#include <system_error>

#if __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#define MSSC_CAN_FORK
#endif

#include "base/parallel.h"
#include "base/threads/signal.h"
#include "base/threads/source.h"

namespace mssc {
namespace {

// What a leader shares with its workers. It waits only for those that came in while the room was open,
// so a worker that is slow to wake delays nothing.
struct Room {
  void attend(int number, unsigned seen) {
    while (!abandoned) {
      opened.wait(seen);
      seen = opened.count();
      ++inside;
      if (number < seats) member(team, number);
      if (--inside == 0) emptied.raise();
    }
  }

  Signal opened, emptied;
  Member member = nullptr;
  void* team = nullptr;
  std::atomic<int> seats = 0;  // none while it is closed
  std::atomic<int> inside = 0;
  std::atomic<bool> abandoned = false;
};

class Pool {
 public:
  // The workers end by themselves. Joining them here would deadlock on Windows, under the loader's lock.
  ~Pool() {
    room_->abandoned = true;
    room_->opened.raise();
  }

  void run(int threads, Member member, void* team) {
    grow(threads);
    Room& room = *room_;
    room.member = member;
    room.team = team;
    room.seats = threads;
    room.opened.raise();
    member(team, 0);
    room.seats = 0;
    for (unsigned seen = room.emptied.count(); room.inside > 0; seen = room.emptied.count())
      room.emptied.wait(seen);
  }

 private:
  void grow(int threads) {
    try {
      for (; size_ < threads && !refused_; ++size_)
        std::thread(&Room::attend, room_, size_, room_->opened.count()).detach();
    } catch (const std::system_error&) {
      refused_ = true;  // fewer threads give the same results
    }
  }

  std::shared_ptr<Room> room_ = std::make_shared<Room>();
  int size_ = 1;
  bool refused_ = false;
};

thread_local std::unique_ptr<Pool> pool;

#ifdef MSSC_CAN_FORK
// A child has none of the workers, and one of them may have held a lock. So it must not touch their pool.
[[maybe_unused]] const int kForgetsOnFork =
    pthread_atfork(nullptr, nullptr, [] { static_cast<void>(pool.release()); });
#endif

}  // namespace

bool has_openmp() { return false; }

void run_on_threads(int threads, Member member, void* team) {
  if (!pool) pool = std::make_unique<Pool>();
  pool->run(threads, member, team);
}

}  // namespace mssc

#endif
