// How a class that derives from Transform or Aggregator becomes an element. It has a function
// `static Declaration declare()`, and its file ends with a constant of type Registration<Class>.
#pragma once

#include "common/caps.h"
#include "common/frames.h"
#include "common/properties.h"

namespace cellmat {

class Element;

struct Declaration {
  const char* name;  ///< Of the element and of its debug category.
  const char* type_name;
  const char* long_name;
  const char* classification = "Filter/Analyzer/Video";
  const char* description;
  const char* main_pad = "sink";
  const char* side_pad = nullptr;  ///< An Aggregator's request pad.
  /// For the `output` property: what the picture, the raw output and the meta are. Null for a
  /// filter, whose output has the input's format.
  const char* outputs = nullptr;
  std::vector<Choice> more_outputs{};  ///< Beyond those three.
  Ref<GstCaps> (*raw_caps)() = gray16_caps;
  /// Each of its options is a property, but for those that the caps decide.
  cellular::Capability capability;
  std::vector<std::string> options_in_caps{};
  /// The element's own properties that shape one kind of output, each with that kind.
  std::vector<std::pair<const char*, Output>> only_for_output{};
  std::vector<GParamSpec*> properties{};  ///< The element's own.
};

struct ElementClass {
  Declaration (*declare)();
  Element* (*make)();
  GType (*parent_type)();
  void (*override_virtual_functions)(gpointer klass);
};

/// All that the plugin has.
inline std::vector<ElementClass>& element_classes() {
  static std::vector<ElementClass> all;
  return all;
}

template <class Class>
struct Registration {
  Registration() {
    element_classes().push_back({Class::declare, []() -> Element* { return new Class; },
                                 Class::parent_type, Class::override_virtual_functions});
  }
};

}  // namespace cellmat
