// Short round trips through cities in the plane: the travelling salesman's problem. A ring of
// neurons learns the cities, and local search then shortens the tour that it gives.
//
//   cellular::TourSolver solver({.metric = cellular::TourMetric::euc_2d});
//   const std::vector<int> order = solver.solve(cities);
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cellular/execution.h"
#include "cellular/preset.h"
#include "cellular/som.h"

namespace cellular {

inline constexpr int kMaxCities = 2'000'000;
/// Up to here, a double holds every whole distance exactly.
inline constexpr double kMaxCityCoordinate = 1e15;

struct City {
  double x = 0;
  double y = 0;
};

/// All but the first are TSPLIB's, which are whole numbers.
enum class TourMetric {
  euclidean,
  euc_2d,   ///< Euclidean, rounded to the nearest.
  ceil_2d,  ///< Euclidean, rounded up.
  att,      ///< Euclidean over the root of 10, rounded up.
  /// Kilometres on the Earth. x is latitude and y longitude, as degrees.minutes. It uses the C
  /// library's cosine, so it alone may differ between systems.
  geo,
};

/// The enumerator's name.
CELLULAR_API std::string_view name_of(TourMetric metric);

/// What a preset sets, in the order of the stages.
struct CELLULAR_API TourEffort {
  /// The ring starts small and doubles, up to two neurons for each city. Each size before the last
  /// gets this many rounds of the on-line SOM, 1 to 1000.
  int growth_rounds = 0;
  SomSchedule online;  ///< On the whole ring.
  SomSchedule batch;
  /// How many near cities the moves may join a city to, 0 to 32. With 0 there is no local search.
  int neighbours = 0;
  /// How many times the search disturbs the tour and mends it, for each city; 0 to 10000. Fewer
  /// than 500 cities count as 500.
  int kicks = 0;

  static TourEffort of(Preset preset);
};

struct TourOptions {
  TourMetric metric = TourMetric::euclidean;
  MatrixOptions matrix{};
  std::uint32_t seed = 0;
  TourEffort effort = TourEffort::of(kDefaultPreset);
};

/// Throws InvalidArgument as the solver would, so that a caller can refuse settings early.
CELLULAR_API void validate(const TourOptions& options);

/// With the way back to the start. Throws InvalidArgument unless `order` has each city once.
CELLULAR_API double tour_length(std::span<const City> cities, std::span<const int> order,
                                TourMetric metric);

/// Keeps its scratch memory between calls. Use one object on one thread at a time.
class CELLULAR_API TourSolver {
 public:
  explicit TourSolver(const TourOptions& options = {}, const Execution& execution = {});
  TourSolver(TourSolver&& other) noexcept;
  TourSolver& operator=(TourSolver&& other) noexcept;
  ~TourSolver();

  const TourOptions& options() const;
  void set_options(const TourOptions& options);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// The cities' indices in the order of their visits, from city 0. There may be any number of
  /// them up to kMaxCities, and they may coincide.
  std::vector<int> solve(std::span<const City> cities);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
