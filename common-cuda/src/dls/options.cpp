// The names and limits of what local_search.h offers.
#include <algorithm>
#include <array>
#include <span>

#include "cellular/local_search.h"
#include "dls/round.h"
#include "runtime/arguments.h"
#include "runtime/descriptor.h"

namespace cellular {
namespace {

using Names = std::span<const std::string_view>;

constexpr std::string_view kOperators[]{
    "local-move",  "propagation", "pixels-move", "pixels-jump", "pixels-expansion",
    "pixels-swap", "window-move", "window-jump", "message",     "line"};
constexpr std::string_view kShapes[]{"square", "rhombus", "hexagon"};
constexpr std::string_view kFrontiers[]{"shifting", "synchronized"};
constexpr std::string_view kStarts[]{"pyramid", "zero", "random", "winner-takes-all"};
constexpr std::string_view kDataCosts[]{"absolute", "euclidean", "squared", "gradient"};
constexpr std::string_view kPriors[]{"linear", "constant", "truncated"};

/// For each operator, the parameters that it reads.
const std::vector<std::string_view>& parameters_of(Operator kind) {
  static const std::array<std::vector<std::string_view>, std::size(kOperators)> all{
      {{"radius", "shape", "step"},
       {"radius", "shape", "step"},
       {"pixels", "tries"},
       {"pixels", "tries", "reach", "step"},
       {"pixels", "tries"},
       {"pixels", "tries"},
       {"radius", "shape", "tries"},
       {"radius", "shape", "tries", "reach", "step"},
       {"sweeps"},
       {}}};
  return all.at(static_cast<size_t>(kind));
}

struct Number {
  std::string_view name;
  int Move::*field;
  int most;
};
constexpr Number kNumbers[]{{"radius", &Move::radius, 15},  {"step", &Move::step, 1024},
                            {"reach", &Move::reach, 1024},  {"pixels", &Move::pixels, 1024},
                            {"tries", &Move::tries, 65536}, {"sweeps", &Move::sweeps, 16}};

int Move::*field_named(std::string_view name) {
  return std::find_if(std::begin(kNumbers), std::end(kNumbers),
                      [&](const Number& number) { return number.name == name; })
      ->field;
}

template <class Enum>
Enum value_among(Names names, const char* what, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) reject(what, " is '", name, "'; it must be one of ", listed(names));
  return static_cast<Enum>(found - names.begin());
}

// Removes the text up to `separator` from the front of `rest`.
std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

void validate(const Move& move) {
  name_of(move.shape);
  for (const Number& number : kNumbers) {
    require_range(text("the ", number.name, " of ", name_of(move.kind)), move.*number.field, 1,
                  number.most);
  }
}

std::string names_of(const std::vector<Move>& moves) {
  std::string names;
  for (const Move& move : moves) names += text(names.empty() ? "" : ",", name_of(move));
  return names;
}

std::vector<Move> moves_named(const std::string& names) {
  std::vector<Move> moves;
  std::istringstream list(names);
  for (std::string name; std::getline(list >> std::ws, name, ',');)
    moves.push_back(Move::named(name));
  return moves;
}

bool has_cells(const LocalSearch& search) {
  return search.frontiers == Frontiers::shifting &&
         std::ranges::any_of(search.moves, [](const Move& move) { return !is_dense(move.kind); });
}

}  // namespace

std::string_view name_of(Operator kind) { return name_among(kOperators, "the operator", kind); }
std::string_view name_of(WindowShape shape) { return name_among(kShapes, "the shape", shape); }
std::string_view name_of(Frontiers frontiers) {
  return name_among(kFrontiers, "frontiers", frontiers);
}
std::string_view name_of(Start start) { return name_among(kStarts, "start", start); }
std::string_view name_of(DataCost cost) { return name_among(kDataCosts, "data_cost", cost); }
std::string_view name_of(Prior prior) { return name_among(kPriors, "prior", prior); }

std::string name_of(const Move& move) {
  std::string name(name_of(move.kind));
  for (const std::string_view key : parameters_of(move.kind)) {
    name += text(':', key, '=',
                 key == "shape" ? text(name_of(move.shape)) : text(move.*field_named(key)));
  }
  return name;
}

Move Move::named(std::string_view text) {
  Move move{value_among<Operator>(kOperators, "the operator", take_until(text, ':'))};
  const std::vector<std::string_view>& known = parameters_of(move.kind);
  while (!text.empty()) {
    std::string_view value = take_until(text, ':');
    const std::string_view key = take_until(value, '=');
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      reject(name_of(move.kind), " has no parameter '", key, "'; it has ", listed(known));
    }
    if (key == "shape") {
      move.shape = value_among<WindowShape>(kShapes, "the shape", value);
    } else if (const std::optional<int> number = parse_number<int>(value)) {
      move.*field_named(key) = *number;
    } else {
      reject("the ", key, " of ", name_of(move.kind), " is '", value,
             "'; it must be a whole number");
    }
  }
  validate(move);
  return move;
}

bool has_dense_move(const LocalSearch& search) {
  return std::any_of(search.moves.begin(), search.moves.end(),
                     [](const Move& move) { return is_dense(move.kind); });
}

bool is_random(const LocalSearch& search) {
  return search.start == Start::random || std::ranges::any_of(search.moves, [](const Move& move) {
           return std::ranges::count(parameters_of(move.kind), "tries") > 0;
         });
}

const Descriptors<LocalSearch>& search_descriptors() {
  using Option = Descriptor<LocalSearch>;
  static const Descriptors<LocalSearch> all{
      Option{{"operators",
              "The search's moves, with commas between, such as propagation,window-move:radius=2."},
             [](const LocalSearch& o) { return names_of(o.moves); },
             [](LocalSearch& o, const OptionValue& names) {
               o.moves = moves_named(std::get<std::string>(names));
             }}
          .effort(),
      Option::choice("frontiers", AT(o.frontiers), "How cells that move at once are kept apart.",
                     Frontiers::synchronized)
          .effort(),
      Option::of("cell_side", AT(o.cell_side), "The side of a cell, in pixels.", kMinCellSide,
                 kMaxCellSide)
          .effort()
          .only_if({"frontiers shift and some operator is neither message nor line", has_cells}),
      Option::choice("start", AT(o.start), "The labels that the search starts from.",
                     Start::winner_takes_all)
          .effort(),
      Option::of("coarse_rounds", AT(o.coarse_rounds),
                 "The rounds at each smaller level of the pyramid.", 0, kMaxRounds)
          .effort()
          .only_if(
              {"start is pyramid", [](const LocalSearch& o) { return o.start == Start::pyramid; }}),
      Option::of("patience", AT(o.patience),
                 "A level ends after this many rounds with no gain; 0 is never.", 0, kMaxRounds)
          .effort()};
  return all;
}

const Descriptors<PublishedEnergy>& energy_descriptors() {
  using Option = Descriptor<PublishedEnergy>;
  static const Descriptors<PublishedEnergy> all{
      Option::choice("data_cost", AT(o.data), "The cost of a pixel's match.", DataCost::gradient)
          .expert(),
      Option::of("gradient_percent", AT(o.gradient_percent), "The gradients' share of that cost.",
                 0, 100)
          .expert()
          .only_if({"data_cost is gradient",
                    [](const PublishedEnergy& o) { return o.data == DataCost::gradient; }}),
      Option::choice("prior", AT(o.prior), "The cost of a difference between neighbours.",
                     Prior::truncated)
          .expert(),
      Option::of("prior_weight", AT(o.weight), "The weight of the prior: the thesis's lambda.", 0,
                 100'000)
          .expert(),
      Option::of("prior_cap", AT(o.cap), "The difference at which the prior stops growing.", 1,
                 1024)
          .expert()
          .only_if({"prior is truncated",
                    [](const PublishedEnergy& o) { return o.prior == Prior::truncated; }})};
  return all;
}

void validate(const LocalSearch& search) {
  require_range("the number of operators", search.moves.size(), 1, kMaxMoves);
  search_descriptors().check(search);
  for (const Move& move : search.moves) {
    validate(move);
    if (search.frontiers == Frontiers::shifting) continue;
    if (move.kind != Operator::local_move && move.kind != Operator::propagation) {
      reject(name_of(move.kind), " moves several pixels at once, so it needs shifting frontiers");
    }
    if (move.kind == Operator::propagation) {
      require_range("with synchronized frontiers, propagation's radius times its step",
                    move.radius * move.step, 1, kMaxCellSide - 1);
    }
  }
  require_range("rounds", search.rounds, 0, kMaxRounds);
}

void validate(const PublishedEnergy& energy) { energy_descriptors().check(energy); }

}  // namespace cellular
