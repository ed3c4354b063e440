// For ThreadSanitizer, which cannot see how TBB orders its threads: work stays on its caller's.
#include <oneapi/tbb/global_control.h>

namespace {

const tbb::global_control kNoWorkers(tbb::global_control::max_allowed_parallelism, 1);

}  // namespace
