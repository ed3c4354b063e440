// The base of the elements with one input: a GstBaseTransform that takes video.
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/caps.h"
#include "common/element.h"
#include "common/frames.h"

namespace cellmat {

class Transform : public Element {
 public:
  static GType parent_type() { return GST_TYPE_BASE_TRANSFORM; }
  static GType pad_type() { return GST_TYPE_PAD; }
  static void override_virtual_functions(gpointer klass);

 protected:
  /// What the other pad can have when the pad with `direction` has `caps`. Called on any thread.
  virtual Ref<GstCaps> other_caps(GstPadDirection direction, GstCaps* caps) const = 0;

  /// `follows` is false for the first frame, and after a flush, a discontinuity or new caps.
  virtual void process(const Frame& input, bool follows, GstBuffer* output,
                       const BufferFormat& format) = 0;

 private:
  void set_up_pads() override;
  void set_caps(const GstCaps* input, const GstCaps* output);
  void transform(GstBuffer* input, GstBuffer* output);

  GstVideoInfo input_info_{};
  BufferFormat output_format_;
  bool follows_ = false;
};

}  // namespace cellmat
