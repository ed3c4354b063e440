#include <algorithm>

#include "cellular/tour.h"
#include "runtime/arguments.h"
#include "runtime/fork.h"
#include "runtime/trial.h"
#include "som/trainer.h"
#include "tour/improver.h"
#include "tour/neighbours.h"
#include "tour/ring.h"

namespace cellular {
namespace {

std::vector<int> improve(Workspace& workspace, const Atlas& atlas, std::span<const City> cities,
                         const TourOptions& options, std::vector<int> order,
                         const std::function<bool()>& should_stop) {
  const TourEffort& effort = options.effort;
  std::vector<int32_t> neighbours(order.size() * effort.neighbours);
  auto* const found = workspace.array<int32_t>(neighbours.size());
  workspace.executor().launch(FindNeighbours{atlas.data, effort.neighbours, found},
                              grid_of(atlas.data.lattice()));
  workspace.executor().copy(neighbours.data(), found, neighbours.size());

  std::vector<City> places(order.size());
  for (int place = 0; place < atlas.count(); ++place)
    places[place] = cities[atlas.first_city[place]];
  Improver improver(std::move(places), options.metric, neighbours, std::move(order), should_stop);
  improver.descend();
  // So few kicks take milliseconds, and often give a small instance its best tour.
  constexpr int kFewestCitiesToKick = 500;
  improver.kick(int64_t{effort.kicks} * max(atlas.count(), kFewestCitiesToKick), options.seed);
  improver.descend();
  return improver.order();
}

}  // namespace

struct [[gnu::visibility("hidden")]] TourSolver::State {
  State(const TourOptions& settings, Execution where)
      : options(settings), execution(std::move(where)) {}

  TourOptions options;
  Execution execution;
  std::shared_ptr<Executor> executor = make_executor(execution, kTourTrial);
  Workspace workspace{*executor};
};

TourSolver::TourSolver(const TourOptions& options, const Execution& execution)
    : state_(std::make_unique<State>(options, execution)) {
  set_options(options);
}

TourSolver::TourSolver(TourSolver&& other) noexcept = default;
TourSolver& TourSolver::operator=(TourSolver&& other) noexcept = default;
TourSolver::~TourSolver() = default;

const TourOptions& TourSolver::options() const { return state_->options; }

void TourSolver::set_options(const TourOptions& options) {
  validate(options);
  state_->options = options;
}

Backend TourSolver::backend() const { return backend_of(*state_->executor); }

std::vector<int> TourSolver::solve(std::span<const City> cities) {
  require_cities(cities);
  if (cities.empty()) return {};
  State& state = outlive_fork(state_, state_->options);
  const TourOptions& options = state.options;
  Workspace& workspace = state.workspace;
  workspace.rewind();
  const Atlas atlas(workspace, cities, options);
  std::vector<int> places = order_by_ring(workspace, atlas, options);
  // Every order of three places is the same tour.
  if (options.effort.neighbours > 0 && places.size() > 3) {
    places =
        improve(workspace, atlas, cities, options, std::move(places), state.execution.should_stop);
  }

  std::vector<int> order;
  order.reserve(cities.size());
  for (const int place : places) {
    for (int city = atlas.first_city[place]; city != Atlas::kNoCity; city = atlas.next_city[city])
      order.push_back(city);
  }
  std::rotate(order.begin(), std::find(order.begin(), order.end(), 0), order.end());
  return order;
}

}  // namespace cellular
