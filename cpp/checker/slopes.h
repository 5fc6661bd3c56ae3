// Slopes for the three terms of a triple. Any in [0, 1] give a bound, so these only have to guess well.
#pragma once

#include "base/simd.h"

namespace mssc::checker {

// The most that three terms gain: one of them alone, or all positive ones less the toll.
MSSC_INLINE double tolled(double t0, double t1, double t2, double toll) {
  const double a = positive(t0), b = positive(t1), c = positive(t2);
  return greater(greater(greater(a, b), c), a + b + c - toll);
}

// 1 for each term that takes part in that gain, and otherwise 0.
struct HardSlopes {
  MSSC_INLINE HardSlopes(double t0, double t1, double t2, double toll) {
    const double first = greater(greater(t0, t1), t2);
    const bool pays = positive(t0) + positive(t1) + positive(t2) - toll > positive(first);
    x0 = (t0 > 0) & (pays | (t0 == first)) ? 1 : 0;
    x1 = (t1 > 0) & (pays | ((t1 > t0) & (t1 >= t2))) ? 1 : 0;
    x2 = (t2 > 0) & (pays | (t2 > greater(t0, t1))) ? 1 : 0;
    paid = pays ? toll : 0;
  }

  double x0, x1, x2, paid;
};

// The x in [0, 1]^3 that maximises t . x - |x - 1/2|^2 / 2 - toll * (the least chance of paying it).
class SoftSlopes {
 public:
  MSSC_INLINE SoftSlopes(double t0, double t1, double t2, double toll) {
    const double first = greater(greater(t0, t1), t2), second = median(t0, t1, t2);
    const double third = lesser(lesser(t0, t1), t2), rest = toll - third;
    const double unpaid = level(first, first + second, first + second + third);
    const double paid = -level(-lesser(second, rest), -second - lesser(first, rest), -first - second - rest);
    const double shift = unpaid < toll / 2 ? positive(unpaid) : median(toll / 2, toll, paid);
    const double last_shift = lesser(shift, toll - shift);
    x0 = slope(t0 - (t0 == third ? last_shift : shift));
    x1 = slope(t1 - (((t1 < t0) & (t1 <= t2)) ? last_shift : shift));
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
