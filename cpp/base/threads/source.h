// Where threads come from: openmp.cpp if the compiler has OpenMP, and pool.cpp otherwise.
#pragma once

namespace mssc {

using Member = void (*)(void* team, int number) noexcept;

// Calls member(team, 0) here, and meanwhile member(team, number) on up to `threads` - 1 other threads.
// A thread keeps its number from call to call. It returns once all that joined have left.
void run_on_threads(int threads, Member member, void* team);

}  // namespace mssc
