// The core's named options, in OpenCV's types and in its files.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "cellular/named_options.h"

namespace cv::cellmat {

class Settings {
 public:
  /// `name` is the class's in a file.
  Settings(cellular::Capability capability, const char* name) : named_(capability), name_(name) {}

  const char* name() const { return name_; }
  const cellular::OptionValues& values() const { return named_.values(); }
  /// Before the work. Throws the core's error for an option that was set and has no effect.
  void requireEffective() const { named_.require_effective(); }
  void requireEffectiveInCall(bool hasDensityMap) const {
    named_.require_effective_in_call(hasDensityMap);
  }
  /// With OpenCV's threads and the caller's stream.
  cellular::Execution execution() const;

  /// Changes one option, or raises from `setter`, with its argument's name, and changes nothing.
  /// A choice is the number of its enumerator.
  void set(const char* option, const cellular::OptionValue& value, const char* setter);
  cellular::OptionValue get(const char* option) const;

  void write(FileStorage& storage) const;
  /// All that `node` has, or nothing. It raises for a key that is neither an option nor in
  /// `others`.
  void read(const FileNode& node, const std::vector<String>& others);

  /// Takes the stream, and the value of each of its own options, all of which `other` has.
  void adopt(const Settings& other);

  void* stream = nullptr;

 private:
  // A getter may do the work, which notes the options that have applied.
  mutable cellular::NamedOptions named_;
  const char* name_;
};

/// The whole number under `key`, or `absent`. It raises for anything else.
int readInt(const FileNode& parent, const char* key, int absent);

}  // namespace cv::cellmat
