// Buffers as the core's views.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <list>
#include <vector>

#include "cellular/image.h"
#include "common/caps.h"
#include "common/frame_memory.h"
#include "common/metas.h"

namespace cellmat {

bool is_interlaced(const GstBuffer* buffer, const GstVideoInfo& info);

/// What is read of an interlaced frame. Its fields are from different moments, so together they
/// would show whatever moves twice. `first` is a copy of the earlier one, with the rows between
/// interpolated.
enum class Fields { both, first };

/// A buffer of video, mapped for as long as this object lives, with its GstVideoMeta's layout.
class Frame {
 public:
  /// Takes no reference, so the buffer stays writable. Throws Failure if it does not hold what
  /// `info` describes. It is mapped on the host, unless `memory` can work on it where it is.
  Frame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access,
        FrameMemory* memory = nullptr, Fields fields = Fields::both);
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
  int row_bytes(guint plane) const;
  bool planes_fit() const;
  void keep_first_field();

  GstVideoInfo info_;  ///< As the caps say. The frame's own may be larger.
  GstVideoFrame frame_{};
  Gpu gpu_;  ///< Empty on the host.
  std::vector<std::uint8_t> first_field_;
};

/// Not every element has the last three.
enum class Output { picture, raw, meta, depth, rectified, confidence };

/// Where the result for a frame goes. What is mapped stays so for as long as this object lives.
class Target {
 public:
  /// `buffer` is writable. For a meta, it is the frame's own.
  Target(Output kind, GstBuffer* buffer, const BufferFormat& format, FrameMemory& memory)
      : output(kind), buffer_(buffer), format_(format), memory_(memory) {}
  ~Target();

  const Output output;

  /// False while a Transform with a delay has no result due.
  explicit operator bool() const { return buffer_ != nullptr; }

  /// A picture, or raw grey.
  const Frame& video();

  /// Room for a result of `image`'s size, in rows with no padding: the data of a new meta of this
  /// name, or else raw output that is not video. A T is a byte, an int32, or some floats. A frame
  /// may get several metas.
  template <class T>
  cellular::View<T> array(const cellular::Image& image, const char* meta) {
    const char* const type = sizeof(T) == 1 ? "uint8" : std::is_integral_v<T> ? "int32" : "float32";
    void* data = map_array(image, meta, type, sizeof(T));
    return {static_cast<T*>(data), image.width, image.height, image.width * int{sizeof(T)}};
  }
  /// Adds fields to the last of those metas, if there is one.
  void describe(const NamedValues& values) const;

 private:
  void* map_array(const cellular::Image& image, const char* meta, const char* type,
                  int pixel_bytes);

  GstBuffer* buffer_;
  const BufferFormat& format_;
  FrameMemory& memory_;
  std::optional<Frame> video_;
  struct Array {
    Ref<GstBuffer> meta_data;  ///< Null for raw output.
    GstMapInfo map{};
  };
  std::list<Array> arrays_;
  GstStructure* meta_fields_ = nullptr;
};

}  // namespace cellmat
