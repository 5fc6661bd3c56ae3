#include <doctest/doctest.h>

#include "samples.h"
#include "search/budget.h"

namespace mssc {
namespace {

// The share of its limit at which a default budget ends, if the gap at each share is gap(share).
template <class Gap>
double ending(const Gap& gap) {
  Random random(0);
  Budget budget({.work_limit = 0}, samples::problem_of(samples::mixture(10, 2, 1, 0, random), 2));
  const double limit = budget.left();
  while (budget.spend(limit / 1000, {.objective = 1, .lower_bound = 1 - gap(budget.spent() / limit)}))
    continue;
  return budget.spent() / limit;
}

TEST_CASE("the default budget ends early only if the gap has stopped falling") {
  CHECK(ending([](double share) { return 0.01 / (1 + 10 * share); }) == doctest::Approx(1).epsilon(0.01));
  CHECK(ending([](double) { return 1.0; }) == doctest::Approx(1).epsilon(0.01));  // no bound has reported yet
  CHECK(ending([](double share) { return 0.01 + 1e-5 / (share + 1e-3); }) < 0.35);
}

}  // namespace
}  // namespace mssc
