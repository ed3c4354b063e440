// Tells impulses from the picture's own specks, and measures them.
//
// An impulse strikes a pixel whatever surrounds it. So pixels stand out equally often in open
// country, in calm spots among detail, and beside another impulse, and the picture can only add to
// each of these rates: the least is the share of impulses. Dots of text and of dithering keep their
// distance from ink or from each other, which makes the rates differ, and Gaussian noise thins out
// too quickly away from the ground.
#pragma once

#include "cellular/stack_filter.h"
#include "stack/measuring/census.h"

namespace cellular {

/// What is under the impulses, as far as it matters to the choice of a filter.
/// Under salt or pepper, whatever is not black and white is a photograph.
enum class Subject {
  photo,
  smooth,  ///< It has little that a median would harm.
  bold,    ///< Bold text or shapes, on plain ground.
  thin,    ///< The same, with strokes of a pixel or two.
  paper,   ///< Either in black on white, under dense salt and pepper.
  slate,   ///< The same in white on black.
  grainy,  ///< Anything under heavy sensor noise, with random impulses.
};

struct ImpulseEstimate {
  ImpulseKind kind = ImpulseKind::none;
  double share = 0;  ///< Of all pixels.
  Subject subject = Subject::photo;
  bool is_mosaic = false;  ///< Then the rest is of its colours, each on its own.
  double outstanding = 0;  ///< The share of pixels that are far from their ground, for any reason.
};

/// Keeps its scratch memory between calls. It must not outlive the executor.
class ImpulseMeter {
 public:
  explicit ImpulseMeter(Executor& executor) : census_(executor), mosaic_memory_(executor) {}

  /// It waits for the executor. Only a plane that `may_be_mosaic` is examined for one.
  template <class T>
  ImpulseEstimate measure(Plane<const T> plane, const SampleRange& range, bool may_be_mosaic);

 private:
  CensusTaker census_;
  Workspace mosaic_memory_;
};

}  // namespace cellular
