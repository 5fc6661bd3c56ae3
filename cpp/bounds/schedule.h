// Chooses the relaxation, and changes it when the choice proves wrong.
#pragma once

#include "bounds/bound.h"
#include "bounds/settings.h"
#include "model/spectrum.h"

namespace mssc {

class Portfolio {
 public:
  Portfolio(const Problem& root, const Settings& settings, double upper);

  // Tries the relaxation that last worked, and the others if it gives up. Nodes may call it side by side.
  // It gives up if all do; otherwise `used` says which answered.
  Outcome solve(NodeTask& task, const Relaxation*& used) const;

  // Later nodes start with this relaxation.
  void prefer(const Relaxation* relaxation);

  const Spectrum& spectrum() const { return spectrum_; }
  const char* name() const { return choices_.empty() ? "spectral" : choices_[0].relaxation->name(); }
  double node_bytes() const { return node_bytes_; }
  bool short_of_memory() const { return short_of_memory_; }

 private:
  struct Choice {
    std::unique_ptr<Relaxation> relaxation;
    double work_limit;
  };

  Spectrum spectrum_;
  std::vector<Choice> choices_;
  double node_bytes_ = 0;
  bool short_of_memory_ = false;
};

}  // namespace mssc
