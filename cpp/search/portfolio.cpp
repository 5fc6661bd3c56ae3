#include "search/portfolio.h"

#include <algorithm>

#include "base/tune.h"
#include "center/relaxation.h"
#include "sdp/relaxation.h"

namespace mssc {
namespace {

constexpr int kMostSdpPoints = 8000;  // beyond this, subsets give a useful bound much sooner
constexpr double kMostDimensions = 12;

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

}  // namespace

Portfolio::Portfolio(const Problem& root, const Settings& settings, double upper) : spectrum_(root.points) {
  const double n = root.points.n, dimension = effective_dimension(spectrum_, upper);
  const bool automatic = settings.method == "auto";
  const auto add = [&](std::unique_ptr<Relaxation> relaxation, double work_limit) {
    const double bytes = relaxation->bytes(root);
    if (bytes > settings.memory_limit) return void(short_of_memory_ = true);
    node_bytes_ = std::max(node_bytes_, bytes);
    choices_.push_back({std::move(relaxation), work_limit});
  };
  if (settings.method == "sdp" || (automatic && n <= kMostSdpPoints)) add(make_sdp_relaxation(), kInfinity);

  // The center bound goes first, with about the work that the SDP would take.
  const bool has_sdp = !choices_.empty();
  if (TUNE("log", 0)) printf("dimension %g\n", dimension);
  if (settings.method == "center" || (automatic && dimension <= (has_sdp ? TUNE("maxdim", 6) : kMostDimensions))) {
    const double trial = TUNE("trial", 100) * n * (n + 200), last_resort = std::min(1e4 * n * n * n, (automatic ? 1 : 30) * (2e10 + 1e5 * n));
    add(make_center_relaxation(root.points, spectrum_, settings.gap * upper),
        has_sdp ? trial * (dimension <= 2 ? 30 : 1) : last_resort);
    std::reverse(choices_.begin(), choices_.end());
  }
}

Outcome Portfolio::solve(NodeTask& task, const Relaxation*& used) const {
  for (const Choice& choice : choices_) {
    task.work_limit = choice.work_limit;
    Outcome outcome = choice.relaxation->solve(task);
    used = choice.relaxation.get();
    if (!outcome.gave_up) return outcome;
  }
  used = nullptr;
  return {.gave_up = true, .pair = {}, .warm = {}};
}

void Portfolio::prefer(const Relaxation* relaxation) {
  std::stable_partition(choices_.begin(), choices_.end(),
                        [&](const Choice& choice) { return choice.relaxation.get() == relaxation; });
}

}  // namespace mssc
