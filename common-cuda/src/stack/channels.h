// Takes the caller's interleaved views apart into a plane for each channel, and puts them together.
#pragma once

#include <array>
#include <optional>

#include "cellular/stack_filter.h"
#include "runtime/staging.h"
#include "stack/kernels.h"

namespace cellular {

template <class T>
using ChannelPlanes = Array<Plane<T>, kMaxStackChannels>;

class ChannelLayout {
 public:
  ChannelLayout() = default;

  /// Throws InvalidArgument if `format` is wrong, or does not suit values of this size.
  ChannelLayout(Size size, size_t value_bytes, const SampleFormat& format)
      : size_(size), value_bytes_(value_bytes), format_(format) {
    SampleRange::of(format, 8 * value_bytes);
    require_size("input", size);
    require_range("interleaving", static_cast<int>(format.interleaving), 0,
                  static_cast<int>(Interleaving::uyvy));
    if (is_paired() && (value_bytes != 1 || format.channels != 3)) {
      reject("yuyv and uyvy need 3 channels of 8 bits, not ", format.channels, " of ",
             8 * value_bytes);
    }
  }

  bool operator==(const ChannelLayout&) const = default;

  Size size() const { return size_; }
  int count() const { return format_.channels; }
  bool is_filtered(int channel) const { return (format_.filtered >> channel & 1) != 0; }
  bool leaves_levels_open() const { return cellular::leaves_levels_open(format_, value_bytes_); }

  /// As the format tells it, unless the levels were `found`.
  SampleRange range(int channel, const std::optional<Levels>& found) const {
    if (found) return SampleRange::between(*found, 8 * value_bytes_);
    SampleFormat format = format_;
    if (is_paired()) format.chroma = channel > 0;
    return SampleRange::of(format, 8 * value_bytes_);
  }

  /// The same for every channel: chroma too is white from where luma is.
  SampleRange luma_range(const std::optional<Levels>& found) const {
    if (found) return range(0, found);
    SampleFormat format = format_;
    format.chroma = false;
    return SampleRange::of(format, 8 * value_bytes_);
  }

  /// `planes`, with null for the channels that are not filtered.
  template <class T>
  ChannelPlanes<const T> filtered_among(const ChannelPlanes<T>& planes) const {
    ChannelPlanes<const T> chosen{};
    for (int c = 0; c < count(); ++c) {
      if (is_filtered(c)) chosen[c] = planes[c];
    }
    return chosen;
  }

  template <class T>
  Plane<T> make_plane(Workspace& workspace, int channel, int layers = 1) const {
    return workspace.plane<T>(is_halved(channel) ? groups() : size_.width, size_.height, layers);
  }

  template <class T>
  Plane<const T> stage_input(Staging& staging, View<const T> view) const {
    view.width = groups();
    return staging.input("input", view, group_values());
  }

  template <class T>
  Plane<T> stage_output(Staging& staging, View<T> view) const {
    require_output({view.width, view.height}, sizeof(T), static_cast<bool>(view));
    view.width = groups();
    return staging.output("output", view, {view.width, view.height}, group_values());
  }

  template <class T>
  void split(Executor& executor, Plane<const T> input, const ChannelPlanes<T>& planes) const {
    const Grid grid{groups(), size_.height};
    if constexpr (sizeof(T) == 1) {
      if (is_paired()) return executor.launch(SplitPairs{input, planes, is_luma_first()}, grid);
    }
    executor.launch(SplitChannels<T>{input, planes, count()}, grid);
  }

  /// The same, into new planes.
  template <class T>
  ChannelPlanes<T> split(Workspace& workspace, Plane<const T> input) const {
    ChannelPlanes<T> planes{};
    for (int c = 0; c < count(); ++c) planes[c] = make_plane<T>(workspace, c);
    split(workspace.executor(), input, planes);
    return planes;
  }

  template <class T>
  void merge(Executor& executor, const ChannelPlanes<const T>& planes, Plane<T> output) const {
    const Grid grid{groups(), size_.height};
    if constexpr (sizeof(T) == 1) {
      if (is_paired()) return executor.launch(MergePairs{planes, output, is_luma_first()}, grid);
    }
    executor.launch(MergeChannels<T>{planes, output, count()}, grid);
  }

 private:
  bool is_paired() const { return format_.interleaving != Interleaving::pixels; }
  bool is_luma_first() const { return format_.interleaving == Interleaving::yuyv; }
  bool is_halved(int channel) const { return is_paired() && channel > 0; }
  /// A row is this many pixels, or pairs of them.
  int groups() const { return is_paired() ? ceil_div(size_.width, 2) : size_.width; }
  int group_values() const { return is_paired() ? 4 : count(); }

  void require_output(Size size, size_t value_bytes, bool has_data) const {
    if (!has_data) reject("output has no data");
    if (value_bytes != value_bytes_) {
      reject("output has ", 8 * value_bytes, " bits, but the frames have ", 8 * value_bytes_);
    }
    require_same_size("output", size, "the input", size_);
  }

  Size size_{};
  size_t value_bytes_ = 0;
  SampleFormat format_;
};

/// A copy of a raw image whose colours repeat every two pixels, with a plane for each of the four
/// places in that pattern. The image is at least two pixels a side.
template <class T>
class Mosaic {
 public:
  static constexpr int kColours = 4;

  Mosaic(Workspace& workspace, Plane<const T> image)
      : executor_(workspace.executor()), whole_(workspace.plane<T>(image.width, image.height)) {
    // The copy has slack, in which the last pair of an odd row ends.
    executor_.launch(SplitChannels<T>{image, {whole_}, 1}, grid_of(whole_));
    for (int y = 0; y < 2; ++y) {
      const Plane<T> rows = pairs_from_row(y);
      Plane<T>& even = colours[2 * y] = workspace.plane<T>(rows.width, rows.height);
      Plane<T>& odd = colours[2 * y + 1] = workspace.plane<T>(image.width / 2, rows.height);
      executor_.launch(SplitChannels<T>{rows, {even, odd}, 2}, grid_of(rows));
    }
  }

  /// The image again, from whatever planes of the workspace `colours` has by now.
  Plane<T> joined() const {
    for (int y = 0; y < 2; ++y) {
      const Plane<T> rows = pairs_from_row(y);
      executor_.launch(MergeChannels<T>{{colours[2 * y], colours[2 * y + 1]}, rows, 2},
                       grid_of(rows));
    }
    return whole_;
  }

  std::array<Plane<T>, kColours> colours;

 private:
  Plane<T> pairs_from_row(int first) const {
    return {whole_.row(first), ceil_div(whole_.width, 2), ceil_div(whole_.height - first, 2),
            2 * whole_.pitch};
  }

  Executor& executor_;
  Plane<T> whole_;
};

}  // namespace cellular
