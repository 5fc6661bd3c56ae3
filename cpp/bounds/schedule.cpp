#include "bounds/schedule.h"

#include <algorithm>

#include "bounds/center/relaxation.h"
#include "bounds/sdp/relaxation.h"

namespace mssc {
namespace {

constexpr int kMostSdpPoints = 8000;  // beyond this, subsets give a useful bound much sooner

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

// The SDP takes about 3,000 n^2 in these units. The center bound nearly always beats it in up to four
// dimensions, and in a few more only on many points.
double trial_work(double n, double dimension) {
  if (dimension <= 4) return (dimension <= 2 ? 50000 : 6000) * n * (n + 200);
  if (n <= 500 || dimension > 8) return 0;
  // On thousands of points the SDP needs more iterations too. Each dimension more lowers the odds.
  return 300 * n * n * std::clamp((n / 500) * (n / 500) / std::pow(4, dimension - 5), 1.0, 30.0);
}

// On few points, branching beats a long box search.
double last_resort_work(double n, double dimension, bool automatic) {
  if (automatic) return dimension <= 8 ? 2e10 + (dimension <= 4 ? 1e6 : 1e5) * n : 0;
  return std::min((n > 20 ? 1e6 : 1e4) * n * n * n, 1e12 + 1e6 * n);
}

}  // namespace

Portfolio::Portfolio(const Problem& root, const Settings& settings, double upper) : spectrum_(root.points) {
  const double n = root.points.n, dimension = effective_dimension(spectrum_, upper);
  const bool automatic = settings.method == "auto";
  const auto fits = [&](double bytes) {
    const bool enough = bytes <= settings.memory_limit;
    if (enough) node_bytes_ = std::max(node_bytes_, bytes);
    short_of_memory_ |= !enough;
    return enough;
  };
  if ((settings.method == "sdp" || (automatic && n <= kMostSdpPoints)) && fits(sdp_bytes(root)))
    choices_.push_back({make_sdp_relaxation(), kInfinity});

  // The center bound goes first. With the SDP behind it, it is only on trial.
  const double limit =
      choices_.empty() ? last_resort_work(n, dimension, automatic) : trial_work(n, dimension);
  if (settings.method != "sdp" && limit > 0 && fits(center_bytes(root)))
    choices_.insert(choices_.begin(),
                    {make_center_relaxation(root.points, spectrum_, settings.gap * upper), limit});
}

Outcome Portfolio::solve(NodeTask& task, const Relaxation*& used) const {
  for (const Choice& choice : choices_) {
    task.work_limit = choice.work_limit;
    Outcome outcome = choice.relaxation->solve(task);
    used = choice.relaxation.get();
    if (!outcome.gave_up) return outcome;
  }
  used = nullptr;
  return {.gave_up = true};
}

void Portfolio::prefer(const Relaxation* relaxation) {
  std::stable_partition(choices_.begin(), choices_.end(),
                        [&](const Choice& choice) { return choice.relaxation.get() == relaxation; });
}

}  // namespace mssc
