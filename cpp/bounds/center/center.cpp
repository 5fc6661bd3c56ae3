// Where the center bound pays.
#include <algorithm>

#include "bounds/center/relaxation.h"
#include "bounds/center/tuning.h"

namespace mssc {
namespace {

constexpr double kLimitedPatience = 4;  // on the work of an attempt, since limits slow the SDP as much

double work_limit(const Survey& survey, bool alone) {
  const double n = survey.problem.points.n, dimension = survey.dimension();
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

// In the plane it nearly always wins, and each dimension more lowers the odds.
Worth worth(const Survey& survey, bool alone) {
  const double n = survey.problem.points.n, dimension = survey.dimension();
  const double share =
      dimension > kMostDimensions ? 0 : kPlanarShare * std::pow(kShareDecay, positive(dimension - 2));
  const double patience =
      survey.problem.limits.empty() || survey.settings.method != "auto" ? 1 : kLimitedPatience;
  return {patience * work_limit(survey, alone), share * (kLead + kLeadPerPoint * n), share,
          cut_bytes(survey)};
}

}  // namespace

const Bound kCenterBound{.name = "center",
                         .stage = Stage::kNodes,
                         .supports = kCannotLinks | kLimits | kOutliers,
                         .bytes =
                             [](const Problem& problem) {
                               const int limits = problem.limits.count;
                               return problem.points.n *
                                      (400.0 + 64.0 * problem.points.d + (limits ? 1500 + 24 * limits : 0));
                             },
                         .worth = worth,
                         .prepare = prepare_ascent};

}  // namespace mssc
