// Writing a command's output file.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace cellmat {

/// Work can take minutes, so a mistyped output should not wait for the end. Throws FileError.
void require_writable(const std::string& path);

/// The same for each of `outputs`, which must also differ from each other and from `inputs`. Empty
/// names are skipped.
void require_outputs(const std::vector<std::string>& outputs,
                     const std::vector<std::string>& inputs);

/// Calls `save`, which writes `path`. Ctrl-C and its like wait until that is done, so that they
/// leave no draft of the file behind.
void save_whole(const std::string& path, const std::function<void()>& save);

/// The same, for a file of these bytes. It appears whole or not at all.
void write_whole(const std::string& path, std::string_view bytes);

/// Paths and their bytes. A command encodes all before it writes any, so a failure changes no file.
using Files = std::vector<std::pair<std::string, std::string>>;
void write_all(const Files& files);

/// `name`, with the number of the frame, from 0, in place of its %d or %04d. Throws InvalidArgument
/// if it has none and there are several frames. An empty name stays empty.
std::string numbered(const std::string& name, size_t frame, size_t frames);

}  // namespace cellmat
