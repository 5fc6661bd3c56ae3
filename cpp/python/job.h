// A job, from the forms that python/mssc/_core.pyi documents.
#pragma once

#include "python/convert.h"

namespace mssc {

Settings read_settings(const py::dict& given);

// All but its proof. The rows are multiplied by 2^exponent, without the GIL.
Job read_job(const py::tuple& given, int exponent, int threads = 1);

}  // namespace mssc
