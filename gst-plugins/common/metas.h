// The elements' results as metas on video, and what becomes of the metas of an input.
#pragma once

#include <gst/gst.h>

#include <functional>

#include "cellular/image.h"
#include "common/pool.h"

namespace cellmat {

/// Registers the three metas of <gst/cellmat/meta.h>.
void register_metas();

namespace detail {

struct MetaLayout {
  const char* name;
  const char* type;
  int channels;
  int pixel_bytes;
};

void attach_meta(const MetaLayout& layout, BytePool& pool, GstBuffer* frame, int width, int height,
                 const std::function<void(void* data, GstStructure* fields)>& fill);

}  // namespace detail

/// Attaches one kind of result to frames. Its memory comes from a pool.
template <class T>
class MetaWriter {
 public:
  /// A T is `channels` values of `type`, which is named as in NumPy.
  MetaWriter(const char* name, const char* type, int channels = 1)
      : layout_{name, type, channels, sizeof(T)} {}

  /// `fill(View<T>, GstStructure*)` writes a result of `image`'s size, and adds its own fields. The
  /// meta replaces any of its name that `frame` has. `frame` must be writable.
  template <class Fill>
  void attach(GstBuffer* frame, const cellular::Image& image, const Fill& fill) {
    const auto fill_bytes = [&](void* data, GstStructure* fields) {
      fill(cellular::View<T>{static_cast<T*>(data), image.width, image.height,
                             image.width * layout_.pixel_bytes},
           fields);
    };
    detail::attach_meta(layout_, pool_, frame, image.width, image.height, fill_bytes);
  }

  void release() { pool_.release(); }

 private:
  detail::MetaLayout layout_;
  BytePool pool_;
};

/// Sees to it that each videocrop downstream of `source` drops the results. One that crops in place
/// only notes the rectangle on the buffer, and consults none of its metas.
void drop_results_when_cropped(GstPad* source);

/// What an output has in common with the frame that it is made from.
enum class Likeness { time, size, format };

/// Whether an input's meta also describes such an output.
bool carries_over(const GstMeta* meta, Likeness likeness);

/// Copies the metas that carry over.
void copy_metas(GstBuffer* input, GstBuffer* output, Likeness likeness);

}  // namespace cellmat
