#include "report/messages.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <mutex>
#include <opencv2/core.hpp>
#include <set>
#include <utility>

namespace cellmat {
namespace {

constexpr const char* kClearLine = "\r\x1B[K";

std::mutex mutex;
std::set<std::string> known;
std::string waiting;
bool has_bar = false;

}  // namespace

std::string printable(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F, in UTF-8.
    const bool is_late_control = i > 0 && text[i - 1] == '\xC2' && byte >= 0x80 && byte < 0xA0;
    if (is_late_control) text[i - 1] = ' ';
    if (is_late_control || std::iscntrl(byte) != 0) text[i] = ' ';
  }
  return text;
}

void warn(const std::string& message) {
  const std::lock_guard lock(mutex);
  if (known.insert(message).second) waiting += "cellmat: warning: " + printable(message) + '\n';
}

void give_warnings() {
  const std::lock_guard lock(mutex);
  if (!waiting.empty()) std::cerr << (has_bar ? kClearLine : "") << std::exchange(waiting, {});
}

Progress::~Progress() {
  if (std::exchange(has_bar, false)) std::cerr << '\n';
}

void Progress::step(size_t expected) {
  expected_ = expected;
  ++done_;
  give_warnings();
  if (Clock::now() - drawn_ > std::chrono::milliseconds(100)) draw();
}

void Progress::end() {
  expected_ = done_;
  draw();
  if (std::exchange(has_bar, false)) std::cerr << '\n';
}

void Progress::draw() {
  if ((expected_ == 1 && !has_bar) || isatty(STDERR_FILENO) == 0) return;
  has_bar = true;
  drawn_ = Clock::now();
  const double rate = done_ / std::chrono::duration<double>(drawn_ - start_).count();
  std::string line = cv::format("%zu frames, %.1f a second", done_, rate);
  if (expected_ >= done_) {
    constexpr size_t kWidth = 24;
    const auto left = static_cast<int>((expected_ - done_) / rate);
    line = cv::format("[%-24s] %3zu%%  %s, %d:%02d left",
                      std::string(kWidth * done_ / expected_, '#').c_str(), 100 * done_ / expected_,
                      line.c_str(), left / 60, left % 60);
  }
  std::cerr << kClearLine << line;
}

}  // namespace cellmat
