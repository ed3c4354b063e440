#pragma once

#include <filesystem>
#include <string>

namespace cellular::testing {

/// A path in the build that the running test belongs to. It is not compiled in, so that every build
/// can take a test's objects from one cache.
inline std::string in_build(const std::string& relative) {
  std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe");
  while (folder.has_relative_path() && !exists(folder / "build.ninja"))
    folder = folder.parent_path();
  return folder / relative;
}

}  // namespace cellular::testing
