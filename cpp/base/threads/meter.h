// For benchmarks: how much of a solve many cores could share, measured on one core.
#pragma once

namespace mssc {

using Task = void (*)(const void* body, int index);

// Until `stop_metering`, every loop in the process runs on one thread and times its tasks.
void start_metering(int cores);

// The processor seconds that those cores would have saved, if sharing a loop cost nothing.
double stop_metering();

bool is_metering();
void run_metered(int count, int threads, Task call, const void* body);

}  // namespace mssc
