// Image files, through libvips. Each call throws InvalidArgument with the cause.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "files/frame.h"

struct _VipsSource;

namespace cellmat {

/// A file or a pipe that may be an image. What this does not know is FFmpeg's to read.
class ImageFile {
 public:
  explicit ImageFile(const std::string& path);

  bool is_known() const { return !format_.empty(); }
  /// Whether it is only the first frame that shows, in a file that may be a video.
  bool may_be_video() const;

  /// Whether it has no metadata, and is of a format that can hold nothing that `read` leaves out.
  bool holds_only_pixels() const;
  /// Call it before `read`.
  int count_pages();
  /// As a viewer shows it. A size beyond the limits is refused before memory is taken for it.
  Frame read(int page = 0) const;

 private:
  std::string_view bytes() const;

  std::string path_;
  std::shared_ptr<_VipsSource> source_;
  std::string format_;
  std::vector<std::string_view> netpbm_pages_;
};

bool has_image_extension(const std::string& path);

/// In the format that the extension names. What that cannot hold is refused.
std::string encode_image(const std::string& path, const Frame& image);
/// Throws, before the work, as `encode_image` would for this type.
void require_image_format(const std::string& path, int type);

}  // namespace cellmat
