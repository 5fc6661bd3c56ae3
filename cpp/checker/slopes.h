// Slopes for the three terms of a triple. Any in [0, 1] give a bound, so this only has to guess well.
#pragma once

#include "base/simd.h"

namespace mssc::checker {

// The x in [0, 1]^3 that maximises t . x - |x - 1/2|^2 / 2 - toll * (the least chance of paying it).
class Slopes {
 public:
  MSSC_INLINE Slopes(double t0, double t1, double t2, double toll) {
    const double first = greater(greater(t0, t1), t2), second = median(t0, t1, t2);
    const double third = lesser(lesser(t0, t1), t2), rest = toll - third;
    const double unpaid = level(first, first + second, first + second + third);
    const double paid = -level(-lesser(second, rest), -second - lesser(first, rest), -first - second - rest);
    const double shift = unpaid < toll / 2 ? positive(unpaid) : median(toll / 2, toll, paid);
    const double last_shift = lesser(shift, toll - shift);
    x0 = slope(t0 - (t0 == third ? last_shift : shift));
    x1 = slope(t1 - ((t1 < t0) & (t1 <= t2) ? last_shift : shift));
    x2 = slope(t2 - (t2 < lesser(t0, t1) ? last_shift : shift));
  }

  double x0, x1, x2;

 private:
  static MSSC_INLINE double slope(double t) { return median(0.0, 1.0, t + 0.5); }

  // The shift after which the slopes add up to 1, from the sums of the one, two and three greatest terms.
  static MSSC_INLINE double level(double one, double two, double three) {
    return greater(greater(one - 0.5, two / 2), (three + 0.5) * (1.0 / 3));
  }
};

}  // namespace mssc::checker
