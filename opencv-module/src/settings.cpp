#include "settings.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <unistd.h>

#include <algorithm>

#include "cellular/error.h"
#include "errors.hpp"

namespace cv::cellmat {
namespace {

using cellular::OptionValue;

constexpr std::string_view kThreads = "threads";  // cv::setNumThreads takes its place.
constexpr std::string_view kSeed = "seed";        // Unsigned in the core, and the same bits here.

void runOnOpenCVThreads(int count, const std::function<void(int)>& task) {
  // A forked child has none of the pool's threads, and on OpenMP would wait for them for ever.
  static const pid_t poolsProcess = getpid();
  const auto run = [&](const Range& tasks) {
    for (int i = tasks.start; i < tasks.end; ++i) task(i);
  };
  getpid() == poolsProcess ? parallel_for_(Range(0, count), run) : run(Range(0, count));
}

// "blockSize" for "setBlockSize".
String argumentOf(const String& setter) {
  return toLowerCase(setter.substr(3, 1)).append(setter, 4);
}

// As in PRESET_FAST.
String enumeratorsOf(const cellular::OptionInfo& option) {
  String list;
  for (const String& choice : option.choices) {
    String name = toUpperCase(option.name + '_' + choice);
    std::replace(name.begin(), name.end(), '-', '_');
    list += (list.empty() ? "" : &choice == &option.choices.back() ? " or " : ", ") + name;
  }
  return list;
}

OptionValue toCore(const cellular::OptionInfo& option, const OptionValue& value) {
  const auto* const number = std::get_if<int64_t>(&value);
  if (number == nullptr) return value;
  if (option.name == kSeed) return int64_t{static_cast<uint32_t>(*number)};
  if (option.choices.empty()) return value;
  if (*number >= 0 && *number < std::ssize(option.choices)) return option.choices[*number];
  throw cellular::InvalidArgument(option.name + " is " + std::to_string(*number) + "; it must be " +
                                  enumeratorsOf(option));
}

// OpenCV's files have no booleans, and people write a gate's levels with no quotes.
OptionValue valueOf(const FileNode& node, const cellular::OptionInfo& option,
                    const OptionValue& like) {
  if (node.isString()) {
    const String word = node.string();
    if (word == "true" || word == "false") return word == "true";
    return word;
  }
  if (!node.isInt() && !node.isReal()) {
    throw cellular::InvalidArgument(option.name + " must be one number or one word");
  }
  if (std::holds_alternative<String>(like) && option.choices.empty()) {
    return format("%g", node.real());
  }
  if (node.isReal()) return node.real();
  const auto number = static_cast<int>(node);
  if (std::holds_alternative<bool>(like)) return number != 0;
  return toCore(option, number);
}

}  // namespace

cellular::Execution Settings::execution() const {
  cellular::Execution execution = values().execution;
  execution.parallel_for = runOnOpenCVThreads;
  execution.cuda_stream = stream;
  execution.log = [](cellular::LogLevel level, const std::string& message) {
    if (level == cellular::LogLevel::warning) {
      CV_LOG_WARNING(nullptr, "cellmat: " << message)
    } else {
      CV_LOG_INFO(nullptr, "cellmat: " << message)
    }
  };
  return execution;
}

void Settings::set(const char* option, const OptionValue& value, const char* setter) {
  const auto change = [&] {
    try {
      named_.set({{option, toCore(named_.info(option), value)}});
    } catch (const cellular::InvalidArgument& cause) {
      String message = cause.what();
      if (!message.starts_with(String(option) + ' ')) throw;
      throw cellular::InvalidArgument(message.replace(0, strlen(option), argumentOf(setter)));
    }
  };
  guarded(change, setter);
}

OptionValue Settings::get(const char* option) const {
  OptionValue value = named_.get(option);
  const std::vector<String>& choices = named_.info(option).choices;
  if (choices.empty()) return value;
  return std::find(choices.begin(), choices.end(), std::get<String>(value)) - choices.begin();
}

void Settings::write(FileStorage& storage) const {
  storage.write("name", String(name_));
  const cellular::NamedOptions::Changes stored = named_.stored();
  for (const cellular::OptionInfo& option : named_.list()) {
    if (option.name == kThreads) continue;
    const auto put = [&]<class T>(const T& value) {
      storage.write(option.name, std::conditional_t<std::is_integral_v<T>, int, T>(value));
    };
    std::visit(put, stored.at(option.name));
  }
}

void Settings::read(const FileNode& node, const std::vector<String>& others) {
  if (!node.isMap()) CV_Error_(Error::StsBadArg, ("the node holds no settings of %s", name_));
  if (const FileNode name = node["name"]; !name.empty() && name.string() != name_) {
    CV_Error_(Error::StsBadArg,
              ("the settings are of %s; they must be of %s", name.string().c_str(), name_));
  }
  guarded([&] {
    cellular::NamedOptions::Changes changes;
    for (const String& key : node.keys()) {
      if (key == "name" || key == "format" || std::count(others.begin(), others.end(), key) > 0) {
        continue;
      }
      changes[key] = valueOf(node[key], named_.info(key), named_.get(key));
    }
    named_.restore(changes);
  });
}

void Settings::adopt(const Settings& other) {
  cellular::NamedOptions::Changes changes;
  for (const cellular::OptionInfo& option : named_.list()) {
    changes[option.name] = other.named_.get(option.name);
  }
  named_.restore(changes);
  stream = other.stream;
}

int readInt(const FileNode& parent, const char* key, int absent) {
  if (!parent.isMap() || parent[key].empty()) return absent;
  if (!parent[key].isInt()) CV_Error_(Error::StsBadArg, ("%s must be a whole number", key));
  return static_cast<int>(parent[key]);
}

}  // namespace cv::cellmat
