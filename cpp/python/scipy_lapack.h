// BLAS and LAPACK from the function pointers that SciPy exports for Cython.
#pragma once

namespace mssc {

// Fills `lapack`, whether SciPy's integers have 32 bits or 64. Raises ImportError for any other signature.
void load_scipy_lapack();

}  // namespace mssc
