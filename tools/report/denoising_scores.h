// A table of denoising scores.
#pragma once

#include <iostream>
#include <opencv2/core.hpp>

#include "cellular/stack_training.h"
#include "report/json.h"

namespace cellmat {

using Scores = std::vector<std::pair<const char*, cellular::DenoisingScore>>;

inline void print(const Scores& scores) {
  if (!scores.empty()) std::cout << cv::format("%-12s%8s%11s\n", "", "MAE", "PSNR");
  for (const auto& [name, score] : scores) {
    std::cout << cv::format("%-12s%8.3f%8.2f dB\n", name, score.mae, score.psnr);
  }
}

inline Json json_by_method(const Scores& scores) {
  Json json = Json::object();
  for (const auto& [name, score] : scores) json[name] = {{"mae", score.mae}, {"psnr", score.psnr}};
  return json;
}

}  // namespace cellmat
