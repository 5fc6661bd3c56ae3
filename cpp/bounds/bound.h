// What the schedule asks of a bound. Work is counted in operations, about 4e9 to a second of one core.
#pragma once

#include <optional>

#include "bounds/node.h"
#include "model/spectrum.h"

namespace mssc {

// How an attempt on a node ended.
struct Outcome {
  bool gave_up = false;          // this bound cannot handle the node
  bool out_of_work = false;      // it gave up on one step, which may succeed with a higher limit
  bool short_of_memory = false;  // it gave up, but would not have with more
  bool hopeless = false;         // no tree of a size that can be searched would close it
  bool postponed = false;        // it has raised the bound much, and goes on from `warm` when its turn comes
  std::optional<Question> question =
      {};  // on the node's points; none if the solution looks like a clustering
  std::shared_ptr<WarmStart> warm = {};
};

// One bound's work on one node. It is paused between any two calls.
struct Attempt {
  virtual ~Attempt() = default;

  // One round, which reports what it proves to the task. Nothing while there is more to do.
  virtual std::optional<Outcome> advance() = 0;

  // Reports all that it has, for when there will be no more rounds.
  virtual void conclude() {}

  // Whether it is on its way to a higher bound, although it may not prove one for many rounds.
  virtual bool is_gaining() const { return false; }

  // So far, without the heuristic's.
  virtual double work() const { return 0; }
};

// Nodes may call it side by side.
using Attempter = std::function<std::unique_ptr<Attempt>(NodeTask&)>;

inline Attempter in_one_step(std::function<Outcome(NodeTask&)> solve) {
  struct Step : Attempt {
    std::function<Outcome()> run;
    std::optional<Outcome> advance() override { return run(); }
  };
  return [solve](NodeTask& task) {
    auto step = std::make_unique<Step>();
    step->run = std::bind_front(solve, std::ref(task));
    return step;
  };
}

// What is known of the root. Until the heuristic is done there is no spectrum, and `upper` is infinite.
struct Survey {
  // The effective dimension: the number of directions in which the data spreads about as far as a cluster
  // does.
  double dimension() const { return components(0.1); }

  // How many principal components leave less than this share of the incumbent's cost.
  double components(double share) const {
    if (spectrum->values.empty()) return kInfinity;
    std::size_t count = 0;
    for (double tail = spectrum->total; count < spectrum->values.size() && !(tail < share * upper); ++count)
      tail -= spectrum->values[count];
    return count;
  }

  const Problem& problem;
  const Settings& settings;
  const Spectrum* spectrum;
  double upper;  // the incumbent's cost
};

enum class Stage {
  kBeforeHeuristic,   // once, at the root: it finds the best clustering by itself
  kBeforePopulation,  // once, at the root: it needs some clustering, and costs a fraction of what follows
  kAfterHeuristic,    // once, at the root: it costs next to nothing
  kNodes,             // it can say how to branch, and `method` can ask for it by name
  kRoot,              // it cannot, so it serves only the root
};

// What a bound expects of a problem.
struct Worth {
  double limit = 0;  // the work for one attempt, where bounds are tried one after the other; 0 for none
  // Where they take turns: the work that it gets ahead, and its share after that. With no share it waits for
  // the place of a bound that serves only the root.
  double lead = 0, share = 0;
  double extra_bytes = 0;  // that an attempt may take beyond `Bound::bytes`, since there is room
  // If nothing is proven after so much work, the heuristic's included, its first step goes before all others.
  double due = kInfinity;
};

struct Bound {
  const char* name;  // also the kind of its evidence
  Stage stage;
  Conditions supports;
  double (*bytes)(const Problem&) = [](const Problem&) { return 0.0; };  // that one attempt takes

  Worth (*worth)(const Survey&, bool alone);  // `alone`: no other bound that can branch would take over
  Attempter (*prepare)(const Survey&);
};

// Each is defined in a folder of its own, and the sketch with the subsets.
extern const Bound kLineBound, kSpectralBound, kCenterBound, kSdpBound, kSubsetBound, kSketchBound;

}  // namespace mssc
