// The elements' results as metas on video, and what becomes of the metas of an input.
#pragma once

#include <gst/gst.h>

#include <utility>
#include <variant>
#include <vector>

namespace cellmat {

/// Registers the metas of <gst/cellmat/meta.h>.
void register_metas();

/// Adds one of them to a writable frame, in place of any that it has, and returns its fields.
GstStructure* replace_meta(GstBuffer* frame, const char* name);

/// Fields of a meta, or of `stats`. Text must be a constant.
using NamedValues = std::vector<std::pair<
    const char*, std::variant<int, guint64, double, const char*, GstBuffer*, std::vector<gint64>>>>;
void set_fields(GstStructure* fields, const NamedValues& values);

/// Sees to it that each videocrop downstream of `source` drops the results. One that crops in place
/// only notes the rectangle on the buffer, and consults none of its metas.
void drop_results_when_cropped(GstPad* source);

/// What an output has in common with the frame that it is made from.
enum class KeptFromInput { time, size, format };

/// Whether an input's meta also describes such an output.
bool carries_over(const GstMeta* meta, KeptFromInput kept);

/// Copies the metas that carry over.
void copy_metas(GstBuffer* input, GstBuffer* output, KeptFromInput kept);

}  // namespace cellmat
