#pragma once
#include <cstdio>
#include <cstdlib>
#define TUNE(name, value) ([] { static const double v = std::getenv("T_" name) ? std::atof(std::getenv("T_" name)) : (value); return v; }())
