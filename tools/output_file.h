// Writing a command's output file.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace cellmat {

/// The same for any two names of one file.
std::filesystem::path place_of(const std::string& path);

/// Work can take minutes, so a mistyped output should not wait for the end. Throws FileError.
void require_writable(const std::string& path);

/// The same for each of `outputs`, which must also differ from each other. Empty names are skipped.
void require_outputs(const std::vector<std::string>& outputs);

/// Calls `save`, which writes `path`. Ctrl-C and its like wait until that is done, so that they
/// leave no draft of the file behind.
void save_whole(const std::string& path, const std::function<void()>& save);

/// Paths and their bytes.
using Files = std::vector<std::pair<std::string, std::string>>;
/// The same for all the files of a result. A failure changes none.
void write_all(const Files& files);

}  // namespace cellmat
