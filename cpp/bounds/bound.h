// What the schedule asks of a bound. Work is counted in operations, about 4e9 to a second of one core.
#pragma once

#include <optional>

#include "bounds/node.h"
#include "model/spectrum.h"

namespace mssc {

// How an attempt on a node ended.
struct Outcome {
  bool gave_up = false;   // this bound cannot handle the node
  bool hopeless = false;  // no tree of a size that can be searched would close it
  std::optional<Question> question =
      {};  // on the node's points; none if the solution looks like a clustering
  std::shared_ptr<WarmStart> warm = {};
};

// One bound's work on one node. It is paused between any two calls.
struct Attempt {
  virtual ~Attempt() = default;

  // One round, which reports what it proves to the task. Nothing while there is more to do.
  virtual std::optional<Outcome> advance() = 0;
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

// What is known of the root. Before the heuristic there is no spectrum, and `upper` is infinite.
struct Survey {
  const Problem& problem;
  const Settings& settings;
  const Spectrum* spectrum;
  double upper;  // the incumbent's cost
};

enum class Stage {
  kBeforeHeuristic,  // once, at the root: it finds the best clustering by itself
  kAfterHeuristic,   // once, at the root: it costs next to nothing
  kNodes,            // it can say how to branch, and `method` can ask for it by name
  kLastResort,       // at the root, if those give up
};

struct Bound {
  const char* name;  // also the kind of its evidence
  Stage stage;
  Conditions supports;
  double (*bytes)(const Problem&) = [](const Problem&) { return 0.0; };  // that one attempt takes

  // The work that one attempt is worth, or 0. `alone` says that no other bound would take the node over.
  double (*worth)(const Survey&, bool alone);
  Attempter (*prepare)(const Survey&);
};

// Each is defined in a folder of its own.
extern const Bound kLineBound, kSpectralBound, kCenterBound, kSdpBound, kSubsetBound;

}  // namespace mssc
