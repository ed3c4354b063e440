#include "files/named_numbers.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <opencv2/core.hpp>

#include "cellular/error.h"
#include "files/text_lines.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

// Aliases let a small YAML file stand for an endless one.
constexpr int kDeepest = 8;
constexpr int kMostNodes = 1'000'000;

std::string key_of(std::string_view name) {
  std::string key = upper_case(name);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  return key;
}

// KITTI's and Middlebury's files, and rows of numbers, which are not quite YAML.
bool is_lines(const std::string& path, std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return false;  // YAML may be in UTF-16.
  for (TextLines lines(path, text); lines.next();) {
    const Words words = words_of(lines.line());
    const bool is_matrix =
        words.size() >= 12 && std::all_of(words.begin() + 1, words.end(), number_in);
    if (is_matrix || (lines.line().starts_with("cam0") && lines.line().find('=') != text.npos))
      return true;
  }
  return false;
}

}  // namespace

void NamedNumbers::parse(const std::string& path, std::string_view text) {
  if (text.find("<opencv_storage>") != std::string_view::npos) return parse_xml(text);
  is_lines(path, text) ? parse_lines(path, text) : parse_yaml(text);
}

void NamedNumbers::parse_lines(const std::string& path, std::string_view text) {
  int rows = 0;
  for (TextLines lines(path, text); lines.next();) {
    std::string line(lines.line());
    std::ranges::replace_if(
        line, [](char c) { return c == '[' || c == ']' || c == ';'; }, ' ');
    const size_t mark = line.find_first_of(":=");
    const Words words = words_of(std::string_view(line).substr(mark == line.npos ? 0 : mark + 1));
    if (mark == line.npos && (words.empty() || !number_in(words[0]))) continue;
    add(mark == line.npos ? "row" + std::to_string(rows++) : line.substr(0, mark),
        {words.begin(), words.end()});
  }
}

void NamedNumbers::parse_xml(std::string_view text) try {
  const cv::FileStorage storage(std::string(text.substr(text.find('<'))),
                                cv::FileStorage::READ | cv::FileStorage::MEMORY);
  const std::function<void(const std::string&, const cv::FileNode&)> visit =
      [&](const std::string& name, const cv::FileNode& node) {
        if (node.isMap()) {
          for (const cv::FileNode& child : node)
            visit(child.name() == "data" ? name : name + child.name(), child);
          return;
        }
        Value value;
        for (const cv::FileNode& each : node) {
          value.push_back(each.isInt() || each.isReal() ? cv::format("%.17g", each.real())
                                                        : each.string());
        }
        add(name, value);
      };
  visit("", storage.root());
} catch (const cv::Exception&) {
  throw InvalidArgument("its XML is damaged");
}

void NamedNumbers::parse_yaml(std::string_view text) try {
  int nodes = 0;
  const std::function<void(const std::string&, const YAML::Node&, int, Value&)> visit =
      [&](const std::string& name, const YAML::Node& node, int depth, Value& value) {
        if (depth > kDeepest || ++nodes > kMostNodes) return;
        if (node.IsScalar()) value.push_back(node.Scalar());
        for (const auto& child : node) {
          if (node.IsSequence()) {
            visit(name, child, depth + 1, value);
            continue;
          }
          const std::string& key = child.first.Scalar();
          Value own;
          visit(name + key, child.second, depth + 1, key == "data" ? value : own);
          if (!own.empty()) add(name + key, own);
        }
      };
  Value unnamed;
  visit("", YAML::Load(std::string(text)), 0, unnamed);
} catch (const YAML::Exception& error) {
  throw InvalidArgument("line " + std::to_string(error.mark.line + 1) + ": " + error.msg);
}

void NamedNumbers::add(std::string_view name, const Value& value) {
  values_.emplace(key_of(name), value);
}

bool NamedNumbers::has(std::string_view name) const { return values_.contains(key_of(name)); }

std::string NamedNumbers::first_of(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find_if(names, [&](auto& name) { return has(name); });
  return found == names.end() ? names.front() : *found;
}

std::vector<double> NamedNumbers::numbers(std::string_view name, size_t count) const {
  const std::string called(name);
  const auto [first, end] = values_.equal_range(key_of(name));
  if (first == end) throw InvalidArgument(called + " is missing");
  if (std::any_of(first, end, [&, one = first](auto& each) { return each.second != one->second; }))
    throw InvalidArgument(called + " is given twice, with different values");
  std::vector<double> all;
  for (const std::string& word : first->second) {
    all.push_back(number_in(word).value_or(NAN));
    if (!std::isfinite(all.back()))
      throw InvalidArgument(called + " has " + in_quotes(word) + ", which is no number");
  }
  if (count > 0 && all.size() != count) {
    throw InvalidArgument(
        cv::format("%s has %zu numbers; it must have %zu", called.c_str(), all.size(), count));
  }
  return all;
}

std::string NamedNumbers::word(std::string_view name) const {
  const auto found = values_.find(key_of(name));
  return found == values_.end() || found->second.empty() ? "" : found->second.front();
}

}  // namespace cellmat
