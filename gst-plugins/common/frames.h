// Buffers as the core's views.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <vector>

#include "cellular/image.h"
#include "common/caps.h"
#include "common/element.h"
#include "common/fields.h"

namespace cellmat {

/// What is read of an interlaced frame: all of it, or the progressive frame of `keep_first_field`.
enum class Fields { both, first };

/// A buffer of video, mapped for as long as this object lives, with its GstVideoMeta's layout.
class Frame {
 public:
  /// Takes no reference, so the buffer stays writable. Throws Failure if it does not hold what
  /// `info` describes. It is mapped on the host, unless `sharing` can work on it where it is.
  Frame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access,
        GpuSharing* sharing = nullptr, Fields fields = Fields::both);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  const GstVideoInfo& info() const { return info_; }

  cellular::Memory memory() const {
    return gpu_ ? cellular::Memory::device : cellular::Memory::host;
  }
  GstBuffer* buffer() const { return frame_.buffer; }
  GstVideoFrame* get() { return &frame_; }
  const GstVideoFrame* get() const { return &frame_; }

  cellular::Image image() const { return image({0, 0, info_.width, info_.height}); }
  /// `part` starts at a pixel where a sample of chroma does.
  cellular::Image image(const GstVideoRectangle& part) const;
  cellular::Picture picture() const;

  bool is_gray16() const;
  cellular::ByteOrder byte_order() const;

  /// The view's width counts pixels, however many values each has.
  template <class T>
  cellular::View<T> plane(int index) const {
    const int component = first_component(index);
    return {static_cast<T*>(frame_.data[index]), GST_VIDEO_INFO_COMP_WIDTH(&info_, component),
            GST_VIDEO_INFO_COMP_HEIGHT(&info_, component), frame_.info.stride[index], memory()};
  }

 private:
  int first_component(int plane) const;
  bool planes_fit() const;

  GstVideoInfo info_;  ///< As the caps say. The frame's own may be larger.
  GstVideoFrame frame_{};
  Gpu gpu_;  ///< Empty on the host.
  std::vector<std::uint8_t> first_field_;
};

/// Where the result for a frame goes.
struct Target {
  Output output;
  GstBuffer* buffer;  ///< Writable. For a meta, it is the frame's own.
  const BufferFormat& format;
  GpuSharing& sharing;

  /// For a picture, or raw grey.
  Frame map() const { return {buffer, format.video.value(), GST_MAP_WRITE, &sharing}; }
};

/// Any buffer, mapped for writing for as long as this object lives.
class WritableBytes {
 public:
  explicit WritableBytes(GstBuffer* buffer);
  WritableBytes(const WritableBytes&) = delete;
  WritableBytes& operator=(const WritableBytes&) = delete;
  ~WritableBytes();

  void* data() const { return map_.data; }

 private:
  GstBuffer* buffer_;
  GstMapInfo map_{};
};

}  // namespace cellmat
