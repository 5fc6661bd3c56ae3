#pragma once

namespace mssc {

// What a search may use, and what it has used. Work is counted in operations, about 4e9 to a core-second,
// and does not depend on the threads.
struct Effort {
  int threads = 1;
  double work = 0;
};

}  // namespace mssc
