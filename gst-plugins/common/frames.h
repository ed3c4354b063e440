// Buffers as the core's views.
#pragma once

#include <gst/video/video.h>

#include <cstdint>

#include "cellular/image.h"

namespace cellmat {

/// A buffer of video, mapped for as long as this object lives, with its GstVideoMeta's layout.
class Frame {
 public:
  /// Throws Failure if the buffer does not hold what `info` describes.
  Frame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  const GstVideoInfo& info() const { return info_; }

  cellular::Image image() const;
  cellular::Picture picture() const;

  bool is_gray16() const;
  cellular::ByteOrder byte_order() const;

  /// The view's width counts pixels, however many values each has.
  template <class T>
  cellular::View<T> plane(int index) const {
    const int component = first_component(index);
    return {static_cast<T*>(frame_.data[index]), GST_VIDEO_INFO_COMP_WIDTH(&info_, component),
            GST_VIDEO_INFO_COMP_HEIGHT(&info_, component), frame_.info.stride[index]};
  }

 private:
  int first_component(int plane) const;
  bool planes_fit() const;

  GstVideoInfo info_;  ///< As the caps say. The frame's own may be larger.
  GstVideoFrame frame_{};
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
