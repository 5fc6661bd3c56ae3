// Threads for compilers without OpenMP. Each thread that leads loops has a pool, which ends with it.
#ifndef _OPENMP

#include <functional>
#include <memory>
#include <system_error>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "base/parallel.h"
#include "base/threads/signal.h"
#include "base/threads/source.h"

namespace mssc {
namespace {

// False if the system refuses.
bool start_detached(std::function<void()> work) {
#ifdef _WIN32
  try {
    std::thread(std::move(work)).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
#else
  // On macOS a std::thread has half a megabyte, which a deep search of boxes could overrun.
  constexpr std::size_t kStackBytes = 8 << 20;
  using Work = std::function<void()>;
  const auto run = [](void* given) -> void* {
    (*std::unique_ptr<Work>(static_cast<Work*>(given)))();
    return nullptr;
  };
  auto owned = std::make_unique<Work>(std::move(work));
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, run, owned.get()) == 0;
  pthread_attr_destroy(&attributes);
  if (started) static_cast<void>(owned.release());
  return started;
#endif
}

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
  // If the system refuses a thread, fewer give the same results.
  void grow(int threads) {
    for (; size_ < threads && !refused_; ++size_)
      refused_ = !start_detached(std::bind_front(&Room::attend, room_, size_, room_->opened.count()));
  }

  std::shared_ptr<Room> room_ = std::make_shared<Room>();
  int size_ = 1;
  bool refused_ = false;
};

thread_local std::unique_ptr<Pool> pool;

#ifndef _WIN32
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
