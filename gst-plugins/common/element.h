// The C++ half of an element. Each GObject instance owns one, and its virtual functions call it.
// This is what the two bases, Transform and Aggregator, have in common.
#pragma once

#include <atomic>
#include <functional>

#include "common/declaration.h"
#include "common/frames.h"
#include "common/qos.h"

namespace cellmat {

/// The wanted settings belong to the application's threads, and have a lock. Everything else
/// belongs to the streaming thread, and is touched by others only while that thread is stopped.
class Element {
 public:
  virtual ~Element() = default;

  /// Gives this object to `element`, which deletes it when it is finalized.
  void attach(GstElement* element, const Declaration& declared, GstDebugCategory* category);
  static Element& of(gpointer element);

  // These are for any thread.

  GstElement* element() const { return element_; }
  void set_property(GParamSpec* property, const GValue* value);
  /// As the properties are now. They are tried before the next frame.
  Settings wanted_settings() const { return wanted_.snapshot(); }
  /// The `qos` property.
  std::atomic<bool> drops_late_frames = true;
  /// `automatic` while the element is stopped.
  cellular::Backend active_backend() const { return active_backend_; }
  /// The `stats` property. The caller owns it.
  GstStructure* describe_stats() const;
  bool has_processed() const { return stats_.snapshot().processed > 0; }
  void post(GstMessageType error_or_warning, const Failure& failure) const;

 protected:
  // What an element supplies.

  /// Brings the core object up to date. It is called on starting and before each frame. If the
  /// settings do not fit together, it throws cellular::InvalidArgument and changes nothing.
  virtual void configure(const Settings& wanted) = 0;
  /// The next frame does not follow the last: there was a flush, a discontinuity or new caps.
  virtual void restart() = 0;
  /// Frees the core object, and forgets the stream.
  virtual void release() = 0;
  /// The `output` property. Called on any thread.
  virtual Output wanted_output() const;

  // What it may use.

  /// Makes the core object from `argument`, unless it already runs where `wanted` says. Its
  /// Execution is fixed for life, so a change of that replaces it.
  template <class Core, class Argument>
  Core& place(std::optional<Core>& core, const Argument& argument, const Settings& wanted) {
    const cellular::Execution& execution = wanted.options().execution;
    const Placement placement{execution.backend, execution.threads, execution.cuda_device,
                              memory_.gpu_for_work(execution.backend, execution.cuda_device)};
    if (!core || placement != placement_) {
      core = Core(argument, with_hooks(execution, placement.gpu));
      note_placement(placement, core->backend());
    }
    return *core;
  }

  /// The last that `configure` took.
  const Settings& settings() const { return settings_; }
  /// Whether it has refused others since. Called on any thread.
  bool is_refusing_settings() const { return !refusal_.snapshot().empty(); }

  /// For a property of the element's own that does not apply now: throws unless it has its
  /// default. `condition` follows "only if". Once the element runs, what applies may change and
  /// change back, so nothing is refused.
  void require_default(const Settings& wanted, const char* name,
                       const std::string& condition) const;

  /// Gives `stats` what the core found out about the last frame.
  void report(NamedValues findings, std::optional<cellular::Levels> levels = {},
              const std::vector<cellular::RoundEnergy>& energies = {});
  /// Posts the element message "cellmat-cut", with the `pts` of a new scene's first frame.
  void announce_cut(GstClockTime pts) const;
  void count_unpaired();
  GstDebugCategory* category() const { return category_; }
  FrameMemory& memory() { return memory_; }

  /// The exception that is being handled, with the domain and code that suit it.
  static Failure current_failure();

 private:
  friend class Aggregator;
  friend class Retimer;
  friend class Transform;

  /// Returns `body()`. If that throws, posts an error and returns one, since GStreamer's C frames
  /// cannot be unwound.
  template <class Body, class Result = std::invoke_result_t<Body>>
  Result guard(const Body& body) const noexcept {
    try {
      return body();
    } catch (...) {
      post(GST_MESSAGE_ERROR, current_failure());
      if constexpr (std::is_same_v<Result, GstFlowReturn>) return GST_FLOW_ERROR;
      return {};
    }
  }

  /// A method of `Self`, guarded, as a virtual function of the GObject.
  template <class Self, auto kMethod, class Result, class Base, class... Arguments>
  static Result call(Base* base, Arguments... arguments) {
    auto& self = static_cast<Self&>(of(base));
    return self.guard([&]() -> Result { return (self.*kMethod)(arguments...); });
  }

  /// Called by the constructor of the GObject, once `element()` is valid.
  virtual void set_up_pads() = 0;
  /// Makes caps that `pad` cannot take an error that names them. GStreamer would refuse them
  /// silently, and leave the source to report an "internal data stream error".
  void report_unsupported_caps(GstPad* pad);
  /// Every format of a kind of output, at any size.
  Ref<GstCaps> caps_of(Output output) const;
  KeptFromInput kept_from_input() const {
    return declared_->outputs ? KeptFromInput::size : KeptFromInput::format;
  }

  bool start() noexcept;
  bool stop() noexcept;
  void forget_last_frame();

  /// Moves controlled properties to a frame's time, and calls `configure`.
  void apply_settings(const GstSegment& segment, const GstBuffer* frame);
  void try_settings();
  void keep_last_settings(const Failure& refusal);

  /// Whether the stream breaks before a frame. Call it once for each, in order.
  bool is_break(const GstSegment& segment, const GstBuffer* frame);
  /// Whether a frame must be dropped for being late. If so, counts it and tells the application.
  bool drop_if_late(const GstSegment& segment, const GstBuffer* frame);

  using Work = std::function<void(const Frame& input, Target& target)>;
  /// Maps a frame, does its work and counts it. For a meta, `output` is `input`. Returns FLUSHING
  /// if the work was given up.
  GstFlowReturn work_on(GstBuffer* input, const GstVideoInfo& info, GstBuffer* output,
                        const Work& work);

  struct Placement {
    cellular::Backend backend;
    int threads;
    int cuda_device;
    Gpu gpu;

    bool operator==(const Placement&) const = default;
  };
  cellular::Execution with_hooks(cellular::Execution execution, const Gpu& gpu);
  void note_placement(const Placement& placement, cellular::Backend backend);

  struct Stats {
    guint64 processed = 0;
    guint64 dropped = 0;   ///< For being late.
    guint64 unpaired = 0;  ///< Views that had no partner.
    GstClockTime total_time = 0;
    GstClockTime last_time = 0;
    GstClockTime max_time = 0;
    NamedValues findings{};
  };

  GstElement* element_ = nullptr;
  const Declaration* declared_ = nullptr;
  GstDebugCategory* category_ = nullptr;
  GstPad* source_ = nullptr;
  Locked<Settings> wanted_;
  Settings settings_;
  Locked<std::string> refusal_;  ///< What is wrong with the settings, if that has been posted.
  Placement placement_{};        ///< Its GPU outlives the core object.
  std::atomic<cellular::Backend> active_backend_ = cellular::Backend::automatic;
  std::atomic<bool> is_at_work_ = false;
  Locked<Stats> stats_;
  Qos qos_;
  FrameMemory memory_{*this};

  // As they were for the last negotiation.
  std::atomic<Output> output_ = Output::picture;
  std::optional<BufferFormat> output_format_;

  bool follows_last_frame_ = false;
  GstClockTime last_pts_ = GST_CLOCK_TIME_NONE;
  GstSegment last_segment_{};
};

/// Negative before the segment. Empty if there is no time.
std::optional<GstClockTimeDiff> signed_running_time(const GstSegment& segment, GstClockTime pts);

}  // namespace cellmat
