#pragma once

#include "bounds/bound.h"

namespace mssc {

// What triples add to the memory of one attempt. 0 if they are not to be used.
double cut_bytes(const Survey& survey);

// About what one box search takes, without limits.
double search_work(const Survey& survey);

Attempter prepare_ascent(const Survey& survey);

}  // namespace mssc
