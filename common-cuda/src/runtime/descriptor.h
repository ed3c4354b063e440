// An option's descriptor: all that any face, and the manual, know of it. Each capability lists its
// own in its options.cpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "cellular/named_options.h"
#include "runtime/arguments.h"

/// Where an option lies, as an expression in `o`, the options.
#define AT(member) [](auto& o) { return &(member); }

namespace cellular {

/// When an option has an effect.
template <class Options>
struct Condition {
  std::string words;  ///< They follow "only if".
  std::function<bool(const Options&)> holds;
};

template <class Options>
struct Descriptor {
  OptionInfo info;
  std::function<OptionValue(const Options&)> get;
  /// The value has the type that `get` gives, and is one of the choices if there are any.
  std::function<void(Options&, const OptionValue&)> set;
  /// Throws InvalidArgument if the value is out of its range.
  std::function<void(const Options&)> check = [](const Options& /*options*/) {};
  std::function<bool(const Options&)> applies = [](const Options& /*options*/) { return true; };

  /// A switch, or a number from `least` to `most`.
  template <class Place, class T = std::decay_t<decltype(*Place()(std::declval<Options&>()))>>
  static Descriptor of(const std::string& name, Place place, const char* help,
                       std::type_identity_t<T> least = std::numeric_limits<T>::lowest(),
                       std::type_identity_t<T> most = std::numeric_limits<T>::max()) {
    return of_type<T>(name, place, place, help, least, most);
  }

  /// The same, compiled once for each type and not for each option.
  template <class T>
  static Descriptor of_type(const std::string& name, T* (*place)(Options&),
                            const T* (*read)(const Options&), const char* help, T least, T most) {
    using Number = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
    using Wide = std::conditional_t<std::is_same_v<T, bool>, bool, Number>;
    // As they were written, and not as a float rounds them.
    const auto plain = [](double bound) { return std::round(bound * 1e6) / 1e6; };
    return {{.name = name, .help = help, .least = plain(least), .most = plain(most)},
            [=](const Options& options) { return static_cast<Wide>(*read(options)); },
            [=](Options& options, const OptionValue& value) {
              if constexpr (std::is_integral_v<T>)
                require_range<Wide>(name, std::get<Wide>(value), least, most);
              *place(options) = static_cast<T>(std::get<Wide>(value));
            },
            [=](const Options& options) { require_range(name, *read(options), least, most); }};
  }

  /// An enumeration that ends with `last`, by the names of its values.
  template <class Place, class Enum>
  static Descriptor choice(const char* name, Place place, const char* help, Enum last) {
    std::vector<std::string> choices;
    for (int i = 0; i <= static_cast<int>(last); ++i) choices.emplace_back(name_of(Enum{i}));
    return {{name, help, choices},
            [=](const Options& options) { return std::string(name_of(*place(options))); },
            [=](Options& options, const OptionValue& value) {
              const auto found = std::ranges::find(choices, std::get<std::string>(value));
              *place(options) = static_cast<Enum>(found - choices.begin());
            },
            [=](const Options& options) { name_of(*place(options)); }};
  }

  Descriptor expert() && {
    info.is_expert = true;
    return std::move(*this);
  }

  /// A preset sets it.
  Descriptor effort() && {
    info.is_effort = true;
    return std::move(*this).expert();
  }

  Descriptor only_if(const Condition<Options>& condition) && {
    info.condition = condition.words + (info.condition.empty() ? "" : ", and " + info.condition);
    applies = [before = applies, condition](const Options& options) {
      return condition.holds(options) && before(options);
    };
    return std::move(*this);
  }

  /// Setting it then calls `follow`, to set those that depend on it.
  Descriptor then(void (*follow)(Options&)) && {
    set = [before = set, follow](Options& options, const OptionValue& value) {
      before(options, value);
      follow(options);
    };
    return std::move(*this);
  }
};

/// In the order in which changes are made.
template <class Options>
struct Descriptors : std::vector<Descriptor<Options>> {
  using std::vector<Descriptor<Options>>::vector;

  /// Adds those of a part, which lies at `place`.
  template <class Part, class Place>
  Descriptors& with(const Descriptors<Part>& part, Place place,
                    const Condition<Options>& condition = {}) {
    for (const Descriptor<Part>& inner : part) {
      Descriptor<Options> outer{
          inner.info, [=](const Options& options) { return inner.get(*place(options)); },
          [=](Options& options, const OptionValue& value) { inner.set(*place(options), value); },
          [=](const Options& options) { inner.check(*place(options)); },
          [=](const Options& options) { return inner.applies(*place(options)); }};
      this->push_back(condition.holds ? std::move(outer).only_if(condition) : outer);
    }
    return *this;
  }

  /// Throws InvalidArgument for the first that is out of its range.
  void check(const Options& options) const {
    for (const Descriptor<Options>& each : *this) each.check(options);
  }
};

const Descriptors<StereoOptions>& stereo_descriptors();
const Descriptors<FlowOptions>& flow_descriptors();
const Descriptors<SuperpixelOptions>& superpixel_descriptors();
const Descriptors<DenoiserOptions>& denoiser_descriptors();
const Descriptors<MeshOptions>& mesh_descriptors();
const Descriptors<TourOptions>& tour_descriptors();
const Descriptors<StackTrainingOptions>& training_descriptors();

// The parts that several share.
const Descriptors<LocalSearch>& search_descriptors();
const Descriptors<PublishedEnergy>& energy_descriptors();
Descriptors<MatrixOptions> matrix_descriptors();
/// Their names start with `som`: "online" or "batch". If it `needs_rounds`, 0 rounds skip that map.
Descriptors<SomSchedule> schedule_descriptors(const std::string& som, bool needs_rounds = true);

/// Whether a search draws any random numbers.
bool is_random(const LocalSearch& search);

/// How many rounds superpixels' on-line SOM really makes.
int online_rounds_made(const SuperpixelOptions& options, bool has_density_map);

inline constexpr const char* kSeedHelp = "The seed of the random draws.";
inline constexpr const char* kRecordHelp = "Whether to record the energy after each round.";

}  // namespace cellular
