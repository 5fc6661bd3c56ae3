// The k centers span k - 1 directions, so the scatter in all others remains. It has no multipliers.
#include "bounds/bound.h"

namespace mssc {

const Bound kSpectralBound{.name = "spectral",
                           .stage = Stage::kAfterHeuristic,
                           .supports = kCannotLinks | kLimits,  // by ignoring them
                           .worth = [](const Survey&, bool) { return Worth{kInfinity}; },
                           .prepare =
                               [](const Survey& survey) {
                                 return in_one_step([spectrum = survey.spectrum](NodeTask& task) {
                                   task.prove(spectrum->bound(task.problem().k), {"spectral"});
                                   return Outcome{.gave_up = true};
                                 });
                               }};

}  // namespace mssc
