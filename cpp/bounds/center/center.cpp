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
  // always beats that in the plane, and elsewhere if a box search is cheap. Under limits or cannot-links it
  // does in up to four dimensions, and in a few more only on many points.
  const double pairs = n * (n + 200);
  if (dimension <= 2) return 50000 * pairs;
  if (survey.problem.limits.empty() && survey.problem.conflicts.empty())
    return search_work(survey) < 400 * pairs ? 6000 * pairs : 0;
  if (dimension <= 4) return 6000 * pairs;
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
  Worth worth{patience * work_limit(survey, alone), share * (kLead + kLeadPerPoint * n), share,
              cut_bytes(survey)};
  // A search that is cut short is lost, so one that looks affordable gets its turn at once.
  const double search = survey.problem.limits.empty() ? search_work(survey) : kInfinity;
  if (search < kAffordableSearch) worth.lead = std::max(worth.lead, kSearchLead * search);
  if (search < kDearestSearch) worth.share = std::max(share, kLeastShare);
  return worth;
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
