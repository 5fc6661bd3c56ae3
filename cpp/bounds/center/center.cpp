// Where the center bound pays.
#include <algorithm>

#include "bounds/bound.h"

namespace mssc {
namespace {

// How many directions a box search would have to halve: those in which the data spreads about as far
// as a cluster does.
double effective_dimension(const Spectrum& spectrum, double upper) {
  if (spectrum.values.empty()) return kInfinity;
  double count = 0, tail = spectrum.total;
  for (double value : spectrum.values) {
    if (tail < 0.1 * upper) break;
    tail -= value;
    ++count;
  }
  return count;
}

double worth(const Survey& survey, bool alone) {
  const double n = survey.problem.points.n, dimension = effective_dimension(*survey.spectrum, survey.upper);
  // On few points, branching beats a long box search.
  if (survey.settings.method != "auto") return std::min((n > 20 ? 1e6 : 1e4) * n * n * n, 1e12 + 1e6 * n);
  if (dimension > 8) return 0;
  if (alone) return 2e10 + (dimension <= 4 ? 1e6 : 1e5) * n;
  // A bound on pairs of points takes about 3,000 n^2, and more on thousands of them. The center bound nearly
  // always beats that in up to four dimensions, and in a few more only on many points.
  if (dimension <= 4) return (dimension <= 2 ? 50000 : 6000) * n * (n + 200);
  return n <= 500 ? 0
                  : 300 * n * n * std::clamp((n / 500) * (n / 500) / std::pow(4, dimension - 5), 1.0, 30.0);
}

}  // namespace

Attempter prepare_ascent(const Survey& survey);

const Bound kCenterBound{
    .name = "center",
    .stage = Stage::kNodes,
    .supports = kCannotLinks,
    .bytes = [](const Problem& problem) { return problem.points.n * (400.0 + 64.0 * problem.points.d); },
    .worth = worth,
    .prepare = prepare_ascent};

}  // namespace mssc
